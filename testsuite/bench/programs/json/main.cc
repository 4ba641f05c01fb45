// A batch job on nlohmann-json: builds, prints, parses and edits documents.
#include "testsuite/bench/programs/job.h"
#include "testsuite/bench/programs/json/orders.h"

int main(int argc, char **argv)
try {
    auto add_total = reinterpret_cast<void (*)(nlohmann::json &)>(job_plugin_entry());
    long calls = 0;
    for (long batch = job_size(argc, argv); batch > 0; batch--)
        for (auto &order : round_trip(make_orders(500))) {
            add_total(order);
            calls++;
        }
    job_finish("plugin_entry", calls);
} catch (const std::exception &error) {
    errx(1, "%s", error.what());
}
