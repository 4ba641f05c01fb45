# --format=html, driven in headless Chromium by page.js. A console message, an exception or a
# request for another file fails any of these tests.

load ../../lib/common
load ../../lib/views

setup_file() {
    known_profile "$BATS_FILE_TMPDIR/known"
}

# drive SCENARIO [ARGUMENT...]: plays a scenario on the page of these arguments, or the known one.
drive() {
    (($# > 1)) || set -- "$1" "$BATS_FILE_TMPDIR/known"
    gprofx --format=html --output=page.html "${@:2}"
    node "$BATS_TEST_DIRNAME/page.js" "$1" page.html
}

@test "the page shows time by image, exact calls, and marks figures from few samples" {
    drive summary
}

@test "a click zooms the flame graph, and a button resets it" {
    drive zoom
}

@test "a search filters the table, dims the flame graph and counts recursion once" {
    drive search
}

@test "a heading sorts the table, and a second click reverses it" {
    drive sort
}

@test "a click shows callers and callees, which lead on" {
    drive click
}

@test "the keyboard alone zooms, sorts, searches and follows callers" {
    drive keyboard
}

@test "the page follows the system's theme, and a button overrides it" {
    drive theme
}

@test "names that look like markup stay text in the page" {
    awkward_profile awkward
    drive awkward awkward
    is_text page.html
}

@test "the page obeys --focus and --hide" {
    drive focused --focus=cheap --hide=solve "$BATS_FILE_TMPDIR/known"
}

@test "the page of a classic profile has a flame graph, and says that it is estimated" {
    classic_profile .
    drive classic app gmon.out
}

@test "the page of a run that was killed says so" {
    gcc -pg -x c -o killed - "${GMONX[@]}" <<<'#include <signal.h>
int main(void) { return raise(SIGKILL); }'
    run -137 ./killed
    drive cutShort gmon.out
}

@test "the page of an empty profile says so" {
    one_thread empty </dev/null
    drive empty empty
}

@test "a page of 50,000 functions holds only the rows in view" {
    seq 50000 | awk '{ print "stack 1 main f" $1; print "arc", $1, "main f" $1 }' | one_thread large
    drive large large
}
