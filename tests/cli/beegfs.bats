#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own variables
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    use_stand_ins
    use_beegfs 7
}

as_root() {
    STAND_IN_ROOT=1 "$@"
}

# pattern PATH: as the tool tells it, on one line.
pattern() {
    STAND_IN_NO_KEY='' STAND_IN_SECOND='' beegfs entry info --retro --output=table --columns=all --page-size=1 "$PWD/$1" |
        tr -s ' \n' ' '
}

# prints FIXTURE STATUS ARGUMENT...: beegfs-ctl prints what the real one did, but for the entry's id.
prints() {
    local status=0
    beegfs-ctl "${@:3}" >printed 2>&1 || status=$?
    diff -I '^EntryID' "$ROOT/tests/fixtures/beegfs/$1.txt" printed
    [[ $status == "$2" ]]
}

@test "the stand-in reads and sets patterns in the words of the real beegfs-ctl" {
    mkdir -p T=300 mirrored flash second/d
    prints getentryinfo-root 0 --getentryinfo dir
    prints getentryinfo-missing 3 --getentryinfo missing
    prints getentryinfo-equals 3 --getentryinfo T=300
    STAND_IN_NO_KEY=1 prints getentryinfo-no-key 1 --getentryinfo dir
    STAND_IN_REFUSES=1 prints setpattern-user-refused 3 --setpattern --numtargets=6 dir
    prints setpattern-user 0 --setpattern --numtargets=4 dir
    prints setpattern-user-pool 3 --setpattern --numtargets=2 --storagepoolid=2 dir
    export STAND_IN_ROOT=1
    prints setpattern-bad-size 3 --setpattern --numtargets=6 --chunksize=3m dir
    prints setpattern 0 --setpattern --numtargets=6 --chunksize=1m dir
    prints getentryinfo-dir 0 --getentryinfo dir
    beegfs-ctl --setpattern --numtargets=2 --pattern=buddymirror mirrored
    prints getentryinfo-dir-mirrored 0 --getentryinfo mirrored
    beegfs-ctl --setpattern --numtargets=4 --storagepoolid=2 flash
    prints getentryinfo-dir-pool 0 --getentryinfo flash
    export STAND_IN_SECOND=$PWD/second
    prints getentryinfo-second-mount 0 --getentryinfo --mount=second second/d
    prints getentryinfo-second-no-mount 3 --getentryinfo second/d
    prints setpattern-second-no-mount 3 --setpattern --numtargets=1 second/d
    beegfs-ctl --setpattern --numtargets=2 --chunksize=128k --mount=second second
    prints getentryinfo-second-root-no-mount 0 --getentryinfo second
}

@test "the stand-in makes files and lists targets in the words of the real beegfs-ctl" {
    mkdir mirrored flash
    prints createfile-user 3 --createfile --targets=101 --numtargets=1 dir/c
    export STAND_IN_ROOT=1
    prints createfile 0 --createfile --targets=204,101,203 --numtargets=3 --chunksize=256k dir/placed
    prints getentryinfo-file-placed 0 --getentryinfo dir/placed
    prints createfile-no-target 3 --createfile --targets=999 --numtargets=1 dir/none
    beegfs-ctl --setpattern --numtargets=8 --pattern=buddymirror mirrored
    touch mirrored/f
    prints getentryinfo-file-mirrored 0 --getentryinfo mirrored/f
    prints createfile-mirrored-target 3 --createfile --targets=204 --numtargets=1 mirrored/c
    beegfs-ctl --setpattern --numtargets=500 dir
    touch dir/g
    diff -I ^EntryID <(sort "$ROOT/tests/fixtures/beegfs/getentryinfo-file-fewer.txt") <(beegfs-ctl --getentryinfo dir/g | sort)
    list=(--listtargets --nodetype=storage --state)
    prints listtargets-state 0 "${list[@]}"
    prints listtargets-mirrorgroups 0 "${list[@]}" --mirrorgroups
    STAND_IN_STATE=Probably-offline prints listtargets-server-down 0 "${list[@]}"
    STAND_IN_STATE=Offline prints listtargets-server-offline 0 "${list[@]}"
    diff "$ROOT/tests/fixtures/beegfs/proc-storage-target-state.txt" stand-in/proc/1/storage_target_state
    export STAND_IN_POOLS=1
    prints listtargets-pool-id 0 "${list[@]}" --storagepoolid=2
    prints listtargets-pool-id-unknown 1 "${list[@]}" --storagepoolid=9
    beegfs-ctl --setpattern --numtargets=4 --storagepoolid=2 flash
    prints createfile-other-pool 0 --createfile --targets=101 --numtargets=1 flash/c1
    prints createfile-own-pool-named 3 --createfile --targets=103 --numtargets=1 --storagepoolid=2 flash/c3
}

