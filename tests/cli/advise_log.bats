#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup_file() {
    train_simulated
}

# first FILTER [FLAG...]: it holds of the first advice for job.darshan, on 4 nodes.
first() {
    stripecast advise -m "$SIMULATED" job.darshan --ppn 4 "${@:2}" --format json | holds ".advice[0] | $1"
}

text() {
    run stripecast advise -m "$SIMULATED" job.darshan --ppn 4 "$@"
}

@test "a shared file on one stripe gets a count, the seconds saved, a command and its undo" {
    make-log job.darshan file=/scratch/run/f layout=-1:1:flash seconds=163.84
    first '.verdict == "change" and .count == 8 and .in_range and (.curve | length) == 6 and
        .current_layout.count == 1 and .pattern.nodes == 4'
    first '.seconds_saved | (.expected - 143.36 | fabs) < 0.01 and .low < .expected and .expected < .high'
    first '.commands == {lustre: "lfs setstripe -c 8 -S 1M -p flash /scratch/run/"} and
        .undo == {} and .undo_command == "stripecast undo /scratch/run" and
        .command == "stripecast apply --count 8 /scratch/run --totaldata 16G --no-hints"'
    text
    has "Use 8 targets instead of 1" "(predicted)" "lfs getstripe -d /scratch/run"
}

@test "a right layout is kept, and a needlessly wide one is narrowed" {
    make-log job.darshan file=/scratch/run/f layout=-1:8 seconds=20
    first '.verdict == "keep" and .commands == {} and .seconds_saved == null'
    text
    has "Keep what you have"
    make-log job.darshan file=/scratch/run/f layout=-1:32 seconds=20
    first '.verdict == "fewer" and .advised_layout.count == 8'
}

@test "targets are taken away only on firm evidence" {
    make-log job.darshan file=/scratch/run/f layout=-1:8 seconds=20
    first '.verdict == "keep" and .advised_layout == null and .findings[0].code == "not_allowed"' --counts 1,2
    make-log job.darshan partial=1 file=/scratch/run/f layout=-1:32 seconds=20
    first '.advised_layout == null'
    make-log job.darshan partial=1 file=/scratch/run/f each=1 bytes=8M request=64K layout=-1:32
    first '.advised_layout == null'
    make-log job.darshan file=/scratch/in/huge read=1 bytes=512K request=16K layout=-1:32
    first '.advised_layout == null'
    make-log job.darshan file=/scratch/run/f layout=-1:200 seconds=20
    first '.verdict == "try" and .advised_layout.count == 8 and .outside[0].feature == "current"'
}

@test "a long checkpoint is advised on, however long the job or its metadata" {
    make-log job.darshan run=86400 file=/scratch/run/f layout=-1:1
    first '.verdict == "change"'
    make-log job.darshan file=/scratch/run/f layout=-1:1 meta=170
    first '.verdict == "change" and .findings[0].code == "metadata" and .seconds_saved.high < 160'
}

@test "striping is not blamed for what it cannot mend" {
    cause() {
        make-log job.darshan file=/scratch/run/f layout=-1:1 "${@:2}"
        first ".verdict == \"not_striping\" and .commands == {} and any(.findings[]; .code == \"$1\")"
    }
    cause little_io run=100000 seconds=50
    cause metadata meta=600
    cause tiny_requests request=64 bytes=64M
    cause single_process procs=1 bytes=8G
    cause small_files each=1 bytes=8M request=64K
    cause stragglers each=1 seconds=20 slow=40
    text
    has "Striping is not the cause" "slowest process"
    make-log job.darshan type=nfs file=/scratch/a/f
    first '.verdict == "not_striping" and .findings[0].code == "unstriped_filesystem"'
}

@test "a partial log, or a job outside the measurements, gets no firm advice" {
    make-log job.darshan partial=1 file=/scratch/run/f layout=-1:1
    first '.verdict == "try"'
    text
    has "The log is partial"
    make-log job.darshan procs=64 file=/scratch/run/f layout=-1:1
    first '.verdict == "try" and (.in_range | not)'
    text
    has "outside what was measured" "nodes is 16"
    make-log job.darshan procs=64 file=/scratch/run/f layout=-1:32
    first '.verdict == "no_advice" and .commands == {}'
    make-log job.darshan file=/scratch/run/f layout=-1:1 seconds=900
    first '.verdict == "try" and any(.findings[]; .code == "unlike_model") and .seconds_saved.low < 160'
}

@test "unknown nodes are averaged over, and said to matter" {
    make-log job.darshan procs=4 file=/scratch/run/f layout=-1:1
    stripecast advise -m "$SIMULATED" job.darshan --format json |
        holds '.advice[0] | .pattern.nodes == null and .verdict == "try" and any(.findings[]; .code == "nodes_unknown")'
}

@test "a progressive layout is kept, or changed only from its bulk on" {
    make-log job.darshan file=/scratch/run/f layout=1M:1:flash,-1:32:disk seconds=20
    first '.verdict == "keep"'
    make-log job.darshan file=/scratch/run/f layout=1M:1:flash,-1:2:disk seconds=80
    first '.commands.lustre == "lfs setstripe -E 1M -c 1 -S 1M -p flash -E -1 -c 8 -S 1M -p disk /scratch/run/" and
        .undo == {}'
    make-log job.darshan file=/scratch/run/f layout=1M:1,64G:2 seconds=80
    first '.commands.lustre == .command and .undo.lustre == "stripecast undo /scratch/run"'
}

