# For the tests of what gprofx reads: a program with a library, and classic files made by hand.

INPUTS=$PROGRAMS/inputs

# build_library OUTPUT [FLAG...]
build_library() {
    gcc -g -pg -fPIC -shared "$INPUTS/shape.c" -o "$@"
}

# build_app OUTPUT [FLAG...]: linked with the libshape.so beside it.
build_app() {
    # shellcheck disable=SC2016 # $ORIGIN is the dynamic loader's
    gcc -g -pg "$INPUTS/app.c" -L"$(dirname "$1")" -lshape -Wl,-rpath,'$ORIGIN' -o "$@"
}

# build_fixture: bin/app and bin/libshape.so, for copy_fixture.
build_fixture() {
    mkdir "$BATS_FILE_TMPDIR/bin"
    build_library "$BATS_FILE_TMPDIR/bin/libshape.so"
    build_app "$BATS_FILE_TMPDIR/bin/app" "${GMONX[@]}"
}

copy_fixture() {
    cd "$BATS_TEST_TMPDIR" && cp -r "$BATS_FILE_TMPDIR/bin" .
}

# refused PART ARGUMENT...: gprofx fails, prints no report, and its message holds PART.
refused() {
    local status=0
    gprofx "${@:2}" >refused.out 2>refused.err || status=$?
    equal "$status" 1 && equal "$(<refused.out)" "" && contains "$(<refused.err)" "$1"
}

# warned PART: of the last `report`.
warned() {
    contains "$(<report.err)" "$1"
}

quiet() {
    equal "$(<report.err)" ""
}

# start_holding COMMAND...: runs it, as $holder, until it says "ready". `release` lets it end.
start_holding() {
    local word
    mkfifo to_holder from_holder
    "$@" <to_holder >from_holder 3>&- &
    holder=$!
    exec {to_holder}>to_holder
    read -r word <from_holder
    equal "$word" ready
}

release() {
    exec {to_holder}>&-
    wait "$holder"
}

# address FILE SYMBOL [NM]
address() {
    echo "0x$("${3:-nm}" "$1" | awk -v name="$2" '$3 == name { print $1 }')"
}

# The functions below print parts of a classic file, as $POINTER and $BIG_ENDIAN say.

# number SIZE VALUE...
number() {
    local value i byte format=
    for value in "${@:2}"; do
        for ((i = 0; i < $1; i++)); do
            printf -v byte '\\x%02x' $((value >> 8 * (${BIG_ENDIAN:-0} ? $1 - 1 - i : i) & 255))
            format+=$byte
        done
    done
    printf %b "$format"
}

pointers() {
    number "${POINTER:-8}" "$@"
}

classic_header() {
    printf gmon
    number 4 1 0 0 0
}

# classic_histogram LOW RATE BIN...: with two bytes to a bin.
classic_histogram() {
    number 1 0
    pointers "$1" $(($1 + 2 * ($# - 2)))
    number 4 $(($# - 2)) "$2"
    printf '%s\0\0\0\0\0\0\0\0s' "${UNIT:-seconds}"
    number 2 "${@:3}"
}

# classic_arc FROM TO COUNT
classic_arc() {
    number 1 1
    pointers "$1" "$2"
    number 4 "$3"
}
