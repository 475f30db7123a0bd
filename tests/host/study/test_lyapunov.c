/* Exponents and indicators, against tables, closed forms and the flow's own differences. */
#include "result/result.h"
#include "support/history.h"

#define SMALL "picture: {dpi: 30}\n"
#define PENDULUM "study: lyapunov\nmodel: double-pendulum\n" SMALL
#define AS_IN_TABLES "tangent: [1, 1, 1, 1]\n"
#define EVERYTHING PENDULUM "indicators: [lyapunov, ftle, spectrum]\nsamples: 1\n"
#define HENON_HEILES \
    "study: lyapunov\nmodel: henon-heiles\nindicators: [lyapunov, sali, gali, megno]\n" SMALL
#define OWN "study: lyapunov\nmodel: model.yaml\n" SMALL

static const char *run_ftle_table(double time, const char *device)
{
    return run_job((job){.study = text_of(EVERYTHING AS_IN_TABLES "list: list.csv\ntime: %g", time),
                         .list = reference_as_list("ftle.csv", "q1,q2,p1,p2"),
                         .device = device})
        .folder;
}

static void finite_time_exponents_match_the_table(void **state)
{
    (void)state;
    const series times = read_reference("ftle.csv", "T"),
                 rate = read_reference("ftle.csv", "vector_rate"),
                 largest = read_reference("ftle.csv", "lambda_1");
    size_t checked = 0;
    for (int time = 5; time <= 10; time += 5) {
        const char *folder = run_ftle_table(time, "cpu");
        const series lyapunov = read_variable(folder, "lyapunov"),
                     ftle = read_variable(folder, "ftle");
        for (size_t row = 0; row < times.count; row++) {
            if (times.at[row] != time)
                continue;
            assert_near(lyapunov.at[row], rate.at[row], 1e-6);
            assert_near(ftle.at[row], largest.at[row], 1e-6);
            checked++;
        }
    }
    assert_int_equal(checked, times.count);
}

static void the_spectrum_pairs_up_and_is_the_same_on_opencl(void **state)
{
    (void)state;
    const char *folder = run_ftle_table(50, "cpu"), *other = run_ftle_table(50, "opencl");
    const series spectrum = read_variable(folder, "spectrum");
    double largest = 0;
    for (const double *exponent = spectrum.at; exponent < spectrum.at + spectrum.count;
         exponent += 4) {
        assert_true(exponent[0] >= exponent[1] && exponent[1] >= exponent[2]);
        assert_near(exponent[0], -exponent[3], 1e-6);
        assert_near(exponent[1], -exponent[2], 1e-6);
        largest = fmax(largest, exponent[0]);
    }
    assert_true(largest > 1);
    assert_same_bits(read_variable(other, "spectrum"), spectrum);
    assert_same_bits(read_variable(other, "ftle"), read_variable(folder, "ftle"));
}

/* A list is never mirrored. */
static void a_mirrored_cell_is_what_its_own_run_gives(void **state)
{
    (void)state;
    const job grid = {.study = EVERYTHING "time: 20\ngrid: {q1: {from: -4, to: 4, count: 2}}"},
              list = {.study = EVERYTHING "time: 20\nlist: [{q1: -2}, {q1: 2}]"};
    assert_same_bits(read_variable(run_job(grid).folder, "spectrum"),
                     read_variable(run_job(list).folder, "spectrum"));
}

/* Rows `first` up to `end` of the table, as far as their time is 2000. */
static void check_long_runs(const char *study, size_t first, size_t end)
{
    const char *folder =
        run_job((job){.study = text_of("%s" AS_IN_TABLES "list: list.csv\ntime: 2000", study),
                      .list = reference_as_list("lyapunov.csv", "q1,q2,p1,p2")})
            .folder;
    const series found = read_variable(folder, "lyapunov"),
                 time = read_reference("lyapunov.csv", "T"),
                 mean = read_reference("lyapunov.csv", "mean"),
                 scatter = read_reference("lyapunov.csv", "std");
    for (size_t row = first; row < end; row++)
        if (time.at[row] == 2000) /* the table has six digits */
            assert_near(found.at[row], mean.at[row], 4 * scatter.at[row] + 5e-6 * mean.at[row]);
}

static void long_runs_lie_within_the_tables_scatter(void **state)
{
    (void)state;
    check_long_runs(EVERYTHING, 0, 5);
    check_long_runs(HENON_HEILES, 5, 9);
}

