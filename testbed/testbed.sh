#!/bin/bash
# A small real CephFS on one machine, with slow storage targets.
#
#   testbed.sh up DIR          start it; DIR/mnt/0, DIR/mnt/1 ... are the client nodes
#   testbed.sh down DIR        stop it and delete all that "up" made, file data included
#   testbed.sh ceph DIR ARG... run the ceph command against it
#   testbed.sh limit DIR N [MIBPS]  set the write limit of target N, or put it back
#   testbed.sh run DIR CMD...  run a command in its network namespace, with $TESTBED set to DIR
#
# Needs root and Debian's ceph-mon ceph-osd ceph-mds ceph-fuse ceph-common fuse3
# iproute2 attr. The daemons bind to 127.0.0.1 in a network namespace that has
# only a loopback device. The mounts also work from outside that namespace.
set -euo pipefail

TARGETS=${TB_TARGETS:-8}        # data OSDs: 1, 2, 4, 8 or 16
NODES=${TB_NODES:-4}            # ceph-fuse mounts
MIBPS=${TB_MIBPS:-8}            # write limit of one target, MiB/s
IOPS=${TB_IOPS:-400}            # write limit of one target, requests/s
DISK_MIB=${TB_DISK_MIB:-1024}   # size of one target (in memory, filled as used)
DIRTY_MIB=${TB_DIRTY_MIB:-8}    # write-back cache of one node; 0 turns it off
BLKIO=${TB_BLKIO:-/sys/fs/cgroup/blkio}

