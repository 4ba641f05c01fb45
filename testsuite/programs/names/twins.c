/* Two functions with the same code, of which only the second is called. */
static volatile long sink;

__attribute__((noinline)) static void spare(long amount)
{
    sink += amount;
}

__attribute__((noinline)) static void used(long amount)
{
    sink += amount;
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        spare(argc);
    for (int i = 0; i < 7; i++)
        used(argc + i);
    return 0;
}