static void indicators_tell_the_published_henon_heiles_orbits_apart(void **state)
{
    (void)state;
    const char *folder =
        run_job((job){.study = HENON_HEILES "time: 1000\nsamples: 1\nchaotic_if: gali2 < 1e-8\n"
                                            "list: [{q2: -0.25, p1: 0.42081},"
                                            " {q2: 0.483, p1: 0.278980390}]"})
            .folder;
    const series gali = read_variable(folder, "gali"), sali = read_variable(folder, "sali"),
                 chaotic = read_variable(folder, "chaotic");
    assert_true(gali.at[0] > 0 && gali.at[0] < 1e-12 && gali.at[3] > 0.01);
    for (size_t i = 0; i < 2; i++) { /* GALI2 = SALI sqrt(4 - SALI^2) / 2 */
        const double s = sali.at[i];
        assert_near(gali.at[3 * i], s * sqrt(4 - s * s) / 2, 1e-12 * s);
    }
    assert_true(chaotic.at[0] == 1 && chaotic.at[1] == 0);
    assert_near(read_variable(folder, "chaotic_fraction").at[0], 0.5, 0);
}

static void megno_tends_to_two_on_regular_orbits(void **state)
{
    (void)state;
    const char *folder =
        run_job((job){.study = HENON_HEILES "time: 50000\ninitial: {energy: 0.125}\nsolve_for: p1\n"
                                            "list: [{q2: 0.1}, {q2: 0.5}, {q2: -0.25}]"})
            .folder;
    const series megno = read_variable(folder, "megno");
    assert_near(megno.at[0], 2, 0.05);
    assert_near(megno.at[1], 2, 0.05);
    assert_true(megno.at[2] > 100);
}

/* At rest on top of a hill, M = exp(t [0 1; 1 0]). By t = 5000 its entries are 1e2171. */
static void nothing_overflows_and_the_transient_is_left_out(void **state)
{
    (void)state;
    job hill = {.study = OWN "indicators: [lyapunov, ftle, spectrum]\ntangent: [1, 0]\ntime: 5000",
                .model = "coordinates: [x]\nhamiltonian: (p_x^2 - x^2)/2"};
    const char *folder = run_job(hill).folder;
    assert_history(folder, "lyapunov_history", 0, 1 + log((1 + exp(-4 * t)) / 2) / (2 * t), 1e-8);
    assert_history(folder, "ftle_history", 0, 1, 1e-8);
    assert_near(read_variable(folder, "spectrum").at[1], -1 + log(2) / 10000, 1e-8);

    hill.settings[0] = "transient=4999";
    assert_near(read_variable(run_job(hill).folder, "lyapunov").at[0], log(cosh(2)) / 2, 1e-8);
}

/* The force jumps at x = 0, so the vector needs the saltation matrix. */
static void a_vector_crosses_switches_as_a_neighbour_does(void **state)
{
    (void)state;
    static const char model[] = "coordinates: [x]\nhamiltonian: p_x^2/2 + abs(x) + x^2/2";
    const char *pair = trajectory_of(model, "time: 9\nsamples: 2\nintegrator: {tolerance: 1e-15}\n"
                                            "grid: {x: {values: [1 - 1e-6, 1 + 1e-6]}}");
    const series x = read_variable(pair, "x"), p = read_variable(pair, "p_x");
    const double expected = log(hypot(x.at[3] - x.at[1], p.at[3] - p.at[1]) / 2e-6) / 9;
    static const char *const methods[] = {"{}", "{method: splitting, order: 6, step: 2^-7}"};
    for (size_t i = 0; i < PD_COUNT(methods); i++) {
        const job one = {.study = OWN "time: 9\ninitial: {x: 1}\ntangent: [1, 0]",
                         .model = model,
                         .settings = {text_of("integrator=%s", methods[i])}};
        assert_near(read_variable(run_job(one).folder, "lyapunov").at[0], expected, 1e-8);
    }
}

static void explicit_methods_and_singles_find_the_same_exponent(void **state)
{
    (void)state;
    static const struct {
        const char *setting;
        double bound;
    } ways[] = {{"integrator={method: rk4, step: 2^-10}", 1e-6},
                {"integrator={method: tao, order: 6, step: 2^-11}", 1e-6},
                {"precision=single", 1e-3}};
    const series rate = read_reference("ftle.csv", "vector_rate");
    for (size_t i = 0; i < PD_COUNT(ways); i++) {
        const job one = {.study = PENDULUM AS_IN_TABLES "time: 5\ninitial: {q1: 0.7, q2: 0.9}",
                         .settings = {ways[i].setting}};
        assert_near(read_variable(run_job(one).folder, "lyapunov").at[0], rate.at[4],
                    ways[i].bound);
    }
}

