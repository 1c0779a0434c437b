#!/usr/bin/env bats
# The printed remedies, pasted into a shell. tests/advise/test_remedies.c has the choice of steps.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    use_stand_ins
    export STAND_IN_TARGETS=32
    printf '[here]\npath = %s\ntype = lustre\n' "$PWD" >stripecast.conf
}

# step CODE NUMBER [FLAG...]: the lines to paste of that step, for job.darshan. The stand-in for lfs
# shows a directory's layout only in its raw form.
step() {
    stripecast advise job.darshan --ppn 4 "${@:3}" --format json |
        jq -er ".causes[] | select(.code == \"$1\") | .remedy_steps[$2].snippet" |
        sed 's/^lfs getstripe -d /&--raw /'
}

layout() {
    lfs getstripe -d --raw "${1:-$PWD/dir}" | tr -s ' \n' ' '
}

@test "the layout's undo leaves an inherited layout inherited, and gives an own one back whole" {
    make-log job.darshan file=/scratch/run/f layout=-1:1
    local lines before
    lines=$(step one_stripe 0 --dir "$PWD/dir" --targets 32 --fs-type lustre)
    for own in "" "-E 1M -c 1 -p flash -E -1 -c 1 -p disk"; do
        # shellcheck disable=SC2086 # it is several words
        [[ -z $own ]] || lfs setstripe $own "$PWD/dir"
        before=$(layout)
        bash -ec "$lines"
        [[ $(layout) != "$before" && ( -z $own || $(layout) == *flash*disk* ) ]]
        bash -ec "${lines##*To undo: }"
        [[ $(layout) == "$before" ]]
    done
}

@test "the other way makes a new directory, and a path stays text in both" {
    local directory="$PWD/a b'\$(touch hit);\`touch hit\`" before
    mkdir "$directory"
    before=$(layout "$directory")
    make-log job.darshan file=/scratch/run/f layout=-1:1
    bash -ec "$(step one_stripe 1 --dir "$directory" --counts 4 --targets 32 --fs-type lustre)"
    [[ $(layout "$directory/stripes-4") == *"stripe_count: 4 "* ]]
    [[ $(layout "$directory") == "$before" ]]
    bash -ec "$(step one_stripe 0 --dir "$directory" --targets 32 --fs-type lustre)"
    [[ $(layout "$directory") != "$before" && ! -e hit ]]
}

@test "no native command sets a directory whose layout the log does not show" {
    make-log job.darshan file=/scratch/run/f layout=-1:1
    stripecast advise job.darshan --targets 32 --ppn 4 --dir "$PWD/dir" --format json |
        holds '.advice[0] | (.commands.lustre | startswith("stripecast apply")) and .undo.lustre == .undo_command'
}

@test "one stripe gets a count with no model and no number of targets, within the site's limit" {
    make-log job.darshan procs=256 file=/scratch/run/f layout=-1:1
    stripecast advise job.darshan --format json | holds '.advice[0].advised_layout == null and
        (.causes[0].remedy | test("by rule.*not known") and contains("stripecast apply --count 8 /scratch/run "))'
    make-log few.darshan procs=16 file=/scratch/run/f layout=-1:1
    stripecast advise few.darshan --format json | holds '.causes[0].remedy | test("apply --count [2-8] ")'
    printf '[scratch]\npath = /scratch\nmax_count = 4\n' >stripecast.conf
    [[ $(step one_stripe 0) == *"--count 4 "* ]]
}

@test "turning sieving off is a trial, and a job without MPI gets no call of MPI" {
    output=$(stripecast advise "$ROOT/tests/fixtures/cases/sieving.darshan" --format json | jq -r '.causes[0].remedy_steps[0].text')
    has "Try one run" "can be slower" "The sure remedy is collective calls"
    stripecast advise "$ROOT/tests/fixtures/cases/log-per-process" --format json |
        holds '.causes[0] | .code == "redundant_reads" and (.remedy | contains("comm.bcast") | not)'
}

@test "ROMIO's warning of few nodes spares a job that must have enough" {
    for procs in 64 65536; do
        make-log $procs.darshan procs=$procs file=/scratch/run/f bytes=64G aggregators=1 layout=-1:1 seconds=600
        stripecast advise $procs.darshan --targets 11 --counts 1,11 --format json |
            holds "(.causes[0].remedy | contains(\"unless the job has as many nodes\")) == ($procs == 64)"
    done
}

@test "ROMIO takes the printed hints, and keeps the user's others" {
    [[ -x $BUILD/stripecast-probe ]] || skip "the probe was built without MPI"
    local mpiexec
    mpiexec=$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$BUILD/CMakeCache.txt")
    [[ $("$mpiexec" --version) == *HYDRA* ]] || skip "the MPI is not MPICH"
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 UCX_TLS=self,sm
    make-log job.darshan type=gpfs procs=8 file=/scratch/run/f aggregators=1 request=1M seconds=400
    printf 'cb_nodes 1\ncb_config_list *:*\ncb_buffer_size 65536\n' | tee mine >mine.before
    ROMIO_HINTS=mine MPICH_MPIIO_HINTS='*.h5:a=b' bash -euc "$(step few_writers 0)"'
        echo "$MPICH_MPIIO_HINTS" >cray
        timeout 120 "$0" -n 2 stripecast-probe f --api mpiio --reqsize 64K --totaldata 1M' "$mpiexec" |
        holds '.hints.cb_nodes == "2" and .hints.cb_buffer_size == "65536"'
    cmp mine mine.before
    [[ $(<cray) == '*.h5:a=b,*:cb_nodes=2' ]]
}

@test "real tickets get what mended them, and an older log no command that flattens" {
    needs_public_data
    remedy() {
        output=$(stripecast advise "$PUBLIC/$1.darshan" --format json | jq -r '.causes[].remedy')
    }
    remedy darshan-tickets/polaris-sieving
    has MPICH_MPIIO_HINTS romio_ds_write=disable MPI_File_write_at_all
    remedy darshan-tickets/cori-e2e-before
    has "no holes" "If the program uses NetCDF-4"
    remedy darshan-tickets/cori-openpmd-before
    has H5FD_MPIO_COLLECTIVE "stripecast apply --count" "stripecast undo"
    remedy darshan/sample-badost
    has OST000e "for ost in 14 "
    stripecast advise "$PUBLIC/darshan-tickets/cori-ior-64.darshan" --format json |
        holds '.advice[0] | (.commands.lustre | startswith("stripecast apply")) and .undo.lustre == .undo_command'
}
