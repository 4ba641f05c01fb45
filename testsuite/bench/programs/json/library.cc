#include "testsuite/bench/programs/json/orders.h"

using nlohmann::json;

json make_orders(int count)
{
    json orders = json::array();
    for (int i = 0; i < count; i++) {
        json items = json::array();
        for (int k = 0; k <= i % 4; k++)
            items.push_back({{"part", "p" + std::to_string(i * k % 97)},
                             {"price", 0.25 * (i % 40)},
                             {"count", k + 1}});
        orders.push_back({{"id", i}, {"paid", i % 3 == 0}, {"items", items}});
    }
    return orders;
}

json round_trip(const json &orders)
{
    return json::parse(orders.dump());
}

double item_cost(const json &item)
{
    return item.at("price").get<double>() * item.at("count").get<int>();
}
