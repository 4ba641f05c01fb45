# shellcheck shell=bash
# What the sampler costs with default settings, in programs without -pg, and how its shares compare
# with perf's.

programs=$HERE/../programs
build() {
    gcc -D_GNU_SOURCE -O2 -I"$HERE/../.." -o "$1" "$programs/time/$1.c" -pthread
}
build rhythm
build without_perf
preload=(env LD_PRELOAD="$BUILD/lib/libgmonx.so")

# pair NAME COMMAND...: without the runtime, with it, and with it where perf is refused.
pair() {
    sample "$1.plain" env "${@:2}"
    sample "$1.sampled" "${preload[@]}" "${@:2}"
    sample "$1.refused.plain" ./without_perf refuse env "${@:2}"
    sample "$1.refused.sampled" ./without_perf refuse "${preload[@]}" "${@:2}"
}

for _ in $(rounds 9); do
    pair busy ./rhythm deep 20
    pair waking ./rhythm ping_pong 100000
    TIMES=$(sized 50) pair start true
done

targets "The sampler"
for path in "" .refused; do
    clock=${path:+, with perf refused}
    target "CPU time added$clock" "a CPU-bound program" ≤ 2 % '100 * (a / b - 1)' \
        "busy$path".{sampled,plain}.cpu
    target "CPU time added$clock" "two threads that wake each other" ≤ 5 % '100 * (a / b - 1)' \
        "waking$path".{sampled,plain}.cpu
    target "CPU time added to start and end$clock" "a trivial process" ≤ 2 " ms" '1000 * (a - b)' \
        "start$path".{sampled,plain}.cpu
done
