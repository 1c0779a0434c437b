#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test exports variables for its own subshell
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup_file() {
    train_simulated
}

setup() {
    use_stand_ins
    export STAND_IN_TARGETS=32
    JOB=(--nodes 4 --procs 16 --filestrategy shared-file --reqsize 1M --totaldata 16G --operation write)
    APPLY=(apply dir "${LUSTRE[@]}")
    ADVISED=("${APPLY[@]}" -m "$SIMULATED" "${JOB[@]}")
}

layout() {
    lfs getstripe -d --raw "$PWD/dir" | tr -s ' \n' ' '
}

@test "a dry run shows the change and makes none" {
    run stripecast "${ADVISED[@]}" --dry-run
    has "would get 8 targets" "lfs setstripe -c 8 $PWD/dir/" "Existing files keep their layout" "800 MiB/s"
    [[ $(grep -c setstripe stand-in/calls) == 0 && ! -e .local && -z $(ls -A dir) ]]
}

@test "apply sets the advice, keeps the pool and the stripe size, and undo brings all back" {
    lfs setstripe -c 2 -S 4M -p flash dir
    before=$(layout)
    stripecast "${ADVISED[@]}" --format json |
        holds '.changed and .before.count == 2 and .advice.count == 8 and
            (.after | .count == 8 and .pool == "flash" and .stripe_size == 4194304)'
    [[ $(layout) == *"stripe_count: 8 "*"pool: flash"* ]]
    stripecast undo dir --dry-run
    [[ $(layout) != "$before" ]]
    stripecast undo dir
    [[ $(layout) == "$before" && -z $(ls -A dir) ]]
    refused 1 "no layout of" undo dir "${LUSTRE[@]}"
}

@test "undo restores inheritance, one change at a time, and the same apply twice is one change" {
    stripecast "${APPLY[@]}" --count 2
    stripecast "${APPLY[@]}" --count 4
    stripecast "${APPLY[@]}" --count 4 --format json | holds '(.changed | not) and .undos_left == 2'
    stripecast undo dir --format json | holds '.after.count == 2 and .undos_left == 1'
    stripecast undo dir --format json | holds '.after.inherited and .undos_left == 0'
    grep -qx "lfs setstripe -d $PWD/dir/" stand-in/calls
}

@test "under a progressive default, only the component with most of the job's data changes" {
    set_root_layout -E 1M -L mdt -E 64M -c 1 -S 1M -p flash -E 100G -c 2 -S 4M -p disk -E -1 -c 4 -p disk
    before=$(layout)
    stripecast "${ADVISED[@]}" --format json | holds '.before.inherited and .before.count == 2 and
        .guards_lifted == [] and (.after | .progressive and .count == 8 and .pool == "disk" and
            .layout == "1M=mdt,64M=1:1M@flash,100G=8:4M@disk,8:4M@disk")'
    [[ $(layout) == *"pattern: mdt "*"stripe_count: 1 "*"pool: flash "*"stripe_count: 8 "*"pool: disk "* ]]
    # With these, MPI-IO would give the file a plain layout.
    [[ $(cat dir/.stripecast-*) == *cb_nodes* && $(cat dir/.stripecast-*) != *@(striping_|stripe_width)* ]]
    stripecast "${ADVISED[@]}" --format json | holds '(.changed | not) and .undos_left == 1'
    stripecast undo dir --format json | holds '.after.inherited'
    [[ $(layout) == "$before" ]]
}

@test "small files keep their layout where the job's files lie in the first component" {
    set_root_layout -E 128G -c 1 -S 1M -z 64M -E -1 -c 4 -z 256M
    stripecast "${ADVISED[@]}" --format json | holds '.after.recipe ==
        "-E 67108864 -c 1 -S 1048576 -E 137438953472 -c 8 -S 1048576 -z 67108864 -E -1 -c 8 -S 1048576 -z 268435456"'
    stripecast undo dir
    run stripecast "${APPLY[@]}" --count 4 --totaldata 1M
    has "the part of the layout for small files, which stays"
    stripecast "${APPLY[@]}" --count 2 --format json | holds '.after.layout == "128G=1:1M,2:1M"'
}

