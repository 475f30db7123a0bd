/* Study files: the members of each kind of ensemble, the messages for bad input, that a run's
 * study.yaml reproduces it, and that a run leaves the loaded study unchanged. */
#include <float.h>
#include <stdlib.h>

#include "backend/devices.h"
#include "engine/memory.h"
#include "result/netcdf.h"
#include "support/run.h"

/* The lines that a test appends to HEAD start at line 4. */
#define HEAD "study: flip-time\nmodel: double-pendulum\ntime: 20\n"
#define GRID "grid: {q1: {from: -pi, to: pi, count: 6}, q2: {from: -pi, to: pi, count: 4}}\n"

static series variable_of(const char *rest, const char *name)
{
    return read_variable(run_job((job){.study = text_of(HEAD "%s", rest)}).folder, name);
}

#define SERIES(...) ((series){PD_COUNT(((double[]){__VA_ARGS__})), (double[]){__VA_ARGS__}})

/* The flip time of a single trajectory, which an ensemble's member must reproduce. */
static double flip_alone(double q1, double q2, double m1, double m2)
{
    const char *rest =
        text_of("initial: {q1: %s, q2: %s}\nparameters: {m1: %s, m2: %s}", pd_number(q1).text,
                pd_number(q2).text, pd_number(m1).text, pd_number(m2).text);
    const series time = variable_of(rest, "flip_time");
    assert_int_equal(time.count, 1);
    assert_true(isfinite(time.at[0]));
    return time.at[0];
}

/* ---- Grids ---- */

static void cells_are_centred_by_the_stated_formula(void **state)
{
    (void)state;
    const char *grid = "grid: {q1: {from: 0.1, to: 2*pi/3, count: 7}, "
                       "q2: {from: -15 deg, to: 15 deg, count: 11}}";
    const series q1 = variable_of(grid, "q1"), q2 = variable_of(grid, "q2");
    const double from = 0.1, to = 2 * M_PI / 3;
    assert_int_equal(q1.count, 7);
    for (int i = 0; i < 7; i++)
        assert_near(q1.at[i], (from + to) / 2 + ((2 * i + 1 - 7) / 7.0) * ((to - from) / 2), 0);
    for (int i = 0; i < 11; i++)
        assert_near(q2.at[i], -q2.at[10 - i], 0);
    assert_near(q2.at[10], M_PI / 12 * 10 / 11, DBL_EPSILON);
}

static void axes_may_have_ends_a_log_scale_or_listed_values(void **state)
{
    (void)state;
    assert_same_bits(variable_of("grid: {q1: {from: 1, to: 2, count: 5, ends: true}}", "q1"),
                     SERIES(1, 1.25, 1.5, 1.75, 2));
    assert_same_bits(variable_of("grid: {p2: {values: [3, 2^-7, -pi]}}", "p2"),
                     SERIES(3, 0x1p-7, -M_PI));
    const series cells = variable_of("grid: {m2: {from: 1, to: 1e6, count: 3, scale: log}}", "m2");
    const series ends =
        variable_of("grid: {m2: {from: 0.1, to: 1e3, count: 3, scale: log, ends: true}}", "m2");
    for (int i = 0; i < 3; i++) {
        assert_near(cells.at[i] / pow(10, 2 * i + 1), 1, 1e-14);
        assert_near(ends.at[i] / pow(10, 2 * i - 1), 1, i == 1 ? 1e-14 : 0);
    }
}

static void angles_and_their_rates_have_units(void **state)
{
    (void)state;
    const job varied = {.study = HEAD
                        "grid: {q1: {values: [1]}, q2_dot: {values: [1]}, m1: {values: [1]}}"};
    pd_result result;
    assert_ok(pd_result_open(&result, run_job(varied).folder, &error));
    assert_string_equal(result.axes[0]->units, "rad");
    assert_string_equal(result.axes[1]->units, "rad/s");
    assert_string_equal(result.axes[2]->units, "");
    pd_result_close(&result);
}

