#!/usr/bin/env bats
# Each set of vector kernels beside its plain twin. A set that cannot run here is skipped by name.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

check_own() {
    output=$(kernel-check)
    grep -qw "$2" /proc/cpuinfo || skip "this processor has no $1, so those kernels did not run"
    has "$1: agrees"
}

@test "the AVX2 kernels" {
    check_own avx2 avx2
}

@test "the AVX-512 kernels" {
    check_own avx512 avx512f
}

@test "the NEON kernels, under an emulator unless this is an Arm processor" {
    if [[ $(uname -m) == aarch64 ]]; then
        check_own neon asimd
        return
    fi
    command -v aarch64-linux-gnu-gcc && command -v qemu-aarch64 ||
        skip "there is no compiler and emulator for Arm, so the NEON kernels did not run"
    aarch64-linux-gnu-gcc -O2 -Wall -Werror -Wno-missing-braces -static -I "$ROOT/src" -o check \
        "$ROOT"/src/learn/kernels{,_neon}.c "$ROOT/tests/learn/kernel_check.c" -lm
    output=$(qemu-aarch64 ./check)
    has "neon: agrees"
}
