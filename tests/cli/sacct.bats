#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

CASES=$ROOT/tests/fixtures/cases

# nodes COUNT LINE...: what these lines give the log of job 4242, which has 32 processes.
nodes() {
    printf '%s\n' "${@:2}" >jobs.txt
    stripecast inspect "$CASES/sieving.darshan" --sacct jobs.txt --format json 2>warnings | holds ".nodes == $1"
}

@test "separators, quotes and line ends in free text shift no column" {
    nodes 8 'JobIDRaw|JobName|NNodes|NTasks' '4242|run|2|8|' '4242.batch|batch|1|1'
    [[ ! -s warnings ]]
    nodes 8 'JobIDRaw|JobName|NNodes|NTasks|' '4242|run|2|8||'
    nodes 8 'JobName|JobIDRaw|NNodes' 'a|77|4242|8'
    nodes 8 'JobIDRaw|NNodes|Comment' '4242|8|a|2'
    nodes 8 'JobIDRaw|JobName|NNodes|WorkDir' '4242|a|b|8|/c|d'
    nodes 8 'JobIDRaw|JobName|NNodes|WorkDir' '4242|"a|8|/c"'
    nodes 8 'JobIDRaw,NodeList,NNodes' '4242,n[1,3,5-10],8'
    nodes 8 'JobIDRaw|JobName|NNodes|NTasks' '4242|two' '' '2 lines|8|' '77|x|2|'
    [[ ! -s warnings ]]
}

@test "a row that can be read in two ways is left out" {
    nodes null 'JobIDRaw|JobName|NNodes|WorkDir' '4242|run|2|8|/a' '77|x|2|/b'
    grep -q "left out 1 row" warnings
}

@test "any delimiter, and columns that are padded and cut, are read" {
    nodes 8 'JobID@@JobName@@NNodes' '4242@@a|2@@8'
    nodes 8 'NNodes:JobName:JobID' '8:a:2:4242'
    nodes 8 'JobID||NNodes' '4242||8'
    nodes 4 'JobID           JobName NNod NTas ' '------------ ---------- ---- ---- ' \
        '4242         a 2 b | c+    8      ' '4242.intera+ interacti+    1    1 ' '4242.0              a 2    4   32 '
}

@test "without a header, the columns are the job, its nodes and its tasks, or it is refused" {
    nodes 4 '4242|8|' '4242.batch|1|1' '4242.0|4|32'
    [[ ! -s warnings ]]
    nodes 4 '4242|8||' '4242.0|4|32|'
    nodes 4 '4242          8    ' '4242.0        4  32'
    nodes 8 '4242|8'
    for row in '4242|run|8|' '4242|8|256' '4242|8||2' $'4242|256|\n4242.0|32|4'; do
        echo "$row" >jobs.txt
        refused 1 "it has no header" inspect "$CASES/sieving.darshan" --sacct jobs.txt
    done
}
