/* Embeds the page's files as strings. The scripts become one, so main.js comes last. */
#include "report/html/assets.h"

#define FILE_BYTES(name) ".incbin \"report/html/" name "\"\n"
#define EMBED(symbol, files)                                                                       \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n" files ".byte "              \
            "0\n.popsection")

EMBED(page_style, FILE_BYTES("page.css"));
EMBED(page_markup, FILE_BYTES("page.html"));
/* clang-format off */
EMBED(page_script,
      FILE_BYTES("model.js")
      FILE_BYTES("present.js")
      FILE_BYTES("summary.js")
      FILE_BYTES("flame-layout.js")
      FILE_BYTES("flame.js")
      FILE_BYTES("table.js")
      FILE_BYTES("details.js")
      FILE_BYTES("main.js"));
/* clang-format on */
