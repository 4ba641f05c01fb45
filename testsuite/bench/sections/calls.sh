# shellcheck shell=bash
# The cost of counting, with everything on, against no profiling, an empty mcount and glibc.

chosen=$(programs {duktape,json}-{whole,split} glpsol yaml numeric tiny-1 tiny-8)

# ways PROGRAM: glibc counts nothing outside the executable, and only x86-64 has thunks.
ways() {
    echo plain empty gmonx
    [[ $1 != @(*-whole|numeric) ]] || echo glibc
    [[ $(uname -m) != x86_64 || $1 == tiny-* ]] || echo gmonx-rewritten fentry fentry-rewritten
}

# has PROGRAM WAY
has() {
    [[ -e series/$1.$2.cpu ]]
}

# A program's rounds are spread over the whole section, so that no passing load decides its figure.
for _ in $(rounds 11); do
    for program in $chosen; do
        for way in $(ways "$program"); do
            enter_job "$way" "$program" "$(sized 100)"
        done
        if [[ $program == @(numeric|tiny-8) ]]; then take_turns everywhere; else take_turns; fi
    done
done

table "CPU time against the same program without -pg" Program "Without -pg" "Empty mcount" \
    libgmonx Rewritten -mfentry "-mfentry, rewritten" glibc
for program in $chosen; do
    cells=()
    for way in empty gmonx gmonx-rewritten fentry fentry-rewritten glibc; do
        cells+=("$(! has "$program" $way || ratio "$program".{$way,plain}.cpu)")
    done
    row "$program" "$(median '%.2f s' a "$program.plain.cpu")" "${cells[@]}"
done

targets "Counting against its targets (CPU time)"
for program in $chosen; do
    [[ $program != tiny-* ]] || continue
    target "The table against an empty mcount" "$program" ≤ 1.10 × a/b "$program".{gmonx,empty}.cpu
    if has "$program" gmonx-rewritten; then
        target "Rewritten, against an empty mcount" "$program" ≤ 1.0 × a/b \
            "$program".{gmonx-rewritten,empty}.cpu
        target "Rewritten with -mfentry, against no profiling" "$program" ≤ 1.2 × a/b \
            "$program".{fentry-rewritten,plain}.cpu
    fi
    ! has "$program" glibc ||
        target "Time added, as a share of what glibc's runtime adds" "$program" ≤ 0.25 "" \
            '(a - c) / (b - c)' "$program".{gmonx,glibc,plain}.cpu
    target "Peak memory added" "$program" ≤ 8 " MB" a-b "$program".{gmonx,plain}.memory
done
for program in duktape json; do
    ! has $program-whole plain || ! has $program-split plain ||
        target "CPU time added, split against whole" $program ≤ 1 × '(a / b - 1) / (c / d - 1)' \
            "$program"-{split,whole}.{gmonx,plain}.cpu
done
if has tiny-1 plain && has tiny-8 plain; then
    target "Cost per call, 8 threads against 1" tiny ≤ 1.15 × '(a / b) / (c / d)' \
        tiny-{8,1}.{gmonx,empty}.cpu
fi
