# shellcheck shell=bash
# Our shares against perf's, for Debian's own programs, idle and beside more work than there are
# cores. Both profile the same run.

gcc -D_GNU_SOURCE -O2 -I"$HERE/../.." -o without_perf "$HERE/../programs/time/without_perf.c"
seq "$(sized 200000)" | shuf --random-source="$GPROFX" >numbers

real_job() {
    case $1 in
    xz) JOB=(xz --stdout -4 numbers) ;;
    sqlite3) JOB=(sqlite3 :memory: 'CREATE TABLE t(n);' '.import numbers t' 'CREATE INDEX i ON t(n);'
        'SELECT count(DISTINCT a.n) FROM t a JOIN t b ON a.n = b.n;') ;;
    python3) JOB=(/usr/bin/python3 -c 'import time
for line in open("numbers").read().split()[:400]:
    sorted(str(i * i) for i in range(12000)); time.sleep(0.002)') ;;
    esac
}

# compare SERIES PREFIX...: notes the largest difference in a function's share of user time.
compare() {
    rm -f gmon.out
    perf record --quiet --event=task-clock:u --freq=1499 --output=perf.data -- "${@:2}" \
        env LD_PRELOAD="$BUILD/lib/libgmonx.so" "${JOB[@]}" >/dev/null
    "$GPROFX" --format=json gmon.out >cpu.json 2>/dev/null
    "$GPROFX" --format=json --measure=kernel gmon.out >kernel.json 2>/dev/null
    perf script --input=perf.data --fields=ip,dso --show-mmap-events 2>/dev/null >perf.txt
    read -r points errors < <(node "$HERE/shares.js" cpu.json kernel.json perf.txt)
    note "$1.points" "$points"
    note "$1.errors" "$errors"
}

table "The largest difference from perf in a function's share" Program Machine \
    "With the perf clock" "With perf refused"
for program in xz sqlite3 python3; do
    real_job "$program"
    for machine in idle oversubscribed; do
        hogs=()
        [[ $machine == idle ]] || for _ in $(seq "$(nproc)"); do
            timeout 120 sh -c 'while :; do :; done' &
            hogs+=($!)
        done
        compare "$program.$machine"
        compare "$program.$machine.refused" ./without_perf refuse
        ((${#hogs[@]} == 0)) || kill "${hogs[@]}"
        cells=()
        for series in "$program.$machine"{,.refused}; do
            cells+=("$(latest "$series.points") points, $(latest "$series.errors") standard errors")
        done
        row "$program" "$machine" "${cells[@]}"
    done
done
