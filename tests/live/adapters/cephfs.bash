# shellcheck shell=bash
set_layout() {
    setfattr -n ceph.dir.layout -v "${*:2}" "$1"
}

set_count() {
    set_layout "$1" "stripe_count=$2"
}

stored_layout() {
    getfattr --absolute-names --only-values -n ceph.dir.layout "$1" 2>/dev/null || echo none
}

# Without the size of objects, which stripecast sets with every count.
file_layout() {
    getfattr --absolute-names --only-values -n ceph.file.layout "$1" |
        sed -E 's/^stripe_unit=([0-9]+) stripe_count=([0-9]+) object_size=[0-9]+(.*)/last count=\2 size=\1\3\n/'
}

# Its count is of objects, which no number of OSDs bounds, so any eight will do.
usable_targets() {
    seq -s, 0 7
}

can_create() { false; }
can_place() { false; }