die() { echo "testbed: $*" >&2; exit 1; }
[ $# -ge 2 ] || die "usage: testbed.sh up|down DIR, or testbed.sh ceph|limit|run DIR ARG..."
[ "$(id -u)" = 0 ] || die "must run as root"
VERB=$1
DIR=$(realpath -m "$2")
shift 2
[[ $DIR =~ ^[A-Za-z0-9_./-]+$ && ${#DIR} -le 70 ]] ||
    die "DIR must be at most 70 characters out of A-Z a-z 0-9 _ . / -"
NAME=testbed-$(printf %s "$DIR" | cksum | cut -d' ' -f1)
RUN=$DIR/run
CONF=$RUN/ceph.conf
CGROUP=$BLKIO/$NAME

# Not "ip netns exec": its private mount namespace would hide the FUSE mounts.
NET=(nsenter "--net=/run/netns/$NAME")
ceph_() { timeout 60 "${NET[@]}" ceph -c "$CONF" "$@"; }
mounted() { findmnt -rn -o TARGET | grep -Fx "$1" >/dev/null; }
# A recorded process is ours only while its command line names our configuration.
alive() { grep -qzFx "$CONF" "/proc/$(cat "$1")/cmdline" 2>/dev/null; }

start() { # start LABEL PROGRAM ARG...
    local label=$1 program=$2
    shift 2
    setsid "${NET[@]}" "$program" -f -c "$CONF" "$@" </dev/null >"$RUN/$label.out" 2>&1 &
    echo $! >"$RUN/$label.pid"
    disown
}

await() { # await WHAT COMMAND...
    local what=$1 end=$((SECONDS + 120))
    shift
    until "$@" >/dev/null 2>&1; do
        [ $SECONDS -lt $end ] || die "timed out waiting for $what"
        sleep 0.3
    done
}

write_conf() {
    cat >"$CONF" <<END
[global]
fsid = $FSID
mon_host = [v2:127.0.0.1:3300]
public_addr = 127.0.0.1
cluster_addr = 127.0.0.1
ms_bind_msgr1 = false
ms_async_op_threads = 1
ms_crc_data = false
ms_mon_client_mode = crc
ms_mon_cluster_mode = crc
ms_mon_service_mode = crc
auth_cluster_required = none
auth_service_required = none
auth_client_required = none
keyring = /dev/null
run_dir = $RUN
crash_dir = $RUN/crash
admin_socket = $RUN/\$name.asok
log_file = $RUN/\$name.log
mon_cluster_log_file = $RUN/cluster.log
debug_ms = 0/0
debug_osd = 0/0
debug_bluestore = 0/0
debug_rocksdb = 0/0
osd_pool_default_size = 1
osd_pool_default_min_size = 1
osd_pool_default_pg_autoscale_mode = off
osd_max_object_size = 1073741824
osd_crush_update_on_start = false
osd_class_update_on_start = false
osd_heartbeat_grace = 600
mds_beacon_grace = 600
mon_allow_pool_size_one = true
mon_warn_on_pool_no_redundancy = false
mon_data_avail_crit = 0
paxos_propose_interval = 0.02
paxos_min_wait = 0.01
[mon]
mon_data = $RUN/mon
[mds]
mds_data = $RUN/mds
# Opening a shared file can wait for the next tick to flush the journal: see README.md.
mds_tick_interval = 0.1
[osd]
osd_data = $RUN/osd.\$id
osd_op_num_shards = 1
osd_op_num_threads_per_shard = 2
osd_max_scrubs = 0
osd_memory_target = 939524096
bluestore_cache_autotune = false
bluestore_cache_size = 33554432
bluestore_fsck_on_mkfs = false
bluestore_prefer_deferred_size_hdd = 0
[osd.$TARGETS]
osd_objectstore = memstore
memstore_device_bytes = 2147483648
[client]
admin_socket =
log_file =
client_oc = $([ "$DIRTY_MIB" = 0 ] && echo false || echo true)
client_oc_size = $(((DIRTY_MIB * 2 + 16) << 20))
client_oc_max_dirty = $((DIRTY_MIB << 20))
client_oc_target_dirty = $((DIRTY_MIB << 17))
fuse_disable_pagecache = true
END
}

# OSDs 0..TARGETS-1 hold file data; OSD number TARGETS holds the metadata.
write_crush() {
    local i
    printf 'tunable %s\n' 'choose_local_tries 0' 'choose_local_fallback_tries 0' \
        'choose_total_tries 50' 'chooseleaf_descend_once 1' 'chooseleaf_vary_r 1' \
        'chooseleaf_stable 1' 'straw_calc_version 1' 'allowed_bucket_algs 54'
    for i in $(seq 0 "$TARGETS"); do echo "device $i osd.$i"; done
    printf 'type 0 osd\ntype 1 root\nroot data {\nid -1\nalg straw2\nhash 0\n'
    for i in $(seq 0 $((TARGETS - 1))); do echo "item osd.$i weight 1.0"; done
    printf '}\nroot meta {\nid -2\nalg straw2\nhash 0\nitem osd.%d weight 1.0\n}\n' "$TARGETS"
    printf 'rule %s {\nid %d\ntype replicated\nmin_size 1\nmax_size 1\nstep take %s\nstep choose firstn 0 type osd\nstep emit\n}\n' \
        data 0 data meta 1 meta
}

# One ceph process for many commands: each start of it costs half a second.
batch() {
    local said
    said=$(ceph_ 2>&1) || die "ceph: $said"
    if grep -Ei 'error|invalid' <<<"$said" >&2; then die "a ceph command failed"; fi
}
all_osds_up() { ceph_ osd stat | grep " $((TARGETS + 1)) up"; }
device_of() { lsblk -dnro MAJ:MIN "$(readlink "$RUN/osd.$1/block")"; }
mds_active() { ceph_ mds stat | grep up:active; }

is_up() {
    local f
    [ -e "$RUN/ready" ] || return 1
    for f in "$RUN"/*.pid; do alive "$f" || return 1; done
}

up() {
    local i dev pids=()
    if is_up; then echo "testbed: already up ($(cat "$RUN/ready"))"; return; fi
    [[ $TARGETS =~ ^(1|2|4|8|16)$ ]] || die "TB_TARGETS must be 1, 2, 4, 8 or 16"
    for i in "$NODES" "$MIBPS" "$IOPS" "$DISK_MIB"; do
        [[ $i =~ ^[1-9][0-9]*$ ]] || die "not a positive whole number: $i"
    done
    [[ $DIRTY_MIB =~ ^(0|[1-9][0-9]*)$ ]] || die "not a whole number: $DIRTY_MIB"
    for i in ceph ceph-mon ceph-osd ceph-mds ceph-fuse monmaptool crushtool ip losetup setfattr; do
        command -v "$i" >/dev/null || die "$i is not installed"
    done
    [ -e "$BLKIO/blkio.throttle.write_bps_device" ] || die "no cgroup v1 blkio at $BLKIO"
    down
    if [ -e "$RUN" ] || [ -e "$DIR/mnt" ]; then die "$RUN or $DIR/mnt exists and is not ours"; fi
    trap 'tail -n 5 "$RUN"/*.out >&2 || true; down' EXIT
    trap 'exit 1' INT TERM

    mkdir -p "$RUN"
    mount -t tmpfs -o "size=$((TARGETS * DISK_MIB + 1024))m,mode=700" "$NAME" "$RUN"
    ip netns add "$NAME"
    ip -n "$NAME" link set lo up
    mkdir "$CGROUP" "$RUN/mon" "$RUN/mds"
    FSID=$(cat /proc/sys/kernel/random/uuid)
    write_conf

    monmaptool --create --fsid "$FSID" --addv a '[v2:127.0.0.1:3300]' "$RUN/monmap" >/dev/null
    "${NET[@]}" ceph-mon -c "$CONF" --mkfs -i a --monmap "$RUN/monmap" >"$RUN/mkfs.out" 2>&1
    start mon ceph-mon -i a

    for i in $(seq 0 "$TARGETS"); do
        mkdir "$RUN/osd.$i"
        cat /proc/sys/kernel/random/uuid >"$RUN/uuid.$i"
        if [ "$i" -lt "$TARGETS" ]; then
            truncate -s "${DISK_MIB}M" "$RUN/disk.$i"
            ln -s "$(losetup --find --show "$RUN/disk.$i")" "$RUN/osd.$i/block"
        fi
        "${NET[@]}" ceph-osd -c "$CONF" -i "$i" --mkfs --no-mon-config \
            --osd-uuid "$(cat "$RUN/uuid.$i")" >"$RUN/mkfs.$i.out" 2>&1 &
        pids+=($!)
    done
    write_crush >"$RUN/crush.txt"
    crushtool -c "$RUN/crush.txt" -o "$RUN/crush"
    {
        for i in $(seq 0 "$TARGETS"); do echo "osd new $(cat "$RUN/uuid.$i") $i"; done
        echo "osd set-require-min-compat-client luminous"
    } | batch
    ceph_ osd setcrushmap -i "$RUN/crush" >"$RUN/crush.out" 2>&1
    for i in "${pids[@]}"; do wait "$i"; done
    for i in $(seq 0 "$TARGETS"); do start "osd.$i" ceph-osd -i "$i"; done
    start mds ceph-mds -i a
    await "the OSDs" all_osds_up

    # Pool 1 has one placement group per target, and group i is pinned to OSD i,
    # so an object lies on OSD hash(name) % TARGETS. place.c relies on this.
    {
        echo "osd pool create data $TARGETS $TARGETS replicated data"
        for i in $(seq 0 $((TARGETS - 1))); do printf 'osd pg-upmap 1.%x %d\n' "$i" "$i"; done
        echo "osd pool create meta 1 1 replicated meta"
        echo "fs new cephfs meta data"
    } | batch
    await "the metadata server" mds_active # ceph-fuse gives up at once without it

    for i in $(seq 0 $((NODES - 1))); do
        mkdir -p "$DIR/mnt/$i"
        start "fuse.$i" ceph-fuse --id "node$i" --admin-socket "$RUN/node$i.asok" "$DIR/mnt/$i"
    done
    for i in $(seq 0 $((NODES - 1))); do await "mount $i" mounted "$DIR/mnt/$i"; done

    for i in $(seq 0 $((TARGETS - 1))); do
        dev=$(device_of "$i")
        echo "$dev $((MIBPS << 20))" >"$CGROUP/blkio.throttle.write_bps_device"
        echo "$dev $IOPS" >"$CGROUP/blkio.throttle.write_iops_device"
        cat "$RUN/osd.$i.pid" >"$CGROUP/cgroup.procs"
    done
    # Many small objects, so that the write returns only when all targets work.
    : >"$DIR/mnt/0/.probe"
    setfattr -n ceph.file.layout -v "stripe_unit=65536 stripe_count=1 object_size=65536" "$DIR/mnt/0/.probe"
    timeout 120 dd if=/dev/zero of="$DIR/mnt/0/.probe" bs=1M count="$TARGETS" conv=fsync,notrunc status=none
    rm "$DIR/mnt/0/.probe"

    echo "targets=$TARGETS nodes=$NODES mibps=$MIBPS iops=$IOPS dirty_mib=$DIRTY_MIB" >"$RUN/ready"
    trap - EXIT INT TERM
    echo "testbed: up ($(cat "$RUN/ready"))"
}

none_alive() {
    local f
    for f in "$RUN"/*.pid; do if [ -e "$f" ] && alive "$f"; then return 1; fi; done
}
no_loops() { [ -z "$(our_loops)" ]; }
our_loops() { losetup -nl -O NAME,BACK-FILE | awk -v p="$RUN/disk." 'index($2, p) == 1 { print $1 }'; }

down() {
    local f ours=
    [ "$(findmnt -rn -o SOURCE -M "$RUN" || true)" != "$NAME" ] || ours=1
    if [ -n "$ours" ]; then
        # The data is thrown away, so nothing needs a clean stop.
        for f in "$RUN"/*.pid; do
            if [ -e "$f" ] && alive "$f"; then kill -KILL "$(cat "$f")" || true; fi
        done
        await "the daemons to end" none_alive
        for f in $(findmnt -rn -t fuse.ceph-fuse -o TARGET || true); do
            case $f in "$DIR"/mnt/*) umount -l "$f" ;; esac
        done
        for f in $(our_loops); do losetup -d "$f"; done
        await "the loop devices to detach" no_loops
    fi
    [ ! -d "$CGROUP" ] || await "the cgroup to empty" rmdir "$CGROUP"
    [ ! -e "/run/netns/$NAME" ] || ip netns delete "$NAME"
    if [ -n "$ours" ]; then
        await "$RUN to unmount" umount "$RUN"
        rmdir "$DIR"/mnt/* "$DIR/mnt" "$RUN" 2>/dev/null || true
    fi
}

case $VERB in
up) up ;;
down) down ;;
ceph) ceph_ "$@" ;;
limit)
    is_up || die "it is not up"
    MIBPS=${2:-$(sed 's/.* mibps=\([0-9]*\).*/\1/' "$RUN/ready")}
    [[ -L $RUN/osd.${1:-}/block && $MIBPS =~ ^[1-9][0-9]*$ ]] || die "usage: testbed.sh limit DIR N [MIBPS]"
    echo "$(device_of "$1") $((MIBPS << 20))" >"$CGROUP/blkio.throttle.write_bps_device"
    ;;
run)
    is_up || die "it is not up"
    TARGETS=$(sed 's/^targets=\([0-9]*\).*/\1/' "$RUN/ready")
    exec env CEPH_CONF="$CONF" TESTBED="$DIR" TESTBED_TARGETS="$TARGETS" "${NET[@]}" "$@"
    ;;
*) die "unknown command: $VERB" ;;
esac
