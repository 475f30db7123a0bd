/* Forces, explicit time and switches, against closed forms. */
#include "result/result.h"
#include "support/history.h"

/* ---- Smooth forces ---- */

static const char driven[] = "coordinates: [x]\nparameters: {k: 0, c: 0, f: 0, w: 1}\n"
                             "lagrangian: x_dot^2/2 - k/2*x^2\nforces: {x: f*cos(w*t) - c*x_dot}";

static void damping_and_resonance_balance_their_work(void **state)
{
    (void)state;
    const char *folder = trajectory_of(
        driven, "time: 10\nsamples: 41\nparameters: {w: 5}\n"
                "list: [{k: 25, c: 6, f: 0, x_dot: 4}, {k: 25, c: 0, f: 10, x_dot: 0}]");
    assert_history(folder, "x", 0, exp(-3 * t) * sin(4 * t), USUAL_BOUND);
    assert_history(folder, "x", 1, t * sin(5 * t), 10 * USUAL_BOUND);
    assert_history(folder, "energy", 1,
                   (pow(sin(5 * t) + 5 * t * cos(5 * t), 2) + pow(5 * t * sin(5 * t), 2)) / 2,
                   1250 * USUAL_BOUND);
    assert_history(folder, "energy_error_history", 0, 0, 8 * USUAL_BOUND);
    assert_history(folder, "energy_error_history", 1, 0, 1250 * USUAL_BOUND);
}

static void the_step_follows_a_drive_of_any_frequency(void **state)
{
    (void)state;
    const double frequencies[] = {1e6, 1e-4};
    for (size_t i = 0; i < PD_COUNT(frequencies); i++) {
        const double w = frequencies[i];
        const char *folder = trajectory_of(
            driven, text_of("parameters: {w: %g, f: w^2}\ntime: 10/%g\nsamples: 21", w, w));
        assert_history(folder, "x", 0, 1 - cos(w * t), USUAL_BOUND);
        assert_true(read_variable(folder, "mean_step").at[0] * w > 0.01);
    }
}

/* The bead is flung outwards, and the wire's motor does the work. */
static void a_bead_slides_on_a_turning_wire(void **state)
{
    (void)state;
    const char *folder =
        trajectory_of("coordinates: [r]\nbodies: {bead: {mass: 2, at: [r*cos(t), r*sin(t)]}}",
                      "initial: {r: 1}\ntime: 3\nsamples: 13");
    assert_history(folder, "r", 0, cosh(t), 10 * USUAL_BOUND);
    assert_history(folder, "trace_y", 0, cosh(t) * sin(t), 10 * USUAL_BOUND);
}

/* With no gravity the angular momentum l^2 theta_dot is kept. */
static void a_string_of_changing_length_keeps_the_angular_momentum(void **state)
{
    (void)state;
    const char *folder =
        trajectory_of("coordinates: [theta]\nlet: {l: 1 - t/4}\n"
                      "bodies: {bob: {mass: 1, at: [l*sin(theta), -l*cos(theta)]}}",
                      "initial: {theta_dot: 1}\ntime: 3\nsamples: 13");
    assert_history(folder, "theta", 0, t / (1 - t / 4), 12 * USUAL_BOUND);
    assert_history(folder, "energy_error_history", 0, 0, 8 * USUAL_BOUND);
}

/* ---- Switches in time ---- */

static const char kicked[] =
    "coordinates: [x]\nparameters: {width: 1, pulse: 0, square: 0, w: 1, lift: 0}\n"
    "lagrangian: x_dot^2/2 + if(t >= 2.1, lift*x, 0)\n"
    "forces: {x: 'if(5 < t < 5 + width, pulse/width, 0) + if(sin(w*t) > 0, square, -square)'}";

static void no_pulse_is_too_short(void **state)
{
    (void)state;
    const double widths[] = {1, 1e-2, 1e-6};
    const char *folder = trajectory_of(kicked, "parameters: {pulse: 1}\ntime: 10.3\nsamples: 21\n"
                                               "grid: {width: {values: [1, 1e-2, 1e-6]}}");
    for (size_t i = 0; i < PD_COUNT(widths); i++)
        assert_history(folder, "x_dot", i, fmin(fmax((t - 5) / widths[i], 0), 1),
                       1e-14 / widths[i]);
}

static void a_square_wave_gives_a_triangle_wave(void **state)
{
    (void)state;
    const char *folder = trajectory_of(
        kicked, "parameters: {square: w}\ntime: 10.3\nsamples: 21\ngrid: {w: {values: [1, 50]}}");
    assert_history(folder, "x_dot", 0, fabs(remainder(t, 2 * M_PI)), 1e-12);
    assert_history(folder, "x_dot", 1, fabs(remainder(50 * t, 2 * M_PI)), 1e-10);
}

static void a_potential_that_is_switched_on_counts_as_work(void **state)
{
    (void)state;
    const char *folder =
        trajectory_of(kicked, "parameters: {lift: 3}\ninitial: {x: 1}\ntime: 4\nsamples: 17");
    assert_history(folder, "x", 0, 1 + 1.5 * pow(fmax(t - 2.1, 0), 2), 1e-12);
    assert_history(folder, "energy", 0, t < 2.1 ? 0 : -3, 1e-12);
    assert_history(folder, "energy_error_history", 0, 0, 1e-12);
}

/* ---- Switches in the state ---- */

