#!/usr/bin/env bats
# A real Prometheus on loopback, with TLS and a password, which scrapes files through a stand-in.
# shellcheck source=tests/cli/collector.bash
source "$BATS_TEST_DIRNAME/collector.bash"
export no_proxy='*'

# counters TARGETS JOBS BYTES: job j has written j times the bytes to each target.
counters() {
    awk -v targets="$1" -v jobs="$2" -v bytes="$3" 'BEGIN { for (t = 0; t < targets; t++) for (j = 1; j <= jobs; j++)
        printf "lustre_job_write_bytes_total{component=\"ost\",jobid=\"%d\",target=\"fs-OST%04x\"} %d\n", j, t, j * bytes }'
}

# export_as NAME: standard input, from the next scrape on.
export_as() {
    cat >"$BATS_FILE_TMPDIR/next" && mv "$BATS_FILE_TMPDIR/next" "$BATS_FILE_TMPDIR/$1"
}

# answers QUERY VALUE
answers() {
    curl -sS --cacert "$BATS_FILE_TMPDIR/cert.pem" -u "$(<"$BATS_FILE_TMPDIR/login")" "$URL/api/v1/query" \
        --data-urlencode "query=$1" | holds ".data.result[0].value[1] == \"$2\""
}

ask() {
    collect --prometheus "$URL" --prometheus-ca "$BATS_FILE_TMPDIR/cert.pem" --prometheus-login "$BATS_FILE_TMPDIR/login" "$@"
}

setup_file() {
    export MISSING=''
    [[ $(ldd "$BUILD/stripecast-monitor") == *libcurl* ]] || MISSING="stripecast-monitor is not built with libcurl"
    command -v prometheus >/dev/null || MISSING="there is no prometheus"
    [[ -z $MISSING ]] || return 0
    cd "$BATS_FILE_TMPDIR" || return
    counters 2 2 1000 | export_as small
    counters 30 700 1 | export_as large
    export_as real <"$ROOT/tests/fixtures/dumps/ceph-mgr.prom"
    "$ROOT/tests/stand-ins/exporter.py" 2>/dev/null 3>&- &
    echo $! >pids
    eventually test -s port
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null
    (umask 077 && echo 'me:open sesame' >login)
    # shellcheck disable=SC2016 # it is that password's hash
    printf '%s\n' 'tls_server_config: {cert_file: cert.pem, key_file: key.pem}' \
        'basic_auth_users: {me: "$2b$04$y7.8Wn4O3y/v8vQu2K9EQeNGDrxKHzyHJeI8A3TSFk3mKKQhyh8jS"}' >web.yml
    printf '%s\n' 'global: {scrape_interval: 1s}' 'scrape_configs:' >prometheus.yml
    for name in small large real; do
        echo "- {job_name: $name, metrics_path: /$name, static_configs: [{targets: ['127.0.0.1:$(<port)']}]}"
    done >>prometheus.yml
    URL=https://127.0.0.1:$(free_port) FAULTY=http://127.0.0.1:$(<port)
    export URL FAULTY
    prometheus --config.file prometheus.yml --web.config.file web.yml --web.listen-address "${URL#*//}" \
        --storage.tsdb.path data --query.max-samples 70000 2>prometheus.log 3>&- &
    echo $! >>pids
}

teardown_file() {
    [[ -e $BATS_FILE_TMPDIR/pids ]] || return 0
    while read -r pid; do
        kill "$pid" && { wait "$pid" || true; }
    done <"$BATS_FILE_TMPDIR/pids"
}

@test "a secret is never shown, and goes to no other address" {
    (umask 077 && echo sesame >token)
    for case in 'redirect=which is not followed' 'echo=HTTP 502' 'page=not that of a Prometheus' 'hang=did not answer'; do
        run -1 collect --prometheus "$FAULTY/${case%=*}" --prometheus-token token --timeout "$([[ $case == hang* ]] && echo 1s || echo 20s)"
        has "${case#*=}"
        [[ $output != *sesame* ]]
    done
    run -1 grep -r sesame state
    same "$(grep -c 'Bearer sesame' "$BATS_FILE_TMPDIR/requests")" 4
    run -1 grep elsewhere "$BATS_FILE_TMPDIR/requests"
    refused 2 "goes in a file" monitor collect --state state --prometheus "http://me:sesame@${FAULTY#*//}"
    [[ $output != *sesame* ]]
    chmod 644 token
    run -1 collect --prometheus "$FAULTY" --prometheus-token token
    has "every user can open it"
}

@test "a source that hangs where no deadline reaches is named, and does not keep cron waiting" {
    mkfifo -m 600 token
    run -1 collect --prometheus "$FAULTY" --prometheus-token token --timeout 100ms
    has "prometheus: it hangs"
    source_holds prometheus '.error == "it hangs"'
}

@test "pages by time and by target lose no byte, and count none twice" {
    eventually answers 'count(count_over_time(up{job="large"}[1m]) > 1)' 1
    ask --prometheus-labels 'job="large"'
    counters 30 700 3 | export_as large
    eventually answers 'min(lustre_job_write_bytes_total{job="large"})' 3
    # More samples than the server gives at once, so the time must be split.
    eventually answers 'count(count_over_time(up{job="large"}[1m]) > 4)' 1
    ask --prometheus-labels 'job="large"'
    : | export_as large
    has_written '*' '*' $((30 * 700 * 701))
    holds '.targets | length == 30' <state/load.json
}

@test "between two polls, a job may start anew, and another come and go" {
    eventually answers 'count(lustre_job_write_bytes_total{job="small"})' 4
    ask --prometheus-labels 'job="small"'
    counters 2 3 1500 | export_as small
    eventually answers 'count(lustre_job_write_bytes_total{job="small"})' 6
    counters 2 1 7 | export_as small
    eventually answers 'count(lustre_job_write_bytes_total{job="small"})' 2
    for _ in 1 2; do ask --prometheus-labels 'job="small"'; done
    same "$(written fs-OST0001 1) $(written fs-OST0001 2) $(written fs-OST0001 3)" "507 1000 4500"
}

@test "a recording of Ceph's manager gives its targets" {
    eventually answers 'count(count_over_time(up{job="real"}[1m]) > 1)' 1
    ask --prometheus-labels 'job="real"'
    holds '.targets[0].name == "osd.0"' <state/load.json
}

@test "the server's refusals and errors are explained" {
    eventually answers 'count(up)' 3
    run -1 collect --prometheus "$URL"
    has "prometheus_ca names the certificates"
    run -1 collect --prometheus "$URL" --prometheus-ca "$BATS_FILE_TMPDIR/cert.pem"
    has "wants a login"
    (umask 077 && echo me:wrong >login)
    run -1 ask --prometheus-login login
    has "refuses the token or password"
    run -1 ask --prometheus-labels 'job=='
    has "Prometheus answered:" "parse error"
    run -1 ask --prometheus-labels 'job="none"'
    has "no recent counter of Lustre or Ceph"
    source_holds prometheus '.error | test("no recent counter")'
}
