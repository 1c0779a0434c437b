# shellcheck shell=bash
PATH=$PATH:/usr/sbin:/opt/beegfs/sbin

is_version_8() {
    command -v beegfs >/dev/null
}

# beegfs-ctl cuts its arguments at a "=", so it gets the path on standard input.
control() {
    beegfs-ctl --mount="$LIVE_MOUNT" "${@:2}" - <<<"$1"
}

# set_layout DIR COUNT [CHUNK_KIB]
set_layout() {
    if is_version_8; then
        beegfs entry set --num-targets "$2" ${3:+--chunk-size "$3Ki"} "$1"
    else
        control "$1" --setpattern --numtargets="$2" ${3:+--chunksize="$3k"}
    fi
}

set_count() {
    set_layout "$@"
}

stored_layout() {
    if is_version_8; then beegfs entry info --retro "$1"; else control "$1" --getentryinfo; fi
}

file_layout() {
    stored_layout "$1" | awk '
        $2 == "Type:" { type = $3 }
        $2 == "Chunksize:" { size = $3 * ($3 ~ /K/ ? 1024 : $3 ~ /M/ ? 1024 ^ 2 : $3 ~ /G/ ? 1024 ^ 3 : 1) }
        /actual:/ { printf "last count=%d size=%.0f pool= type=%s\n", $NF, size, type }'
}

file_targets() {
    stored_layout "$1" | awk '$3 == "@" { print $2 }' | paste -sd,
}

# All of the directory's pool.
usable_targets() {
    local pool
    pool=$(stored_layout "$1" | awk '/Storage Pool:/ { print $4 }')
    if is_version_8; then
        beegfs target list --node-type storage --state | awk -v pool="s:$pool" '$5 == pool && /Online.*Good/ { print substr($1, 3) }'
    else
        beegfs-ctl --mount="$LIVE_MOUNT" --listtargets --state --storagepoolid="$pool" | awk '/Online +Good/ { print $1 }'
    fi | paste -sd,
}

can_create() { true; }
can_place() { ((EUID == 0)); }