static const char kinked[] =
    "coordinates: [x]\nparameters: {vee: 0, left: 0, right: 0, cliff: 0, rub: 0, drag: 0}\n"
    "hamiltonian: p_x^2/2 + vee*abs(x) + left/2*min(x, 0)^2 + right/2*max(x, 0)^2"
    " + if(x > 1, cliff, 0)\n"
    "forces: {x: -rub*x_dot/abs(x_dot) - drag*x_dot*abs(x_dot)}";

static void motion_in_a_vee_is_made_of_parabolas(void **state)
{
    (void)state;
    const char *folder = trajectory_of(kinked, "parameters: {vee: 1}\ntime: 20\nsamples: 48\n"
                                               "grid: {p_x: {values: [1, -1]}}");
    for (int i = 0; i < 2; i++)
        assert_history(folder, "x", i,
                       (1 - 2 * i) * remainder(t, 4) * (1 - fabs(remainder(t, 4)) / 2), 1e-12);
}

static void a_spring_may_be_stiffer_on_one_side(void **state)
{
    (void)state;
    const double period = M_PI + M_PI / 30;
    const char *folder = trajectory_of(
        kinked, "parameters: {right: 1, left: 900}\ninitial: {p_x: 0.5}\ntime: 10\nsamples: 201");
    assert_history(folder, "p_x", 0,
                   fmod(t, period) < M_PI ? cos(fmod(t, period)) / 2
                                          : -cos(30 * (fmod(t, period) - M_PI)) / 2,
                   USUAL_BOUND);
}

static void drag_opposes_either_direction(void **state)
{
    (void)state;
    const char *folder = trajectory_of(kinked, "parameters: {drag: 1}\ntime: 5\nsamples: 11\n"
                                               "grid: {p_x: {values: [2, -2]}}");
    assert_history(folder, "x", 0, log(1 + 2 * t), USUAL_BOUND);
    assert_history(folder, "x", 1, -log(1 + 2 * t), USUAL_BOUND);
}

/* Each half swing is about a centre of +-0.1, and loses 0.2 of amplitude. */
static double rubbed(double t)
{
    const double swings = floor(t / M_PI);
    return (0.95 - 0.2 * swings) * cos(t) + 0.1 * cos(M_PI * swings);
}

static void dry_friction_is_followed_to_rest(void **state)
{
    (void)state;
    static const char keys[] =
        "parameters: {left: 1, right: 1, rub: 0.1}\ninitial: {x: 1.05}\nevery: 0.5\ntime: ";
    const char *folder = trajectory_of(kinked, text_of("%s15", keys));
    assert_history(folder, "x", 0, rubbed(t), USUAL_BOUND);
    assert_history(folder, "energy_error_history", 0, 0, USUAL_BOUND);

    folder = trajectory_of(kinked, text_of("%s20", keys));
    assert_history(folder, "x", 0, rubbed(fmin(t, 4.9999999 * M_PI)),
                   USUAL_BOUND); /* it sticks at t = 5 pi */
}

static void a_cliff_in_the_potential_fails_those_that_meet_it(void **state)
{
    (void)state;
    const char *folder = trajectory_of(kinked, "parameters: {cliff: 0.2}\ntime: 3\nsamples: 4\n"
                                               "grid: {p_x: {values: [0.8, -0.8]}}");
    assert_true(read_variable(folder, "status").at[0] == PD_STATUS_FAILED);
    assert_history(folder, "x", 1, -0.8 * t, 1e-14);
}

/* Hertz's ball sinks to the depth (5 v^2 / 4)^(2/5), and leaves as fast as it came. */
static void a_contact_of_fractional_power_rebounds_on_time(void **state)
{
    (void)state;
    const double contact = 2 * pow(1.25, 0.4) * sqrt(M_PI) * tgamma(1.4) / tgamma(0.9);
    const char *folder = trajectory_of(
        "coordinates: [x]\nhamiltonian: p_x^2/2 + 0.4*max(-x, 0)^2.5",
        "initial: {p_x: -1}\ntime: 6\nsamples: 2\ngrid: {x: {values: [0, 1, 1e-20, -1e-20]}}");
    const series x = read_variable(folder, "x");
    assert_near(x.at[5], 6 - contact, 6 * USUAL_BOUND);
    assert_near(x.at[7], 6 - contact, 6 * USUAL_BOUND);
    assert_near(x.at[1], 6 - contact, 6 * USUAL_BOUND);
    assert_near(x.at[3], 5 - contact, 6 * USUAL_BOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damping_and_resonance_balance_their_work),
        cmocka_unit_test(the_step_follows_a_drive_of_any_frequency),
        cmocka_unit_test(a_bead_slides_on_a_turning_wire),
        cmocka_unit_test(a_string_of_changing_length_keeps_the_angular_momentum),
        cmocka_unit_test(no_pulse_is_too_short),
        cmocka_unit_test(a_square_wave_gives_a_triangle_wave),
        cmocka_unit_test(a_potential_that_is_switched_on_counts_as_work),
        cmocka_unit_test(motion_in_a_vee_is_made_of_parabolas),
        cmocka_unit_test(a_spring_may_be_stiffer_on_one_side),
        cmocka_unit_test(drag_opposes_either_direction),
        cmocka_unit_test(dry_friction_is_followed_to_rest),
        cmocka_unit_test(a_cliff_in_the_potential_fails_those_that_meet_it),
        cmocka_unit_test(a_contact_of_fractional_power_rebounds_on_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
