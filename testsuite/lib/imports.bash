# For the tests of GMONX_LIBRARY_CALLS, on either CPU.

# shellcheck source=runtime.bash
source "$(dirname "${BASH_SOURCE[0]}")/runtime.bash"

IMPORTS=$PROGRAMS/imports
export GMONX_LIBRARY_CALLS=1

# service OUTPUT FLAG...: the library that is called.
service() {
    compile "$1" -fPIC -shared "$IMPORTS/service.c" "-Wl,--version-script,$IMPORTS/service.map" "${@:2}"
}

# client FLAG...: it has the runtime, but no -pg unless the flags say so.
client() {
    compile client "$IMPORTS/client.c" "$@" -L. -lservice "-Wl,-rpath,$PWD" -L"$LIBDIR" \
        "-Wl,-rpath,$LIBDIR" -Wl,--push-state,--no-as-needed -lgmonx -Wl,--pop-state
}

# plugin OUTPUT LIBRARY FLAG...
plugin() {
    compile "$1" -fPIC -shared "$IMPORTS/plugin.c" "${@:3}" -L. "-l$2" "-Wl,-rpath,$PWD"
}

nothing_is_lost() {
    holds '[.processes[].lost_calls] | add == 0'
}

# Every arc of the scenario `threads` that leaves the executable.
threads_are_exact() {
    profile ./client threads &&
        has_arcs 'first_caller plain 1200' 'second_caller plain 160' 'allocate calloc@libc.so.6 280' \
            'allocate free@libc.so.6 280' 'call_all shared_inside 32' 'call_all calls_inside 4' &&
        calls plain 1360 && nothing_is_lost &&
        holds '[fns("versioned"), fns("first_version"), fns("second_version") | .calls] | sort == [24, 28]'
}

ifuncs_are_exact() {
    has_arcs 'call_all chosen 20' 'allocate strlen@libc.so.6 280'
}

# scenarios_pass: those that check for themselves that nothing has changed.
scenarios_pass() {
    profile ./client arguments_pass && calls weigh 2 && calls add_up 2 && calls make_large 2 &&
        profile ./client twice && calls vfork 2 &&
        holds '[.functions[] | select(.name | test("(set|long)jmp")).calls | numbers] | sort == [1, 3]' &&
        plugin beside.so service && profile ./client caller_matters beside.so &&
        has_arcs 'caller_matters dlopen 3' 'caller_matters dlsym 2' 'caller_matters return_address 2'
}

# No stack of the scenario `busy` is cut. Those from before and after main may be, since the
# loader's entry and gcc's start files have code without unwind tables.
busy_stacks_are_whole() {
    # shellcheck disable=SC2016
    holds '. as $report | [.stacks[] | select(.truncated) | $report.functions[.function]]
        | all(.name | test("^(plain|plain@plt|call_often|busy|main|__libc_start_main|_start)$") | not)'
    holds 'fn("call_often").total_seconds > 0 and fn("main").total_seconds >= fn("call_often").total_seconds'
}

# plugins_are_exact ROUNDS MODE: alpha.so and beta.so take turns, with libservice.so.
plugins_are_exact() {
    profile ./client plugins "$1" "$2" ./alpha.so ./beta.so &&
        has_arcs "plugin_run@alpha.so plain $1" "plugin_run@beta.so plain $(($1 * 2))" \
            "arrive@alpha.so chosen $1" "arrive@beta.so chosen $1" &&
        holds "[fns(\"depart\").id] as \$ids | [.arcs[] | select(.calls > 0 and IN(.caller; \$ids[])).calls] == [$1, $1]" &&
        nothing_is_lost
}
