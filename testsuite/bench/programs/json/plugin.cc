// The plugin: adds a total to an order, with the library's help.
#include "testsuite/bench/programs/json/orders.h"

extern "C" void plugin_entry(nlohmann::json &order)
{
    double total = 0;
    for (const auto &item : order.at("items"))
        total += item_cost(item);
    order["total"] = total;
}
