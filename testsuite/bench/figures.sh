# shellcheck shell=bash
# Takes measurements, and turns them into Markdown tables.
#
# A series is a file under series/ with one number for each round. A figure is an awk expression
# over series, named a, b, c and d in the order given, worked out round by round.

fail() {
    echo "bench: $*" >&2
    exit 1
}

# rounds COUNT: the rounds to loop over.
rounds() {
    seq "${ROUNDS:-$((${QUICK:-0} ? 1 : $1))}"
}

# sized SIZE: a tenth of it in a quick run.
sized() {
    echo $((${QUICK:-0} ? ($1 + 9) / 10 : $1))
}

# note SERIES VALUE
note() {
    [[ $2 ]] || fail "no value for $1"
    echo "$2" >>"series/$1"
}

latest() {
    tail -n 1 "series/$1"
}

# note_usage NAME FILE: adds what `measure` wrote to NAME.cpu, NAME.wall and NAME.memory.
note_usage() {
    local cpu wall memory
    read -r cpu wall memory <"$2"
    note "$1.cpu" "$cpu"
    note "$1.wall" "$wall"
    note "$1.memory" "$memory"
}

# sample NAME COMMAND...: measures the command, TIMES times over, and leaves output.txt.
sample() {
    "$BENCH/measure" usage.txt "${TIMES:-1}" "${@:2}" >output.txt 2>errors.txt ||
        fail "${*:2}: $(tail -n 5 errors.txt)"
    note_usage "$1" usage.txt
}

# enter NAME [VARIABLE=VALUE...] COMMAND...: for the next take_turns. It will run in runs/NAME.
enter() {
    local expected=1
    [[ ! -e series/$1.cpu ]] || expected=$(latest "$1.cpu")
    rm -rf "runs/$1"
    mkdir -p "runs/$1"
    ENTERED+=("$1")
    TURNS+=(:: "runs/$1" "$expected" env "${@:2}")
}

# take_turns [everywhere]: measures what was entered, side by side, and on one CPU unless told.
take_turns() {
    local name cpus
    cpus=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)
    (($#)) || cpus=${cpus##*[,-]}
    taskset -c "$cpus" "$BENCH/turns" "${TURNS[@]:1}" || fail "$(tail -n 5 runs/*/errors.txt)"
    for name in "${ENTERED[@]}"; do
        note_usage "$name" "runs/$name/usage.txt"
    done
    ENTERED=() TURNS=()
}

# note_size SERIES PATH: in kilobytes.
note_size() {
    note "$1" "$(du -sk --apparent-size "$2" | cut -f 1)"
}

# quartiles EXPRESSION SERIES...: prints the median, the lower and the upper quartile.
quartiles() {
    (cd series && paste "${@:2}") | awk "{ a = \$1; b = \$2; c = \$3; d = \$4; print $1 }" | sort -g |
        awk '{ value[NR] = $1 }
             END { if (NR == 0) exit 1
                   skip = int(NR / 4)
                   print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2,
                         value[1 + skip], value[NR - skip] }'
}

# median FORMAT EXPRESSION SERIES...
median() {
    quartiles "${@:2}" | awk -v format="$1" '{ printf format, $1 }'
}

# spread DECIMALS UNIT EXPRESSION SERIES...: such as "1.05× (1.02 to 1.07)".
spread() {
    quartiles "${@:3}" | awk -v number="%.$1f" -v unit="$2" '
        { printf number "%s", $1, unit }
        $2 != $3 { printf " (" number " to " number ")", $2, $3 }'
}

# ratio SERIES SERIES
ratio() {
    spread 2 × a/b "$@"
}

# verdict ≤|≥ LIMIT EXPRESSION SERIES...: judges the median.
verdict() {
    quartiles "${@:3}" | awk -v sense="$1" -v limit="$2" '{
        printf "%s", (sense == "≤" ? $1 <= limit : $1 >= limit) ? "met" : "missed"
        if ($2 < limit && limit < $3) printf ", within the spread" }'
}

row() {
    printf '| %s ' "$@"
    echo '|'
}

# table TITLE COLUMN...
table() {
    printf '\n### %s\n\n' "$1"
    row "${@:2}"
    printf '|%.0s---' "${@:2}"
    echo '|'
}

targets() {
    table "$1" Figure Program Measured Target Result
}

# target FIGURE PROGRAM ≤|≥ LIMIT UNIT EXPRESSION SERIES...: a row under `targets`.
target() {
    row "$1" "$2" "$(spread 2 "${@:5}")" "$3 $4$5" "$(verdict "$3" "$4" "${@:6}")"
}

# untargeted FIGURE PROGRAM UNIT EXPRESSION SERIES...: a row with nothing to meet.
untargeted() {
    row "$1" "$2" "$(spread 2 "${@:3}")" "" ""
}