/* Two equal pendulums, joined by a spring, swing in phase. That is unstable, but only to a vector
 * with an antisymmetric part. The Floquet exponent of d'' = -(cos a + 0.2) d is 0.22198, and a
 * vector of order 1 is within ln(100) / T of that. */
static void the_usual_tangent_leaves_a_symmetric_subspace(void **state)
{
    (void)state;
    job twins = {.study = OWN "time: 200\ninitial: {a: 2, b: 2}",
                 .model = "coordinates: [a, b]\nangles: [a, b]\nlagrangian: (a_dot^2 + b_dot^2)/2 "
                          "+ cos(a) + cos(b) - 0.1*(a - b)^2/2"};
    const char *folder = run_job(twins).folder;
    assert_near(read_variable(folder, "lyapunov").at[0], 0.22198, log(100) / 200);
    assert_true(read_variable(folder, "chaotic").at[0] == 1);
    const char *printed = read_text(text_of("%s/study.yaml", folder));
    assert_false(strstr(printed, "tangent") || strstr(printed, "chaotic_if"));
}

/* Scaling both masses changes no motion, and scaling the lengths only its pace. */
static void the_usual_verdict_does_not_depend_on_units(void **state)
{
    (void)state;
    const char *folder = run_job((job){.study = PENDULUM
                                       "time: 60\nparameters: {m2: m1, l2: l1}\ninitial: {q2: q1}\n"
                                       "grid: {q1: {values: [0.05, 2]}, l1: {values: [1, 10]},"
                                       " m1: {values: [1e-6, 1, 1000, 1e9]}}",
                                       .settings = {"picture=none"}})
                             .folder;
    const series chaotic = read_variable(folder, "chaotic");
    assert_int_equal(chaotic.count, 16);
    for (size_t i = 0; i < chaotic.count; i++)
        assert_int_equal((int)chaotic.at[i], i % 2);
}

/* The masses are an atom's or a star's, in kilograms. Once q or p outweighs the other in the norm,
 * scaling the masses further changes nothing. The wall's impacts make the map no less symplectic.
 */
static void the_spectrum_holds_in_extreme_units(void **state)
{
    (void)state;
    static const char *const models[] = {
        "model: double-pendulum\ninitial: {q1: 2, q2: 2}\nparameters: {m2: m1}\n",
        "model: double-pendulum\ninitial: {q1: 2, q2: 2}\nparameters: {m2: 'min(m1, 1)'}\n",
        "model: triple-pendulum-wall\nparameters: {m2: m1, m3: m1}\n"};
    for (size_t model = 0; model < PD_COUNT(models); model++) {
        const job scaled = {.study = text_of("study: lyapunov\n%sindicators: [spectrum]\ntime: 5\n"
                                             "grid: {m1: {values: [1e-9, 1e-27, 1e9, 1e45]}}\n"
                                             "picture: none",
                                             models[model])};
        const series spectra = read_variable(run_job(scaled).folder, "spectrum");
        const size_t size = spectra.count / 4;
        for (size_t member = 0; member < 4; member += 2) {
            const double *moderate = spectra.at + member * size, *extreme = moderate + size;
            assert_true(extreme[0] > 0.1);
            for (size_t i = 0; i < size; i++) {
                assert_near(extreme[i], -extreme[size - 1 - i], 1e-6);
                assert_near(extreme[i], moderate[i], 1e-6);
            }
        }
    }
}

/* The orbit is a stable cycle, on which vectors align as they shrink. */
static void a_regular_attractor_is_not_chaotic(void **state)
{
    (void)state;
    job damped = {.study = "study: lyapunov\nmodel: driven-pendulum\nparameters: {torque: 0.98}\n"
                           "indicators: [sali, lyapunov]\ntime: 1000\npicture: none"};
    const finished_job usual = run_job(damped);
    assert_true(read_variable(usual.folder, "sali").at[0] < 1e-8);
    assert_near(read_variable(usual.folder, "lyapunov").at[0], -0.044, 0.01);
    assert_true(read_variable(usual.folder, "chaotic").at[0] == 0);
    assert_null(strstr(usual.remarks, "attractors"));

    damped.settings[0] = "chaotic_if=sali < 1e-8";
    const finished_job by_sali = run_job(damped);
    assert_true(read_variable(by_sali.folder, "chaotic").at[0] == 1);
    assert_contains(by_sali.remarks, "sali falls to 0 on regular attractors too");
}

