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

# The stand-in for the launcher, and hours cut to some runs. `run` would hide a failure.
stripecast() {
    case $1 in
    doctor) command stripecast "$@" "${LAUNCH[@]}" ;;
    calibrate) command stripecast "$@" "${LAUNCH[@]}" --nodes 4 --max-runs 20 --no-scan --min-free 0 ;;
    run) command stripecast run --timeout 30s "${@:2}" 2>&1 | tee /dev/stderr | grep -E ': (set|kept) [0-9]+ target' ;;
    *) command stripecast "$@" ;;
    esac
}

# follow PAGE: runs its sh blocks, but for make, which is what runs this.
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

@test "the administrator's" {
    follow docs/guide-administrator.md
}

@test "support staff's" {
    follow docs/guide-support.md
}

@test "the scientist's" {
    export SLURM_JOB_NUM_NODES=8 SLURM_NTASKS=32
    follow docs/guide-scientist.md
}

@test "those of all other pages" {
    for page in $(cd "$ROOT" && grep -l '^```sh' docs/*.md | grep -v guide-); do
        follow "$page"
    done
}

@test "every synopsis has a command and flags that exist" {
    cat "$ROOT"/{README.md,docs/*.md} | awk '/^    stripecast / { printf "\n%s", $0; more = 1; next }
        more && /^        / { printf "%s", $0; next } { more = 0 }' | sed 's/ -- .*//' | grep . >synopses
    (($(wc -l <synopses) > 30))
    while read -r _ first second rest; do
        [[ $first != forecast ]] || first+=" $second"
        read -ra words <<<"$first"
        help=$(command stripecast "${words[@]}" --help)
        for flag in $(grep -oE -- '--[a-z][a-z-]*' <<<"$second $rest" || true); do
            [[ $help == *" $flag "* ]] || { echo "$first has no $flag" && false; }
        done
    done <synopses
}

@test "every link leads to a page and a heading" {
    python3 - "$ROOT" <<'END'
import pathlib, re, sys
root = pathlib.Path(sys.argv[1])
for page in [*root.glob("*.md"), *root.glob("docs/*.md"), *root.glob("[et]*/README.md")]:
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), (page, path)
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (page, anchor)
END
}