@test "earlier components that hold the job back are named, and no speed is promised" {
    set_root_layout -E 7G -c 1 -E -1 -c 2
    run stripecast "${ADVISED[@]}"
    has "put 7 GiB of each file on one target"
    [[ $output != *expect* ]]
    stripecast advise -m "$SIMULATED" "${JOB[@]}" --current 7G=1,2 --format json |
        holds '.advice[0] | .count == 8 and .current == null and [.outside[].feature] == ["layout"]'
    make-log job.darshan file=/scratch/run/f layout=7516192768:1,-1:2 seconds=80
    stripecast advise -m "$SIMULATED" job.darshan --ppn 4 --format json |
        holds '.advice[0] | .verdict == "try" and .seconds_saved == null'
    printf '[s]\npath = %s\nmax_bytes_per_target = 4G\n' "$PWD" >stripecast.conf
    run stripecast "${ADVISED[@]}"
    has "put 7 GiB of each file on one target, and [s] allows 4 GiB"
    refused 1 "this layout puts 7 GiB on one" "${APPLY[@]}" --layout 7G=1,8 --totaldata 16G
}

@test "no speed is promised for a count that files do not get" {
    STAND_IN_GRANTS=5 run stripecast "${ADVISED[@]}"
    has "has 5 targets" "The advice is for a count of 8"
    [[ $output != *expect* ]]
    STAND_IN_TARGETS=6 run stripecast "${ADVISED[@]}" --targets 32 --dry-run
    has "would get 6 targets" "The advice is for a count of 8"
    [[ $output != *expect* ]]
    lfs setstripe -o 1,3 dir
    run stripecast "${ADVISED[@]}" --targets 32
    has "lists 2 targets, so files get no more" "has 2 listed targets"
    [[ $output != *expect* ]]
    run stripecast "${APPLY[@]}" --count 4
    has "lists 2 targets"
    run stripecast run --dir dir "${LUSTRE[@]}" -m "$SIMULATED" "${JOB[@]}" --targets 32 --timeout 30s --dry-run
    has "it would be 2 targets"
}

@test "files of unknown size do not narrow the component for the largest files" {
    set_root_layout -E 64M -c 1 -E -1 -c -1
    stripecast "${APPLY[@]}" -m "$SIMULATED" --nodes 1 --procs 4 --filestrategy fpp --format json |
        holds '.advice.count == 1 and .after.layout == "64M=1,all"'
}

@test "a pool in --count is for the one component, and a killed change is undone" {
    set_root_layout -E 1M -L mdt -E 64M -p flash -E 1G -c 2 -p flash
    stripecast "${APPLY[@]}" --count 4@disk --ppn 4 --format json | holds '.after.layout == "1M=mdt,64M=0@flash,1G=4@disk"'
    stripecast undo dir
    STAND_IN_KILLS=1 run stripecast "${APPLY[@]}" --count 4
    [[ $status == 137 ]]
    stripecast undo dir --format json | holds '.changed and .after.inherited'
}

@test "a directory's own progressive layout is changed too, and comes back whole" {
    lfs setstripe -E 1M -L mdt -E 64M -c 1 -S 1M -p flash -E 1G -c 4 -S 4M -p none -E -1 -C 16 -S 16M -p disk dir
    before=$(layout)
    stripecast "${ADVISED[@]}" --format json | holds '.after.layout == "1M=mdt,64M=1:1M@flash,1G=4:4M,8:16M@disk"'
    stripecast undo dir
    [[ $(layout) == "$before" ]]
}

@test "a whole layout can be given, in the text form" {
    lfs setstripe -c 2 -p disk dir
    stripecast "${APPLY[@]}" --layout 1M=mdt,64M=1@flash,all:4M --format json |
        holds '.after.recipe == "-E 1048576 -L mdt -E 67108864 -c 1 -p flash -E -1 -c -1 -S 4194304 -p disk"'
    stripecast "${APPLY[@]}" --layout 4 --format json | holds '.after.recipe == "-c 4 -S 0 -p disk"'
    stripecast "${APPLY[@]}" --count 2:2M --format json | holds '.after.layout == "2:2M@disk"'
    refused 1 "a multiple of its stripe size" "${APPLY[@]}" --layout 1M=1:4M,4 --dry-run
    refused 2 "rising sizes" "${APPLY[@]}" --layout 4M=1
    mkdir other
    refused 1 "takes one count" apply other --fs-type beegfs7 --layout 4M=1,4
}

