// The library: makes orders, and sends them through JSON text and back.
#ifndef TESTSUITE_BENCH_PROGRAMS_JSON_ORDERS_H
#define TESTSUITE_BENCH_PROGRAMS_JSON_ORDERS_H

#include <nlohmann/json.hpp>

nlohmann::json make_orders(int count);
nlohmann::json round_trip(const nlohmann::json &orders);
double item_cost(const nlohmann::json &item);

#endif
