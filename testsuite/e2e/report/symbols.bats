#!/usr/bin/env bats
# What the image stage reads from an ELF file, against binutils and LLVM.

load ../../lib/common
load ../../lib/inputs

image_query() {
    "$BUILD/tools/image_query" "$@"
}

# instructions FILE: the address of each one in the functions of inlined.c.
instructions() {
    objdump -d --disassemble=host "$1" | awk -F: '/^ +[0-9a-f]+:/ && /\t.*\t/ { print "0x" $1 }' | tr -d ' '
}

# marked_line COMMENT
marked_line() {
    echo "$INPUTS/inlined.c:$(grep -n "$1" "$INPUTS/inlined.c" | cut -d: -f1)"
}

# stubs_match_objdump FILE OBJDUMP
stubs_match_objdump() {
    local expected
    expected=$("$2" -d "$1" | sed -n 's/^0*\([0-9a-f]*\) <\([a-z_]*@plt\)>:$/\1 P \2/p' | sort)
    contains "$expected" strlen@plt
    equal "$(image_query symbols "$1" | grep ' P ' | sort)" "$expected"
}

@test "PLT stubs have objdump's names and addresses, with each linker and layout" {
    local flags
    for flags in -fuse-ld={bfd,gold,lld} -no-pie -Wl,-z,now "-fcf-protection -Wl,-z,ibtplt"; do
        # shellcheck disable=SC2086 # several words
        gcc -fno-builtin $flags "$INPUTS/stubs.c" -o stubs
        stubs_match_objdump stubs objdump
    done
    aarch64-linux-gnu-gcc -fno-builtin "$INPUTS/stubs.c" -o stubs
    stubs_match_objdump stubs aarch64-linux-gnu-objdump
}

@test "a static program's stubs are named for the functions that libc chooses" {
    local prefix target
    for prefix in "" aarch64-linux-gnu-; do
        "${prefix}gcc" -static -fno-builtin "$INPUTS/stubs.c" -o stubs
        target=$("${prefix}objdump" -d --disassemble=main stubs |
            awk '/\t(call|bl)[ \t]/ { last = $(NF - 1) } END { print last }')
        contains "$(image_query symbols stubs)" "$target P strlen@plt"
    done
}

@test "a Thumb function starts at its even address, and mapping symbols are no symbols" {
    printf '.thumb\n.globl _start\n.thumb_func\n_start: nop\n.word 0\nnop\n' |
        arm-linux-gnueabihf-as -o thumb.o
    arm-linux-gnueabihf-ld -Ttext=0x8000 thumb.o -o thumb
    equal "$(image_query symbols thumb | grep -e _start$ -e '\$' | grep -v bss)" "8000 T _start"
}

@test "a ppc64 ELFv1 function is at its code, not at its descriptor" {
    printf '.section .opd,"aw"\n.globl _start\n.type _start,@function\n_start: .quad .Lcode,0,0
        .text\nnop\n.Lcode: blr\n' | powerpc64-linux-gnu-as -a64 -o described.o
    powerpc64-linux-gnu-ld -Ttext=0x10000000 described.o -o described
    contains "$(image_query symbols described)" "10000004 T _start"
}

@test "lines are right for DWARF 4 and 5, from gcc and clang, compressed or separate" {
    local compiler version expected
    for compiler in gcc clang; do
        for version in 4 5; do
            "$compiler" -O1 "-gdwarf-$version" -fPIC -shared "$INPUTS"/{shape,inlined}.c -o plain
            instructions plain >addresses
            expected=$(llvm-addr2line -e plain <addresses | sed 's/ (discriminator.*//')
            contains "$expected" "$(marked_line 'in inner')"

            objcopy --compress-debug-sections=zlib plain compressed
            objcopy --only-keep-debug --compress-debug-sections=zlib plain separate.debug
            objcopy --strip-all --add-gnu-debuglink=separate.debug plain separate
            equal "$(image_query lines plain <addresses)" "$expected"
            equal "$(image_query lines compressed <addresses)" "$expected"
            equal "$(image_query lines separate <addresses)" "$expected"
        done
    done
}

@test "a source path given relative to the build folder comes out whole" {
    mkdir source
    cp "$INPUTS/inlined.c" source
    gcc -g -fPIC -shared source/inlined.c -o library
    equal "$(address library host | image_query lines library)" "$PWD/source/inlined.c:16"
}

@test "the line table ends where the code with lines does" {
    gcc -g -fPIC -shared "$INPUTS/inlined.c" -o library
    local start size
    read -r start size _ < <(nm -S library | grep ' host$')
    image_query table library >rows
    equal "$(head -n 1 rows)" "$(printf %x "0x$start") $INPUTS/inlined.c:16"
    equal "$(tail -n 1 rows)" "$(printf %x $((0x$start + 0x$size))) ??:0"
}

@test "inlined calls are listed from the innermost outwards, each with its call site" {
    local compiler
    for compiler in gcc clang; do
        "$compiler" -O2 -g -fPIC -shared "$INPUTS/inlined.c" -o library
        equal "$(objdump -d library | awk -F: '/\$0x5eed/ { print $1 }' | image_query inlined library)" \
            "$(marked_line 'in inner') inner $(marked_line 'in outer') outer $(marked_line 'in host')"
        equal "$(instructions library | tail -n 1 | image_query inlined library | wc -w)" 1
    done
}
