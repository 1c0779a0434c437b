#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # inner shells expand them; bats calls setup in each test's subshell
# What `make packages` left in the build directory, and what `cmake --install` makes of it.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/../cli/common.bash"
PATH=${PATH#"$BUILD:"}

# main_job PREFIX: with nothing but what is installed there.
main_job() {
    "$1/bin/stripecast" train "$1/share/doc/stripecast/examples/cephfs-sweep.csv" -o site.model
    "$1/bin/stripecast" advise -m site.model --nodes 1 --format json | holds '.advice[0].count >= 4'
    [[ $(grep -rlF -e "$ROOT" -e "$BUILD" "$1") == "" ]]
}

@test "the installed tree works after a move, for users of the programs and of the library" {
    cmake --install "$BUILD" --prefix "$PWD/first"
    mv first prefix
    main_job prefix
    examples=$PWD/prefix/share/doc/stripecast/examples
    prefix/bin/stripecast advise "$examples/logs/slow.darshan" | grep MPI_File_write_at_all
    "$examples/monitor/demo" prefix/bin/stripecast demo
    [[ -s demo/monitor.html ]]
    read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$PWD/prefix" -name '*.pc')") pkg-config --cflags --libs stripecast)
    cc -Wall -Werror "$examples/advise.c" "${flags[@]}" -o advise
    LD_LIBRARY_PATH=$(dirname "$(find prefix -name libstripecast.so.1)") ./advise site.model | grep "^use 8"
    readelf -d advise | grep -F '[libstripecast.so.1]'
    cmake -S "$BATS_TEST_DIRNAME" -B user -DCMAKE_PREFIX_PATH="$PWD/prefix" -DEXAMPLES="$examples"
    cmake --build user
    user/forecast "$ROOT/tests/fixtures/forecasters/v1-shared.model" | grep predicted
}

@test "the manual pages, the module file and the completion work" {
    cmake --install "$BUILD" --prefix "$PWD/prefix"
    run bash -c '. /usr/share/modules/init/bash; module use prefix/share/modulefiles; module load stripecast
        command -v stripecast; MANWIDTH=200 man stripecast stripecast.conf stripecastd stripecast-probe \
            libstripecast 2>&1 | col -b'
    has "$PWD/prefix/bin/stripecast" "forecast tune" max_bytes_per_target --metrics-port --gate scast_advise
    [[ $output != *troff:* ]]
    PATH=$PWD/prefix/bin:$PATH
    # shellcheck source=contrib/bash/stripecast
    source prefix/share/bash-completion/completions/stripecast
    completed() { COMP_WORDS=(stripecast "$@") COMP_CWORD=$# && _stripecast && echo "${COMPREPLY[*]}"; }
    [[ $(completed a) == "advise apply audit" && $(completed forecast t) == "train tune" ]]
    [[ $(completed run --li) == --like && $(completed advise --format j) == json ]]
}

@test "the installed manual has the changelog, and every file that it links to" {
    cmake --install "$BUILD" --prefix "$PWD/prefix"
    [[ -s prefix/share/doc/stripecast/CHANGELOG.md ]]
    python3 "$ROOT/tests/cli/check_docs.py" links prefix/share/doc/stripecast
}

@test "the .deb names what it needs, and runs unpacked" {
    dpkg-deb --field "$BUILD"/stripecast_*.deb Depends | grep libjansson | grep libsqlite3 | grep libcurl
    dpkg-deb --extract "$BUILD"/stripecast_*.deb root
    main_job root/usr
    root/usr/bin/stripecastd --version
    root/usr/bin/stripecast monitor collect --once --state state --logs "$ROOT/tests/fixtures/processes"
    [[ -e root/usr/lib/systemd/system/stripecast-monitor@.service ]]
    [[ -e root/usr/lib/systemd/system/stripecastd.service && -e root/usr/lib/stripecast/spank.so ]]
}

@test "the RPM runs unpacked" {
    rpm2cpio "$BUILD"/stripecast-*.rpm | cpio -id --quiet
    main_job usr
}

@test "the source archive builds with no optional package, and runs with the source gone" {
    tar -xf "$BUILD"/stripecast-*.tar.gz
    [[ -z $(find stripecast-* -maxdepth 1 -name 'build*' -o -name .git) ]]
    make -C stripecast-* install PREFIX="$PWD/prefix" \
        CMAKE_FLAGS="$(echo -DSTRIPECAST_{PROBE,SERVICE,MONITOR,MUNGE,SLURM,LIBDEFLATE,MANUAL}=OFF) -DSTRIPECAST_WERROR=ON -DCMAKE_BUILD_TYPE=None"
    rm -r stripecast-*
    main_job prefix
    [[ $(ls prefix/bin) == stripecast && $(ldd prefix/bin/stripecast) != *munge* && ! -e prefix/share/man ]]
}

@test "the Spack recipe loads on Python 3.6, and names this release and its options" {
    command -v micromamba || skip "micromamba is needed to get Python 3.6"
    "$ROOT/scripts/conda-environment" "$PWD/python" python=3.6
    python/bin/python -B "$BATS_TEST_DIRNAME/load_recipe.py" "$ROOT/contrib/spack/packages/stripecast/package.py" >loaded
    read -r version options <loaded
    [[ $("$BUILD/stripecast" --version) == "stripecast $version" && -n $options ]]
    for option in $options; do
        grep "^$option:BOOL" "$BUILD/CMakeCache.txt"
    done
}
