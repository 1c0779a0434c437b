#!/usr/bin/env bats
# The demonstration, the page, the dashboard and the alert rules.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/cli/service.bash
source "$BATS_TEST_DIRNAME/service.bash"

RULES=$ROOT/contrib/prometheus/stripecast.rules.yml

needs() {
    command -v "$1" >/dev/null || skip "there is no $1"
}

teardown() {
    local pid
    for pid in "${SERVERS[@]}"; do
        kill "$pid"
        wait "$pid" || true
    done
}

@test "the demonstration shows top, a change, the score and a sound page" {
    needs stripecast-monitor
    run "$ROOT/examples/monitor/demo" stripecast .
    [[ $status == 0 ]]
    has "4103 2.00, 4102 0.484" "120 days of simulated runs" "A slowdown began" "80% range held"
    holds '.version == 1 and (.targets | length) == 8 and .finished_runs == 720 and (.levels | length) == 7
        and .changes[0].holds and .time_saved.moves == 1 and .time_saved.runs == 70' <summary.json
    # The generator makes the 70 runs take 0.3 of their former time, which is 262144 MiB at 189 MiB/s.
    holds '.time_saved | .seconds_low < 67964 and .seconds_high > 67964' <summary.json
    output=$(<monitor.html)
    has "simulated-example in production" "Writes of simulated-fluid (user 1003) have had 0.6" \
        "Writes by target" "Reads by target" lustre-OST0007 "1 pattern moved to the advised count"
    mv monitor.html page.html
    browse
}

@test "a page keeps names as text, says when the load is stale, and replaces only a page" {
    needs stripecast-monitor
    mkdir dumps
    cp "$ROOT"/examples/monitor/job-stats/*84.txt dumps/1700000000.txt
    cp "$ROOT"/examples/monitor/job-stats/*88.txt dumps/1700000004.txt
    printf '%s\n' time,application,bandwidth 2026-03-0{1,2,3}',<b>x,100' >runs.csv
    stripecast monitor collect -q --state state --runs runs.csv --recording dumps
    stripecast monitor report --state state -o page.html
    stripecast monitor report --state state -o page.html
    output=$(<page.html)
    has "The load is stale" "&#60;b&#62;x"
    refused 1 "no page of stripecast's" monitor report --state state -o runs.csv
    refused 2 "-o PAGE.html" monitor report --state state
}

@test "promtool accepts the rules, and each alert fires when it should" {
    needs promtool
    promtool check rules "$RULES"
    promtool test rules "${RULES%.yml}.test.yml"
    while read -r alert; do
        grep -A1 "alertname: $alert$" "${RULES%.yml}.test.yml" | grep -q exp_alerts
    done < <(sed -n 's/.*- alert: //p' "$RULES")
}

@test "a real Prometheus takes our metrics, and answers every query of the dashboard and the rules" {
    needs stripecast-monitor
    needs prometheus
    mkdir www
    awk -v now="$(date +%s)" -f "$ROOT/examples/monitor/simulate-runs.awk" |
        sed 's/simulated-fluid/"a ""b"" \\ é"/' >runs.csv
    install -m 600 "$ROOT/examples/monitor/stripecast.conf" .
    collect=(stripecast monitor collect -q --config stripecast.conf --filesystem simulated-example --state state)
    "${collect[@]}" --runs runs.csv
    for dump in "$ROOT"/examples/monitor/job-stats/*8[48].txt; do
        sleep 1.1 # a poll's span
        cp "$dump" dump.txt
        "${collect[@]}" --once --file dump.txt --metrics www/metrics.txt --metric-names
    done
    promtool check metrics <www/metrics.txt

    exporter=$(free_port)
    python3 -m http.server --bind 127.0.0.1 --directory www "$exporter" >www.log 2>&1 3>&- &
    SERVERS+=($!)
    cat >prometheus.yml <<EOF
global: {scrape_interval: 500ms, evaluation_interval: 500ms}
rule_files: [$RULES]
scrape_configs:
  - {job_name: stripecast, metrics_path: /metrics.txt, static_configs: [{targets: ["127.0.0.1:$exporter"]}]}
EOF
    address=127.0.0.1:$(free_port)
    prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address="$address" \
        >prometheus.log 2>&1 3>&- &
    SERVERS+=($!)
    python3 "$BATS_TEST_DIRNAME/check_queries.py" "$address" www/metrics.txt "$ROOT"/contrib/grafana/*.json
}