@test "components with the default size come back, and so does the lack of a pool" {
    for options in "-E 1G -c 1 -E -1 -c 8" "-E -1 -c 4" "-E 1G -c 1 -p flash -E -1 -c 8 -p none"; do
        # shellcheck disable=SC2086 # it is several words
        lfs setstripe $options dir
        before=$(layout)
        stripecast "${APPLY[@]}" --layout 2 --format json | holds '.after.pool == null'
        lfs setstripe -c 3 -p disk dir
        stripecast undo dir --force
        [[ $(layout) == "$before" ]]
    done
}

@test "what a directory leaves to the root is kept, and a layout like the root's is undone too" {
    set_root_layout -c 1 -S 2M -p disk
    stripecast "${APPLY[@]}" --count 1
    stripecast undo dir
    grep -qx "lfs setstripe -d $PWD/dir/" stand-in/calls
    lfs setstripe -c 4 dir
    stripecast "${APPLY[@]}" --count 2 --format json | holds '.after | .pool == "disk" and .stripe_size == 2097152'
    stripecast undo dir --format json | holds '.after.recipe == "-c 4 -S 0"'
}

@test "a directory that was moved away and back keeps its saved layout" {
    lfs setstripe -c 3 dir
    stripecast "${APPLY[@]}" --count 4
    mv dir old && mkdir dir
    stripecast "${APPLY[@]}" --count 5
    mv dir new && mv old dir
    stripecast undo dir --format json | holds '.after.count == 3'
}

@test "the tasks of a job array may all apply at once" {
    seq 6 | xargs -P 6 -I {} stripecast "${APPLY[@]}" --count 4
    stripecast undo dir --format json | holds '.after.inherited and .undos_left == 0'
}

@test "a layout that undo could not bring back is never replaced" {
    echo '- 2 1048576 raid0,compress - - -1 0 0' >"stand-in/$(stat -c '%i-%.9W' dir)"
    refused 1 "undo could not bring back" "${APPLY[@]}" --count 4 --force
    lfs setstripe -E 4M -o 5 -E -1 -o 1,6 dir # only the kernel shows these lists
    refused 1 "a component on chosen targets" "${APPLY[@]}" --count 4 --force
}

@test "undo notices someone else's change, and a new directory of the same name" {
    stripecast "${APPLY[@]}" --count 4
    lfs setstripe -c 6 dir
    refused 1 "someone has changed" undo dir
    [[ $(layout) == *"stripe_count: 6 "* ]]
    mv dir old && mkdir dir
    refused 1 "a new one of that name" undo dir
    rmdir dir && mv old dir
    stripecast undo dir --force
    [[ $(layout) == *"stripe_count: 0 "* ]]
}

@test "a new directory with the old one's inode number has a history of its own" {
    [[ $(stat -c %W dir) != 0 ]] || skip "this file system tells no time of birth"
    ln -s .local/state/stripecast state
    stripecast "${APPLY[@]}" --count 4
    record=$(echo state/layout-*.json)
    rm -r dir && mkdir dir
    jq --arg inode "$(stat -c %i dir)" '.inode = $inode' "$record" >edited # if it was not reused
    mv edited "$record"
    refused 1 "a new one of that name" undo dir
    stripecast "${APPLY[@]}" --count 2 --format json | holds '.undos_left == 1'
    # A record of 1.0.0 has the inode number alone.
    jq 'del(.birth, .anchor)' "$record" >edited
    mv edited "$record"
    stripecast undo dir
    refused 1 "nothing to undo" undo dir "${LUSTRE[@]}"
}

@test "a record of 1.0.0 is not that of a directory that was born later" {
    [[ $(stat -c %W dir) != 0 ]] || skip "this file system tells no time of birth"
    export STRIPECAST_STATE=$PWD/state
    stripecast "${APPLY[@]}" --count 4
    record=$(echo state/layout-*.json)
    jq 'del(.birth, .anchor)' "$record" >edited
    mv edited "$record"
    touch -d '1 minute ago' "$record"
    refused 1 "a new one of that name" undo dir
    stripecast "${APPLY[@]}" --count 2 --format json | holds '.undos_left == 1'
    stripecast undo dir
    refused 1 "nothing to undo" undo dir "${LUSTRE[@]}"
}

