/* Quantiles and summary.json. */
#include <stdlib.h>

#include "analysis/analysis.h"
#include "analysis/data/statistics.h"
#include "support/made_result.h"

static double element(const void *values, size_t index)
{
    return ((const double *)values)[index];
}

static int compare(const void *a, const void *b)
{
    return (element(a, 0) > element(b, 0)) - (element(a, 0) < element(b, 0));
}

static double draw_value(uint64_t *seed, size_t kind)
{
    const double u = random_between(seed, -1, 1);
    const double values[] = {u,
                             ldexp(u, (int)random_between(seed, -1000, 1000)),
                             round(3 * u),
                             1 + round(100 * u) * 0x1p-52,
                             u > 0.2 ? INFINITY : u,
                             7};
    return values[kind];
}

/* With 8 n + 1 values, each eighth is one of them. */
static void quantiles_are_those_of_a_sorted_copy(void **state)
{
    (void)state;
    static const double levels[] = {0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1};
    static const size_t counts[] = {1, 9, 505, 513, 40001};
    static double values[2 * 40001], sorted[40001];
    uint64_t seed = 3;
    for (size_t trial = 0; trial < 6 * PD_COUNT(counts); trial++) {
        const size_t count = counts[trial / 6];
        for (size_t i = 0; i < count; i++) {
            values[2 * i] = sorted[i] = draw_value(&seed, trial % 6);
            values[2 * i + 1] = NAN;
        }
        qsort(sorted, count, sizeof *sorted, compare);
        double found[9];
        size_t present = 0;
        assert_ok(pd_quantiles((pd_series){element, values, 0, 2 * count}, levels, 9, found,
                               &present, &error));
        assert_int_equal(present, count);
        for (size_t i = 0; i < 9; i++)
            assert_true(found[i] == sorted[i * (count - 1) / 8]);
    }
}

static void expect_summary(made_result recipe, const char *const *json_parts, const char *prose)
{
    pd_text found_json = {0}, found_prose = {0};
    assert_ok(pd_summarise_result(make_result(recipe).text, &found_json, &found_prose, &error));
    for (; *json_parts; json_parts++)
        assert_contains(pd_text_string(&found_json), *json_parts);
    assert_string_equal(pd_text_string(&found_prose), prose);
    pd_text_free(&found_json);
    pd_text_free(&found_prose);
}

static void a_map_is_summarised(void **state)
{
    (void)state;
    const char *json = "{\n"
                       "  \"format_version\": 1,\n"
                       "  \"study\": \"flip-time\",\n"
                       "  \"model\": \"double-pendulum\",\n"
                       "  \"precision\": \"double\",\n"
                       "  \"integrator\": {\"method\": \"gauss\", \"order\": 10, \"tolerance\": "
                       "1e-09, \"step\": null},\n"
                       "  \"time_limit\": 100,\n"
                       "  \"time_unit\": \"s\",\n"
                       "  \"members\": 6,\n"
                       "  \"status\": {\"ok\": 2, \"time_reached\": 1, \"cannot_flip\": 2, "
                       "\"no_initial_state\": 0, \"failed\": 1},\n"
                       "  \"flip_time\": {\"count\": 2, \"min\": 0, \"p01\": 1, \"p25\": 25, "
                       "\"median\": 50, \"p75\": 75, \"p99\": 99, \"max\": 100},\n"
                       "  \"flip_arm\": {\"inner\": 0, \"outer\": 2},\n"
                       "  \"relative_energy_error\": {\"count\": 3, \"min\": 0, ";
    expect_summary((made_result){.folder = "map",
                                 .axes = {{"q1", 3, 0, 1, false}, {"q2", 2, 0, 1, false}},
                                 .values = (double[]){100, INFINITY, 0, NAN, INFINITY, INFINITY},
                                 .statuses = (double[]){0, 1, 0, 4, 2, 2},
                                 .codes = (double[]){2, 0, 2, 0, 0, 0}},
                   (const char *[]){json, "\"median\": 0.0009765625, ",
                                    "\"max\": 0.001953125},\n  \"mean_step\"", "\"max\": 1}\n}\n",
                                    NULL},
                   "flip-time of double-pendulum up to t = 100 s, in double precision\n"
                   "6 members: 2 ok, 1 time_reached, 2 cannot_flip, 1 failed\n"
                   "flip time: least 0 s, median 50 s, greatest 100 s (2 outer)\n"
                   "relative energy error: median 0.00098, largest 0.002; median step 0.25 s\n");
}

static void missing_numbers_are_null_and_odd_names_stay_text(void **state)
{
    (void)state;
    expect_summary((made_result){.folder = "failed",
                                 .type = "escape-time",
                                 .model_name = "é\"\\\xff",
                                 .values = (double[]){NAN}},
                   (const char *[]){"\"model\": \"é\\\"\\\\?\"",
                                    "\"escape_time\": {\"count\": 0, \"min\": null, ",
                                    "\"exit\": {\"left\": 0, \"right\": 0}", "\"max\": null}\n}\n",
                                    NULL},
                   "escape-time of é\"\\? up to t = 100 s, in double precision\n"
                   "1 member: 1 failed\nescape time: none\nno member was integrated to its end\n");
}

static void trajectories_are_summarised(void **state)
{
    (void)state;
    expect_summary((made_result){.folder = "samples", .type = "trajectory", .samples = 11},
                   (const char *[]){"\"members\": 1,", "\"samples\": 11,", NULL},
                   "trajectory of double-pendulum up to t = 100 s, in double precision\n"
                   "1 member: 1 ok\n11 samples of q1 q2\n"
                   "relative energy error: median 0, largest 0; median step 0.25 s\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_are_those_of_a_sorted_copy),
        cmocka_unit_test(a_map_is_summarised),
        cmocka_unit_test(missing_numbers_are_null_and_odd_names_stay_text),
        cmocka_unit_test(trajectories_are_summarised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
