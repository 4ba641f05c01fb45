# shellcheck shell=bash
# How often the diff's gate is wrong. Its comparisons are drawn from one pool of short runs.

pool=$((${QUICK:-0} ? 5 : 7))
comparisons=$(rounds 25 | wc -l)

gcc -O2 -pg -D_GNU_SOURCE -o gate "$HERE/programs/gate.c" -lm \
    -L"$BUILD/lib" "-Wl,-rpath,$BUILD/lib" -lgmonx

mkdir pool
for turn in $(seq "$pool"); do
    for run in same.a:00 same.b:00 planted:20; do
        GMONX_HZ=10000 GMONX_OUT=pool/${run%:*}.$turn ./gate "$(sized 400)" "${run#*:}" >/dev/null
    done
done

# draw KIND FOLDER...: five different runs of the pool for each folder.
draw() {
    local folder runs=(pool/"$1".*) i pick
    for folder in "${@:2}"; do
        mkdir -p "$folder"
        for i in 1 2 3 4 5; do
            pick=$((RANDOM % ${#runs[@]}))
            ln "${runs[pick]}" "$folder/$i"
            runs=("${runs[@]:0:pick}" "${runs[@]:pick+1}")
        done
    done
}

# judge SERIES SIDE CONDITION: notes whether it holds of the diff of `old` with that side.
judge() {
    "$GPROFX" diff --fail-above=10 --format=json old "$2" >"$2.json" || (($? == 2))
    note "$1" "$(jq "if $3 then 1 else 0 end" "$2.json")"
}

percent() {
    awk '{ sum += $1 } END { print 100 * sum / NR }' "series/$1" >"series/$1.percent"
}

RANDOM=1
for _ in $(seq "$comparisons"); do
    draw same old again
    draw planted slower
    judge failed again .regressed &
    judge caught slower 'any(.functions[]; .name == "mix" and .regressed)'
    wait $!
    rm -r old again slower
done
percent failed
percent caught

targets "The gate"
target "Equal runs that fail" "$comparisons comparisons" ≤ 2 % a failed.percent
target "Planted slowdowns caught" "$comparisons comparisons" ≥ 95 % a caught.percent
