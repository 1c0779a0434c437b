# shellcheck shell=bash
set_layout() {
    lfs setstripe "${@:2}" "$1"
}

set_count() {
    lfs setstripe -c "$2" "$1"
}

# The text hides lists of OSTs, and the attribute hides -i. The attribute also holds bytes that vary
# from one setting to the next, so lists are left to the files.
stored_layout() {
    lfs getstripe -d --raw "$1"
}

# Prints each component's fields. With $SHOW set to "targets" or "first", also where it lies.
read_components() {
    lfs getstripe "$1" | awk -v show="${SHOW:-}" '
        BEGIN { n = 1 }
        $1 == "lcme_id:" { n = ++components }
        $1 ~ /^(lcme|lmm)_.*:$/ { key = $1; gsub(/^(lcme|lmm)_(extent\.e_|stripe_)?|:$/, "", key); of[n, key] = $2 }
        match($0, /l_ost_idx: *[0-9]+/) { list[n] = list[n] "," substr($0, RSTART + 10, RLENGTH - 10) + 0 }
        NF == 4 && $1 ~ /^[0-9]+$/ { list[n] = list[n] "," $1 }
        END {
            for (i = 1; i <= n; i++) if (of[i, "flags"] !~ /extension/) last[of[i, "mirror_id"]] = i
            for (i = 1; i <= n; i++) {
                flags = of[i, "flags"]
                gsub(/init|stale|^0$|,/, "", flags)
                printf "%sstart=%s end=%s count=%s size=%s pool=%s pattern=%s mirror=%s flags=%s%s\n",
                    last[of[i, "mirror_id"]] == i ? "last " : "", of[i, "start"], of[i, "end"], of[i, "count"],
                    of[i, "size"] of[i, "extension_size"], of[i, "pool"], of[i, "pattern"], of[i, "mirror_id"], flags,
                    show == "targets" ? " targets=" substr(list[i], 2) : show == "first" ? " first=" of[i, "offset"] : ""
            }
        }'
}

# A component gets its OSTs, and so its true count, only once it is written to.
file_layout() {
    local components start=0 last='.*last start=([1-9][0-9]*)'
    if [[ ${BEFORE:-} =~ $last ]]; then # it usually begins where it did, which saves a call of lfs
        start=${BASH_REMATCH[1]}
        write_at "$1" "$start"
    fi
    components=$(read_components "$1")
    if [[ $components =~ $last && ${BASH_REMATCH[1]} != "$start" ]]; then
        write_at "$1" "${BASH_REMATCH[1]}" && read_components "$1"
    else
        echo "$components"
    fi
}

write_at() {
    dd if=/dev/zero of="$1" bs=1 count=1 seek="$2" conv=notrunc status=none
}

file_targets() {
    SHOW=targets read_components "$1" | sed -n 's/^last.* targets=//p' | tail -n 1
}

usable_targets() {
    lfs setstripe -c -1 "${@:2}" "$1/wide" && file_targets "$1/wide" && rm "$1/wide"
}

can_create() { true; }
can_place() { true; }
