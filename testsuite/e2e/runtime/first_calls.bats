#!/usr/bin/env bats
# An arc's first call blocks no signal, and stays exact wherever a handler interrupts it.

load ../../lib/runtime

setup_file() {
    program "$FIXTURES/first_calls" "$PROGRAMS/sites/first_calls.c" -Wl,-z,now -mfentry
}

# interrupted COUNTS SCENARIO...: the sites that were interrupted have these counts, and no others.
interrupted() {
    local sites system_calls
    runs "$FIXTURES/first_calls" "${@:2}"
    read -r sites system_calls <stdout
    ((sites > 100 && system_calls < sites / 10))
    report gmon.out
    equal "$(counts_into leaf)" "$sites sites: $1"
    equal "$(counts_into other_leaf)" "$sites sites: 4"
}

counts_into() {
    query "fn(\"$1\").id as \$leaf | [.arcs[] | select(.callee == \$leaf).calls | numbers]
           | \"\(length) sites: \(unique | join(\" \"))\""
}

@test "a handler makes the same call, and first calls of its own" {
    interrupted 3 counts
}

@test "a handler jumps out: only the call that it cut short may go uncounted" {
    interrupted "1 2" jumps
}

@test "a handler forks, and the child finishes the call: the parent's counts are its own" {
    interrupted 3 forks libc
}

@test "the same with a fork that libc does not see" {
    interrupted 3 forks unseen
}
