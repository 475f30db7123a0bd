/* The engine with no folder, and the initial states that its devices find. */
#include <stdlib.h>

#include "backend/devices.h"
#include "engine/kernels.h"
#include "engine/memory.h"
#include "support/work.h"

#define PENDULUMS "study: flip-time\nmodel: double-pendulum\ntime: 2\n"

static pd_device device_named(const char *name)
{
    pd_device device;
    assert_ok(pd_device_choose(name, true, NULL, &device, &error));
    return device;
}

static pd_study *parse(const char *text)
{
    pd_study *study = NULL;
    assert_ok(pd_study_parse("study.yaml", text, NULL, 0, NULL, &study, &error));
    return study;
}

static void run_in_memory(const char *text, pd_device device, pd_result *result)
{
    pd_study *study = parse(text);
    assert_ok(pd_run_in_memory((pd_engine_options){study, &device, .device_count = 1},
                               &(pd_memory_run){0}, result, &error));
    pd_study_free(study);
}

static series values_of(pd_result *result, const char *name)
{
    pd_variable *variable = pd_result_find(result, name);
    assert_non_null(variable);
    return (series){variable->count, pd_variable_values(variable)};
}

static void a_result_in_memory_is_that_of_a_folder(void **state)
{
    (void)state;
    const char *study = CHAOTIC_MAP "verify: true", *folder = run_job((job){.study = study}).folder;
    pd_result result;
    run_in_memory(study, device_named("cpu"), &result);
    assert_int_equal(result.variable_count, 12);
    for (const pd_variable *at = result.variables; at < result.variables + result.variable_count;
         at++)
        assert_same_bits(values_of(&result, at->name), read_variable(folder, at->name));
    pd_result_close(&result);
}

/* ---- Initial states ---- */

static bool device_finds_starts(const char *text, pd_device device)
{
    pd_study *study = parse(text);
    pd_kernels kernels;
    assert_ok(pd_kernels_build(&kernels, study->passes, &device, (pd_build_context){0}, &error));
    const bool finds = kernels.starts.source.length > 0;
    pd_kernels_free(&kernels, false);
    pd_study_free(study);
    return finds;
}

/* A random member does not depend on their number, and the host finds the starts of up to
 * 4096. */
static void assert_starts_agree(const char *head, const char *laws, const char *device,
                                pd_member_status also)
{
    const char *many = text_of("%srandom: {count: 4097, %s}", head, laws);
    const char *few = text_of("%srandom: {count: 4096, %s}", head, laws);
    assert_true(device_finds_starts(many, device_named(device)));
    assert_false(device_finds_starts(few, device_named("cpu")));
    pd_result found, expected;
    run_in_memory(many, device_named(device), &found);
    run_in_memory(few, device_named("cpu"), &expected);
    for (const pd_variable *at = expected.variables;
         at < expected.variables + expected.variable_count; at++)
        assert_same_bits(((series){at->count, values_of(&found, at->name).at}),
                         values_of(&expected, at->name));
    size_t fates[PD_STATUS_COUNT] = {0};
    for (size_t member = 0; member < found.member_count; member++)
        fates[pd_status_of_member(&found, member)]++;
    assert_true(fates[PD_STATUS_OK] > 100 && fates[also] > 100);
    pd_result_close(&found);
    pd_result_close(&expected);
}

static void devices_find_the_starts_that_the_host_does(void **state)
{
    (void)state;
    for (const char *const *device = (const char *[]){"cpu", "opencl", NULL}; *device; device++) {
        assert_starts_agree(PENDULUMS "parameters: {m1: exp(-m2) + q1^1.5}\n",
                            "q1: {from: 0.1, to: 3, scale: log}, q2_dot: {mean: 1, sigma: 4}, m2: "
                            "{mean: 0.7, sigma: 0.6}",
                            *device, PD_STATUS_NO_INITIAL_STATE);
        assert_starts_agree(PENDULUMS "solve_for: p2\ninitial: {q1_dot: 1}\n",
                            "q1: {from: -3, to: 3}, energy: {from: -30, to: 40}", *device,
                            PD_STATUS_CANNOT_FLIP);
    }
    assert_starts_agree("study: escape-time\nmodel: henon-heiles\ntime: 5\nexits: {top: q2 > 2, "
                        "side: abs(q1) > 2}\n",
                        "q2: {from: -0.5, to: 2.5}", "cpu", PD_STATUS_TIME_REACHED);
    assert_starts_agree(
        "study: poincare\nmodel: driven-pendulum\ntime: 20\nsection: {period: 2*pi/w, count: 2}\n",
        "w: {from: -0.5, to: 2}", "cpu", PD_STATUS_NO_INITIAL_STATE);
}

/* One row alone has no mirror images. Some of these grids have exact ones, and some only look as
 * if. */
static void only_exact_opposites_are_mirrored(void **state)
{
    (void)state;
    static const char *const grids[] = {
        "grid: {q1: {from: -3, to: 3, count: 70, ends: true}, m2: {from: 1, to: 2, count: 2}, ",
        "grid: {q1: {from: -3, to: 3.000001, count: 140}, ",
        "initial: {p1: 1e-9}\ngrid: {q1: {from: -3, to: 3, count: 140}, ",
        "parameters: {m2: 2 + q1/2}\ngrid: {q1: {from: -3, to: 3, count: 140}, ",
        "initial: {p2: q1}\ngrid: {q1: {from: -3, to: 3, count: 140}, "};
    for (size_t i = 0; i < PD_COUNT(grids); i++) {
        pd_result whole, row;
        run_in_memory(
            text_of(PENDULUMS "%sq2: {from: -2, to: 2, count: 33, ends: true}}", grids[i]),
            device_named("cpu"), &whole);
        run_in_memory(text_of(PENDULUMS "%sq2: {values: [2]}}", grids[i]), device_named("cpu"),
                      &row);
        const series times = values_of(&whole, "flip_time");
        assert_same_bits(((series){140, times.at + times.count - 140}),
                         values_of(&row, "flip_time"));
        pd_result_close(&whole);
        pd_result_close(&row);
    }
}

/* ---- A device without doubles ---- */

/* Its rows are floats, so a flip time loses the carry that a double would hold. */
static void single_precision_needs_no_doubles(void **state)
{
    (void)state;
    const char *study = CHAOTIC_MAP "precision: single";
    pd_device without = device_named("cpu");
    without.has_double = false;
    pd_result found, expected;
    run_in_memory(study, without, &found);
    run_in_memory(study, device_named("cpu"), &expected);
    assert_same_bits(values_of(&found, "status"), values_of(&expected, "status"));
    const series times = values_of(&found, "flip_time"), truth = values_of(&expected, "flip_time");
    for (size_t i = 0; i < times.count; i++)
        assert_true(times.at[i] == (float)truth.at[i]);
    pd_result_close(&found);
    pd_result_close(&expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_in_memory_is_that_of_a_folder),
        cmocka_unit_test(devices_find_the_starts_that_the_host_does),
        cmocka_unit_test(only_exact_opposites_are_mirrored),
        cmocka_unit_test(single_precision_needs_no_doubles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
