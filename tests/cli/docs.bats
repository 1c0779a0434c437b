#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2317 # awk expands them, and the docs' commands call the functions
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup_file() {
    train_simulated
}

# A reader's site, made of the stand-ins, with the files that the docs take for granted.
setup() {
    use_stand_ins
    ln -s "$ROOT/examples" examples
    ln -s "$BUILD" build
    mkdir logs out
    cp "$SIMULATED" site.model
    for log in job rerun logs/one; do
        make-log "$log.darshan" procs=32 run=400 file=/lustre/out bytes=16G request=1M seconds=160 layout=-1:1
    done
    for count in 1 2; do
        mkdir -p "ior-results/stripes-$count"
        cp "$ROOT/tests/fixtures/ior/own-dev-default.txt" "ior-results/stripes-$count"
    done
    printf '#!/bin/sh\n' >app
    chmod +x app
    printf '%s\n' '[test]' "path = $PWD" 'type = lustre' 'model = site.model' >stripecast.conf
}

# Uses the stand-in launcher, and cuts campaigns to a few runs. `run` exits as its job does even if
# it set nothing, so its message is checked instead.
stripecast() {
    case $1 in
    doctor) command stripecast "$@" "${LAUNCH[@]}" ;;
    calibrate) command stripecast "$@" "${LAUNCH[@]}" --nodes 4 --max-runs 20 --no-scan --min-free 0 ;;
    run) command stripecast run --timeout 30s "${@:2}" 2>&1 | tee /dev/stderr | grep -E ': (set|kept) [0-9]+ target' ;;
    *) command stripecast "$@" ;;
    esac
}

# follow PAGE: runs its sh blocks. It skips `make`, because that is what runs this test.
follow() {
    awk '/^```/ { inside = $0 == "```sh"; next } inside && !/^make /' "$ROOT/$1" |
        sed 's|/scratch/me|dir|g; s|-- srun |-- |' >commands
    [[ -s commands ]]
    # shellcheck disable=SC1091 # it was just made
    source commands
}

@test "the README's commands" {
    follow README.md
}

@test "the commands of the administrators' guide" {
    follow docs/guide-administrator.md
}

@test "the commands of the support guide" {
    follow docs/guide-support.md
}

@test "the commands of the scientists' guide" {
    export SLURM_JOB_NUM_NODES=8 SLURM_NTASKS=32
    follow docs/guide-scientist.md
}

@test "the commands of all other pages" {
    for page in $(cd "$ROOT" && grep -l '^```sh' docs/*.md | grep -v guide-); do
        follow "$page"
    done
}

@test "every flag that the docs name exists, in the command that it is shown with" {
    python3 "$BATS_TEST_DIRNAME/check_docs.py" flags "$ROOT"
}

@test "every link leads to a page and a heading" {
    python3 "$BATS_TEST_DIRNAME/check_docs.py" links "$ROOT"
}

# entries PAGE: the bold words in the headings of its indented entries, sorted.
entries() {
    grep -B1 $'^\t' "$ROOT/docs/man/$1.scd" | grep '^[*]' | grep -oE '[*][a-z][a-z_ ]*[*]' | tr -d '*' | sort
}

@test "stripecast(1) lists exactly the commands" {
    command stripecast --help | sed -n '/^Commands:/,/^$/p' | awk -F '  +' '$2 { print $2 }' | sort >commands
    grep -x advise commands
    entries stripecast.1 | diff commands -
}

@test "stripecast.conf(5) lists exactly the keys" {
    printf '%s\n' '[test]' 'colour = red' >stripecast.conf
    refused 1 "the keys are" advise --nodes 1
    tr -s ' \n' ' ' <refused.err | sed 's/.*the keys are //; s/ and / /' | grep -oE '[a-z_]+' | sort >keys
    entries stripecast.conf.5 | diff keys -
}

@test "the example in stripecast.conf(5) loads" {
    sed -n '/^\[scratch\]/,/^```/p' "$ROOT/docs/man/stripecast.conf.5.scd" |
        sed '$d; s|/opt/site/scratch.model|site.model|' >stripecast.conf
    stripecast advise --nodes 1 --format json | holds '.advice[0].current != null'
    [[ ! -x $BUILD/stripecastd ]] || stripecastd --check --config stripecast.conf
}

@test "libstripecast(3) names exactly the public functions" {
    cat "$ROOT"/include/stripecast/*.h | grep -oE 'scast_[a-z_]+[(]' | tr -d '(' | sort -u >functions
    grep -x scast_advise functions
    grep -oE 'scast_[a-z_]+[*][(]' "$ROOT/docs/man/libstripecast.3.scd" | tr -d '*(' | sort -u | diff functions -
}

@test "the manual pages format without a warning" {
    command -v scdoc >/dev/null || skip "there is no scdoc"
    command -v groff >/dev/null || skip "there is no groff"
    for page in "$ROOT"/docs/man/*.scd; do
        scdoc <"$page" >page.roff
        groff -man -t -ww -z page.roff 2>&1 | diff /dev/null -
    done
}
