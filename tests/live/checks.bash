# shellcheck disable=SC2034,SC2154 # the variables are for, or from, bats
# The checks that a layout goes through. Each works in $DIR, whose new files get $BEFORE.
# shellcheck source=tests/live/adapters/lustre.bash
source "$BATS_TEST_DIRNAME/adapters/$LIVE_TYPE.bash"
PATH=$STRIPECAST_BUILD:$PATH
export LC_ALL=C
unset STRIPECAST_MODEL

# The site's own configuration, service and saved layouts are left out of it.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export STRIPECAST_CONF=$PWD/empty.conf MODEL=$PWD/model TARGETS SET_REFUSAL=''
    : >"$STRIPECAST_CONF"
    # In this model, the best count is the number of nodes.
    awk 'BEGIN { print "nodes,ost_number,bandwidth"
        for (n = 1; n <= 4; n++) for (c = 1; c <= 4; c++) print n "," c "," (c == n ? 400 : 100) }' |
        stripecast train -q - -o "$MODEL" >/dev/null
    local trial
    trial=$(mktemp -d "$LIVE_FOLDER/trial-XXXXXX")
    TARGETS=$(usable_targets "$trial")
    [[ $TARGETS ]]
    set_count "$trial" 1 >refusal 2>&1 || SET_REFUSAL="you may not set a directory's layout: $(grep . refusal | tail -n 1)"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export STRIPECAST_STATE=$PWD/state OBSERVED=$PWD/observed
    IFS=, read -ra TARGET_LIST <<<"$TARGETS"
    # The layouts that the tests set end on 2 targets, and this is the count that they change to.
    COUNT=$((${#TARGET_LIST[@]} > 2 ? 3 : 1))
    DIR=$LIVE_FOLDER/$BATS_SUITE_TEST_NUMBER
    mkdir "$DIR"
}

teardown() {
    [[ -z ${SERVICE_PID:-} ]] || stop_service
}

needs_to_set() {
    [[ -z $SET_REFUSAL ]] || skip "$SET_REFUSAL"
}

needs_targets() {
    ((${#TARGET_LIST[@]} >= $1)) || skip "it needs $1 targets"
}

# same WHAT ACTUAL EXPECTED
same() {
    [[ $2 == "$3" && $2 ]] || { printf '%s is\n%s\nand should be\n%s\n' "$@" && return 1; }
}

# field KEY LAYOUT: of the first mirror's last component.
field() {
    [[ $2 =~ last[^$'\n']*\ $1=([^[:space:]]*) ]] && echo "${BASH_REMATCH[1]}"
}

# The tests' own files are all named test-*, and stay until the end.
new_layout() {
    : >"$1/test-$BASHPID" && file_layout "$1/test-$BASHPID"
}

# with_count N: $BEFORE with that count in each last component, and as many of its listed targets.
# Lustre calls a file overstriped only if it has more stripes than there are targets.
with_count() {
    local before=$BEFORE
    (($1 > ${#TARGET_LIST[@]})) || before=${before//,overstriped/}
    sed -E "/^last/ { s/ count=[-0-9]+/ count=$1/; s/( targets=[0-9]+(,[0-9]+){$(($1 - 1))}).*/\1/; }" <<<"$before"
}

take_stock() {
    BEFORE=$(new_layout "$DIR")
    STORED=$(stored_layout "$DIR" && echo .)
}

nothing_is_left() {
    local entry
    for entry in "$DIR"/* "$DIR"/.[!.]*; do
        [[ ! -e $entry || ${entry##*/} == test-* ]] || { echo "$entry is left $1" && return 1; }
    done
}

is_as_before() {
    same "a new file $1" "$(new_layout "$DIR")" "$BEFORE"
    same "the directory's layout $1" "$(stored_layout "$DIR" && echo .)" "$STORED"
    nothing_is_left "$1"
}

# given ARGUMENT...: sets the layout of $DIR, or skips the test if the file system cannot.
given() {
    needs_to_set
    { set_layout "$DIR" "$@" && echo data >"$DIR/test-data"; } >refusal 2>&1 ||
        skip "the file system refuses this layout: $(head -n 1 refusal)"
    take_stock
}

job() {
    stripecast run --dir "$DIR" -m "$MODEL" --nodes "$COUNT" --totaldata 100T --timeout 2min "$@"
}

check_apply() {
    stripecast apply "$DIR" --count "$COUNT"
    same "a new file after apply" "$(new_layout "$DIR")" "$(with_count "$COUNT")"
    stripecast undo "$DIR"
    is_as_before "after undo"
}

check_too_many() {
    local granted count reported='"after": *\{[^}]*"count": *([0-9]+)'
    ((${#TARGET_LIST[@]} < 160)) || { echo "# not checked: a count above so many targets" >&3 && return; }
    [[ $(stripecast apply "$DIR" --count $((${#TARGET_LIST[@]} + 1)) --format json) =~ $reported ]]
    reported=${BASH_REMATCH[1]}
    granted=$(new_layout "$DIR")
    count=$(field count "$granted")
    # Lustre may keep a component off the targets of the others, if that leaves it three quarters.
    if [[ $granted == *$'\n'* ]] && ((count < reported && count >= reported - reported / 4)); then
        echo "# apply reported $reported targets, and Lustre gave that component $count" >&3
    else
        same "the count that apply reports" "$reported" "$count"
    fi
    stripecast undo "$DIR"
    is_as_before "after undo of a count above the targets"
}

check_run() {
    job -- touch "$DIR/test-job"
    same "the job's file" "$(file_layout "$DIR/test-job")" "$(with_count "$COUNT")"
    is_as_before "after run"
}

check_keep() {
    job --keep -- true
    same "a new file after run --keep" "$(new_layout "$DIR")" "$(with_count "$COUNT")"
    stripecast undo "$DIR"
    is_as_before "after undo of run --keep"
}

# The service shares the targets that a file in $DIR can lie on: $SHARED, or else all.
start_service() {
    SOCKET_FOLDER=$(mktemp -d) # a socket's name must be short
    printf '%s\n' '[live]' "path = $LIVE_FOLDER" "model = $MODEL" "targets = ${SHARED:-$TARGETS}" \
        "service = $SOCKET_FOLDER/socket" 'mode = on' >service.conf
    stripecastd --config service.conf --state service --socket "$SOCKET_FOLDER/socket" 2>service.log 3>&- &
    SERVICE_PID=$!
    until [[ -S $SOCKET_FOLDER/socket ]]; do
        kill -0 "$SERVICE_PID" || { cat service.log && return 1; }
        sleep 0.1
    done
}

stop_service() {
    kill "$SERVICE_PID" && wait "$SERVICE_PID"
    SERVICE_PID=''
    rm -r "$SOCKET_FOLDER"
}

# check_placed_file NAME
check_placed_file() {
    local name=test-$1 said placed modes
    can_create || return 0
    if can_place; then
        [[ -x $STRIPECAST_BUILD/stripecastd ]] || { echo "# not checked: --placed-file needs stripecastd" >&3 && return; }
        start_service
        said=$(umask 027 && STRIPECAST_CONF=service.conf job --placed-file "$name" -- true 2>&1)
        echo "$said"
        stop_service
        if [[ ${SHOW:-} == targets || $BEFORE == *overstriped* || $BEFORE == *last*last* ]]; then
            # Placing it would lose the list, the overstriping or the mirrors.
            same "the placed file" "$(file_layout "$DIR/$name")" "$(with_count "$COUNT")"
        else
            same "what run says of the targets" "$(grep -oE 'is on targets? [0-9,]+' <<<"$said" | cut -d' ' -f4)" \
                "$(file_targets "$DIR/$name")"
        fi
    else
        (umask 027 && job --placed-file "$name" -- true)
    fi
    (umask 027 && : >"$DIR/test-usual")
    modes=$(stat -c %a:%g "$DIR/$name" "$DIR/test-usual")
    same "the placed file's mode and group" "${modes%$'\n'*}" "${modes#*$'\n'}"
    placed=$(file_layout "$DIR/$name")
    same "the placed file's count, size and pool" "$(field count "$placed") $(field size "$placed") $(field pool "$placed")" \
        "$COUNT $(field size "$BEFORE") $(field pool "$BEFORE")"
    nothing_is_left "after run --placed-file"
}

can_launch() {
    [[ -x $STRIPECAST_BUILD/stripecast-probe ]] && command -v "${LAUNCHER%% *}" >/dev/null
}

NO_LAUNCH="it needs stripecast-probe, and ${LAUNCHER%% *} or another LAUNCHER"

# Without the probe, which is slow to start and which calibrate runs under each layout anyway.
check_doctor() {
    CHECKS=$(stripecast doctor "$DIR" --launcher 'env {procs}' --probe missing --format csv) || echo "$CHECKS"
    same "what doctor finds wrong" "$(awk -F, '$2 == "failed" { print $1 }' <<<"$CHECKS")" probe
    nothing_is_left "after doctor"
}

# measure OPTION...: runs the counts 2 and 1 once each, and has each file's layout noted.
measure() {
    printf '%s\n' 'nodes = 1' 'procs = 1' 'reqsize = 1M' 'totaldata = 5M' 'counts = 1, 2' >space
    stripecast calibrate "$DIR" --nodes 1 --launcher "'$BATS_TEST_DIRNAME/observe' $LAUNCHER" --space space \
        --full --repeats 1 --settle 0 --no-scan "$@" >summary
}

# check_calibrate RUNS
check_calibrate() {
    local size pool line row count=2
    size=$(field size "$BEFORE") pool=$(field pool "$BEFORE")
    measure --max-runs "$1"
    {
        read -r _ <&4
        while read -r line && IFS=, read -ra row <&4; do
            same "what calibrate's file got" "$(field size "$line") $(field count "$line") $(field pool "$line")" "$size $count $pool"
            # BeeGFS shows no pool for a file.
            same "what calibrate's table says" "${row[9]} ${row[10]} ${pool:+${row[14]}}" "$size $count $pool"
            count=$((count - 1))
        done
    } <observed 4<calibration.csv
    same "the number of runs" $((2 - count)) "$1"
    nothing_is_left "after calibrate"
}

# Every check in $DIR, and then those that change a layout in a directory that inherits from it.
check_layout() {
    local -
    set +T # bats would trace every command of every check, which takes longer than they do
    check_apply
    check_too_many
    check_run
    check_keep
    check_placed_file placed
    check_doctor
    if can_launch; then check_calibrate 1; else echo "# not checked: calibrate, as $NO_LAUNCH" >&3; fi
    is_as_before "in the end"
    local parent=$DIR parents_layout=$STORED
    DIR=$parent/child
    mkdir "$DIR"
    take_stock
    check_apply
    check_run
    same "the parent's layout" "$(stored_layout "$parent" && echo .)" "$parents_layout"
}
