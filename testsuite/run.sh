#!/bin/bash
# Runs cmocka programs and bats files (or folders of them), and ends with one count of them all.
# Usage: run.sh TEST...    JOBS is how many bats files run at once; FILTER picks tests by name,
# and TAGS by their tags.
set -uo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
log=$scratch/log
passed=0 failed=0 skipped=0

# A sanitizer's exit status would satisfy a test that expects an error, so its reports go to
# files, and each is a failure.
export ASAN_OPTIONS=log_path=$scratch/sanitizer UBSAN_OPTIONS=log_path=$scratch/sanitizer:print_stacktrace=1

# tally COMMAND...: runs a command that prints TAP, and adds its results to the counts.
tally() {
    local status=0 good bad skips
    # cmocka 1.1 calls a skipped test "not ok".
    "$@" </dev/null 2>&1 | sed -uE 's/^not (ok [0-9]+ # SKIP)/\1/' | tee "$log" || status=$?
    good=$(grep -ac '^ok ' "$log")
    bad=$(grep -ac '^not ok ' "$log")
    skips=$(grep -aci '^ok .* # skip' "$log")
    # A crash, or a leak found at exit, leaves no line of its own.
    if ((status != 0 && bad == 0)); then
        echo "not ok - $* ended with status $status" | tee -a "$log"
        bad=1
    fi
    passed=$((passed + good - skips)) failed=$((failed + bad)) skipped=$((skipped + skips))
    mapfile -t -O "${#failures[@]}" failures < <(grep -a '^not ok ' "$log")
}

failures=()
suites=()
for test in "$@"; do
    if [[ -d $test || $test == *.bats ]]; then
        suites+=("$test")
    else
        tally env CMOCKA_MESSAGE_OUTPUT=TAP "$test"
    fi
done

if ((${#suites[@]})); then
    options=(--tap --timing --recursive --print-output-on-failure ${FILTER:+--filter "$FILTER"})
    [[ -z ${TAGS:-} ]] || options+=(--filter-tags "$TAGS")
    # The tests of one file share its fixtures, so only files run side by side.
    ((${JOBS:=2} == 1)) || options+=(--jobs "$JOBS" --no-parallelize-within-files)
    # Tests that run make must not inherit the flags of the make that runs them.
    tally env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL bats "${options[@]}" "${suites[@]}"
fi

for finding in "$scratch"/sanitizer.*; do
    [[ -e $finding ]] || continue
    cat "$finding"
    failed=$((failed + 1))
    failures+=("not ok - $(grep -m 1 '^SUMMARY' "$finding")")
done

((failed == 0)) || printf '%s\n' '' Failed: "${failures[@]}" ''
summary="$passed passed, $failed failed"
((skipped == 0)) || summary+=", $skipped skipped"
echo "$summary"
((failed == 0 && passed > 0))
