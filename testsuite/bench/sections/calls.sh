# shellcheck shell=bash
# The cost of counting, with everything on, against an empty mcount and against glibc's runtime.

chosen=$(programs {duktape,json}-{whole,split} numeric tiny-1 tiny-8)

for _ in $(rounds 11); do
    for program in $chosen; do
        for variant in plain empty gmonx glibc; do
            sample_job "$variant" "$program" "$(sized 100)"
        done
    done
done

table "CPU time against the same program without -pg" \
    Program "Without -pg" "Empty mcount" libgmonx glibc
for program in $chosen; do
    row "$program" "$(median '%.2f s' a "$program.plain.cpu")" \
        "$(ratio "$program".{empty,plain}.cpu)" "$(ratio "$program".{gmonx,plain}.cpu)" \
        "$(ratio "$program".{glibc,plain}.cpu)"
done

added='(a - c) / (b - c)'
table "CPU time added, as a share of what glibc's runtime adds" \
    Program "Empty mcount" libgmonx "At most a third" "At most a quarter"
for program in $chosen; do
    # glibc counts nothing outside the executable.
    [[ $program != *-split ]] || continue
    ours=("$program".{gmonx,glibc,plain}.cpu) floor=("$program".{empty,glibc,plain}.cpu)
    verdicts=()
    for limit in 0.3333 0.25; do
        verdicts+=("$(verdict ≤ $limit "$added" "${ours[@]}")")
        [[ ${verdicts[-1]} == met* || $(verdict ≤ $limit "$added" "${floor[@]}") == met* ]] ||
            verdicts[-1]="missed, by an empty mcount too"
    done
    row "$program" "$(spread 2 "" "$added" "${floor[@]}")" "$(spread 2 "" "$added" "${ours[@]}")" \
        "${verdicts[@]}"
done

targets "The runtime against its targets"
for program in $chosen; do
    # The section `counting` has the others.
    figure=("CPU time against an empty mcount" "$program")
    case $program in
    tiny-*) untargeted "${figure[@]}" × a/b "$program".{gmonx,empty}.cpu ;;
    numeric) target "${figure[@]}" ≤ 1.10 × a/b "$program".{gmonx,empty}.cpu ;;
    esac
done
for program in duktape json; do
    [[ $chosen != *$program-whole* || $chosen != *$program-split* ]] ||
        target "CPU time added, split against whole" $program ≤ 1 × '(a - b) / (c - d)' \
            "$program"-{split,whole}.{gmonx,plain}.cpu
done
if [[ $chosen == *tiny-1* && $chosen == *tiny-8* ]]; then
    target "Cost per call, 8 threads against 1" tiny ≤ 1.15 × a/b tiny-{8,1}.gmonx.cpu
    untargeted "The same with an empty mcount" tiny × a/b tiny-{8,1}.empty.cpu
fi
for program in $chosen; do
    target "Peak memory added" "$program" ≤ 8 " MB" a-b "$program".{gmonx,plain}.memory
done
