# For the tests of gprof's reports: the oracle, and programs with exactly the symbols wanted.

# shellcheck source=inputs.bash
source "$ROOT/testsuite/lib/inputs.bash"

ORACLE=$PROGRAMS/oracle
TEXT=0x100000
export ORACLE

# same_as_gprof ARGUMENT...: --compat gives the bytes and the status of ${CROSS}gprof.
same_as_gprof() {
    local expected=0 actual=0
    "${CROSS:-}gprof" -b "$@" >expected.txt 2>expected.err || expected=$?
    gprofx --compat -b "$@" >actual.txt 2>actual.err || actual=$?
    [[ $actual == "$expected" ]] && cmp -s expected.txt actual.txt && return
    if [[ $actual == "$expected" && " $* " == *" -c "* && -z ${CROSS:-} ]] && gprof_misses_last_call; then
        has_arcs_of_gprof && return
    fi
    echo "differs from ${CROSS:-}gprof -b $* (status $actual, not $expected)" >&2
    cat expected.err actual.err >&2
    diff expected.txt actual.txt | head -20 >&2
    return 1
}

# With -c, gprof 2.44 overlooks a call that ends a function or a line. --compat follows 2.40.
gprof_misses_last_call() {
    printf '%s\n' 'function first, ".skip 11, 0x90; call second"' 'function second' 'function third' |
        assembled probe || return
    { classic_header && samples 100 1 1 1 && called 1 2 1; } >probe.gmon
    gprof -b -q -c probe probe.gmon >probe.txt && grep -q '^second > third ' < <(arcs_in probe.txt) &&
        ! grep -q '^first > second ' < <(arcs_in probe.txt)
}

# arcs_in FILE: "CALLER > CALLEE COUNT" for each arc of the call graph in it.
arcs_in() {
    sed -E '1,/^index /d; /^Index by/,$d; s/ <cycle [0-9]+>//; s/ [[(][0-9]+[])]$//' "$1" | awk '
        /^-+$/ { own = ""; split("", callers); next }
        /^\[/ {
            own = substr($0, 46)
            for (caller in callers) print caller " > " own " " callers[caller]
            next
        }
        own ~ /as a whole>$/ || /<spontaneous>/ || !NF { next }
        own { print own " > " substr($0, 50) " " substr($0, 29, 8) + 0; next }
        { callers[substr($0, 50)] = substr($0, 29, 8) + 0 }' | sort -u
}

# Every arc of gprof's is in our graph, and ours has no others but some that were never taken.
has_arcs_of_gprof() {
    arcs_in expected.txt >expected.arcs
    arcs_in actual.txt >actual.arcs
    [[ -s expected.arcs ]] && ! grep -qvP '^\t.* 0$' < <(comm -3 expected.arcs actual.arcs)
}

# each_same_as_gprof OPERAND...: the same, for each line of options on standard input.
each_same_as_gprof() {
    local options
    while read -ra options; do
        same_as_gprof "${options[@]}" "$@" </dev/null || return
    done
}

# profiled NAME COMPILER ARGUMENT...: builds NAME for glibc's runtime, and leaves NAME.gmon.
profiled() {
    "${@:2}" -pg -o "$1" && "./$1" && mv gmon.out "$1.gmon"
}

# link_at_text NAME: from NAME.s.
link_at_text() {
    "${CROSS:-}as" -o "$1.o" "$1.s" && "${CROSS:-}ld" -e $TEXT -Ttext=$TEXT -o "$1" "$1.o"
}

# generated [OPTION...] SHAPE FUNCTIONS SEED NAME: see testsuite/tools/call_graph.c.
generated() {
    "$BUILD/tools/call_graph" "$@" && link_at_text "${!#}"
}

# assembled NAME: links the assembly on standard input, in which `function NAME[, CODE]` and
# `static NAME` each take 16 bytes.
assembled() {
    {
        cat <<'END'
.macro static name, code=nop
.type \name, @function
\name: \code
.balign 16
.size \name, 16
.endm
.macro function name, code=nop
.globl \name
static \name, "\code"
.endm
.text
END
        cat
    } >"$1.s"
    link_at_text "$1"
}

# at N: an address inside the Nth function of an assembled program, from 0.
at() {
    echo $((TEXT + 16 * $1 + 4))
}

# samples RATE COUNT...: a histogram with so many samples in each function in turn.
samples() {
    local count bins=()
    for count in "${@:2}"; do
        bins+=(0 0 "$count" 0 0 0 0 0)
    done
    classic_histogram $TEXT "$1" "${bins[@]}"
}

# called FROM TO COUNT: an arc between functions, by their place.
called() {
    classic_arc "$(at "$1")" "$(at "$2")" "$3"
}

# flat ARGUMENT...: the flat profile's rows, with runs of blanks as one.
flat() {
    gprofx -b -p "$@" >flat.txt || return
    sed -E '1,/^ time /d; s/ +/ /g; s/^ //' flat.txt
}

# flat_names ARGUMENT...: its names alone, in order, joined by commas.
flat_names() {
    gprofx -b "$@" >flat.txt || return
    sed '1,/^ time /d' flat.txt | cut -c55- | paste -sd,
}

# entry NAME ARGUMENT...: the call graph's entry for NAME, without tags and with blanks as one.
entry() {
    gprofx -b "${@:2}" >graph.txt || return
    sed -E '1,/^index /d; s/ +/ /g; s/^ //; s/ [[(][0-9]+[])]$//; s/^\[[0-9]+\]/*/' graph.txt |
        awk -v name=" $1" '
            /^-+$/ { if (found) exit; lines = ""; next }
            { lines = lines $0 "\n" }
            /^\*/ && substr($0, length($0) - length(name) + 1) == name { found = 1 }
            END { printf "%s", found ? lines : "" }'
}

# has_graph_shape FILE: the call graph in it keeps every rule that gprof2dot relies on.
has_graph_shape() {
    awk -f "$ROOT/testsuite/lib/graph_shape.awk" "$1"
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] || {
        printf 'expected not to find: %s\nin: %s\n' "$2" "$1" >&2
        return 1
    }
}
