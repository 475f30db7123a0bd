/* Constraints and contacts in models of a user's own, against closed forms and invariants. */
#include "result/result.h"
#include "support/mechanism.h"

/* The quarter period of a unit pendulum released at `angle`, by the arithmetic-geometric mean. */
static double quarter_period(double angle)
{
    double a = 1, b = cos(angle / 2);
    for (int i = 0; i < 10; i++) {
        const double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    return M_PI / (2 * a);
}

/* ---- Constraints ---- */

static void a_rod_keeps_its_length_and_shows_its_tension(void **state)
{
    (void)state;
    const char *folder = exact_motion(
        ROD, text_of("time: %s\nsamples: 401", pd_number(400 * quarter_period(1)).text));
    assert_history(folder, "x", 0, sin(1) * cos(M_PI / 2 * (double)sample), 1e-11);
    assert_history(folder, "constraint_force", 0, -2 * (sample % 2 ? 3 - 2 * cos(1) : cos(1)),
                   1e-11);
    assert_history(folder, "constraint_residual", 0, 0, 1e-15);
    const series x = read_variable(folder, "x"), y = read_variable(folder, "y"),
                 u = read_variable(folder, "x_dot"), v = read_variable(folder, "y_dot");
    for (size_t i = 0; i < x.count; i++)
        assert_near(x.at[i] * u.at[i] + y.at[i] * v.at[i], 0, 1e-15);
}

static void a_moving_pivot_carries_the_swing_along_and_its_work_is_counted(void **state)
{
    (void)state;
    const char *folder =
        exact_motion(ROD, text_of("parameters: {u: 3}\ninitial: {x_dot: 3}\ntime: %s\nsamples: 9",
                                  pd_number(8 * quarter_period(1)).text));
    assert_history(folder, "x", 0, 3 * t + sin(1) * cos(M_PI / 2 * (double)sample), 1e-12);
    assert_history(folder, "energy_error_history", 0, 0, 1e-12);
}

/* The bob swings freely, or rebounds from a wall at the bottom, or comes to lean on a wall. */
static void the_adaptive_method_holds_constraints_and_contacts(void **state)
{
    (void)state;
    const char *keys = text_of("integrator: {method: adaptive}\ntime: %s\nsamples: 41\n"
                               "list: [{w: -9, e: 1}, {w: 0, e: 1}, {w: 0.6, e: 0}]",
                               pd_number(40 * quarter_period(1)).text);
    const char *folder = trajectory_of(ROD, keys);
    assert_history(folder, "x", 0, sin(1) * cos(M_PI / 2 * (double)sample), 1e-10);
    assert_history(folder, "x", 1, sin(1) * fabs(cos(M_PI / 2 * (double)sample)), 1e-10);
    assert_history(folder, "x", 2, sample ? 0.6 : sin(1), 1e-14);
    for (int member = 0; member < 3; member++)
        assert_history(folder, "constraint_residual", member, 0, 1e-15);
    assert_near(last_of(folder, "contact_force"), 2 * 0.6 / 0.8, 1e-12);
}

static double miss_after_a_swing(const char *method, int steps)
{
    const char *time = text_of("%s", pd_number(quarter_period(1)).text);
    const job swing = study_of(
        "trajectory", ROD,
        text_of("samples: 2\ntime: %s\nintegrator: {%s, step: %s/%d}", time, method, time, steps));
    return fabs(last_of(run_job(swing).folder, "x"));
}

static void halving_the_step_shows_the_order(void **state)
{
    (void)state;
    assert_near(log2(miss_after_a_swing("order: 6", 8) / miss_after_a_swing("order: 6", 16)), 6,
                0.1);
    assert_near(
        log2(miss_after_a_swing("method: rk4", 64) / miss_after_a_swing("method: rk4", 128)), 4,
        0.1);
}

/* The step is so long that the error is far above round-off. */
static void the_energy_error_stays_bounded(void **state)
{
    (void)state;
    const job swings = study_of("trajectory", ROD,
                                "integrator: {order: 6, step: 0.5}\ntime: 20000\nsamples: 2001");
    const series errors = read_variable(run_job(swings).folder, "energy_error_history");
    double early = 0, late = 0;
    for (size_t i = 0; i < 200; i++) {
        early = fmax(early, fabs(errors.at[i]));
        late = fmax(late, fabs(errors.at[errors.count - 1 - i]));
    }
    assert_true(early > 1e-9 && late < 1.5 * early);
}

/* ---- Assembly ---- */

static void what_is_not_given_moves_as_little_as_it_can(void **state)
{
    (void)state;
    const char *folder = exact_motion(ROD, "time: 1\ninitial: {y: 0.6, y_dot: 2}\nguess: {x: -5}");
    assert_near(first_of(folder, "x"), -0.8, 1e-15);
    assert_near(first_of(folder, "x_dot"), 1.5, 1e-15);
    const job again = {.study = read_text(text_of("%s/study.yaml", folder)),
                       .model = ROD,
                       .settings = {"model=model.yaml"}};
    assert_same_bits(read_variable(run_job(again).folder, "x"), read_variable(folder, "x"));

    /* With no coordinate given, the nearest point is the foot of the perpendicular. */
    const char *unheld = text_of("coordinates: [x, y]\nparameters: {w: -9, e: 1, u: 0, g: 1}\n%s",
                                 strstr(ROD, "gravity"));
    folder = exact_motion(unheld, "time: 1\nguess: {x: 3, y: 4, x_dot: 1}");
    assert_near(first_of(folder, "x"), 0.6, 1e-12);
    assert_near(first_of(folder, "y_dot"), -0.6 * 0.8, 1e-12);
}

static void a_sweep_marks_what_cannot_start(void **state)
{
    (void)state;
    const char *folder = exact_motion(ROD, "time: 1\nsamples: 2\nparameters: {w: 0}\n"
                                           "initial: {energy: -1}\nsolve_for: p_x\n"
                                           "grid: {x: {values: [0.6, 1.1, -0.6, 0.9]}}");
    const series status = read_variable(folder, "status");
    for (size_t i = 0; i < status.count; i++)
        assert_int_equal(status.at[i], i ? PD_STATUS_NO_INITIAL_STATE : PD_STATUS_OK);
    assert_near(first_of(folder, "x_dot"), 0.8 * sqrt(0.6), 1e-14);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const char *const in_study[][3] = {
        {"four-bar", "parameters: {l4: 9}", "'loop_x'"},
        {"four-bar", "initial: {q1: 1, q2: 1, q3: 1}", "cannot be assembled"},
        {"four-bar", "initial: {q1_dot: 1, q2_dot: 7}", "break the constraint"},
        {"four-bar", "integrator: {method: gauss}", "use lobatto"},
        {"dome", "integrator: {method: splitting}", "lasting contacts"},
        {"dome", "guess: {x: 1}", "with constraints"},
        {"dome", "initial: {y: 0.99}", "inside the contact 'dome'"},
        {"bouncing-ball", "parameters: {e: 1.2}", "'floor' comes to 1.2"},
        {"double-pendulum", "impacts: 5", "no contacts"}};
    for (size_t i = 0; i < PD_COUNT(in_study); i++)
        assert_refused(
            study_of("trajectory", in_study[i][0], text_of("%s\ntime: 1", in_study[i][1])),
            "job.yaml:4", in_study[i][2]);

    static const char *const in_model[][2] = {
        {"constraints: {one: x - y, two: 2*y - 2*x}", "'two' is redundant"},
        {"constraints: {one: x, two: y, three: x + y}", "'three' is redundant"},
        {"constraints: {one: x_dot^2}", "not linear in the rates"},
        {"constraints: {one: t - 1}", "no coordinate"},
        {"contacts: {one: {gap: y >= 0}}", "no condition"},
        {"constraints: {one: x = y}", "as a - b"},
        {"contacts: {one: {restitution: 1}}", "needs a 'gap'"},
        {"contacts: {one: {gap: x, restitution: -0.1}}", "from 0"},
        {"contacts: {one: {gap: x, restitution: y}}", "only parameters"}};
    for (size_t i = 0; i < PD_COUNT(in_model); i++) {
        const char *model =
            text_of("coordinates: [x, y]\nlagrangian: x_dot^2 + y_dot^2\n%s", in_model[i][0]);
        assert_refused(study_of("trajectory", model, "time: 1"), "model.yaml:3", in_model[i][1]);
    }
    assert_refused(study_of("flip-time", ROD "arms: {rod: 'atan2(x, -y)'}", "time: 1"),
                   "model.yaml:9", "never passes over the top");
}

/* ---- Contacts ---- */

/* Otherwise the whole study would be computed, and then have no result. */
static void coordinates_whose_impacts_would_share_a_name_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"impulse", "'impact_impulse'"},
                                           {"x_dot_after", "'impact_x_dot_after'"}};
    for (size_t i = 0; i < PD_COUNT(cases); i++) {
        const char *model = text_of("coordinates: [x, %s]\nlagrangian: x_dot^2 + %s_dot^2\n"
                                    "contacts: {wall: {gap: 1 - x}}",
                                    cases[i][0], cases[i][0]);
        assert_refused(study_of("trajectory", model, "time: 1"), "job.yaml:", cases[i][1],
                       "rename");
    }
}