/* The first star's numbers are those of the variational equations by SciPy's DOP853. The second
 * stays bound, and the third starts outside. */
static void indicators_end_at_an_exit(void **state)
{
    (void)state;
    job stars = {.study = "study: lyapunov\nmodel: henon-heiles\ntime: 100\n" AS_IN_TABLES SMALL
                          "exits: {gone: q1^2 + q2^2 > 25}\ninitial: {p2: 0.8*p1}\n"
                          "list: [{q2: 0.1, p1: 0.5}, {q2: 0.1, p1: 0.1}, {q2: 6, p1: 0}]"};
    const char *folder = run_job(stars).folder;
    const series time = read_variable(folder, "time"), found = read_variable(folder, "lyapunov"),
                 history = read_variable(folder, "lyapunov_history"),
                 escape = read_variable(folder, "escape_time"),
                 chaotic = read_variable(folder, "chaotic");
    assert_near(escape.at[0], 16.7359363, 1e-6);
    assert_near(found.at[0], 0.250588, 1e-6);
    for (size_t i = 0; i < time.count; i++)
        assert_int_equal(isnan(history.at[i]) != 0, time.at[i] > escape.at[0]);
    assert_true(escape.at[1] == INFINITY && chaotic.at[1] == 0);
    assert_near(found.at[1], history.at[2 * time.count - 1], 0);
    assert_true(escape.at[2] == 0 && isnan(found.at[2]) && chaotic.at[2] == 2);

    stars.settings[0] = "transient=17";
    folder = run_job(stars).folder;
    assert_near(read_variable(folder, "escape_time").at[0], 16.7359363, 1e-6);
    assert_true(isnan(read_variable(folder, "lyapunov").at[0]));
    assert_true(read_variable(folder, "chaotic").at[0] == 2);
    assert_true(read_variable(folder, "status").at[0] == PD_STATUS_OK);
}

/* At rest on top of a hill, M = exp(t [0 1; 1 0]), and t is now negative. */
static void exponents_of_a_backward_run_are_per_elapsed_time(void **state)
{
    (void)state;
    job hill = {.study = OWN "start_time: 7\ntime: -50\ntransient: 10",
                .model = "coordinates: [x]\nhamiltonian: (p_x^2 - x^2)/2"};
    assert_near(read_variable(run_job(hill).folder, "lyapunov").at[0], 1, 0.05);
    hill.settings[0] = "tangent=[1, 0]";
    assert_history(run_job(hill).folder, "lyapunov_history", 0,
                   log(cosh(2 * (-3 - t))) / (2 * (-3 - t)), 1e-8);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"indicators: [salli]", "sali"},        {"indicators: []", "no indicator"},
        {"tangent: [1, 1]", "give 4"},          {"tangent: [0, 0, 0, 0]", "direction"},
        {"transient: 5", "less than the time"}, {"chaotic_if: m1 > 2", "no indicator"},
        {"chaotic_if: megnoo > 2", "megno"},    {"samples: 0", "samples"}};
    assert_lines_refused(PENDULUM "time: 5\n", cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finite_time_exponents_match_the_table),
        cmocka_unit_test(the_spectrum_pairs_up_and_is_the_same_on_opencl),
        cmocka_unit_test(a_mirrored_cell_is_what_its_own_run_gives),
        cmocka_unit_test(long_runs_lie_within_the_tables_scatter),
        cmocka_unit_test(indicators_tell_the_published_henon_heiles_orbits_apart),
        cmocka_unit_test(megno_tends_to_two_on_regular_orbits),
        cmocka_unit_test(nothing_overflows_and_the_transient_is_left_out),
        cmocka_unit_test(a_vector_crosses_switches_as_a_neighbour_does),
        cmocka_unit_test(explicit_methods_and_singles_find_the_same_exponent),
        cmocka_unit_test(the_usual_tangent_leaves_a_symmetric_subspace),
        cmocka_unit_test(the_usual_verdict_does_not_depend_on_units),
        cmocka_unit_test(the_spectrum_holds_in_extreme_units),
        cmocka_unit_test(a_regular_attractor_is_not_chaotic),
        cmocka_unit_test(indicators_end_at_an_exit),
        cmocka_unit_test(exponents_of_a_backward_run_are_per_elapsed_time),
        cmocka_unit_test(bad_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