@test "versions 7 and 8 get their own commands, within their limits" {
    for version in 7 8; do
        beegfs-client mount $version
        stripecast apply dir "${BEEGFS[@]}" --count 6 --stripe-size 2M --format json |
            holds '.before.count == 4 and (.after | .count == 6 and .stripe_size == 2097152 and .pool == "1")'
        refused 1 "power of two" apply dir --count 2 --stripe-size 3M
        STAND_IN_REFUSES=1 refused 1 sysAllowUserSetPattern apply dir --count 2
        refused 1 "undo them that way first" apply dir "${LUSTRE[@]}" --count 2
        stripecast undo dir --format json | holds '.after | .count == 4 and .stripe_size == 524288'
    done
    grep -qx "beegfs-ctl --setpattern --numtargets=6 --chunksize=2m --mount=$PWD/dir $PWD/dir" stand-in/calls
    grep -qx "beegfs entry set --num-targets 6 --chunk-size 2Mi $PWD/dir" stand-in/calls
}

@test "a file is read without the tool, and with it where the client does not answer" {
    run stripecast apply dir "${BEEGFS[@]}" --count 500
    has "has 8 targets"
    [[ $(grep -c '^beegfs-ctl' stand-in/calls) == 3 ]]
    run stripecast undo dir --dry-run
    has "has 8 targets"
    rm -r stand-in/proc
    stripecast apply dir --count 3 --format json | holds '.after.count == 3'
    grep -q "getentryinfo .*/dir/\.stripecast-sample" stand-in/calls
}

@test "a second file system is changed, and not the first" {
    mkdir -p second/d
    export STAND_IN_SECOND=$PWD/second
    for version in 7 8; do
        beegfs-client mount $version
        for directory in second second/d; do
            stripecast apply $directory "${BEEGFS[@]}" --count 1
            [[ $(pattern $directory) == *"desired: 1 "* && $(pattern dir) == *"desired: 4 "* ]]
            stripecast undo $directory
        done
    done
}

@test "a name that beegfs-ctl would cut changes no other directory" {
    mkdir -p run run=7/below 'run '
    for name in run=7/below run=7 'run '; do
        stripecast apply "$name" "${BEEGFS[@]}" --count 7
        [[ $(pattern "$name") == *"desired: 7 "* && $(pattern run) == *"desired: 4 "* ]]
        stripecast undo "$name"
        [[ $(pattern "$name") == *"desired: 4 "* ]]
    done
    stripecast advise -m "$MODELS/v1-curve.model" --nodes 2 --dir run=7 --counts 2 --format json >advice.json
    sh -c "$(jq -r '.advice[0].commands.beegfs7' advice.json)"
    [[ $(pattern run=7) == *"desired: 2 "* && $(pattern run) == *"desired: 4 "* ]]
}

@test "a pattern that is there already needs no right, and a refusal names the rule" {
    STAND_IN_REFUSES=1 stripecast apply dir "${BEEGFS[@]}" --count 4 --format json | holds '.changed | not'
    STAND_IN_POOLS=1 refused 1 "only root change a directory's pool" apply dir --count 4@2
    ((EUID == 0)) || skip "only root can give a directory away"
    chown 2002 dir
    refused 1 "someone else's directory" apply dir --count 2
}

# targets_are JSON: the ids that doctor lists for the directory.
targets_are() {
    stripecast doctor dir "${BEEGFS[@]}" "${LAUNCH[@]}" --format json >doctor.json || true
    holds "[.targets[] | select(.usable) | .id] == $1" <doctor.json
}

@test "the targets are those of the directory's pool, and under mirroring its buddy groups" {
    export STAND_IN_POOLS=1 STAND_IN_ROOT=1 BEEGFS_OUTPUT=json BEEGFS_COLUMNS=alias BEEGFS_PAGE_SIZE=0
    for version in 7 8; do
        beegfs-client mount $version
        beegfs-ctl --setpattern --numtargets=2 --storagepoolid=2 --pattern=raid0 dir
        targets_are '[103, 104, 203, 204]'
        holds 'all(.checks[]; .state == "ok")' <doctor.json
        beegfs-ctl --setpattern --numtargets=2 --pattern=buddymirror dir
        targets_are '[3, 4]'
        holds 'all(.checks[]; .state == "ok")' <doctor.json
    done
    grep -q "^beegfs entry create file --buddy-groups=" stand-in/calls
    run stripecast apply dir "${BEEGFS[@]}" --count 8
    has "has 2 mirrored buddy groups" "8 were asked for"
}