static void a_rod_rebounds_from_a_wall(void **state)
{
    (void)state;
    const char *folder = exact_motion(ROD, "parameters: {w: 0, e: 0.5}\ntime: 30");
    const series time = read_variable(folder, "impact_time"),
                 impulse = read_variable(folder, "impact_impulse");
    double speed = 2 * sin(0.5), expected = quarter_period(1);
    for (size_t i = 0; i < 9; i++) {
        assert_near(time.at[i], expected, 1e-11);
        assert_near(impulse.at[i], 2 * 1.5 * speed, 1e-13);
        speed /= 2;
        expected += 2 * quarter_period(2 * asin(speed / 2));
    }
}

static void a_rod_comes_to_lean_on_a_wall(void **state)
{
    (void)state;
    const char *folder = exact_motion(ROD, "parameters: {w: 0.6, e: 0.7}\ntime: 30");
    assert_near(last_of(folder, "x"), 0.6, 1e-15);
    assert_near(last_of(folder, "contact_force"), 2 * 0.6 / 0.8, 1e-14);
    assert_near(last_of(folder, "constraint_force"), -2 / 0.8, 1e-14);
    assert_near(first_of(folder, "energy_error"), 0, 1e-13);
}

static void check_final_rates(const char *keys, double a, double b, double c)
{
    const char *folder = exact_motion(BALLS, text_of("time: 2\nsamples: 2\n%s", keys));
    assert_near(last_of(folder, "a_dot"), a, 1e-14);
    assert_near(last_of(folder, "b_dot"), b, 1e-14);
    assert_near(last_of(folder, "c_dot"), c, 1e-14);
}

