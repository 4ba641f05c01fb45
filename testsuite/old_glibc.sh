#!/bin/bash
# Runs tests with their programs on glibc 2.28, given the FOLDER that scripts/old_toolchain.sh made.
# Usage: old_glibc.sh FOLDER TEST...    Run from the top of the tree, with BUILD set as for run.sh.
set -euo pipefail

mkdir -p "$1/path"
folder=$(realpath "$1")
shift
toolchain=$folder/toolchain
sysroot=$toolchain/x86_64-conda-linux-gnu/sysroot
compilers=$toolchain/bin/x86_64-conda-linux-gnu

# The tests find these first. What they link names the old loader, and finds the old libraries.
for compiler in gcc g++; do
    cat >"$folder/path/$compiler" <<END
#!/bin/sh
case " \$* " in *" -static "* | *" -static-pie "*) exec "$compilers-$compiler" "\$@" ;; esac
exec "$compilers-$compiler" "\$@" -Wl,--dynamic-linker="$sysroot/lib64/ld-linux-x86-64.so.2" \\
    -Wl,--disable-new-dtags,-rpath,"$sysroot/lib64"
END
    chmod +x "$folder/path/$compiler"
done
export PATH=$folder/path:$PATH LIBDIR=$folder/lib
unset CC

gcc -x c -o "$folder/version" - <<'END'
#include <gnu/libc-version.h>
#include <stdio.h>
int main(void) { puts(gnu_get_libc_version()); }
END
version=$("$folder/version")
echo "The tests' programs run on glibc $version."
[[ $version == 2.28 ]]

# Left out: tests that need the host's libraries, or functions that 2.28 lacks.
TAGS='!host_libc' exec testsuite/run.sh "$@"
