# shellcheck shell=bash
# What GMONX_LIBRARY_CALLS adds to a call, beside uftrace. Each tool's start is taken off.

gcc -O2 -o plt "$HERE/programs/library_calls.c"
gcc -O2 -fno-plt -o no-plt "$HERE/programs/library_calls.c"
many=$(sized 100000000)
few=$(sized 1000000)

# measure NAME CALLS COMMAND...: notes the nanoseconds that each call takes.
measure() {
    sample with "${@:3}" "$2"
    sample without "${@:3}" 0
    note "$1" "$(awk "BEGIN { print ($(latest with.cpu) - $(latest without.cpu)) / $2 * 1e9 }")"
}

for _ in $(rounds 7); do
    for program in plt no-plt; do
        measure "$program.plain" "$many" "./$program"
        measure "$program.gmonx" "$many" env GMONX_LIBRARY_CALLS=1 LD_PRELOAD="$BUILD/lib/libgmonx.so.1" "./$program"
    done
    measure uftrace "$few" uftrace record --force --no-event -d trace ./plt
    rm -rf trace trace.old
    for on in 0 1; do
        TIMES=5 sample "start.$on" env GMONX_LIBRARY_CALLS=$on LD_PRELOAD="$BUILD/lib/libgmonx.so.1" \
            /usr/bin/python3 -I -c pass
    done
done

targets "Counting calls into libraries"
target "Added to a call" "through the PLT" ≤ 5 " ns" a-b plt.{gmonx,plain}
target "Added to a call" "-fno-plt" ≤ 5 " ns" a-b no-plt.{gmonx,plain}
untargeted "Added by uftrace" "through the PLT" " ns" a-b uftrace plt.plain
target "uftrace's cost against ours" "through the PLT" ≥ 10 × '(a-c)/(b-c)' uftrace plt.{gmonx,plain}
untargeted "Starting, against not counting them" "python3 -c pass" × a/b start.{1,0}.cpu