static void the_first_of_several_axes_changes_fastest(void **state)
{
    (void)state;
    const double q1[] = {2.9, 3}, q2[] = {2.7, 2.8, 2.9}, m1[] = {1, 2}, m2[] = {1, 0.5};
    const char *three = "grid:\n  q1: {values: [2.9, 3]}\n  q2: {values: [2.7, 2.8, 2.9]}\n"
                        "  m1: {values: [1, 2]}\n";
    const series time = variable_of(text_of("%s  m2: {values: [1, 0.5]}", three), "flip_time");
    assert_int_equal(time.count, 24);
    for (size_t i = 0; i < time.count; i += 5)
        assert_near(time.at[i], flip_alone(q1[i % 2], q2[i / 2 % 3], m1[i / 6 % 2], m2[i / 12]), 0);
    assert_same_bits(variable_of(three, "flip_time"), ((series){12, time.at}));
}

static void expressions_are_worked_out_for_each_member(void **state)
{
    (void)state;
    const finished_job done =
        run_job((job){.study = HEAD "parameters: {m1: 1 - m2}\ninitial: {q1: 3, q2: q1 - m1/2}\n"
                                    "grid: {m2: {values: [0.25, 0.5, 1]}}"});
    assert_same_bits(read_variable(done.folder, "flip_time"),
                     SERIES(flip_alone(3, 2.625, 0.75, 0.25), flip_alone(3, 2.75, 0.5, 0.5), NAN));
    assert_int_equal(read_variable(done.folder, "status").at[2], PD_STATUS_NO_INITIAL_STATE);
    assert_contains(done.remarks, "warning: 1 of 3 members have no initial state");
}

/* The cells are opposite in q1 and q2, but the fixed momentum is not. */
static void only_exact_opposites_share_a_result(void **state)
{
    (void)state;
    const series time = variable_of(
        "initial: {p2: 1}\ngrid: {q1: {values: [-3, 3]}, q2: {values: [-3, 3]}}", "flip_time");
    assert_true(time.at[0] != time.at[3]);
    assert_same_bits(time, variable_of("initial: {p2: 1}\nlist: [{q1: -3, q2: -3}, "
                                       "{q1: 3, q2: -3}, {q1: -3, q2: 3}, {q1: 3, q2: 3}]",
                                       "flip_time"));
}

/* ---- Random and listed members ---- */

static double mean_product(series a, series b)
{
    double sum = 0;
    for (size_t i = 0; i < a.count; i++)
        sum += a.at[i] * b.at[i];
    return sum / (double)a.count;
}

/* Checks the first four moments of (x - mean) / sigma, to about five standard errors. */
static series assert_moments(series x, double mean, double sigma, double kurtosis)
{
    double moments[5] = {0};
    for (size_t i = 0; i < x.count; i++) {
        x.at[i] = (x.at[i] - mean) / sigma;
        for (int power = 1; power <= 4; power++)
            moments[power] += pow(x.at[i], power) / (double)x.count;
    }
    const double unit = 5 / sqrt((double)x.count);
    assert_near(moments[1], 0, unit);
    assert_near(moments[2], 1, sqrt(2) * unit);
    assert_near(moments[3], 0, sqrt(15) * unit);
    assert_near(moments[4], kurtosis, sqrt(96) * unit);
    return x;
}

static void random_members_have_the_right_moments_and_are_independent(void **state)
{
    (void)state;
    const char *folder =
        run_job((job){.study = HEAD "random: {count: 40000, q1: {from: 0.1, to: 0.3}, q2: {mean: "
                                    "0.2, sigma: 1e-6}, m2: {from: 1, to: 100, scale: log}}"})
            .folder;
    const series m2 = read_variable(folder, "initial_m2");
    for (size_t i = 0; i < m2.count; i++)
        m2.at[i] = log10(m2.at[i]);
    const series drawn[] = {
        assert_moments(read_variable(folder, "initial_q1"), 0.2, 0.2 / sqrt(12), 1.8),
        assert_moments(read_variable(folder, "initial_q2"), 0.2, 1e-6, 3),
        assert_moments(m2, 1, 2 / sqrt(12), 1.8)};
    for (size_t i = 0; i < 3; i++) {
        assert_near(mean_product(drawn[i], drawn[(i + 1) % 3]), 0, 0.025);
        assert_near(mean_product((series){m2.count - 1, drawn[i].at + 1}, drawn[i]), 0, 0.025);
    }
}

