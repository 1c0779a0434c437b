# shellcheck disable=SC2034,SC2154 # the variables are for, or from, bats
ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD=${STRIPECAST_BUILD:-$ROOT/build}
ERRATIC=$ROOT/tests/fixtures/erratic-sweep.csv
SMALL=$ROOT/tests/fixtures/small.csv
MODELS=$ROOT/tests/fixtures/models
LOGS=$ROOT/tests/fixtures/darshan
# Other people's measurements, which are not ours to ship. See docs/figures.md.
PUBLIC=${STRIPECAST_PUBLIC_DATA:-$ROOT/../shared/data/public}
PATH=$BUILD:$PATH
unset STRIPECAST_MODEL STRIPECAST_CONF STRIPECAST_STATE XDG_CONFIG_HOME XDG_STATE_HOME ROMIO_HINTS "${!SLURM_@}"
export LC_ALL=C ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    HOME=$PWD
}

has() {
    local part
    for part; do
        [[ $(tr -s ' \n' ' ' <<<"$output") == *"$part"* ]] || {
            echo "no '$part' in: $output"
            return 1
        }
    done
}

# refused STATUS CAUSE ARGUMENT...: it fails with that status and cause, and prints no result.
refused() {
    local expected=$1 cause=$2 status=0
    shift 2
    stripecast "$@" >refused.out 2>refused.err || status=$?
    output=$(<refused.err)
    [[ $status == "$expected" && ! -s refused.out ]] || {
        echo "status $status: $output"
        return 1
    }
    has "$cause"
}

# holds FILTER: the JSON on standard input makes the jq filter true. In jq, null is less than any
# number, so "- 0" is put before each "<", which makes a missing value an error.
holds() {
    local json filter=${1// < / - 0 < }
    json=$(cat)
    [[ $(jq "${filter// <= / - 0 <= }" <<<"$json") == true ]] || {
        echo "not $1 in: ${json:0:3000}"
        return 1
    }
}

# configure LINE...: adds them to stripecast.conf, in place of the lines that they would contradict.
configure() {
    local line
    for line; do
        [[ ${line%% *} =~ ^(exclude|targets|down|full)$ ]] || sed -i "/^${line%% *} =/d" stripecast.conf
        echo "$line" >>stripecast.conf
    done
}

needs_public_data() {
    [[ -d $PUBLIC/sweeps ]] || skip "the public data is not here"
}

# A simulated file system: a target gives 100 MiB/s, and a node takes 200, or 100 in small requests.
# It writes the model to the file's own folder, as $SIMULATED.
train_simulated() {
    SIMULATED=$BATS_FILE_TMPDIR/simulated.model
    export SIMULATED
    awk 'BEGIN {
        print "nodes,procs,filestrategy,reqsize,totaldata,operation,ost_number,bandwidth"
        for (n = 1; n <= 8; n *= 2) for (p = n; p <= 4 * n; p *= 4) for (s = 0; s < 2; s++)
        for (r = 65536; r <= 1048576; r *= 16) for (o = 0; o < 2; o++) for (c = 1; c <= 32; c *= 2) {
            most = n * (r > 65536 ? 200 : 100)
            speed = s || 100 * c > most ? most : 100 * c
            for (k = -1; k <= 1; k++)
                print n "," p "," (s ? "fpp" : "shared") "," r ",16G," (o ? "read" : "write") "," c "," speed * (1 + k / 50)
        }
    }' | stripecast train -q - -o "$SIMULATED" >/dev/null
}

# Puts the stand-ins for the file systems' tools first on the PATH, and makes a directory for them.
use_stand_ins() {
    cd "$BATS_TEST_TMPDIR" || return
    HOME=$PWD
    PATH=$ROOT/tests/stand-ins:$PATH
    export STAND_IN=$PWD/stand-in
    mkdir "$STAND_IN" dir
    LUSTRE=(--fs-type lustre)
    LAUNCH=(--launcher 'launch {nodes} {procs}' --probe /bin/true)
}

# After use_stand_ins: stripecast finds a BeeGFS client of that version on every mount. It and the
# tools take the user for root only if $STAND_IN_ROOT is set. See tests/stand-ins/beegfs.bash.
use_beegfs() {
    [[ -x $BUILD/on-beegfs/stripecast ]] # the build target stripecast-on-beegfs
    PATH=$BUILD/on-beegfs:$PATH
    BEEGFS=(--fs-type beegfs)
    beegfs-client mount "${1:-7}"
}

# set_root_layout OPTION...: gives the file system of the stand-in for lfs that default.
set_root_layout() {
    lfs setstripe "$@" "$(stat -c %m .)"
}

# Has a browser lay out page.html wide and narrow, and leaves what it found in found.json.
browse() {
    local browser=${CHROMIUM:-chromium} flags=()
    command -v "$browser" >/dev/null || skip "there is no chromium"
    ((EUID == 0)) && flags=(--no-sandbox) # it does not start as root otherwise
    cp "$ROOT/tests/report/inspect.html" .
    timeout 120 "$browser" --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --allow-file-access-from-files \
        --user-data-dir="$PWD/browser" "${flags[@]}" --dump-dom "file://$PWD/inspect.html" 2>/dev/null |
        sed -n 's/^FOUND //p' >found.json
    jq -c 'map(.faults)' found.json | holds '. == [[], []]'
}
