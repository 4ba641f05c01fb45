# shellcheck shell=bash
# How often the diff's gate is wrong, with the manual's recipe on a loaded machine.
#
# A turn is three runs: two equal ones, and one with a planted slowdown. Lanes take turns side by
# side, one more lane than there are CPUs, beside a job that sweeps the cache now and then. A
# comparison is of five successive turns of one lane. So comparisons overlap, and are not
# independent: the table says how many could be made without sharing a run.

lanes=$(($(nproc) + 1))
comparisons=$(rounds 100 | wc -l)
samples=$(sized 500)
export GMONX_HZ=4000

gcc -O2 -pg -D_GNU_SOURCE -o gate "$HERE/programs/gate.c" -lm

# record FOLDER SIZE SLOWDOWN
record() {
    "$GPROFX" record -o "$1" -- ./gate "$2" "$3" >/dev/null 2>"$1.errors" || fail "$(<"$1.errors")"
}

# of_mix FOLDER EXPRESSION: of the function's row and the $report.
of_mix() {
    "$GPROFX" --format=json "$1" | jq ". as \$report | .functions[] | select(.name == \"mix\") | $2"
}

# take_turns LANE
take_turns() {
    local turn
    for ((turn = 0; turn < 5 || SECONDS < end; turn++)); do
        record "pool/$1.$turn.0" "$size" 0
        record "pool/$1.$turn.1" "$size" 0
        record "pool/$1.$turn.planted" "$size" 20
        ((turn < 4)) || echo "$1 $((turn - 4))"
    done >"windows.$1"
}

sweep_cache() {
    while ((SECONDS < end)); do
        timeout $((1 + RANDOM % 3)) dd if=/dev/zero of=/dev/null bs=64M || (($? == 124))
        sleep $((RANDOM % 8))
    done
}

# judge SERIES OLD NEW CONDITION: notes whether it holds of their diff.
judge() {
    "$GPROFX" diff --fail-above=10 --fail-on-calls=1 --format=json "$2" "$3" >"$1.json" || (($? == 2))
    note "$1" "$(jq "if $4 then 1 else 0 end" "$1.json")"
}

# compare LANE FIRST_TURN USES: turns that were used before have some equal runs change sides.
compare() {
    local i
    mkdir first second planted
    for i in 0 1 2 3 4; do
        ln "pool/$1.$(($2 + i)).$(($3 >> i & 1))"/* first
        ln "pool/$1.$(($2 + i)).$((~$3 >> i & 1))"/* second
        ln "pool/$1.$(($2 + i)).planted"/* planted
    done
    judge failed first second .regressed &
    judge caught second planted 'any(.functions[]; .name == "mix" and .regressed)'
    wait $!
    rm -r first second planted
}

percent() {
    awk '{ sum += $1 } END { print 100 * sum / NR }' "series/$1" >"series/$1.percent"
}

# The rate that the sampler can afford differs between machines, so a trial sets the runs' length.
record trial "$(sized 400)" 0
size=$(of_mix trial "$(sized 400) * $samples / .samples | ceil")

mkdir pool
end=$((SECONDS + (${QUICK:-0} ? 0 : 140)))
sweep_cache &
workers=($!)
for lane in $(seq "$lanes"); do
    take_turns "$lane" &
    workers+=($!)
done
for worker in "${workers[@]}"; do
    wait "$worker"
done

mapfile -t windows < <(cat windows.*)
uses=()
for ((i = 0; i < comparisons; i++)); do
    window=$((i * ${#windows[@]} / comparisons))
    read -r lane turn <<<"${windows[window]}"
    compare "$lane" "$turn" $((uses[window]++))
done
for run in pool/1.*.0; do
    # shellcheck disable=SC2016 # $report is jq's
    read -r hits share seconds < <(of_mix "$run" \
        '.samples, 100 * .self_seconds / $report.cpu_seconds, $report.cpu_seconds' | xargs)
    note samples "$hits"
    note share "$share"
    note seconds "$seconds"
done
percent failed
percent caught

drawn="$comparisons comparisons, $(cat windows.* | awk '$2 % 5 == 0' | wc -l) without shared runs"
targets "The gate"
target "Equal runs that fail" "$drawn" ≤ 2 % a failed.percent
target "Planted slowdowns caught" "$drawn" ≥ 95 % a caught.percent
untargeted "A run's CPU time" gate " s" a seconds
untargeted "The slowed function's share" gate % a share
untargeted "Its samples in a run" gate "" a samples