static void a_draw_depends_only_on_its_seed_name_and_number(void **state)
{
    (void)state;
    const series few =
        variable_of("random: {count: 5, seed: 7, q1: {from: 0, to: 1}}", "initial_q1");
    const series more = variable_of(
        "random: {q2: {from: 0, to: 1}, q1: {from: 0, to: 1}, seed: 7, count: 50}", "initial_q1");
    const series other =
        variable_of("random: {count: 5, seed: 2^32 + 7, q1: {from: 0, to: 1}}", "initial_q1");
    assert_same_bits(((series){5, more.at}), few);
    for (size_t i = 0; i < few.count; i++)
        assert_true(other.at[i] != few.at[i]);
}

static void lists_are_the_same_inline_and_as_csv(void **state)
{
    (void)state;
    const series expected = SERIES(flip_alone(3, 2.5, 1, 1), flip_alone(2.75, -3, 1, 1));
    assert_same_bits(variable_of("list: [{q1: 3, q2: 2.5}, {q2: -3, q1: 11/4}]", "flip_time"),
                     expected);
    const finished_job done = run_job(
        (job){.study = HEAD "list: list.csv", .list = "q2,comment,q1\n2.5,a,3\n-3,b,11/4\n"});
    assert_same_bits(read_variable(done.folder, "flip_time"), expected);
    assert_same_bits(read_variable(done.folder, "initial_q2"), SERIES(2.5, -3));
    assert_contains(done.remarks, "comment");
}

static void a_list_or_a_sample_fills_every_cell(void **state)
{
    (void)state;
    static const char *const fillings[] = {"list: [{q2: 2.7}, {q2: 2.8}, {q2: 2.9}]",
                                           "random: {count: 3, q2: {mean: 2.8, sigma: 0.05}}"};
    for (size_t kind = 0; kind < PD_COUNT(fillings); kind++) {
        const char *rest = text_of("grid: {q1: {values: [2.9, 3]}}\n%s", fillings[kind]);
        const series q2 = variable_of(rest, "initial_q2"), time = variable_of(rest, "flip_time");
        assert_int_equal(time.count, 6);
        for (size_t i = 0; i < time.count; i++)
            assert_near(time.at[i], flip_alone(i < 3 ? 2.9 : 3, q2.at[i % 3], 1, 1), 0);
    }
}

/* ---- study.yaml ---- */

/* Runs the job, overwrites its input files, and runs the folder's study.yaml. Returns that file's
 * text. */
static const char *assert_reproduced(job given)
{
    const char *first = run_job(given).folder;
    scratch_file("list.csv", "spoilt");
    scratch_file("model.yaml", "spoilt");
    const pd_path path = pd_path_join(first, "study.yaml");
    pd_run_options options = pd_run_defaults();
    options.folder = text_of("%s-again", first);
    options.device = "cpu";
    pd_study *study = NULL;
    char *report = NULL;
    assert_ok(pd_study_load(path.text, NULL, 0, NULL, &study, &error));
    assert_ok(pd_run(study, &options, &report, &error));
    free(report);
    pd_study_free(study);

    assert_same_bits(read_variable(options.folder, "flip_time"), read_variable(first, "flip_time"));
    assert_same_bits(read_variable(options.folder, "energy_scale"),
                     read_variable(first, "energy_scale"));
    assert_string_equal(read_text(pd_path_join(options.folder, "study.yaml").text),
                        read_text(path.text));
    return read_text(path.text);
}

static void study_yaml_reproduces_the_result(void **state)
{
    (void)state;
    const char *text = assert_reproduced(
        (job){.study = HEAD GRID, .settings = {"parameters.m2=1/3", "picture.title='a: \"b\"'"}});
    assert_contains(text, "m2: 0.3333333333333333, l1: 1, l2: 1, g: 9.81");
    assert_reproduced((job){.study = HEAD GRID "random: {count: 2, seed: 9, p1: {mean: 0, sigma: "
                                               "1/3}, l1: {from: 1, to: 2, scale: log}}"});
    assert_reproduced((job){.study = HEAD GRID "list: [{q1_dot: 1/3}, {q1_dot: -7}]\n"
                                               "parameters: {m1: 2 + sin(q1)}"});
    assert_reproduced(
        (job){.study = HEAD GRID "list: list.csv\nsolve_for: p2", .list = "energy\n30\n100/3\n"});
}

