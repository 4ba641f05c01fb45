// Functions whose symbols are far from their names in the source.
#define NOINLINE __attribute__((noinline))

static volatile long sink;

namespace geometry
{
namespace
{
NOINLINE void scale(int by)
{
    sink = sink * by;
}
} // namespace

template <typename Number> struct Grid {
    NOINLINE Number area(int rows)
    {
        return Number(sink += rows);
    }
    NOINLINE Number area(const char *text)
    {
        return Number(sink += *text);
    }
    NOINLINE Number operator*(int by)
    {
        return Number(sink -= by);
    }
    NOINLINE bool operator<(int than)
    {
        return sink < than;
    }
};

template <typename Number> NOINLINE Number twice(Number number)
{
    sink = sink ^ long(number);
    return 2 * number;
}
} // namespace geometry

int main(int argc, char **argv)
{
    geometry::Grid<double> grid;

    geometry::scale(3);
    sink = long(grid.area(argc) + grid.area(*argv) + grid * argc + geometry::twice(argc));
    return grid < -argc;
}
