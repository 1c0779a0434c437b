#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    [[ -x $BUILD/stripecast-probe ]] || skip "the probe was built without MPI"
    MPIEXEC=$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$BUILD/CMakeCache.txt")
    # MPI libraries keep memory until the end, and Open MPI has to be told about root and few cores.
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 UCX_TLS=self,sm OMPI_ALLOW_RUN_AS_ROOT=1 \
        OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
}

probe() {
    timeout 120 "$MPIEXEC" -n 2 "$BUILD/stripecast-probe" f --reqsize 64K --totaldata 1M "$@"
}

@test "every interface and pattern writes the same bytes, which do not compress" {
    for api in "posix" "mpiio" "mpiio --collective 1"; do
        for spatiality in contiguous strided random; do
            # shellcheck disable=SC2086 # it is several words
            probe --api $api --spatiality $spatiality --verify --keep |
                holds '.bytes == 1048576 and .complete and .verified and .mib_s > 0 and .pattern.procs == 2'
            [[ -e first ]] || cp f first
            cmp f first
            rm f
        done
    done
    [[ $(stat -c %s first) == 1048576 && $(gzip -c first | wc -c) -gt 1048576 ]]
}

@test "a file a process is read back, and one node's cache is owned up to" {
    probe --filestrategy fpp --spatiality strided --operation read --verify --keep | holds '.may_be_cached and .bytes == 1048576'
    [[ $(stat -c %s f.0 f.1 | xargs) == "524288 524288" ]]
    run cmp -s f.0 f.1
    [[ $status == 1 ]]
}

@test "HDF5 takes alignment and chunks" {
    run probe --api hdf5
    [[ $output != *"without parallel HDF5"* ]] || skip "the probe was built without parallel HDF5"
    probe --api hdf5 --collective 1 --spatiality strided --chunk-size 128K --verify | holds .verified
    probe --api hdf5 --align-boundary 4M --align-threshold 64K --verify --keep | holds .verified
    [[ $(head -c 4 f | tail -c 3) == HDF && $(stat -c %s f) == $((5 << 20)) ]]
}

@test "it reports the hints that took effect, not those asked for" {
    [[ $("$MPIEXEC" --version) == *HYDRA* ]] || skip "these are ROMIO's rules"
    probe --api mpiio --hint cb_nodes=2 | holds '.hints.cb_nodes == "1"'
    probe --api mpiio --hint cb_nodes=2 --hint 'cb_config_list=*:*' | holds '.hints.cb_nodes == "2"'
}

@test "the deadline ends a run, and the trace has every request" {
    probe --totaldata 1T --reqsize 4K --deadline 1ms --api mpiio --collective 1 | holds '(.complete | not) and .bytes > 0'
    probe --trace trace.csv | holds '.clock_doubt_s >= 0'
    awk -F, 'NR > 1 { rows[$1]++; bad += $4 < $3 || $3 < end[$1]; end[$1] = $4 }
        END { exit bad || rows[0] != 8 || rows[1] != 8 }' trace.csv
    [[ ! -e f ]]
}

@test "it overwrites no data, and names what is wrong" {
    echo precious >f
    run probe --reuse
    [[ $status != 0 && $(<f) == precious ]]
    has "f exists"
    run probe --trace f
    has "--trace would overwrite f"
    run probe --collective 1
    [[ $status == 2 ]]
    has "need --api mpiio"
    run probe --totaldata 64K
    has "too small to give 2 processes a request"
}

@test "options take their values in both forms, and a wrong one runs nothing" {
    probe --seed=0 --deadline 0 --settle=0ms --spatiality=random | holds '.complete and .pattern.spatiality == "random"'
    for wrong in --kep --keep=1 --seed=x --settle=soon --hint=key --trace second; do
        run probe --keep "$wrong"
        [[ $status == 2 && ! -e f ]]
        has "${wrong%=*}"
    done
    run stripecast-probe --help
    has "Usage: mpiexec" "--gate FILE"
    [[ $(stripecast-probe --version) == "stripecast-probe "[1-9]* ]]
}

@test "no process writes to a shared file until all have opened it" {
    # Each rank has an f of its own here, so that a lease can hold up the open of one alone.
    mkdir early late
    local rank=("$BUILD/stripecast-probe" f --reqsize 64K --totaldata 1M --keep --gate "$PWD/gate")
    timeout 120 "$MPIEXEC" -n 1 env -C early "${rank[@]}" : -n 1 env -C late "${rank[@]}" 3>&- &
    local job=$!
    timeout 120 python3 - <<'END'
import fcntl, os, signal, time
while not os.path.exists("gate"):
    time.sleep(0.01)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO])
fcntl.fcntl(os.open("late/f", os.O_RDONLY), fcntl.F_SETLEASE, fcntl.F_RDLCK)
os.remove("gate")
signal.sigwait([signal.SIGIO])
time.sleep(0.3)
assert os.path.getsize("early/f") == 0
END
    wait "$job"
    [[ -s early/f && -s late/f ]]
}
