# shellcheck disable=SC2034,SC2119,SC2120 # the variables are for the tests, and arguments optional
# A service of the test's own, and a munged if it asks for one.

# eventually COMMAND...: it succeeds within 20 s.
eventually() {
    local end=$((SECONDS + 20))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < end)) || { "$@" && return || return 1; }
        sleep 0.05
    done
}

# In a folder that has a short name, and that other users can reach.
prepare_service() {
    [[ -x $BUILD/stripecastd ]] || skip "stripecastd is not built"
    PUBLIC_FOLDER=$(mktemp -d /tmp/stripecast.XXXXXX)
    chmod 755 "$PUBLIC_FOLDER"
    SOCKET=$PUBLIC_FOLDER/socket
    SERVICE_PID='' MUNGE_PID=''
}

start_service() {
    stripecastd --config stripecast.conf --state state --socket "$SOCKET" "$@" 2>>service.log 3>&- &
    SERVICE_PID=$!
    eventually call GET /v1/status
}

# stop_service [SIGNAL]. After a plain stop it must have ended well, which shows leaks too.
stop_service() {
    local pid=$SERVICE_PID
    SERVICE_PID=''
    kill -CONT "$pid" && kill "-${1:-TERM}" "$pid"
    wait "$pid" || [[ -n ${1:-} ]]
}

start_munge() {
    (umask 077 && head -c 128 /dev/urandom >"$PUBLIC_FOLDER/key")
    MUNGE=$PUBLIC_FOLDER/munge
    PATH=$PATH:/usr/sbin munged --foreground --force --socket="$MUNGE" --key-file="$PUBLIC_FOLDER/key" \
        --pid-file="$MUNGE.pid" --seed-file="$MUNGE.seed" >munge.log 2>&1 3>&- &
    MUNGE_PID=$!
    eventually munge -n -S "$MUNGE"
}

clean_up_service() {
    local status=0
    [[ -z ${SERVICE_PID:-} ]] || stop_service || { status=1 && cat service.log; }
    [[ -z ${MUNGE_PID:-} ]] || { kill -CONT "$MUNGE_PID" && kill "$MUNGE_PID" && wait "$MUNGE_PID"; } || true
    [[ -z ${PUBLIC_FOLDER:-} ]] || rm -rf "$PUBLIC_FOLDER"
    return $status
}

free_port() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# call METHOD ROUTE [BODY]: the answer, with its status as "code".
call() {
    local answer
    answer=$("${AS[@]}" curl -sS --noproxy '*' --max-time 5 --unix-socket "$SOCKET" -X "$1" ${3:+-d "$3"} \
        -w ' %{http_code}' "http://localhost$2") || return
    jq -cs '.[0] + {code: .[1]}' <<<"$answer"
}

metrics() {
    curl -sS --noproxy '*' --unix-socket "$SOCKET" http://localhost/metrics
}

leases_are() {
    call GET /v1/status | holds ".lease_count == $1"
}

# reload LINE...: puts them in the section.
reload() {
    local before
    before=$(metrics | grep '^stripecast_reloads_total')
    configure "$@"
    kill -HUP "$SERVICE_PID"
    eventually has_reloaded "$before"
}

has_reloaded() {
    [[ $(metrics | grep '^stripecast_reloads_total') != "$1" ]]
}

# gentle.model, in which each doubling of the count gains a quarter.
train_gentle() {
    awk 'BEGIN { print "nodes,ost_number,bandwidth"
        for (n = 1; n <= 4; n++) for (c = 1; c <= 8; c *= 2) print n "," c "," 100 * c ^ 0.3 }' |
        stripecast train -q - -o gentle.model
}
