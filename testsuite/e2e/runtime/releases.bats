#!/usr/bin/env bats
# Copies of the first release's runtime and of today's work together in one process.

load ../../lib/runtime

setup_file() {
    compile "$FIXTURES/first" "$PROGRAMS/processes/first_release.c"
}

@test "today's copy forwards to the first release's, and calls nothing past the end of its table" {
    ends_with 7 "$FIXTURES/first" comes_first "$LIBDIR/libgmonx.so"
    equal "$(files)" ""
}

@test "the first release's copy finds today's, and its table where it was" {
    runs env LD_PRELOAD="$LIBDIR/libgmonx.so" "$FIXTURES/first" comes_second
    report snapshot
    holds '.processes[0].ending == "snapshot"'
}
