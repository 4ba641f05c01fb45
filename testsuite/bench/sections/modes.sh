# shellcheck shell=bash
# Stacks, crash survival, pausing and gprofx record. The differences are small, so the runs are
# longer.

chosen=$(programs duktape-split json-split)
size=$(sized 250)

# unmapped COMMAND...: with no room for a live file, the runtime counts in memory and writes at exit.
unmapped() (
    ulimit -f 256
    "$@"
)

job gmonx "${chosen%% *}" 1
unmapped strace -e trace=mmap -o mappings "${JOB[@]}" >output.txt
! grep -q 'PROT_WRITE, MAP_SHARED' mappings || fail "the size limit does not keep the file unmapped"

for _ in $(rounds 11); do
    for program in $chosen; do
        sample_job gmonx "$program" "$size"
        GMONX_STACKS=0 sample "$program.flat" "${JOB[@]}"
        unmapped sample "$program.unmapped" "${JOB[@]}"
        sample_job empty "$program" "$size"
        sample_job paused "$program" "$size"
        GMONX_REWRITE=1 sample "$program.rewritten" "${JOB[@]}"
        sample_job plain "$program" "$size"
        sample "$program.record" "$GPROFX" record -o recorded -- "${JOB[@]}"
        note "$program.sampler" "$("$GPROFX" --format=json recorded |
            jq '100 * .overhead_seconds / .cpu_seconds')"
        rm -r recorded
    done
done

targets "Stacks, crash survival, pausing and recording (CPU time)"
for program in $chosen; do
    target "Stacks on against off" "$program" ≤ 1.01 × a/b "$program".{gmonx,flat}.cpu
    target "Time in the sampler, stacks included" "$program" ≤ 1 % a "$program.sampler"
    target "Mapped file against memory" "$program" ≤ 1 × a/b "$program".{gmonx,unmapped}.cpu
    target "Paused against an empty mcount" "$program" ≤ 1.03 × a/b "$program".{paused,empty}.cpu
    untargeted "The same with GMONX_REWRITE=1" "$program" × a/b "$program".{rewritten,empty}.cpu
    target "Without -pg, recorded against not" "$program" ≤ 1.02 × a/b "$program".{record,plain}.cpu
done
