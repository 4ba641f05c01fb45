/* The tests look for the lines that end in a comment. */
volatile int sink;

static inline __attribute__((always_inline)) void inner(void)
{
    sink = 0x5eed; /* in inner */
}

static inline __attribute__((always_inline)) void outer(void)
{
    inner(); /* in outer */
    sink = 2;
}

void host(void)
{
    outer(); /* in host */
    sink = 3;
}