@test "the saved layouts of a missing directory are archived, and undo finds them there" {
    ln -s .local/state/stripecast state
    mkdir kept removed moved unmounted
    for name in kept removed moved unmounted; do
        stripecast apply $name "${LUSTRE[@]}" --count 4
    done
    record=$(grep -l '/unmounted"' state/layout-*)
    jq '.anchor.inode = "1"' "$record" >edited
    mv edited "$record"
    stripecast run --dir never "${LUSTRE[@]}" -- true
    rm -r removed unmounted
    mv moved away
    # after DAYS: the directories that have a record once so many days have passed.
    after() {
        touch -d "$1 days ago" state/*
        stripecast "${APPLY[@]}" --count 2 >/dev/null
        jq -r '.directory // empty' state/*.json | sed 's,.*/,,' | sort | xargs
    }
    [[ $(after 89) == "dir kept moved never removed unmounted" ]]
    [[ $(after 91) == "dir kept unmounted" ]]
    [[ $(after 9999) == "dir kept unmounted" ]]
    stripecast undo kept
    mkdir removed
    [[ $(stat -c %W removed) == 0 ]] || refused 1 "nothing to undo" undo removed "${LUSTRE[@]}"
    mv away moved
    stripecast apply moved "${LUSTRE[@]}" --count 8
    stripecast undo moved --format json | holds '.after.count == 4'
    stripecast undo moved --format json | holds '.after.inherited'
    refused 1 "nothing to undo" undo moved "${LUSTRE[@]}"
}

