/* Fails unless a thread can run on the smallest stack that is allowed. */
#include <limits.h>
#include <pthread.h>

static void *run(void *argument)
{
    return argument;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    return pthread_attr_init(&attributes) ||
           pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) ||
           pthread_create(&thread, &attributes, run, NULL) || pthread_join(thread, NULL);
}
