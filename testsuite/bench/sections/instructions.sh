# shellcheck shell=bash
# Instructions per call, counted by callgrind: steady on a noisy machine, but blind to caches.
# The difference between a run and one twice as long leaves out start-up and each arc's first call.

# Samples follow CPU time, which callgrind stretches fifty times, so they are kept out of the count.
export GMONX_HZ=1 GMONX_STACKS=0
# Under valgrind, glibc's last SIGPROF can arrive after its handler has gone.
trap '' PROF
gcc -shared -fPIC -o deep_stack.so "$HERE/programs/deep_stack.c"

# count VARIANT PROGRAM SIZE
count() {
    job "$@"
    LD_PRELOAD=./deep_stack.so valgrind --log-file=valgrind.log --tool=callgrind \
        --callgrind-out-file=callgrind.out "${JOB[@]}" >/dev/null
    awk '$1 == "totals:" { print $2 }' callgrind.out
}

# calls PROGRAM SIZE
calls() {
    job gmonx "$@"
    "${JOB[@]}" >/dev/null
    "$GPROFX" --format=json gmon.out | jq '[.arcs[].calls] | add'
}

table "Instructions added to each call" Program "Empty mcount" Paused libgmonx glibc
for program in $(programs {duktape,json}-{whole,split} tiny-1 arcs); do
    note "$program.calls" $(($(calls "$program" 2) - $(calls "$program" 1)))
    cells=()
    for variant in plain empty paused gmonx glibc; do
        note "$program.$variant" $(($(count $variant "$program" 2) - $(count $variant "$program" 1)))
        cells+=("$(median %.1f '(a - b) / c' "$program".{"$variant",plain,calls})")
    done
    [[ $program != *-split ]] || cells[-1]="counts only the executable"
    row "$program" "${cells[@]:1}"
done
