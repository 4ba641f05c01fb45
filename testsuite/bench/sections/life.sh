# shellcheck shell=bash
# Starting and ending a process, long churn of threads and plugins, and merging many ranks.

many=$(sized 100000)
ranks=$(sized 1000)

for _ in $(rounds 7); do
    for variant in plain gmonx glibc; do
        TIMES=$(sized 100) sample "start.$variant" "$BENCH/$variant/churn" threads 0
    done
done

for _ in $(rounds 1); do
    for kind in threads reloads; do
        sample "$kind.plain" "$BENCH/plain/churn" $kind "$many"
        sample "$kind.few" "$BENCH/gmonx/churn" $kind $((many / 10))
        note_size "$kind.few.size" gmon.out
        sample "$kind.many" "$BENCH/gmonx/churn" $kind "$many"
        note_size "$kind.many.size" gmon.out
    done
done

mkdir ranks
job gmonx duktape-split 1
for rank in $(seq 0 $((ranks - 1))); do
    OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_SIZE=$ranks GMONX_OUT=ranks/%r "${JOB[@]}" >/dev/null
done
for _ in $(rounds 3); do
    sample merge.few "$GPROFX" ranks/[0-9]
    sample merge.many "$GPROFX" ranks
done

targets "Start-up, churn and merging"
target "Start and end, elapsed time added" "a trivial process" ≤ 2 " ms" '1000 * (a - b)' \
    start.{gmonx,plain}.wall
untargeted "The same with glibc's runtime" "a trivial process" " ms" '1000 * (a - b)' \
    start.{glibc,plain}.wall
for kind in threads reloads; do
    untargeted "CPU time against no -pg" "$many $kind" × a/b "$kind".{many,plain}.cpu
    untargeted "Peak memory added" "$many $kind" " MB" a-b "$kind".{many,plain}.memory
    untargeted "Profile" "$many $kind" " MB" a/1024 "$kind.many.size"
    target "Peak memory against a tenth as many" "$many $kind" ≤ 2 × a/b "$kind".{many,few}.memory
    target "Profile against a tenth as many" "$many $kind" ≤ 2 × a/b "$kind".{many,few}.size
done
untargeted "Time to merge and report" "$ranks ranks" " s" a merge.many.wall
target "Peak memory against 10 ranks" "$ranks ranks" ≤ 2 × a/b merge.{many,few}.memory
