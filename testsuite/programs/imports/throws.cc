// Exceptions and a cancellation pass through counted calls.
#include <cstdlib>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <unistd.h>

static int cleaned;

struct Cleaner {
    ~Cleaner()
    {
        cleaned++;
    }
};

extern "C" __attribute__((noinline)) int compare(const void *, const void *)
{
    Cleaner cleaner;
    return std::string().at(1);
}

extern "C" void *sleeper(void *)
{
    Cleaner cleaner;
    for (;;)
        pause();
}

int main()
{
    int caught = 0, values[2] = {};
    pthread_t thread;

    for (int i = 0; i < 50; i++) {
        try {
            qsort(values, 2, sizeof *values, compare);
        } catch (const std::out_of_range &) {
            caught++;
        }
    }
    pthread_create(&thread, nullptr, sleeper, nullptr);
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
    return caught == 50 && cleaned == 51 ? 0 : 1;
}
