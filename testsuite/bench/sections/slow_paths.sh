# shellcheck shell=bash
# What sends the runtime down its slow paths, with the programs of the tests that count that work.

sources=$HERE/../programs
build() {
    gcc -O2 -pg -D_GNU_SOURCE -fno-optimize-sibling-calls -I"$HERE/../.." -o "$@" -pthread -ldl
}

build resident.so -fPIC -shared "$sources/plugins/plugin.c"
plugins=$(sized 2000)
for ((i = 0; i < plugins; i++)); do
    cp resident.so "$i.so"
done
build glibc "$sources/plugins/repeats.c"
runtime=(-L"$BUILD/lib" "-Wl,-rpath,$BUILD/lib" -lgmonx)
build gmonx "$sources/plugins/repeats.c" "${runtime[@]}"
build shortage "$sources/limits/shortage.c" "${runtime[@]}"
mapfile -t paths < <(seq -f ./%g.so 0 $((plugins - 1)))

for _ in $(rounds 5); do
    for variant in gmonx glibc; do
        sample "idle.$variant" "./$variant" idle_closes ./resident.so "$(sized 100000)"
        sample "long.$variant" "./$variant" long_close ./resident.so ./0.so "$(sized 30000)"
        sample "reloads.$variant" "./$variant" reloads_beside ./resident.so ./0.so "$(sized 2000)"
        sample "relative.$variant" "./$variant" open_then_call oldest "${paths[@]}"
    done
    sample memory.none ./shortage no_memory
    sample memory.plenty ./shortage nothing_scarce
done

targets "Slow paths: CPU time against glibc's runtime, which counts no call in a plugin"
untargeted "A dlclose that unloads nothing" "every 64 calls" × a/b idle.{gmonx,glibc}.cpu
untargeted "Calls in a plugin" "while another is closed" × a/b long.{gmonx,glibc}.cpu
untargeted "Reloading one plugin" "beside one in use" × a/b reloads.{gmonx,glibc}.cpu
untargeted "Opening by relative paths" "$plugins plugins" × a/b relative.{gmonx,glibc}.cpu
target "Out of memory, against libgmonx with memory" "65,536 arcs" ≤ 2 × a/b \
    memory.{none,plenty}.cpu
