# shellcheck shell=bash
# What recording waits costs a busy program, and one with many idle threads.

chosen=$(programs duktape-split json-split)
size=$(sized 100)
threads=$(sized 1000)

gcc -O2 -pg -D_GNU_SOURCE -I"$HERE/../.." -o idle "$HERE/programs/idle.c" -pthread \
    -L"$BUILD/lib" "-Wl,-rpath,$BUILD/lib" -lgmonx

for _ in $(rounds 5); do
    for program in $chosen; do
        enter_job gmonx "$program" "$size"
        enter "$program.waits" GMONX_WAITS=1 "${JOB[@]}"
        take_turns
    done
done

for _ in $(rounds 3); do
    note idle "$(GMONX_WAITS=1 ./idle "$threads" $(($(sized 30) / 10 + 1)))"
done

targets "Recording waits (CPU time)"
for program in $chosen; do
    target "Waits on against off" "$program" ≤ 1.02 × a/b "$program".{waits,gmonx}.cpu
done
target "Share of one core" "$threads idle threads" ≤ 5 % a idle
