# shellcheck shell=bash
# The HTML page of a large profile, in headless Chromium.

functions=$(sized 50000)

# A tree of stacks in which each function has up to four children, and five arcs to a function.
awk -v count="$functions" 'BEGIN {
    print "process -1\nthread main"
    for (i = 1; i < count; i++) {
        stack = ""
        for (k = i; k > 0; k = int((k - 1) / 4))
            stack = " f" k stack
        print "stack", 1 + i % 7, "f0" stack
        print "arc", i, "f" int((i - 1) / 4), "f" i
        for (k = 1; k < 5; k++)
            print "arc", k, "f" i, "f" (1 + (i * 7919 + k * 104729) % (count - 1))
    } }' | "$BUILD/tools/scripted_profile" >large.profile

for _ in $(rounds 3); do
    sample write "$GPROFX" --format=html --output=page.html large.profile
    node "$HERE/page.js" "$PWD/page.html" >actions.txt
    while read -r action milliseconds; do
        note "$action" "$milliseconds"
    done <actions.txt
done
note_size size page.html

targets "The page"
untargeted "Time to write" "$functions functions" " s" a write.wall
untargeted Size "$functions functions" " MB" a/1024 size
while read -r action _; do
    limit=0.2
    [[ $action != open ]] || limit=2
    target "Time to $action" "$functions functions" ≤ $limit " s" a/1000 "$action"
done <actions.txt
