# The BeeGFS that the stand-ins for its two tools and its client share. It is the one of
# tests/fixtures/beegfs: targets 101 and up on storage01, 201 and up on storage02, and a buddy group N
# of 10N and 20N. Pool 2 is the upper half of each server's targets. A record is
# POOL COUNT SIZE TYPE - TARGETS.
#   STAND_IN_ROOT      the user is root
#   STAND_IN_REFUSES   sysAllowUserSetPattern is off
#   STAND_IN_NO_KEY    the tools cannot read the key
#   STAND_IN_POOLS     there is a pool 2
#   STAND_IN_SECOND    the folder at which a second file system is mounted
#   STAND_IN_STATE     the reachability of storage02, or "unknown" if no such server is known
# shellcheck disable=SC2034 # the variables are for the stand-ins
# shellcheck source=tests/stand-ins/state.bash
source "${BASH_SOURCE[0]%/*}/state.bash"

readonly groups=$((targets / 2))

pool_of() {
    [[ ${STAND_IN_POOLS:-} && $(($1 % 100)) -gt $((groups / 2)) ]] && its_pool=2 || its_pool=1
}

state_of() {
    (($1 > 200)) && its_state=${STAND_IN_STATE:-Online} || its_state=Online
}

# members_of POOL TYPE: its targets or buddy groups, as $members. The pool "" has all.
members_of() {
    local base id bases=(100 200)
    [[ $2 == raid0 ]] || bases=(0)
    members=()
    for base in "${bases[@]}"; do
        for ((id = base + 1; id <= base + groups; id++)); do
            pool_of $id
            [[ $1 && $1 != "$its_pool" ]] || members+=("$id")
        done
    done
}

is_member() {
    [[ " ${members[*]} " == *" $1 "* ]]
}

on_second() {
    [[ ${STAND_IN_SECOND:-} && $(realpath -- "$1")/ == "$STAND_IN_SECOND"/* ]]
}

# As many of the pool as are wanted and online, without a word if those are fewer.
choose() {
    local id
    members_of "$pool" "$type"
    chosen=()
    for id in "${members[@]}"; do
        state_of "$id"
        [[ ${#chosen[@]} -ge $count || $its_state != Online ]] || chosen+=("$id")
    done
}

# Sets $pool, $count, $size and $type, and the targets that a file has as $chosen.
load() {
    local layout list
    layout=$(layout_of '1 4 524288 raid0 - -' "$1")
    read -r pool count size type _ list <<<"$layout"
    if [[ $list == - ]]; then choose; else IFS=, read -ra chosen <<<"$list"; fi
}

save() {
    local IFS=, list=-
    [[ -d $1 ]] || list=${chosen[*]}
    echo "$pool $count $size $type - $list" >"$(record_of "$1")"
}

# make_file PATH MODE: the umask has no say.
make_file() {
    : >"$1"
    chmod "$2" "$1"
    save "$1"
}

is_valid_size() {
    (($1 >= 65536 && $1 <= 1 << 31 && ($1 & ($1 - 1)) == 0))
}

# may_set DIRECTORY MORE: users change at most the count and the size of their own directories.
may_set() {
    [[ ${STAND_IN_ROOT:-} || (-z ${STAND_IN_REFUSES:-} && -O $1 && -z $2) ]]
}

# describe PATH: from "Stripe pattern details:" on, which both versions print alike.
describe() {
    local id name=RAID0 shown=$((size >> 10))K names=('' Default 'NVMe flash for checkpoints and restarts')
    [[ $type == raid0 ]] || name='Buddy Mirror'
    ((size < 1 << 20)) || shown=$((size >> 20))M
    printf '%s\n' "Stripe pattern details:" "+ Type: $name" "+ Chunksize: $shown"
    if [[ -d $1 ]]; then
        printf '%s\n' "+ Number of storage targets: desired: $count" "+ Storage Pool: $pool (${names[pool]})"
        return
    fi
    echo "+ Number of storage targets: desired: $((count < 256 ? count : 256)); actual: ${#chosen[@]}"
    [[ $type == raid0 ]] && echo "+ Storage targets:" || echo "+ Storage mirror buddy groups:"
    for id in "${chosen[@]}"; do
        [[ $type == raid0 ]] && echo "  + $id @ storage0$((id / 100)) [ID: $((id / 100))]" || echo "  + $id"
    done
}