@test "a count that starves ROMIO of writers gets a warning" {
    make-log job.darshan file=/scratch/run/f layout=-1:1 aggregators=1
    text --counts 1,7
    has "Try 7" "through one MPI-IO aggregator" "only 1 writer from 7 stripes on 4 nodes; 8 stripes give 4"
    first 'all(.findings[]; .code != "romio_writers")'
}

@test "an input is migrated, and no command touches the root of a file system" {
    make-log job.darshan file=/scratch/in/mesh layout=-1:1 read=1
    first '.commands.lustre == "lfs migrate -c 8 -S 1M /scratch/in/mesh"'
    for file in /scratch/f /scratch/./f /scratch/u/../f /unlisted/mount/f; do
        make-log job.darshan file=$file layout=-1:1
        first '.commands.lustre == "lfs setstripe -c 8 -S 1M DIR/"'
    done
    make-log job.darshan type=wekafs file=/scratch/run/f
    first '.commands == {}'
}

@test "groups in one directory do not overwrite each other's layout" {
    make-log job.darshan file=/scratch/run/f layout=-1:1 file=/scratch/run/rank each=1 layout=-1:4 seconds=20
    stripecast advise -m "$SIMULATED" job.darshan --ppn 4 --format json |
        holds '[.advice[].commands.lustre] == ["lfs setstripe -c 8 -S 1M DIR/", "lfs setstripe -c 1 -S 1M DIR/"]'
    # Slow little logs must not take the stripes of the checkpoint beside them, or below them.
    for checkpoint in /scratch/run/f /scratch/run/step1/f; do
        make-log job.darshan layout=-1:8 file=$checkpoint seconds=20 file=/scratch/run/log each=1 bytes=8M request=64K
        stripecast advise -m "$SIMULATED" job.darshan --ppn 4 --format json |
            holds '[.advice[].commands.lustre] == [null, "lfs setstripe -c 1 -S 1M DIR/"]'
    done
    make-log job.darshan layout=-1:1 file=/scratch/run/f file=/scratch/run/log each=1 bytes=8M request=64K
    first '.commands.lustre == "lfs setstripe -c 8 -S 1M /scratch/run/"'
}

@test "without a layout in the log, the current count comes from a flag" {
    make-log job.darshan type=beegfs file=/scratch/run/f
    first '.verdict == "try" and .undo == {} and (.commands | keys) == ["beegfs7", "beegfs8"]'
    first '.verdict == "change" and .undo.beegfs8 == "beegfs entry set --num-targets 1 /scratch/run"' --current 1
}

@test "each file system of stripecast.conf judges its own files, and no other's" {
    printf '[scratch]\nmodel = %s\npath = /scratch/run\nmax_count = 4\n' "$SIMULATED" >stripecast.conf
    make-log job.darshan layout=-1:1 file=/scratch/run/f file=/scratch/other/f bytes=512M seconds=100
    stripecast advise job.darshan --ppn 4 --format json | holds '[.advice[] | [.count, .verdict]] == [[4, "change"], [null, "try"]]'
    echo 'type = beegfs' >>stripecast.conf
    stripecast advise job.darshan --ppn 4 --format json |
        holds '.advice[0] | .outside[0].feature == "filesystem" and .advised_layout == null'
}

@test "names from a log stay text in a command, a terminal, JSON and CSV" {
    local directory="/scratch/a b'\$(touch hit);\`touch hit\`"
    make-log job.darshan file="$directory/f" layout="-1:1:p;touch hit"
    lfs() { printf '%s\n' "${@: -2}"; }
    local command
    command=$(stripecast advise -m "$SIMULATED" job.darshan --ppn 4 --format json | jq -r '.advice[0].commands.lustre')
    [[ $(eval "$command") == "p;touch hit"$'\n'"$directory/" && ! -e hit ]]

    make-log job.darshan command=$'=cmd\e[2J' file=$'/scratch/\e[31m\n\xff\xe2\x80\xae/f' layout=-1:1 file='=1+1' bytes=8G
    first '.commands.lustre == "lfs setstripe -c 8 -S 1M DIR/"'
    for format in text json csv; do
        { stripecast advise -m "$SIMULATED" job.darshan --format $format; stripecast inspect job.darshan --format $format
            stripecast audit . --format $format; } >>all.txt
    done
    run grep -c '[^ -~]' all.txt
    [[ $output == 0 ]]
    grep -q ",'=1+1," all.txt
    grep -q "^1,'=cmd?" all.txt
}

@test "imbalanced-io: one stripe, one writer, partial data" {
    needs_public_data
    stripecast train "$PUBLIC/ior-sweep-polaris" -o polaris.model
    run stripecast advise -m polaris.model "$PUBLIC/darshan/imbalanced-io.darshan" --ppn 64
    has "The log is partial" "lies on one stripe" "through one MPI-IO aggregator" "targets instead of 1" "lfs setstripe -c "
}
