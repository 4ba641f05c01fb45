# For tests of the build itself.

# in_tree FOLDER ARGUMENT...: runs make there.
in_tree() {
    make --no-print-directory -C "$@"
}

# project_make ARGUMENT...: runs make on the tree and the build under test.
project_make() {
    in_tree "$ROOT" BUILD="$(realpath --relative-base="$ROOT" "$BUILD")" "$@"
}

# example_was_profiled ARGUMENT...: the profile has the exact calls of doc/example.
example_was_profiled() {
    report "$@"
    holds '.complete'
    arc main solve@libsolver.so 1
    arc solve@libsolver.so hot_middle 1000
    arc advance@libsolver.so rate@heat.so 19960000
    arc rate@heat.so curvature@libsolver.so 19960000
}
