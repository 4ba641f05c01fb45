#!/usr/bin/env bats
# The tests of harm hold with the watcher of waits running too.

load ../../lib/runtime

@test "every test of harm passes with GMONX_WAITS=1" {
    WITH_WAITS=1 bats --tap ${TAGS:+--filter-tags "$TAGS"} "$BATS_TEST_DIRNAME/harm.bats" >log || {
        grep -v '^ok ' log
        return 1
    }
    equal "$(grep -c '^ok ' log)" "$(bats --count ${TAGS:+--filter-tags "$TAGS"} "$BATS_TEST_DIRNAME/harm.bats")"
    (($(grep -c '^ok ' log) >= 30))
}