static void names_may_look_like_keywords_truths_or_null(void **state)
{
    (void)state;
    const job odd = {
        .study = "study: flip-time\nmodel: model.yaml\ntime: 3\nsolve_for: 'null'\n"
                 "initial: {energy: 9}\ngrid: {'on': {values: [0.5, 1]}}\n"
                 "random: {Count: {from: 1, to: 2}, SEED: {from: 1, to: 2}, count: 3, seed: 5}\n",
        .model = "coordinates: ['on']\nmomenta: ['null']\nangles: ['on']\n"
                 "parameters: {Count: 1, SEED: 1, 'No': 1}\n"
                 "hamiltonian: null^2/(2*Count) - SEED*No*cos(on)\n"};
    const char *text = assert_reproduced(odd);
    assert_contains(text, "parameters: {\"No\": 1}");
    assert_contains(text, "solve_for: \"null\"");
    assert_contains(text, "\"on\": {values");
    assert_contains(text, "count: 3\n  seed: 5\n  Count: {from");
}

/* ---- A loaded study is constant ---- */

static void assert_unchanged_by_a_run(const char *text)
{
    pd_study *study = NULL;
    pd_device cpu;
    assert_ok(pd_study_parse("study.yaml", text, NULL, 0, NULL, &study, &error));
    assert_ok(pd_device_choose("cpu", true, NULL, &cpu, &error));
    const pd_node nodes = study->model->graph.count;

    pd_result result;
    const pd_engine_options options = {study, &cpu, .device_count = 1, .threads = 3};
    assert_ok(pd_run_in_memory(options, &(pd_memory_run){0}, &result, &error));
    assert_int_equal(study->model->graph.count, nodes);
    pd_result_close(&result);
    pd_study_free(study);
}

/* Threads share the model's graph without a lock. The first study is large enough for a kernel to
 * find its initial states, and the second is assembled on the host. */
static void a_run_adds_no_node_to_the_graph(void **state)
{
    (void)state;
    assert_unchanged_by_a_run("study: flip-time\nmodel: double-pendulum\ntime: 1\nverify: true\n"
                              "grid: {q1: {from: -pi, to: pi, count: 5000}}");
    assert_unchanged_by_a_run("study: trajectory\nmodel: double-pendulum-rails\ntime: 0.1\n"
                              "samples: 2\ngrid: {q1: {from: 0, to: 1, count: 100}}");
}

/* ---- Bad input ---- */

