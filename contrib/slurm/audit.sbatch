#!/bin/bash
# One shard of an audit, as a task of a job array. Further flags go to stripecast:
#
#   array=$(sbatch --parsable audit.sbatch /logs/2026 parts --since 2026-03-01 --ppn 64)
#   sbatch --dependency="afterok:$array" --wrap 'stripecast audit --merge parts/*.json >audit.txt'
#
#SBATCH --job-name=stripecast-audit
#SBATCH --array=0-15
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=2:00:00
set -euo pipefail

logs=$1 parts=$2
shard=$SLURM_ARRAY_TASK_ID
# To run a failed shard again by itself: SHARDS=16 sbatch --array=3 audit.sbatch ...
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}

mkdir -p "$parts"
stripecast audit "$logs" "${@:3}" --shard "$shard/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}" \
    --format json >"$parts/shard-$shard.part"
mv "$parts/shard-$shard.part" "$parts/shard-$shard.json"
