#!/usr/bin/env bats
# A short, seeded part of `make stress`.

load ../../lib/runtime

@test "threads, reloads, forks, exceptions, signals and kills together" {
    "$ROOT/testsuite/stress/run.sh" 30 1
}
