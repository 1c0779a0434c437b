# shellcheck shell=bash
# set_layout DIR NAME=VALUE...: servers that are built with LMDB need the NUL after each value.
set_layout() {
    local setting
    for setting in "${@:2}"; do
        setfattr -n "user.pvfs2.${setting%%=*}" -v "\"${setting#*=}\\000\"" "$1" || return
    done
    sleep 1 # until the client has forgotten the former layout
}

set_count() {
    set_layout "$1" "num_dfiles=$2"
}

stored_layout() {
    getfattr --absolute-names --dump "$1"
}

# A file stays on one server until it grows past its first strip.
file_layout() {
    dd if=/dev/zero of="$1" bs=1 count=1 seek=64M conv=notrunc status=none
    pvfs2-viewdist -f "$1" | awk -F '[ :]' '
        $1 == "dist_name" { name = $3 }
        $1 == "strip_size" { size = $2 }
        /^Number of datafiles/ { print "last count=" $NF " size=" size " pool= distribution=" name }'
}

usable_targets() {
    pvfs2-statfs -m "$LIVE_MOUNT" | awk '/I\/O server statistics/ { on = 1 } on && /^server:/ { print n++ }' | paste -sd,
}

can_create() { false; }
can_place() { false; }