@test "servers are named, and one that is down or unknown hides no other" {
    STAND_IN_STATE=Offline targets_are '[101, 102, 103, 104]'
    holds '.targets[4] | .server == "storage02" and .state == "Offline"' <doctor.json
    STAND_IN_STATE=unknown targets_are '[101, 102, 103, 104]'
}

@test "where the tool cannot read its key, the client tells the pattern and the targets" {
    export STAND_IN_POOLS=1
    as_root beegfs-ctl --setpattern --numtargets=3 --chunksize=1m --storagepoolid=2 dir
    STAND_IN_NO_KEY=1 refused 1 "cannot read BeeGFS's key, /etc/beegfs/connauthfile. For users it must be setuid" \
        apply dir "${BEEGFS[@]}" --count 2
    STAND_IN_NO_KEY=1 stripecast apply dir "${BEEGFS[@]}" --count 3 --no-hints --format json |
        holds '.before | .count == 3 and .stripe_size == 1048576'
    STAND_IN_NO_KEY=1 targets_are '[103, 104, 203, 204]'
    as_root beegfs-ctl --setpattern --numtargets=3 --pattern=buddymirror dir
    STAND_IN_NO_KEY=1 targets_are '[3, 4]'
    [[ -z $(ls -A dir) ]]
}

# measured POOL MECHANISM: the model of such runs, as other.model.
measured() {
    printf "%s,$1,$2\n" 1,1,5 1,2,9 2,1,5 2,2,11 | sed '1i nodes,osts,bw,pool,mechanism' | stripecast train -q - -o other.model
}

@test "a model of mirrored files and one of unmirrored files do not pass for each other" {
    local apply=(apply dir "${BEEGFS[@]}" -m other.model --nodes 2 --dry-run)
    measured 1 directory-mirrored
    refused 1 "mechanism 'directory-mirrored', and here it is 'directory'" "${apply[@]}"
    as_root beegfs-ctl --setpattern --numtargets=1 --pattern=buddymirror dir
    stripecast "${apply[@]}"
    STAND_IN_NO_KEY=1 run stripecast "${apply[@]}"
    has "the directory's pool cannot be read"
    measured 1 directory
    refused 1 "mechanism 'directory', and here it is 'directory-mirrored'" "${apply[@]}"
    measured 1 ''
    refused 1 "files here are buddy mirrored" "${apply[@]}"
    measured 1 placed
    printf '[s]\npath = %s\nmechanism = placed\n' "$PWD" >stripecast.conf
    refused 1 "mechanism 'placed'" "${apply[@]}"
}

@test "any user creates a file with a pattern, without the tool, and it has the mode of open()" {
    umask 027
    [[ $(STAND_IN_REFUSES=1 beegfs-create dir a=1 3:1M) == "3 targets with 1 MiB stripes on 101,102,103" ]]
    [[ $(stat -c %a dir/a=1) == 640 && $(grep -c '^beegfs-ctl' stand-in/calls) == 0 ]]
    run beegfs-create dir a=1 2
    has "File exists"
    run beegfs-create dir b 1 101
    has "only root"
    run beegfs-create dir b 1@2
    has "not in pool 2"
    # The default ACL u::rw,g::rw,o::-, under which the umask has no say.
    setfattr -n system.posix_acl_default -v 0x0200000001000600ffffffff04000600ffffffff20000000ffffffff dir ||
        skip "no ACLs here"
    beegfs-create dir c 2
    [[ $(stat -c %a dir/c) == 660 && $(ls -A dir) == $'a=1\nc' ]]
}

@test "a placed file has its own name, the mode and the group of open(), and its directory's pool and mirroring" {
    export STAND_IN_ROOT=1 STAND_IN_POOLS=1
    umask 007
    ((EUID != 0)) || chgrp 2001 dir
    chmod g+s dir
    for version in 7 8; do
        beegfs-client mount $version
        beegfs-ctl --setpattern --numtargets=1 --storagepoolid=2 --pattern=raid0 dir
        [[ $(beegfs-create dir a=1 2 204,103) == *" on 204,103" ]]
        [[ $(stat -c '%a %g' dir/a=1) == "660 $(stat -c %g dir)" ]]
        echo kept >dir/a=1
        run beegfs-create dir a=1 1 104
        [[ $status == 1 && $(<dir/a=1) == kept ]]
        run beegfs-create dir b 2 102,202
        has "has no target 102"
        beegfs-ctl --setpattern --numtargets=1 --pattern=buddymirror dir
        [[ $(beegfs-create dir b 2 4,3) == "2 mirrored buddy groups"*" on 4,3" && $(ls -A dir) == $'a=1\nb' ]]
        rm dir/*
    done
    rm -r stand-in/proc
    [[ $(beegfs-create dir c 2:1M) == "2 mirrored buddy groups with 1 MiB stripes on 3,4" ]]
}
