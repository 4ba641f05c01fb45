#!/usr/bin/env bats
# Plugins in hosts that were not built for profiling, and plugins whose calls cannot reach us.

load ../../lib/runtime

PLUGINS=$PROGRAMS/plugins

setup_file() {
    cd "$FIXTURES" || return
    library unlinked.so "$PLUGINS/plugin.c"
    library alpha.so "$PLUGINS/plugin.c" "${GMONX[@]}"
    cp alpha.so beta.so
    compile plain_host "$PLUGINS/host.c"
    program host "$PLUGINS/host.c"
}

is_timed_with_a_warning() {
    report gmon.out
    takes plugin_burn@unlinked.so 0.2
    uncounted step@unlinked.so
    contains "$(<report.err)" unlinked.so
    contains "$(<report.err)" -lgmonx
}

@test "a plugin linked -lgmonx is counted and timed in an ordinary host" {
    profile "$FIXTURES/plain_host" opened "$FIXTURES/alpha.so" lazy close
    has_arcs 'exercise plugin_run@alpha.so 1' 'plugin_run step@alpha.so 1000' \
        'constructor set_up 1' 'destructor tear_down 1'
    takes plugin_burn 0.2
    takes host_burn 0.1
    holds '.complete'
}

@test "so is a plugin that holds the archive, if it binds to its own copy" {
    library alpha.so "$PLUGINS/plugin.c" "$ARCHIVE" -Wl,--exclude-libs,libgmonx.a
    profile "$FIXTURES/plain_host" opened ./alpha.so lazy close
    has_arcs 'plugin_run step@alpha.so 1000' 'constructor set_up 1' 'destructor tear_down 1'
    takes plugin_burn 0.2

    library unlinked.so "$PLUGINS/plugin.c" "$ARCHIVE"
    runs "$FIXTURES/plain_host" opened ./unlinked.so close
    is_timed_with_a_warning
}

@test "an ordinary host's plugins take turns at one address" {
    profile "$FIXTURES/plain_host" turns 100 0.001 "$FIXTURES"/{alpha,beta}.so
    (($(<stdout) >= 100))
    has_arcs 'plugin_run@alpha.so step@alpha.so 100' 'plugin_run@beta.so step@beta.so 200' \
        'constructor@beta.so set_up@beta.so 100' 'destructor@alpha.so tear_down@alpha.so 100'
}

# A host that is linked with -pg has its own __gmon_start__, so no load is announced either.
@test "a sample in a plugin's last moments does not name its successor" {
    runs "$FIXTURES/host" turns_that_linger "$FIXTURES"/{unlinked,alpha,beta,alpha,beta}.so
    report gmon.out
    has_arcs 'plugin_run@alpha.so step@alpha.so 4' 'plugin_run@beta.so step@beta.so 6'
}

@test "plugins take turns too in a host that glibc's runtime profiles" {
    compile glibc_host -pg -rdynamic "$PLUGINS/host.c"
    runs ./glibc_host turns 100 0 "$FIXTURES"/{alpha,beta}.so
    report gmon.out.*
    has_arcs 'plugin_run@alpha.so step@alpha.so 100' 'plugin_run@beta.so step@beta.so 200'
}

@test "an ordinary host reloads plugins on 8 threads" {
    cp "$FIXTURES/alpha.so" gamma.so && cp gamma.so delta.so
    profile "$FIXTURES/plain_host" reloads_on_threads "$FIXTURES"/{alpha,beta}.so ./{gamma,delta}.so
    for name in alpha beta gamma delta; do
        calls "step@$name.so" 50000
    done
}

# bats test_tags=host_libc
@test "a Python extension is counted and timed, on Python's threads too" {
    # shellcheck disable=SC2046
    library extension.so "$PLUGINS/python_extension.c" $(/usr/bin/python3-config --includes) \
        "${GMONX[@]}"
    runs /usr/bin/python3 -c 'import extension, threading
threads = [threading.Thread(target=extension.compute) for _ in range(2)]
for thread in threads: thread.start()
extension.compute()'
    report gmon.out
    has_arcs 'compute@extension.so leaf 3000'
    takes work@extension.so 0.3
    holds '.complete'
}

@test "an RTLD_DEEPBIND plugin linked -lgmonx is counted" {
    profile "$FIXTURES/host" opened "$FIXTURES/alpha.so" deepbind close
    has_arcs 'plugin_run step@alpha.so 1000' 'exercise step@host 7'
}

@test "an RTLD_DEEPBIND plugin that is not linked -lgmonx is timed, with a warning" {
    runs "$FIXTURES/host" opened "$FIXTURES/unlinked.so" deepbind close
    is_timed_with_a_warning
}

@test "a plugin in another namespace is timed, with a warning" {
    for hook in "" "$AUDIT_HOOK"; do
        runs env LD_AUDIT="$hook" "$FIXTURES/host" opened "$FIXTURES/unlinked.so" namespace close
        is_timed_with_a_warning
    done
}

@test "a plugin of a static program is timed, with a warning" {
    static_program host "$PLUGINS/host.c"
    runs ./host opened "$FIXTURES/unlinked.so" close
    is_timed_with_a_warning
}

@test "a second runtime in another namespace does not disturb the first" {
    runs "$FIXTURES/host" opened "$FIXTURES/alpha.so" namespace close
    report "$FIXTURES/host" gmon.out
    calls step@host 7
    takes plugin_burn 0.2
}

@test "a plugin built without -pg is timed, with no warning" {
    compile plain.so -fPIC -shared "$PLUGINS/plugin.c"
    profile "$FIXTURES/host" opened ./plain.so close
    takes plugin_burn@plain.so 0.2
}
