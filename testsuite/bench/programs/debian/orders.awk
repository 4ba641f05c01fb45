# For yaml-cpp's parse: writes a YAML document with 40 orders for each unit of `size`.
BEGIN {
    for (order = 0; order <= 40 * size; order++) {
        printf "- id: %d\n  note: \"order %d, to be sent by road\"\n", order, order
        printf "  address: {street: Number %d, codes: [%d, %d]}\n  lines:\n", order, order % 97, order % 89
        for (line = 0; line < 4; line++)
            printf "    - item: part-%d\n      price: %.2f\n", order * line % 1009, order / (line + 3)
    }
}