static void bad_studies_are_refused_with_a_place_a_cause_and_a_remedy(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"grd: {}", "unknown key 'grd'", "did you mean 'grid'?"},
        {"m2: 3", "'m2' belongs under 'parameters'", "--set parameters.m2="},
        {"q1_dot: 3", "belongs under 'initial'", "--set initial.q1_dot="},
        {"tolerance: 1e-9", "belongs under 'integrator'", "--set integrator.tolerance="},
        {"times: [0, 1]", "belongs to 'study: trajectory'", "remove it"},
        {"time: 4", "given twice", "keep one"},
        {"parameters: {mm1: 1}", "unknown name 'mm1'", "did you mean 'm1'?"},
        {"parameters: [1]", "is a list", "{l1: 1.5}"},
        {"parameters: {m1: .nan}", "NaN", "give a finite number"},
        {"parameters: {m1: 0}", "m1 is 0", "above 0"},
        {"parameters: {m1: 1 - m2}", "m1 is 0", "above 0"},
        {"parameters: {m1: -abs(q1)}\n" GRID, "m1 comes to -", "make it positive"},
        {"parameters: {g: log(-abs(q1))}\n" GRID, "g comes to nan", "make it finite"},
        {"parameters: {m1: m2, m2: m1}", "depends on itself", "break the cycle"},
        {"parameters: {l1: 1e200}\n" GRID, "not a finite number", "check the parameters"},
        {"initial: {p1: 1, q2_dot: 1}", "q2_dot is a rate", "not both"},
        {"initial: {energy: 1}", "needs a momentum", "solve_for: p2"},
        {"arms: [outr]", "unknown arm 'outr'", "did you mean 'outer'?"},
        {"precision: half", "cannot be 'half'", "double, single"},
        {"integrator: {order: 5}", "even orders", "give 4 or 6"},
        {"picture: {colormap: magna}", "cannot be 'magna'", "did you mean 'magma'?"},
        {"grid: {q1: {from: 1, to: 1, count: 4}}", "is empty", "widen it"},
        {"grid: {q1: {from: 2, to: 1, count: 4}}", "is empty", "swap its ends"},
        {"grid: {q1: {from: 0, to: 1}}", "has no 'count'", "count: 512"},
        {"grid: {q1: {from: 0, to: 1, count: 2.5}}", "count is 2.5", "a whole number"},
        {"grid: {q1: {from: 0, to: 1, count: many}}", "'many' is not a number", "such as"},
        {"grid: {q1: {from: 0, to: 1, count: 4, scale: log}}", "start at 0", "above 0"},
        {"grid: {m1: {from: 0, to: 1, count: 4, ends: true}}", "m1 would be 0", "above 0"},
        {"grid: {q1: {from: 0, to: 1, count: 1e9}, q2: {from: 0, to: 1, count: 1e9}}",
         "1e+18 members", "lower the counts"},
        {"random: {count: 2^36, q1: {from: 0, to: 1}}", "the run needs", "smaller"},
        {"random: {count: 3, sed: 1, q1: {from: 0, to: 1}}", "'sed'", "did you mean 'seed'?"},
        {"random: {count: 3, Count: 4, q1: {from: 0, to: 1}}", "given twice", "keep one"},
        {"random: {count: 3, q1: {mean: 0, sigma: 0}}", "sigma is 0", "above 0"},
        {"random: {count: 3}", "nothing is drawn", "q1: {from: 0, to: 1}"},
        {"list: []", "the list is empty", "[{q1: 1, q2: 2}"},
        {"list: [{q1: 1}, {q2: 1}]", "other keys than the first", "the same ones"},
        {"list: absent.csv", "cannot read", "a CSV file's path"},
        {"list: [{q1: 1}]\n" GRID, "already an axis", "in one place"},
    };
    for (size_t i = 0; i < PD_COUNT(cases); i++)
        assert_refused((job){.study = text_of(HEAD "%s", cases[i][0])}, "job.yaml:4:", cases[i][1],
                       cases[i][2]);
}

static void a_fault_is_placed_in_the_list_or_setting_that_holds_it(void **state)
{
    (void)state;
    assert_refused(((job){.study = HEAD "list: list.csv", .list = "q1,m1\n1,1\n\n1,0\n"}),
                   "list.csv:4", "m1 would be 0");
    assert_refused(((job){.study = HEAD, .settings = {"time=0"}}), "--set time=0: a time of 0");
    assert_refused(((job){.study = HEAD, .settings = {"model=doble-pendulum"}}),
                   "--set model=", "did you mean 'double-pendulum'?");
    assert_refused((job){.study = "study: flip-time\nmodle: x\n"}, "job.yaml:2:", "'model'?");
    assert_refused(((job){.study = HEAD, .settings = {"time=null"}}), "job.yaml:1:", "time: 100");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_are_centred_by_the_stated_formula),
        cmocka_unit_test(axes_may_have_ends_a_log_scale_or_listed_values),
        cmocka_unit_test(angles_and_their_rates_have_units),
        cmocka_unit_test(the_first_of_several_axes_changes_fastest),
        cmocka_unit_test(expressions_are_worked_out_for_each_member),
        cmocka_unit_test(only_exact_opposites_share_a_result),
        cmocka_unit_test(random_members_have_the_right_moments_and_are_independent),
        cmocka_unit_test(a_draw_depends_only_on_its_seed_name_and_number),
        cmocka_unit_test(lists_are_the_same_inline_and_as_csv),
        cmocka_unit_test(a_list_or_a_sample_fills_every_cell),
        cmocka_unit_test(study_yaml_reproduces_the_result),
        cmocka_unit_test(names_may_look_like_keywords_truths_or_null),
        cmocka_unit_test(a_run_adds_no_node_to_the_graph),
        cmocka_unit_test(bad_studies_are_refused_with_a_place_a_cause_and_a_remedy),
        cmocka_unit_test(a_fault_is_placed_in_the_list_or_setting_that_holds_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
