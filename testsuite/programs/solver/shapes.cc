// C++'s ways to call: a constructor, a virtual function, a template and overloads.
#include "testsuite/programs/workload.h"

namespace geometry
{
struct Shape {
    virtual int sides() const = 0;
};

struct Square : Shape {
    COUNTED Square()
    {
        spin(1);
    }
    COUNTED int sides() const override
    {
        spin(1);
        return 4;
    }
};

COUNTED void scale(int)
{
    spin(1);
}

COUNTED void scale(double)
{
    spin(1);
}

template <typename Factor> COUNTED void measure(const Shape &shape, Factor factor)
{
    REPEAT (shape.sides())
        scale(factor);
}
} // namespace geometry

int main()
{
    REPEAT (100) {
        geometry::Square square;
        geometry::measure(square, 2);
        REPEAT (2)
            geometry::measure(square, 2.0);
    }
}