static void several_contacts_at_once_follow_the_law(void **state)
{
    (void)state;
    static const char cradle[] = "initial: {a: 10, b: 12, c: 13, a_dot: 1}\n",
                      pincer[] = "initial: {a: 10, b: 12, c: 14, a_dot: 1, c_dot: -1}\n";
    check_final_rates(cradle, 0, 0, 1);
    check_final_rates(text_of("%sparameters: {e: 0, f: 0}", cradle), 1.0 / 3, 1.0 / 3, 1.0 / 3);
    check_final_rates(pincer, -1, 0, 1);
    check_final_rates(text_of("%sparameters: {e: 0.5, f: 0.25}", pincer), -0.5, 0.25, 0.25);
}

/* All three touch each other and the table, with any rates, masses and restitutions. */
static void no_impact_adds_energy(void **state)
{
    (void)state;
    const char *folder = exact_motion(
        BALLS,
        "time: 1\nsamples: 2\ninitial: {a: 0, b: 1, c: 2}\nrandom: {count: 2000,\n"
        "  a_dot: {mean: -1, sigma: 1}, b_dot: {mean: -2, sigma: 1}, c_dot: {mean: -3, sigma: 1},\n"
        "  e: {from: 0, to: 1}, f: {from: 0, to: 1}, m: {from: 0.01, to: 100, scale: log}}");
    const series energy = read_variable(folder, "energy"),
                 gap = read_variable(folder, "contact_gap"),
                 errors = read_variable(folder, "energy_error");
    for (size_t i = 0; i < errors.count; i++) {
        assert_true(energy.at[2 * i + 1] <= energy.at[2 * i] * (1 + 1e-14));
        assert_near(errors.at[i], 0, 1e-13 * energy.at[2 * i]);
    }
    for (size_t i = 0; i < gap.count; i++)
        assert_true(gap.at[i] > -1e-13);
}

