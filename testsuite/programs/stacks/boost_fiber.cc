/* 0.2 s of work on a fiber of Boost.Context's. */
#include <boost/context/fiber.hpp>

#include "testsuite/programs/workload.h"

extern "C" BURNER(on_fiber);

int main()
{
    boost::context::fiber([](boost::context::fiber &&home) {
        on_fiber(0.2);
        return std::move(home);
    }).resume();
}
