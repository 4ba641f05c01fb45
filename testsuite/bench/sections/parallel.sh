# shellcheck shell=bash
# The MPI view of a large job, and what following an OpenMP region costs.

ranks=$(sized 1000)
regions=$(sized 2000000)

# Each rank has 50 call sites, and samples at each in 20 windows of time.
mkdir job
for rank in $(seq 0 $((ranks - 1))); do
    awk -v rank="$rank" 'BEGIN {
        print "process " rank "\nfact pid " 1000 + rank "\nthread main"
        for (window = 0; window < 20; window++) {
            print "window " window
            for (site = 0; site < 50; site++) {
                print "stack " 1 + (rank + site) % 3 " main solve step" site " kernel" site % 7
                print "stack " 1 + rank % 5 " main solve step" site " PMPI_Wait@/lib/libmpi.so.40 poll" window % 4 "@/lib/libopen-pal.so.40"
            }
        }
    }' | "$BUILD/tools/scripted_profile" >"job/$rank"
done
for _ in $(rounds 3); do
    sample view "$GPROFX" --view=mpi job
done

# With one thread, nothing but the opening is measured.
gcc -O2 -fopenmp -o plain "$HERE/programs/regions.c"
gcc -O2 -fopenmp -o gmonx "$HERE/programs/regions.c" -L"$BUILD/lib" \
    "-Wl,-rpath,$BUILD/lib,--no-as-needed" -lgmonx
for _ in $(rounds 5); do
    for variant in plain gmonx; do
        OMP_NUM_THREADS=1 sample $variant ./$variant "$regions"
    done
done

targets "Parallel programs"
target "Time for --view=mpi" "$ranks ranks" ≤ 2 " s" a view.wall
untargeted "CPU time added to an OpenMP region" "libgomp" " ns" "1e9 * (a - b) / $regions" \
    {gmonx,plain}.cpu