static void a_pile_settles_and_carries_its_weight(void **state)
{
    (void)state;
    const char *folder = exact_motion(BALLS, "parameters: {g: 10, e: 0.5, f: 0.6, m: 3}\n"
                                             "initial: {a: 1, b: 3, c: 5}\ntime: 10\nsamples: 2");
    const series force = read_variable(folder, "contact_force");
    assert_near(force.at[3], 50, 1e-12);
    assert_near(force.at[4], 40, 1e-12);
    assert_near(force.at[5], 10, 1e-12);
    assert_near(last_of(folder, "c"), 2, 1e-14);
}

/* The table falls away once it slows faster than gravity would: at sin t = 1/2. */
static void a_shaking_table_throws_a_ball(void **state)
{
    (void)state;
    const char *folder = exact_motion(
        BALLS, "parameters: {g: 1, A: 2, f: 0}\ninitial: {a: 0, a_dot: 2, b: 500, c: 600}\n"
               "time: 20");
    const series release = read_variable(folder, "release_time");
    assert_int_equal(release.count, 4);
    for (size_t i = 0; i < release.count; i++)
        assert_near(release.at[i], M_PI / 6 + 2 * M_PI * (double)i, 1e-12);
    const double landing = first_of(folder, "impact_time"), flight = landing - M_PI / 6;
    assert_near(1 + sqrt(3) * flight - flight * flight / 2, 2 * sin(landing), 1e-12);
    assert_near(first_of(folder, "energy_error"), 0, 1e-11);
}

/* At the kink the bead meets the far side at 60 degrees, and keeps half of its speed. */
static void a_kink_in_a_lasting_contact_is_an_impact(void **state)
{
    (void)state;
    const char *folder =
        exact_motion("coordinates: [x, y]\nbodies: {bead: {mass: 1, at: [x, y]}}\ngravity: 2\n"
                     "contacts: {vee: {gap: y - abs(x)/sqrt(3), restitution: 0}}",
                     "initial: {x: sqrt(3), y: 1}\ntime: 4.5");
    const series time = read_variable(folder, "impact_time");
    assert_int_equal(time.count, 2);
    assert_near(time.at[0], 2, 1e-13);
    assert_near(time.at[1], 4, 1e-13);
}

static void a_bead_falls_off_a_step(void **state)
{
    (void)state;
    const char *folder =
        exact_motion("coordinates: [x, y]\nbodies: {bead: {mass: 1, at: [x, y]}}\ngravity: 2\n"
                     "contacts: {stair: {gap: 'y + if(x < 0, 0, 1)', restitution: 0}}",
                     "initial: {x: -1, x_dot: 1}\ntime: 3");
    assert_near(first_of(folder, "release_time"), 1, 1e-14);
    assert_near(first_of(folder, "impact_time"), 2, 1e-14);
}

static void a_full_list_is_reported(void **state)
{
    (void)state;
    const finished_job done = run_job(study_of(
        "trajectory", BALLS,
        EXACT "parameters: {g: 2}\ninitial: {a: 1, b: 900, c: 990}\ntime: 20\nimpacts: 3"));
    assert_contains(done.remarks, "first 3 of up to 10 impacts");
    assert_near(last_of(done.folder, "impact_time"), 5, 1e-13);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rod_keeps_its_length_and_shows_its_tension),
        cmocka_unit_test(a_moving_pivot_carries_the_swing_along_and_its_work_is_counted),
        cmocka_unit_test(the_adaptive_method_holds_constraints_and_contacts),
        cmocka_unit_test(halving_the_step_shows_the_order),
        cmocka_unit_test(the_energy_error_stays_bounded),
        cmocka_unit_test(what_is_not_given_moves_as_little_as_it_can),
        cmocka_unit_test(a_sweep_marks_what_cannot_start),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(coordinates_whose_impacts_would_share_a_name_are_refused),
        cmocka_unit_test(a_rod_rebounds_from_a_wall),
        cmocka_unit_test(a_rod_comes_to_lean_on_a_wall),
        cmocka_unit_test(several_contacts_at_once_follow_the_law),
        cmocka_unit_test(no_impact_adds_energy),
        cmocka_unit_test(a_pile_settles_and_carries_its_weight),
        cmocka_unit_test(a_shaking_table_throws_a_ball),
        cmocka_unit_test(a_kink_in_a_lasting_contact_is_an_impact),
        cmocka_unit_test(a_bead_falls_off_a_step),
        cmocka_unit_test(a_full_list_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
