#!/bin/bash
# Runs each libFuzzer program for a bounded time, and ends with a count of them.
# Usage: fuzz.sh SECONDS FUZZER...
# NAME_fuzz starts from testsuite/fuzz/seeds/NAME/, and keeps what it learns beside itself.
set -euo pipefail

seconds=$1
shift
passed=0 failed=0
for fuzzer in "$@"; do
    name=$(basename "$fuzzer" _fuzz)
    corpus=("$fuzzer.corpus")
    seeds=$(dirname "$0")/fuzz/seeds/$name
    [[ ! -d $seeds ]] || corpus+=("$seeds")
    mkdir -p "$fuzzer.corpus"
    if "$fuzzer" -max_total_time="$seconds" -seed="${FUZZ_SEED:-0}" -timeout=25 \
        -artifact_prefix="$fuzzer." "${corpus[@]}" >"$fuzzer.log" 2>&1; then
        echo "ok $name: $(tail -n 1 "$fuzzer.log")"
        passed=$((passed + 1))
    else
        tail -n 60 "$fuzzer.log"
        echo "not ok $name: see $fuzzer.log"
        failed=$((failed + 1))
    fi
done
echo "$passed passed, $failed failed"
((failed == 0 && passed > 0))
