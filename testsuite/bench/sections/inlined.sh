# shellcheck shell=bash
# Inlined frames on a large C++ program, against perf on the same run: the Java VM, made to spend
# its time in its own compilers, with Debian's debug information.

java=$(realpath "$(command -v java)")
id=$(readelf -n "${java%/bin/java}/lib/server/libjvm.so" | sed -n 's/.*Build ID: //p')
debug=/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
[[ -f $debug ]] || fail "the Java VM has no debug information; run make deps bench"

# The sizes of the sections once they are decompressed, or else as they are.
bytes=0
while read -r size; do
    bytes=$((bytes + 16#$size))
done < <(readelf -StW "$debug" 2>/dev/null | awk '
    /^ +\[ *[0-9]+\] / { if (size) print size; size = ""; wanted = $NF ~ /^\.debug_/; first = NR + 1 }
    wanted && NR == first { size = $4 }
    wanted && /^ +(ZLIB|ZSTD),/ { size = $2; sub(/,/, "", size) }
    END { if (size) print size }')

# perf looks for inlined functions only in stacks that it has unwound from DWARF.
perf record -q -N --call-graph dwarf -F 250 -e cpu-clock:u -o perf.data -- \
    "$GPROFX" record -o profile -- "$java" -Xcomp -version >/dev/null 2>errors.txt ||
    fail "perf record: $(tail -n 5 errors.txt)"

# perf can take many minutes. If it is stopped, the ratio is an upper bound.
patience=$(sized 40)
sample perf bash -c "timeout $patience perf report -i perf.data --stdio --inline || ((\$? == 124))"
stopped=$(awk -v patience="$patience" '$1 >= patience { print ", stopped unfinished" }' series/perf.wall)
[[ $stopped ]] || grep -qF "(inlined)" output.txt || fail "perf found no inlined frame"
sample tree "$GPROFX" --view=tree profile
grep -qF '@libjvm.so [inlined]' output.txt || fail "the tree has no inlined frame of the Java VM"
sample real "$GPROFX" --view=tree --frames=real profile

program="Java VM, $((bytes >> 20)) MB of DWARF"
targets "Inlined frames"
untargeted "Time of --view=tree" "$program" " s" a tree.wall
untargeted "Its memory" "$program" " MB" a tree.memory
untargeted "The same with --frames=real" "$program" " s" a real.wall
untargeted "Time of perf report --inline$stopped" "$program" " s" a perf.wall
target "Time against it" "$program" ≤ 1 × a/b tree.wall perf.wall
