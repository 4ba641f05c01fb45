/* The diff's rule for noise, against simulated runs with seeded random samples. */
#include "report/diff/noise.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define FUNCTIONS 200
#define DIFFS 1000

static struct cost sample(double seconds, double period, unsigned short seed[3])
{
    struct cost cost = {0};

    for (double left = seconds; (left += period * log(1 - erand48(seed))) > 0;)
        cost_add(&cost, (struct cost){period, 1});
    return cost;
}

/* Whether a diff flags anything, when function i takes 2 s / (i + 1), and the first `slowdown`
 * times that in the new run. */
static bool flags_a_change(double new_period, double slowdown, unsigned short seed[3])
{
    const double old_period = 0.004, threshold = noise_threshold(FUNCTIONS);

    for (int i = 0; i < FUNCTIONS; i++) {
        double seconds = 2.0 / (i + 1);
        struct cost before = sample(seconds, old_period, seed);
        struct cost after = sample(i ? seconds : slowdown * seconds, new_period, seed);

        if (fabs(after.seconds - before.seconds) >
            noise_margin(before, (struct cost){old_period, 1}, after, (struct cost){new_period, 1},
                         threshold))
            return true;
    }
    return false;
}

static int count_flagged(double new_period, double slowdown)
{
    unsigned short seed[3] = {1, 2, 3};
    int flagged = 0;

    for (int i = 0; i < DIFFS; i++)
        flagged += flags_a_change(new_period, slowdown, seed);
    return flagged;
}

static void the_threshold_is_the_normal_quantile(void **state)
{
    (void)state;
    assert_float_equal(noise_threshold(1), 2.5758, 1e-3);
    assert_float_equal(noise_threshold(100), 3.8906, 1e-3);
}

static void equal_runs_are_seldom_flagged_whatever_their_rates(void **state)
{
    (void)state;
    assert_in_range(count_flagged(0.004, 1), 0, FALSE_ALARM_CHANCE * DIFFS);
    assert_in_range(count_flagged(0.001, 1), 0, FALSE_ALARM_CHANCE * DIFFS);
}

static void a_large_slowdown_is_nearly_always_flagged(void **state)
{
    (void)state;
    assert_in_range(count_flagged(0.004, 1.5), 0.99 * DIFFS, DIFFS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_threshold_is_the_normal_quantile),
        cmocka_unit_test(equal_runs_are_seldom_flagged_whatever_their_rates),
        cmocka_unit_test(a_large_slowdown_is_nearly_always_flagged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
