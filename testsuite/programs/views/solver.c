/* The library of app.c. */
#include "burn.h"

void solve(double seconds)
{
    burn(seconds);
}