@test "the record that a killed job left is archived too" {
    export STRIPECAST_STATE=$PWD/state
    mkdir out kept
    stripecast run --dir out "${LUSTRE[@]}" --timeout 30s -m "$SIMULATED" "${JOB[@]}" -- \
        sh -c 'cp state/job-layout-* kept'
    cp kept/job-layout-* state
    mv out away
    touch -d '91 days ago' state/*
    stripecast "${APPLY[@]}" --count 2
    [[ -z $(find state -name 'job-layout-*') ]]
    mv away out
    lfs setstripe -c 8 "$PWD/out"
    stripecast undo out "${LUSTRE[@]}" --format json | holds '.before.count == 8 and .after.inherited'
}

@test "the former layout is on disk before anything changes" {
    lfs setstripe -c 3 -S 2M dir
    before=$(layout)
    STAND_IN_KILLS=1 run stripecast "${APPLY[@]}" --count 5
    [[ $status == 137 && $(layout) == *"stripe_count: 5 "* ]]
    stripecast undo dir
    [[ $(layout) == "$before" ]]
    STRIPECAST_STATE=/proc/none refused 1 "to save the layout in" "${APPLY[@]}" --count 5
    [[ $(layout) == "$before" ]]
}

@test "a layout that is refused, hangs or is granted otherwise leaves the former one" {
    lfs setstripe -c 3 -p flash dir
    before=$(layout)
    STAND_IN_REFUSES=1 refused 1 "Operation not permitted. The layout is as it was" "${APPLY[@]}" --count 5
    STAND_IN_HANGS=1 refused 1 "did not end within" "${APPLY[@]}" --count 5 --fs-timeout 2s
    STAND_IN_DROPS_POOL=5 refused 1 "granted 5 targets" "${APPLY[@]}" --count 5
    refused 1 "2000 targets at most" "${APPLY[@]}" --count 2001
    refused 1 "multiple of 64 KiB" "${APPLY[@]}" --count 2 --stripe-size 100K
    [[ $(layout) == "$before" ]]
    refused 1 "no layout of" undo dir "${LUSTRE[@]}"
}

@test "unless forced it refuses a mount's root, and another file system's model" {
    refused 1 "root of its mount" apply / "${LUSTRE[@]}" --count 2 --dry-run
    stripecast apply / "${LUSTRE[@]}" --count 2 --dry-run --force --format json | holds '.guards_lifted == ["mount-root"]'
    for origin in filesystem pool mechanism; do
        printf 'nodes,%s,osts,bw\n1,elsewhere,1,5\n1,elsewhere,2,9\n2,elsewhere,1,5\n2,elsewhere,2,11\n' $origin |
            stripecast train -q - -o other.model
        refused 1 "measured with $origin 'elsewhere'" "${APPLY[@]}" -m other.model --nodes 2
    done
    printf 'nodes,filesystem,pool,osts,bw\n1,x,y,1,5\n1,x,y,2,9\n2,x,y,1,5\n2,x,y,2,11\n' | stripecast train -q - -o other.model
    run stripecast "${APPLY[@]}" -m other.model --nodes 2 --force
    has "'other-system': the model was measured with filesystem 'x'" "'other-system': the model was measured with pool 'y'" "has 2"
}

@test "it always refuses a missing path, a file, and I/O nodes" {
    refused 1 "No such file" apply missing "${LUSTRE[@]}" --count 2 --force
    touch file
    refused 1 "not a directory" apply file "${LUSTRE[@]}" --count 2 --force
    printf 'nodes,io_nodes,bandwidth\n1,1,5\n1,2,9\n2,1,5\n2,2,11\n' | stripecast train -q - -o forwarders.model
    refused 1 "counts I/O nodes" "${APPLY[@]}" -m forwarders.model --nodes 2 --force
    refused 1 "counts I/O nodes" apply dir --fs-command io-nodes --count 2 --force
    refused 2 "describe the job" "${APPLY[@]}" -m "$SIMULATED"
    [[ ! -e missing && $(grep -c 'set' stand-in/calls) == 0 ]]
}

@test "a local disk has no count to set" {
    for command in "apply --count 2" "doctor" "calibrate --budget 1h"; do
        # shellcheck disable=SC2086 # it is several words
        refused 1 "no stripe count to set" $command /proc
    done
}

@test "the site's policy holds, whichever model is used and even if forced" {
    printf '[s]\npath = %s\ntype = lustre\nmax_count = 4\n' "$PWD" >stripecast.conf
    stripecast apply dir -m "$SIMULATED" "${JOB[@]}" --format json | holds '.after.count == 4'
    refused 1 "4 at most" apply dir --count 8 --force --filesystem another
    printf '[s]\npath = %s\ntype = lustre\nmax_bytes_per_target = 1G\nmodel = %s\n' "$PWD" "$SIMULATED" >stripecast.conf
    stripecast apply dir "${JOB[@]}" --format json | holds '.after.count == 16'
    stripecast apply dir "${JOB[@]}" --filestrategy fpp --format json | holds '.after.count == 1'
    refused 1 "a count of 16 or more" apply dir --count 8 --totaldata 16G --force
    echo 'max_count = 8' >>stripecast.conf
    refused 1 "8 at most, and this needs 16" apply dir "${JOB[@]}"
}

@test "advise and apply agree under the site's policy, and neither leaves the user's counts" {
    printf '[s]\npath = %s\ntype = lustre\nmax_bytes_per_target = 1G\nmodel = %s\n' "$PWD" "$SIMULATED" >stripecast.conf
    make-log job.darshan file="$PWD/dir/f" layout=-1:8 seconds=20
    for model in --quiet "--model=$SIMULATED"; do
        stripecast advise --dir dir "$model" "${JOB[@]}" --format json |
            holds '.advice[0] | .count == 16 and .commands.lustre == "lfs setstripe -c 16 dir/"'
        stripecast apply dir "$model" "${JOB[@]}" --dry-run --format json | holds '.after.count == 16'
    done
    run stripecast advise job.darshan --ppn 4
    has "Use 16 targets instead of 8" "allows 1 GiB of one file on a target"
    stripecast apply dir job.darshan --ppn 4 --dry-run --format json | holds '.after.count == 16'
    stripecast audit job.darshan --ppn 4 --format csv | grep -q "Use 16 targets"
    stripecast apply dir "${JOB[@]}" --counts 1,2,32 --dry-run --format json | holds '.after.count == 32'
    for command in "advise" "apply dir"; do
        # shellcheck disable=SC2086 # it is several words
        refused 1 "no count is left to choose from: [s] allows 1 GiB" $command "${JOB[@]}" --counts 1,2
    done
    refused 1 "no count is left" apply dir job.darshan --ppn 4 --counts 1,2 --force
    [[ $(grep -c setstripe stand-in/calls) == 0 ]]
}

@test "where the site has switched stripecast off or excludes the directory, only --force applies" {
    for line in "mode = off" "exclude = $PWD/dir"; do
        printf '[s]\npath = %s\ntype = lustre\n%s\n' "$PWD" "$line" >stripecast.conf
        refused 1 "the site " apply dir --count 2
        run stripecast apply dir --count 2 --force
        has "--force lifted the guard 'excluded'" "has 2 targets"
        stripecast undo dir
    done
}

@test "a Darshan log stands in for the flags" {
    make-log job.darshan file=/scratch/run/f layout=-1:1 seconds=163.84
    stripecast "${APPLY[@]}" job.darshan -m "$SIMULATED" --ppn 4 --format json | holds '.after.count == 8'
    make-log job.darshan file=/scratch/run/f layout=-1:8 seconds=20
    stripecast "${APPLY[@]}" job.darshan -m "$SIMULATED" --ppn 4 --format json | holds '.after.count == 8'
}

@test "the hints are in three dialects, and keep the site's own" {
    printf '# ours\nromio_cb_write enable\ncb_nodes 99\nstriping_factor 1\nlost=one\n' >site-hints
    ROMIO_HINTS=site-hints stripecast "${APPLY[@]}" --count 8 --stripe-size 1M --nodes 4 --ppn 4
    SLURM_EXPORT_ENV=NONE MPICH_MPIIO_HINTS='*.h5:a=b' run sh -c '. dir/.stripecast-hints.sh && env | grep -E "MPI|ROMIO"'
    has "ROMIO_HINTS=$PWD/dir/.stripecast-romio-hints" OMPI_MCA_io_ompio_num_aggregators=8 \
        "MPICH_MPIIO_HINTS=*.h5:a=b,$PWD/dir/*:striping_factor=8:striping_unit=1048576:cb_nodes=8:cb_config_list=#*:2#" \
        SLURM_EXPORT_ENV=ROMIO_HINTS,MPICH_MPIIO_HINTS,OMPI_MCA_io_ompio_num_aggregators,NONE
    [[ $output != *OMPI_MCA_fs_* ]]
    diff <(grep -v '^#' dir/.stripecast-romio-hints) <(printf '%s\n' 'cb_nodes 8' 'cb_config_list *:2' 'romio_cb_write enable')
    stripecast "${APPLY[@]}" --count 2 --no-hints
    [[ -z $(ls -A dir) ]]
    stripecast undo dir
    grep -qx 'cb_nodes 8' dir/.stripecast-romio-hints
}

@test "a user's own file is not taken for our hints" {
    echo mine >dir/.stripecast-romio-hints
    run stripecast "${APPLY[@]}" --count 2 --nodes 2 --ppn 2
    has "warning: the hints do not match"
    stripecast undo dir
    [[ $(<dir/.stripecast-romio-hints) == mine ]]
}

@test "no shell sees a path" {
    # shellcheck disable=SC2016 # it must stay as it is
    name='-a b;$(touch ran) '\''"stripe_count: 7'
    mkdir -- "$name"
    stripecast apply "${LUSTRE[@]}" --count 3 --nodes 2 --ppn 2 --format json -- "$name" | holds '.after.count == 3'
    [[ $(sh -c '. "$1" && echo "$ROMIO_HINTS"' - "./$name/.stripecast-hints.sh") == "$PWD/$name/"* ]]
    stripecast undo -- "$name"
    [[ ! -e ran ]]
}

@test "saved layouts of format 1 are undone, and newer or damaged ones are left alone" {
    stripecast "${APPLY[@]}" --count 4 --format json >applied.json
    saved=$(jq -r .saved_in applied.json)
    sed "s|DIRECTORY|$PWD/dir|; s|INODE|$(stat -c %i dir)|" "$ROOT/tests/fixtures/state/v1-layout.json" >"$saved"
    cp "$saved" good.json
    sed -i 's/"version": 1/"version": 2/' "$saved"
    refused 1 "newer release" undo dir
    head -c 100 good.json >"$saved"
    refused 1 "cannot be read" "${APPLY[@]}" --count 2
    cp good.json "$saved"
    stripecast undo dir
    [[ $(layout) == *"e_end: 67108864 stripe_count: 1 "*"e_end: EOF stripe_count: -1 "* ]]
}

@test "doctor tries every operation, says which fail, and leaves nothing" {
    STAND_IN_DOWN=5 stripecast doctor dir "${LUSTRE[@]}" "${LAUNCH[@]}" --format json |
        holds 'all(.checks[]; .state == "ok") and (.checks | length) == 7 and
            .targets[5] == {id: 5, server: "192.0.2.2@tcp", state: "inactive device", usable: false}'
    STAND_IN_REFUSES=1 run stripecast doctor dir "${LUSTRE[@]}" "${LAUNCH[@]}"
    has "set FAILED" "probe skipped it needs 'set'"
    [[ -z $(ls -A dir) ]]
}
