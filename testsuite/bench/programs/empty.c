/* A -pg runtime that does nothing: the cost of the calls themselves, which no runtime can avoid. */

void mcount(void)
{
}

void _mcount(void) __attribute__((alias("mcount")));
void __monstartup(void) __attribute__((alias("mcount")));
void _mcleanup(void) __attribute__((alias("mcount")));
