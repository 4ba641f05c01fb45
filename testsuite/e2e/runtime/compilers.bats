#!/usr/bin/env bats
# Every compiler, language and kind of hook gives the same counts.

load ../../lib/runtime

SOLVER=$PROGRAMS/solver

each_way_is_exact() {
    for flags in -O0 -O2 '-O0 -mfentry' '-O2 -mfentry'; do
        # shellcheck disable=SC2086
        build_solver $flags
        profile ./app ./equation.so
        solver_is_exact libcore.so equation.so
    done
}

shapes_are_exact() {
    for flags in -O0 '-O2 -mfentry'; do
        # shellcheck disable=SC2086
        program app "$SOLVER/shapes.cc" $flags
        profile ./app
        calls 'geometry::Square::Square()' 100
        calls 'geometry::Square::sides() const' 1500
        arc 'void geometry::measure<int>(geometry::Shape const&, int)' 'geometry::scale(int)' 400
        calls 'geometry::scale(double)' 800
    done
}

@test "C from gcc: -O0 and -O2, mcount and -mfentry" {
    CC=gcc each_way_is_exact
}

@test "C from clang: -O0 and -O2, mcount and -mfentry" {
    CC=clang each_way_is_exact
}

# bats test_tags=host_libc
@test "C from clang in a static program" {
    CC=clang static_program app -DEQUATION_IS_LINKED "$SOLVER"/{app,core,equation}.c
    profile ./app
    solver_is_exact
}

@test "C++ from g++" {
    CC=g++ shapes_are_exact
}

@test "C++ from clang++" {
    CC=clang++ shapes_are_exact
}

@test "Fortran, across a library" {
    for level in -O0 -O2; do
        gfortran -pg "$level" -fno-inline -fPIC -shared -o libgrid.so "$SOLVER/grid.f90"
        gfortran -pg "$level" -fno-inline -o heat "$SOLVER/heat.f90" -L. -lgrid \
            "-Wl,-rpath,$PWD" "${GMONX[@]}"
        profile ./heat
        has_arcs 'MAIN__ sweep_@libgrid.so 20' 'sweep_ relax_ 1000'
    done
}
