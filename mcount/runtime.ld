/* For the partial link: gathers the runtime's code between two symbols. */
SECTIONS
{
    .text 0 : {
        HIDDEN(runtime_code_start = .);
        *(.text .text.*)
        HIDDEN(runtime_code_end = .);
    }
}
