# shellcheck shell=bash
# The HTML pages of two large profiles, in headless Chromium.

functions=$(sized 50000)
ranks=64

# stack_of(i), for awk: a tree in which each function has up to four children.
tree='function stack_of(i,  stack) {
    for (; i > 0; i = int((i - 1) / 4))
        stack = " f" i stack
    return "f0" stack
}'

# One thread, with five arcs to a function.
awk -v count="$functions" "$tree"' BEGIN {
    print "process -1\nthread main"
    for (i = 1; i < count; i++) {
        print "stack", 1 + i % 7, stack_of(i)
        print "arc", i, "f" int((i - 1) / 4), "f" i
        for (k = 1; k < 5; k++)
            print "arc", k, "f" i, "f" (1 + (i * 7919 + k * 104729) % (count - 1))
    } }' | "$BUILD/tools/scripted_profile" >functions.profile

# Each rank has 2,000 functions and two threads, with 20 stacks in each of 100 windows.
awk -v ranks=$ranks -v windows="$(sized 100)" "$tree"' BEGIN {
    for (rank = 0; rank < ranks; rank++) {
        print "process", rank "\nfact elapsed", 1074 * windows
        for (i = 1; i < 2000; i++)
            print "arc", i + rank, "f" int((i - 1) / 4), "f" i
        for (thread = 0; thread < 2; thread++) {
            print "thread worker" thread
            for (i = 0; i < 20 * windows; i++) {
                print "window", int(i / 20) "\nmeasure", i % 5 ? "user" : "kernel"
                print "stack", 1 + (i + rank) % 7, stack_of(1 + (i * 7919 + rank) % 1999)
            }
        }
    } }' | "$BUILD/tools/scripted_profile" >ranks.profile

for page in functions ranks; do
    for _ in $(rounds 3); do
        sample "$page-write" "$GPROFX" --format=html --output="$page.html" "$page.profile"
        node "$HERE/page.js" "$PWD/$page.html" >actions.txt
        note "$page-open" "$(awk '$1 == "open" { print $2 }' actions.txt)"
        note "$page-action" "$(awk '$1 != "open" && $2 > most { most = $2 } END { print most }' actions.txt)"
    done
    note_size "$page-size" "$page.html"
done

targets "The page"
for case in "$functions functions" "$ranks ranks"; do
    page=${case#* }
    untargeted "Time to write" "$case" " s" a "$page-write.wall"
    untargeted Size "$case" " MB" a/1024 "$page-size"
    target "Time to open" "$case" ≤ 2 " s" a/1000 "$page-open"
    target "Time to paint the slowest action" "$case" ≤ 0.2 " s" a/1000 "$page-action"
done
