#!/bin/bash
# Installs a gcc for glibc 2.28 under FOLDER, unless it is there, and builds the runtime with it.
# Usage: old_toolchain.sh FOLDER    Run from the top of the tree.
set -euo pipefail

toolchain=$(realpath -m "$1")/toolchain
compilers=$toolchain/bin/x86_64-conda-linux-gnu

# The host's libgcc and libstdc++ need its newer glibc, so the compiler comes along.
if [[ ! -x $compilers-g++ ]]; then
    command -v micromamba >/dev/null || {
        echo "$0: micromamba is needed, to fetch a compiler for glibc 2.28" >&2
        exit 1
    }
    micromamba create --yes --quiet --prefix "$toolchain" --override-channels --channel conda-forge \
        sysroot_linux-64=2.28 gxx_impl_linux-64=12
fi

# Its own run path would crash a -static-pie program, and tie the runtime to this folder.
sed -i -E 's/%\{(!static:|static\|static-pie:;:)-rpath/%{static|static-pie|shared:;:-rpath/' \
    "$toolchain"/lib/gcc/*/*/specs

make BUILD="$1" CC="$compilers-gcc" runtime
