// Overloads, templates, virtual calls, an operator, an exception and the standard library.
#include <algorithm>
#include <ctime>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace geometry
{
struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
};

struct Square : Shape {
    double side = 3;
    double area() const override
    {
        return side * side;
    }
};

__attribute__((noinline)) double operator/(const Square &square, double parts)
{
    return square.area() / parts;
}

__attribute__((noinline)) int scale(int value)
{
    if (value < 0)
        throw std::range_error("negative");
    return value * 7 % 101;
}

__attribute__((noinline)) double scale(double value)
{
    return value * 1.5;
}
} // namespace geometry

namespace
{
__attribute__((noinline)) double one_round()
{
    std::vector<int> numbers(200);
    std::map<std::string, double> totals;
    int next = 0;

    std::generate(numbers.begin(), numbers.end(), [&] { return geometry::scale(next++); });
    std::sort(numbers.begin(), numbers.end());
    for (int number : numbers)
        totals[std::to_string(number % 9)] += geometry::scale(geometry::Square() / (number + 1));
    return totals["1"];
}
} // namespace

int main()
{
    double total = 0;

    try {
        while (std::clock() < CLOCKS_PER_SEC / 6)
            total += one_round();
    } catch (const std::exception &) {
        return 1;
    }
    return total < 0;
}
