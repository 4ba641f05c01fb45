#!/bin/bash
# Runs storm.cc at the highest sampling rate, killing one run in three at a random moment.
# No run may hang or crash, every profile must be readable, and a finished run's must be exact.
# Usage: run.sh RUNS SEED    Run N has the seed SEED + N - 1, so `run.sh 1 THAT` repeats it.
set -euo pipefail
unset DEBUGINFOD_URLS

runs=${1:?usage: run.sh RUNS SEED} first_seed=${2:?usage: run.sh RUNS SEED}
root=$(cd "$(dirname "$0")/../.." && pwd)
build=${BUILD:-$root/build}
libraries=${LIBDIR:-$build/lib}
scratch=$(mktemp -d)
cd "$scratch"

flags=(-D_GNU_SOURCE -O2 -pg -fno-optimize-sibling-calls -I"$root" -I"$build/include")
hooks=(mcount)
[[ $(uname -m) != x86_64 ]] || hooks+=(fentry)
for hook in "${hooks[@]}"; do
    [[ $hook == mcount ]] || flags+=(-mfentry)
    mkdir "$hook"
    gcc "${flags[@]}" -fPIC -shared -o "$hook/even.so" "$root/testsuite/programs/plugins/plugin.c"
    cp "$hook"/{even,odd}.so
    g++ "${flags[@]}" -o "$hook/storm" "$root/testsuite/stress/storm.cc" -pthread -ldl \
        -L"$libraries" "-Wl,-rpath,$libraries" -lgmonx
done

fail() {
    echo "seed $seed: $1; its files are in $scratch" >&2
    cat errors >&2
    exit 1
}

# storm TIMEOUT-ARGUMENT...: the seed's lowest bits choose the audit hook, rewriting, -mfentry and
# the counting of library calls.
storm() {
    local folder=$scratch/${hooks[seed / 4 % ${#hooks[@]}]}
    local settings=(GMONX_HZ=10000 "GMONX_REWRITE=$((seed / 2 % 2))" "GMONX_LIBRARY_CALLS=$((seed / 8 % 2))")
    ((seed % 2)) || settings+=("LD_AUDIT=$libraries/libgmonx-audit.so")
    rm -rf profiles && mkdir profiles
    status=0
    # The pipe stays open until the last child has gone.
    (cd profiles && timeout "$@" env "${settings[@]}" \
        "$folder/storm" "$seed" "$folder"/{even,odd}.so 2>../errors | cat >../expected) \
        2>/dev/null || status=$?
}

read_profiles() {
    "$build/bin/gprofx" --format=json profiles >report.json 2>errors || fail "unreadable profile"
}

check_counts() {
    jq -r -L "$root/testsuite/lib" --slurpfile expected expected 'include "report";
        ($expected[0] | del(.rewritten) | to_entries[]) as {$key, $value} | ([fns($key).calls] | add // 0)
        | select(. != $value) | "\($key) has \(.) calls, not \($value)"' report.json >errors
    [[ -s expected && ! -s errors ]] || fail "wrong counts"
}

finished=0 rewritten=0 killed=0
for ((seed = first_seed; seed < first_seed + runs; seed++)); do
    RANDOM=$seed
    if ((seed % 3 == 0)); then
        storm --signal=KILL "$(printf '0.%06d' $((1000 + RANDOM * 2)))"
    else
        storm --kill-after=5 60
    fi

    if ((status == 0)); then
        read_profiles
        check_counts
        finished=$((finished + 1)) rewritten=$((rewritten + $(jq .rewritten expected)))
    elif ((status == 137 && seed % 3 == 0)); then
        # A kill may come before the runtime has started.
        ! compgen -G 'profiles/*' >/dev/null || read_profiles
        killed=$((killed + 1))
    elif ((status == 124 || status == 137)); then
        fail "hang"
    else
        fail "status $status"
    fi
done

rm -rf "$scratch"
echo "$runs runs: $finished finished with exact counts ($rewritten with redirected calls)," \
    "$killed killed with readable profiles"
