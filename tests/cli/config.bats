#!/usr/bin/env bats
# What stripecast.conf and the flags say is followed or refused, and never ignored.
# shellcheck disable=SC2016,SC2088 # the configuration holds them as they are
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    use_stand_ins
    mkdir -p a/sub ab b c 'd e' f,g
    ln -s a link
}

site() {
    printf '%s\n' '[site]' 'type = lustre' "$@" >stripecast.conf
}

# excluded LINE...: the directories that apply refuses under these lines, with a | after each.
excluded() {
    local name
    site "$@"
    for name in a a/sub ab b c 'd e' f,g link; do
        stripecast apply "$name" --count 2 --dry-run 2>&1 >/dev/null | grep -q "site excludes" && printf '%s|' "$name"
    done
    true
}

@test "exclude takes lists, in the ways that people write them" {
    for list in "$PWD/a, $PWD/b" "$PWD/a,$PWD/b," "$PWD/a $PWD/b" "$PWD/a:$PWD/b" "\"$PWD/a\", '$PWD/b'" \
        "\"$PWD/a, $PWD/b\"" "$PWD//a/, $PWD/./b/*" $'~/link, ~/b\t# comment' "$PWD/[ab]"; do
        [[ $(excluded "exclude = $list") == "a|a/sub|b|link|" ]]
    done
    [[ $(excluded "exclude = $PWD/b" "exclude = $PWD/d e, $PWD/f\\,g") == "b|d e|f,g|" ]]
}

@test "exclude takes patterns, also through links" {
    [[ $(excluded "exclude = $PWD/a*") == "a|a/sub|ab|link|" ]]
    [[ $(excluded "exclude = $PWD/*/sub") == "a/sub|" ]]
    [[ $(excluded "exclude = $PWD/link/s?b") == "a/sub|" ]]
    [[ $(excluded "exclude = $PWD/li*") == "link|" ]]
}

@test "exclude holds whichever section applies" {
    [[ $(excluded "path = $PWD" '[other]' 'path = /nowhere' "exclude = $PWD/b") == "b|" ]]
    site 'path = /nowhere' "exclude = $PWD/b"
    refused 1 "site excludes" apply b --count 2 "${LUSTRE[@]}"
}

@test "what cannot be meant is refused with its line" {
    for line in 'exclude = /a, b' 'exclude = a' 'exclude =' 'exclude = /s/$USER' 'exclude = /s/{a,b}' \
        'exclude = ~bob/a' 'exclude = /a/../b' 'exclude = /a/**/b' 'exclude = "/a' 'path = /a, /b' 'path = /a*' \
        'model = $HOME/m' 'model = "a" "b"' 'monitor_logs = /a /b' 'romio_hints =' 'type = beegfs' '[b] mode = off'; do
        site "$line"
        refused 1 "stripecast.conf: line 3: " apply b --count 2
    done
    site 'default_count = 2' 'default_layout = 4'
    refused 1 "line 4: default_layout: give default_layout or default_count" apply b --count 2
    [[ -x $BUILD/stripecastd ]] || skip "stripecastd is not built"
    site 'targets = 0-3 on a, 4-7 on b'
    run stripecastd --config stripecast.conf --check
    has "line 3: targets: give each server a line of its own"
}

@test "a key or a section that is given twice is refused, and run starts the job and sets nothing" {
    site 'mode = off' 'MODE = on'
    run stripecast run --dir b --targets 8 --nodes 4 --filestrategy shared-file --totaldata 1T --timeout 30s -- echo started
    [[ $status == 0 && ! -e stand-in/calls ]]
    has "line 4: MODE: line 3 gives it another value" started
    run stripecast run --timeout 30s -- echo started
    has "line 4: MODE" started
    site '[other]' 'path = /nowhere' '[site]' 'max_count = 2'
    refused 1 "[site] is given twice, on lines 1 and 5" apply b --count 2
    site 'type = lustre'
    stripecast apply b --count 2
}

@test "a path may start at home, and a command may quote its program" {
    cp "$MODELS/v1-curve.model" c/site.model
    printf '%s\n' '[scratch]' 'model = ~/c/site.model' >a/conf
    stripecast advise --config a/conf --nodes 2 --format json | holds '.advice[0].basis != "rule"'
    echo 'echo count=3' >'d e/tool'
    printf '%s\n' '[site]' "command = \"/bin/sh\" \"$PWD/d e/tool\" # ours" >stripecast.conf
    stripecast apply b --count 2 --dry-run --format json | holds '.before.count == 3'
}

@test "a second input is refused where only one is read" {
    refused 2 "--patterns: it is given twice" advise --patterns a --patterns b
    refused 2 "--sacct: it is given twice" audit logs --sacct a --sacct b
    refused 2 "--finished: it is given twice" train --finished a --finished b -o model
    [[ -x $BUILD/stripecast-monitor ]] || skip "stripecast-monitor is not built"
    refused 2 "--sacct: it is given twice" monitor collect --sacct a --sacct b
}

@test "flags keep to the limits that the manual states" {
    while read -r limit words; do
        # shellcheck disable=SC2086 # a command and its flag
        refused 2 "to $limit" $words $((limit + 1))
    done <<'END'
100 train --folds
100 evaluate --folds
100 report --folds
100 forecast evaluate --folds
100000 advise --counts
100000 simulate --apps
10000 simulate --servers
END
    refused 1 "limit of 2048" advise --counts 1-2049
    refused 1 "limit of 16" simulate --load "$(seq -s , 17)"
    refused 2 "to 100000" audit --shard 1/100001
}
