// Four std::threads that make no counted call, so only their creation reveals them.
#include <thread>

#include "testsuite/programs/workload.h"

extern "C" BURNER(thread_work);

int main()
{
    std::thread threads[4];
    for (std::thread &thread : threads)
        thread = std::thread(thread_work, 0.1);
    for (std::thread &thread : threads)
        thread.join();
}
