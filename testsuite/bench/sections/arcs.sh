# shellcheck shell=bash
# The cost of counting against its floors: the table, thunks, a great many arcs, and first calls.
# The rounds are many and short, and every other one runs backwards.

chosen=$(programs {duktape,json}-{whole,split})
size=$(sized 50)
ways=(plain empty gmonx)
[[ $(uname -m) != x86_64 ]] || ways+=(gmonx-rewritten fentry-rewritten)

# in_turn ROUND WORD...
in_turn() {
    printf '%s\n' "${@:2}" | if (($1 % 2)); then cat; else tac; fi
}

# sample_way WAY PROGRAM SIZE: a way is a variant, with or without GMONX_REWRITE.
sample_way() {
    job "${1%-rewritten}" "${@:2}"
    GMONX_REWRITE=$([[ $1 == *-rewritten ]] && echo 1 || echo 0) sample "$2.$1" "${JOB[@]}"
}

for round in $(rounds 11); do
    for program in $chosen; do
        for way in $(in_turn "$round" "${ways[@]}"); do
            sample_way "$way" "$program" "$size"
        done
    done
done

for round in $(rounds 7); do
    for way in $(in_turn "$round" plain gmonx glibc); do
        sample_way "$way" arcs "$(sized 100)"
    done
    "$BENCH/gmonx/arcs" 1 first >first.txt
    note first "$(head -n 1 first.txt)"
    for size in 0 1; do
        job gmonx arcs "$size"
        sample "arcs.$size" "${JOB[@]}"
    done
done

targets "Counting against its floors (CPU time)"
for program in $chosen; do
    target "The table against an empty mcount" "$program" ≤ 1.10 × a/b "$program".{gmonx,empty}.cpu
    [[ ${ways[*]} == *rewritten* ]] || continue
    target "Rewritten, against an empty mcount" "$program" ≤ 1.0 × a/b \
        "$program".{gmonx-rewritten,empty}.cpu
    target "Rewritten with -mfentry, against no profiling" "$program" ≤ 1.2 × a/b \
        "$program".{fentry-rewritten,plain}.cpu
done
target "Time added, as a share of what glibc's runtime adds" "132,000 arcs" ≤ 0.5 "" \
    '(a - c) / (b - c)' arcs.{gmonx,glibc,plain}.cpu
target "Peak memory added" "132,000 arcs" ≤ 12 " MB" a-b arcs.{gmonx,plain}.memory
target "An arc's first call" "132,000 arcs" ≤ 0.2 " µs" a first
untargeted "The same, with its share of writing the profile" "132,000 arcs" " µs" \
    '(a - b) * 1e6 / 132096' arcs.{1,0}.cpu
