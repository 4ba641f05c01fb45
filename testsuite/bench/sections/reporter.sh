# shellcheck shell=bash
# gprofx on generated call graphs with five arcs to a function: its growth, and against GNU gprof.

large=$(sized 50000)
small=$((large / 10))
depth=$(sized 1000000)
shapes=(acyclic random fan-in fan-out ring)

# generate NAME [-g] SHAPE FUNCTIONS: makes the program NAME and the profile NAME.gmon.
generate() {
    "$BUILD/tools/call_graph" "${@:2}" 1 "$1"
    as -o "$1.o" "$1.s"
    ld -e 0x100000 -Ttext=0x100000 -o "$1" "$1.o"
}

# report SERIES TOOL NAME
report() {
    sample "$1" "$2" -b "$3" "$3.gmon"
}

for shape in "${shapes[@]}"; do
    generate "$shape.small" "$shape" "$small"
    generate "$shape.large" "$shape" "$large"
done
generate without acyclic "$large"
generate with -g acyclic "$large"
generate chain chain "$depth"

for _ in $(rounds 5); do
    for name in "${shapes[@]/%/.small}" "${shapes[@]/%/.large}"; do
        report "$name" "$GPROFX" "$name"
    done
    for name in without with; do
        report "$name.ours" "$GPROFX" $name
        report "$name.gnu" gprof $name
    done
done
report chain "$GPROFX" chain

table "gprofx from $small to $large functions" \
    Shape "CPU time at $large" Growth "At most 15×" "Memory at $large" Growth
for shape in "${shapes[@]}"; do
    row "$shape" "$(median '%.3f s' a "$shape.large.cpu")" "$(ratio "$shape".{large,small}.cpu)" \
        "$(verdict ≤ 15 a/b "$shape".{large,small}.cpu)" \
        "$(median '%.0f MB' a "$shape.large.memory")" "$(ratio "$shape".{large,small}.memory)"
done

targets "gprofx against GNU gprof, on $large functions and $((5 * large)) arcs"
for case in "without 10" "with 3"; do
    read -r name limit <<<"$case"
    untargeted "GNU gprof's CPU time" "$name debug information" " s" a "$name.gnu.cpu"
    target "Speed against it" "$name debug information" ≥ "$limit" × a/b "$name".{gnu,ours}.cpu
    target "Peak memory against it" "$name debug information" ≤ 1 × a/b "$name".{ours,gnu}.memory
done
untargeted "gprofx's CPU time" "a call chain $depth deep" " s" a chain.cpu
