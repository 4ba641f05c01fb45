# shellcheck shell=bash
# A great many arcs, and the first call of each.

for _ in $(rounds 7); do
    for variant in plain gmonx glibc; do
        enter_job $variant arcs "$(sized 100)"
    done
    take_turns
    "$BENCH/gmonx/arcs" 1 first >first.txt
    note first "$(head -n 1 first.txt)"
    for size in 0 1; do
        job gmonx arcs "$size"
        sample "arcs.$size" "${JOB[@]}"
    done
done

targets "Many arcs (CPU time)"
target "Time added, as a share of what glibc's runtime adds" "132,000 arcs" ≤ 0.5 "" \
    '(a - c) / (b - c)' arcs.{gmonx,glibc,plain}.cpu
target "Peak memory added" "132,000 arcs" ≤ 12 " MB" a-b arcs.{gmonx,plain}.memory
target "An arc's first call" "132,000 arcs" ≤ 0.2 " µs" a first
untargeted "The same, with its share of writing the profile" "132,000 arcs" " µs" \
    '(a - b) * 1e6 / 132096' arcs.{1,0}.cpu
