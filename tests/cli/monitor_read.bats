#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

DUMPS=$ROOT/tests/fixtures/dumps
SUMS='[(.entries | length), ([.entries[].read_bytes] | add // 0), ([.entries[].write_bytes] | add // 0)]'

json() {
    stripecast monitor read "$1" --format json
}

rows() {
    stripecast monitor read "$1" --format csv | tail -n +2
}

@test "the public dumps have the entries and bytes that are listed for them" {
    needs_public_data
    cd "$PUBLIC/monitoring"
    while IFS=, read -r file sums; do
        json "job-stats/$file" | holds "$SUMS == [$sums] and .damaged_lines == 0"
    done < <(tail -n +2 job-stats/expected.csv)
    json exporters/lustrefs-exporter.prom | holds "$SUMS == [16, 0, 89786580992] and (.totals | length) == 2"
    for file in ost-stats/2*; do
        json "$file" | holds "$SUMS == [1, $(awk '{ s[$1] = $7 } END {
            printf "%.0f, %.0f", s["read_bytes"], s["write_bytes"] }' "$file")]"
    done
    for file in ldms/*; do
        json "$file" | holds '.damaged_lines == 0 and (.entries[0].job_id | test("^[0-9]+$"))'
    done
}

@test "the forms of each Lustre release give exact bytes, and ids stay text" {
    diff <(rows "$DUMPS/job-stats-forms.txt") - <<'END'
old-OST0000,Albion Pool 352.5366,4096,17825792
new-OST001f,123.1000,18446744073709551615,7
new-OST001f,"'=1:""é\x0A\xFF",0,8192
END
    json "$DUMPS/job-stats-forms.txt" >out.json
    holds '.entries[1].job_id == "123.1000" and .entries[2].job_id == "=1:\"é\\x0A\\xFF" and .totals == []' <out.json
    grep -F '"read_bytes": 18446744073709551615,' out.json
    run stripecast monitor read "$DUMPS/job-stats-forms.txt"
    has "old-OST0000 Albion Pool 352.5366 4096 17825792" "3 entries"
}

@test "prefixes, banners, error lines and CRLF change nothing" {
    sed s/-OST0/-OST1/ "$DUMPS/job-stats-forms.txt" >other
    cat "$DUMPS/job-stats-forms.txt" other >both
    rows both | sort >expected
    [[ $(wc -l <expected) == 6 ]]
    paste -d '\n' <(sed 's/^/oss1: /' "$DUMPS/job-stats-forms.txt") <(sed 's/^/oss-2.hpc: /' other) |
        sed "9i oss3: error: get_param: param_path 'obdfilter/*/job_stats': No such file or directory
            12i clush: oss3: exited with exit code 2" >mixed
    rows mixed | sort | diff expected -
    printf -- '---------------\n%s\n---------------\n%s\n' oss1 "$(<other)" 'oss[2-3] (2)' \
        "$(<"$DUMPS/job-stats-forms.txt")" | sed 's/$/\r/' | rows - | sort | diff expected -
    # As lctl get_param -H prints it.
    awk '/=$/ { name = $0; next } { print name $0 }' "$DUMPS/job-stats-2.17.txt" | rows - |
        diff <(rows "$DUMPS/job-stats-2.17.txt") -
}

@test "totals are entries only where no jobs are listed, so that a sum counts no byte twice" {
    json "$DUMPS/ost-stats-2.17.txt" | holds "$SUMS == [8, 100663296, 146800640] and .entries[0].job_id == null"
    cat "$DUMPS"/{job,ost}-stats-2.17.txt >both
    json both | holds "$SUMS == $(json "$DUMPS/job-stats-2.17.txt" | jq -c "$SUMS") and (.totals | length) == 8"
}

