#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

@test "the layer check catches a folder that reaches ahead, and a library that prints" {
    mkdir -p src/base src/data src/learn
    echo '#include "base/a.h"' >src/data/b.c
    "$ROOT/scripts/check-layers" .
    echo '#include "data/b.h"' | tee src/base/a.c >src/learn/c.c
    echo 'printf("x");' >>src/data/b.c
    run "$ROOT/scripts/check-layers" .
    [[ $status == 1 ]]
    has "base may not include data/b.h" "learn may not include data/b.h" "never prints"
}

@test "where nothing can be installed, the missing packages are named" {
    mkdir bin
    ln -s "$(type -P bash)" "$(type -P cat)" "$(type -P id)" bin/
    run env PATH="$PWD/bin" "$ROOT/scripts/install-packages" build
    [[ $status == 1 ]]
    has "apt-get install gcc" "libjansson-dev" "dnf install" "jansson-devel"
}

@test "the shared library exports the public functions and no others" {
    diff <(nm -D --defined-only "$BUILD/libstripecast.so" | awk '$2 == "T" { sub(/@.*/, "", $3); print $3 }' | sort) \
        <(grep -hoE '^[a-z].*\bscast_[a-z_]+\(' "$ROOT"/include/stripecast/*.h | grep -oE 'scast_[a-z_]+\($' | tr -d '(' | sort)
}