@test "a bare file's target is null, unless its path names it" {
    mkdir -p obdfilter/fs-OST0002
    sed -n 2,7p "$DUMPS/job-stats-forms.txt" | tee bare >obdfilter/fs-OST0002/job_stats
    json bare | holds '[.entries[].target] == [null]'
    json obdfilter/fs-OST0002/job_stats | holds '[.entries[].target] == ["fs-OST0002"]'
    tail -v -n +1 obdfilter/*/job_stats | json - | holds '[.entries[].target] == ["fs-OST0002"]'
    json /dev/null | holds '.entries == []'
}

@test "an entry that is cut off is left out, with a warning" {
    head -n 6 "$DUMPS/job-stats-forms.txt" | head -c -7 >short
    run stripecast monitor read short
    has "left out 1 entry" "0 entries"
}

@test "exporters' metrics and Prometheus's answers are joined into entries" {
    diff <(rows "$DUMPS/exporter.prom") - <<'END'
fs-OST000a,a b,4096,1048576
fs-OST000a,"x},y",0,9007199254740993
END
    jq . "$DUMPS/ceph-query-range.json" >indented.json
    jq -c '.data |= {result: [.result[] | {metric, value: .values[-1]}], resultType: "vector"}' indented.json >vector.json
    for file in "$DUMPS"/ceph-{mgr.prom,query-range.json} indented.json vector.json; do
        json "$file" | holds '.entries[0].target == "osd.0" and ([.entries[:2][].write_bytes] | add) == 102760448'
    done
    [[ $(rows "$DUMPS/ceph-perf-dump.json") == ,,0,34865152 ]]
    printf 'osd.%s: %s\n' 3 "$(<"$DUMPS/ceph-perf-dump.json")" 4 "$(<"$DUMPS/ceph-perf-dump.json")" |
        json - | holds '[.entries[].target] == ["osd.3", "osd.4"]'
}

@test "a series of Prometheus's answer takes nothing from the one before but what it repeats" {
    name='"__name__":"lustre_job_write_bytes_total"' target='"target":"fs-OST0000"'
    answer() { printf '{"data":{"result":[{"metric":{%s,"jobid":"a",%s},"value":[1,"1"]}%s]}}' "$name" "$target" "$1"; }
    answer ',{"metric":{'"$name"',"jobid":"a\u0062",'"$target"'},"value":[1,"2"]}
        ,{"value":[1,"3"],"more":{"a":[]},"metric":{ '"$target"' , "x":1,"jobid":"c",'"$name"'}}' >answer.json
    json answer.json | holds '.entries | map([.job_id, .write_bytes]) == [["a", 1], ["ab", 2], ["c", 3]]'
    for series in '{"metric":{'"$name"',}}' '{"metric":{'"$name $target"'}}' '{"metric":{1:2}}' '{"metric"}'; do
        answer ",$series" >answer.json
        refused 1 "garbled" monitor read answer.json
    done
}

@test "LDMS's calls count at one layer, whatever a path holds" {
    json "$DUMPS/ldms.jsonl" | holds "$SUMS == [5, 1212, 4106]"
    sed 's/.*/Fri Feb 18 11:35:23 2022: INFO  : stream_type: JSON, msg: "&", msg_len: 401/; 2i started' \
        "$DUMPS/ldms.jsonl" | json - | holds "$SUMS == [5, 1212, 4106] and .damaged_lines == 0"
    json "$DUMPS/ldms.csv" | holds "$SUMS == [3, 512, 4096]"
    sed '3s/4096/"4,096"/' "$DUMPS/ldms.csv" | json - | holds "$SUMS == [2, 512, 0] and .damaged_lines == 1"
}

@test "each second of a BeeGFS server counts once" {
    cat "$DUMPS"/beegfs7-sum.txt{,} | json - | holds "$SUMS == [5, 20971520, 41943040]"
    for file in beegfs7-per-server.txt beegfs8.txt; do
        diff <(rows "$DUMPS/$file") <(printf '%s\n' storage01,,0,8388608 storage02,,4194304,0)
    done
}

@test "metrics without a last newline are shown with a warning, but no load is taken from them" {
    printf 'lustre_write_bytes_total{target="fs-OST000%d"} %s' 0 $'5\n' 1 700 >in
    stripecast monitor read in --format json 2>notes | holds '[.entries[].write_bytes] == [5, 700]'
    grep "its last value may be cut off" notes
    refused 1 "cut off" monitor top in in --interval 1s
    head -c -8 in | stripecast monitor read - --format json | holds '[.entries[].write_bytes] == [5] and .damaged_lines == 1'
}

@test "what cannot be read rightly is refused, with the cause" {
    refused 2 "name one file" monitor read
    refused 1 "absent: cannot open it" monitor read absent
    refused 1 "it begins with" monitor read "$SMALL"
    gzip <"$DUMPS/job-stats-2.17.txt" >in
    refused 1 "zcat" monitor read in
    echo 'lustre2,jobid=7,name=OST0001 jobstats_write_bytes=5u' >in
    refused 1 "microseconds" monitor read in
    echo '{"status":"error","errorType":"bad_data","error":"parse error"}' >in
    refused 1 "Prometheus answered: parse error" monitor read in
    jq -c 'del(.data.result[].metric.__name__)' "$DUMPS/ceph-query-range.json" >in
    refused 1 "without rate" monitor read in
    head -c 1000 "$DUMPS/ceph-query-range.json" >in
    refused 1 "cut off" monitor read in
    sed s/8388608/8MiB/ "$DUMPS/beegfs8.txt" >in
    refused 1 "add --raw" monitor read in
    tr '\n' '\r' <"$DUMPS/job-stats-forms.txt" >in
    refused 1 "carriage return" monitor read in
    tr , ';' <"$DUMPS/ldms.csv" >in
    refused 1 "no column job_id between commas" monitor read in
    refused 1 "line 1 is longer than the limit of 4 MiB" monitor read /dev/zero
}
