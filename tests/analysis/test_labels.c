/* The text that figures show, and the refusals of `labels` and `limits`.
 * tests/python/test_limits.py compares the pixels of limited figures with the data. */
#include <stdlib.h>

#include "analysis/labels.h"
#include "api/studies.h"
#include "study/plan.h"
#include "support/image.h"
#include "support/work.h"

#define PENDULUM "model: double-pendulum\ntime: 3\n"
#define FLIPS                     \
    "study: flip-time\n" PENDULUM \
    "grid: {q1: {from: -3, to: 3, count: 8}, q2: {from: -3, to: 3, count: 8}}\n"
#define MOTION "study: trajectory\n" PENDULUM "list: [{q1: 1}, {q1: 2}]\n"
#define SPRING "coordinates: [x]\nparameters: {k: 1}\n"
#define ENERGY "# A spring.\nhamiltonian: p_x^2/2 + k*x^2/2\n"
#define SWING "study: trajectory\nmodel: model.yaml\ninitial: {x: 1}\ntime: 1\npicture: {dpi: 30}\n"

/* ---- The drawn text. The linker sends each line through here, on its way to Cairo. ---- */

static pd_text drawn;

void __real_pd_fonts_show_line(const pd_fonts *fonts, cairo_t *cairo, double size);

void __wrap_pd_fonts_show_line(const pd_fonts *fonts, cairo_t *cairo, double size)
{
    pd_text_print(&drawn, "|%s|", pd_text_string(&fonts->displayed));
    __real_pd_fonts_show_line(fonts, cairo, size);
}

/* The lines since the last call, each between bars. */
static const char *take_lines(void)
{
    const char *lines = text_of("%s", pd_text_string(&drawn));
    pd_text_free(&drawn);
    return lines;
}

static const char *lines_of(job given)
{
    take_lines();
    run_job(given);
    return take_lines();
}

static pd_status render(const char *folder, const char *setting)
{
    char *report = NULL;
    take_lines();
    const pd_status status = pd_render(folder, &setting, 1, NULL, &report, &error);
    free(report);
    return status;
}

#define expect_lines(lines, ...) check_lines(lines, true, (const char *[]){__VA_ARGS__, NULL})
#define expect_none(lines, ...) check_lines(lines, false, (const char *[]){__VA_ARGS__, NULL})

static void check_lines(const char *lines, bool are_wanted, const char *const *parts)
{
    for (; *parts; parts++)
        if ((strstr(lines, *parts) != NULL) != are_wanted)
            fail_msg("\"%s\" is %s %s", *parts, are_wanted ? "not in" : "in", lines);
}

/* ---- Labels ---- */

static void shipped_models_have_symbols(void **state)
{
    (void)state;
    const char *lines = lines_of((job){.study = FLIPS});
    expect_lines(lines, "|θ₁ (rad)|", "|θ₂ (rad)|", "m₁ = 1, m₂ = 1", "|flip time (s)|");
    expect_none(lines, "q1", "m1");
    lines = lines_of((job){.study = MOTION});
    expect_lines(lines, "|θ₂ (rad)|", "|dθ₁/dt (rad/s)|", "|θ₁ = 2|");
    expect_none(lines, "q1", "q2");
}

static void the_users_labels_come_first_and_are_plain_text(void **state)
{
    (void)state;
    const char *folder =
        run_job((job){.study = FLIPS "picture: {labels: {q2: β, inner: top}}"}).folder;
    assert_ok(render(folder, "picture.labels.flip_time=<b>T</b> &amp; %s"));
    expect_lines(take_lines(), "|θ₁ (rad)|", "|β (rad)|", "|<b>T</b> &amp; %s (s)|",
                 "Flips of top or");

    const char *lines = lines_of((job){.study = MOTION "picture: {labels: {q1: upper arm, t: τ}}"});
    expect_lines(lines, "|upper arm (rad)|", "|d(upper arm)/dτ (rad/s)|", "|dθ₂/dτ (rad/s)|",
                 "|upper arm = 2|", "|τ (s)|", "Up to τ = 3 s");
    expect_none(lines, "θ₁", "|time");
}

/* The limits lie far from the values, so that a tick shows that they apply. */
static void every_study_takes_labels_and_limits(void **state)
{
    (void)state;
    const struct {
        const char *study, *picture, *parts[5];
    } cases[] = {
        {"study: escape-time\n" PENDULUM
         "grid: {q1: {from: -3, to: 3, count: 8}}\nexits: {fast: q1_dot > 3}",
         "labels: {fast: quick, exit: way, escape_time: T}, limits: {escape_time: [7, 7000]}",
         {"|quick|", "|way:|", "|T (s)|", "|1000|"}},
        {"study: lyapunov\n" PENDULUM "indicators: [spectrum]\ninitial: {q1: 2}",
         "labels: {spectrum: μ}, limits: {spectrum: [0, 7000]}",
         {"|μ (1/s)|", "|μ₂: ", "|6000|"}},
        {"study: energy\n" PENDULUM "initial: {q1: 2}",
         "labels: {energy_error: ΔE, evaluations: N}, limits: {evaluations: [1e20, 1e24]}",
         {"|ΔE|", "|N|", "|10²²|"}},
        {"study: poincare\n" PENDULUM "initial: {q1: 1}\nsection: {surface: q1 - 1e-3*m1}",
         "labels: {p2: L}, limits: {p2: [0, 7000]}",
         {"|L|", "|θ₁ − 1e−3*m₁ = 0, upwards|", "|6000|"}},
        {"study: measure\n" PENDULUM
         "grid: {q1: {from: -3, to: 3, count: 8}}\nrecord: {top: {max: q2}}",
         "labels: {top: peak}, limits: {q1: [-1, 20*pi]}",
         {"|peak", " θ₂|", "|20π|"}},
        {MOTION "record: {v: q1_dot}\nevery: 1\nanimation: gif",
         "labels: {v: speed, trace_x: ξ, t: τ}, limits: {v: [0, 7000]}",
         {"|speed|", "|ξ|", "|τ = 3", "|6000|"}},
        {"study: periodic-orbits\nmodel: driven-pendulum\nsection: {period: 2*pi/w}\ntime: 10\n"
         "parameters: {torque: 0.1}",
         "labels: {theta: φ}, limits: {p_theta: [0, 7000]}",
         {"|φ (rad)|", "2*pi/ω|", "|6000|"}},
        {"study: basins\nmodel: driven-pendulum\nsection: {period: 2*pi/w}\ntime: 300\n"
         "parameters: {torque: 0.1}\ngrid: {theta: {from: -1, to: 1, count: 4}}",
         "labels: {settling_time: T}, limits: {basin_fraction: [0, 7000]}",
         {"|θ (rad)|", "|T (s)|", "|6000|"}}};
    for (size_t i = 0; i < PD_COUNT(cases); i++) {
        const char *study = text_of("%s\npicture: {dpi: 30, %s}", cases[i].study, cases[i].picture);
        check_lines(lines_of((job){.study = study}), true, cases[i].parts);
    }
}

static void a_zooms_film_takes_labels_and_starts_from_the_whole_grid(void **state)
{
    (void)state;
#define ZOOM FLIPS "zoom: {at: [2, 1], by: 4, frames: 2}\npicture: {dpi: 30, labels: {q2: β}"
    const char *whole = run_job((job){.study = ZOOM "}"}).folder;
    expect_lines(take_lines(), "Diving in at θ₁ = 2, β = 1");
    const char *cropped =
        run_job((job){.study = ZOOM ", limits: {q1: [0, 3], q2: [-1, 0]}}"}).folder;
    shell("cmp %s/zoom.png %s/zoom.png", whole, cropped);
}

static void a_loaded_study_gives_the_same_labels(void **state)
{
    (void)state;
    const char *const cases[][2] = {{"q1", "θ₁"},        {"q2", "β"},
                                    {"q2_dot", "dβ/dt"}, {"initial_q1", "initial θ₁"},
                                    {"g", "g"},          {"Q1", "Q1"}};
    pd_study *study = NULL;
    pd_picture_options picture;
    assert_ok(pd_study_parse("job.yaml", "picture: {labels: {q2: β}}\n" FLIPS, NULL, 0, NULL,
                             &study, &error));
    assert_ok(pd_picture_options_read(study->root->children[0], &picture, &error));
    for (size_t i = 0; i < PD_COUNT(cases); i++)
        assert_string_equal(pd_label_of(study->model, &picture, cases[i][0]).text, cases[i][1]);
    pd_study_free(study);
}

/* ---- A model's labels decide no number ---- */

static const char *identity_with(const char *model)
{
    pd_study *study = NULL;
    pd_digits identity;
    scratch_file("model.yaml", model);
    assert_ok(pd_study_load(scratch_file("job.yaml", SWING).text, NULL, 0, NULL, &study, &error));
    assert_true(pd_study_identify(study, &identity));
    pd_study_free(study);
    return text_of("%s", identity.text);
}

static void labels_are_no_part_of_the_identity(void **state)
{
    (void)state;
    const char *const labelled[] = {"labels: {x: ξ}\n" SPRING ENERGY,
                                    SPRING "labels:\n  x: ξ\n\n  # stiffness\n  k: κ\n" ENERGY,
                                    SPRING ENERGY "Labels: {x: ξ,\n  k: κ}"};
    for (size_t i = 0; i < PD_COUNT(labelled); i++)
        assert_string_equal(identity_with(labelled[i]), identity_with(SPRING ENERGY));

        /* What shares the labels' lines still counts. */
#define ON_ONE_LINE "{coordinates: [x], labels: {x: %s}, hamiltonian: p_x^2 + x^%d}"
#define ANCHORED "coordinates: [x]\nlabels: {x: &h p_x^2 + x^%d}\nhamiltonian: *h\n"
    const char *first = identity_with(text_of(ON_ONE_LINE, "a", 2));
    assert_string_equal(identity_with(text_of(ON_ONE_LINE, "b", 2)), first);
    assert_string_not_equal(identity_with(text_of(ON_ONE_LINE, "a", 4)), first);
    assert_string_not_equal(identity_with(text_of(ANCHORED, 2)),
                            identity_with(text_of(ANCHORED, 4)));
}

static void new_labels_redraw_a_finished_run(void **state)
{
    (void)state;
    const char *folder = run_job((job){SWING, .model = SPRING ENERGY "labels: {x: ξ}"}).folder;
    assert_ok(render(folder, "picture.labels.k=κ"));
    expect_lines(take_lines(), "|ξ|", "κ = 1");
    const finished_job again =
        run_job((job){SWING, SPRING ENERGY "labels: {x: η}", .folder = folder});
    assert_contains(text_of("%s%s", again.report, again.remarks), "already there");
    expect_lines(take_lines(), "|η|", "|dη/dt|", "k = 1");
}

static void a_model_may_still_have_a_quantity_named_labels(void **state)
{
    (void)state;
    identity_with("coordinates: [x]\nparameters: {labels: 1}\nhamiltonian: p_x^2 + labels*x^2\n"
                  "labels: {labels: L}");
}

static void a_released_result_gets_the_symbols(void **state)
{
    (void)state;
    shell("tar -xzf '" PD_SOURCE_DIR "/tests/released/77b3998.tar.gz' result");
    assert_ok(render(folder_named("result"), "picture.labels.q2=β"));
    expect_lines(take_lines(), "|θ₁ (rad)|", "|β (rad)|");
}

/* ---- The caption and the legend ---- */

static size_t height_after(const char *folder, const char *picture)
{
    assert_ok(render(folder, text_of("picture={dpi: 72, %s}", picture)));
    const image figure = read_image(folder, "flip_time.png");
    free(figure.bytes);
    expect_clear_borders(folder, "flip_time.png\n");
    return figure.height;
}

static void the_caption_and_the_legend_give_their_room_back(void **state)
{
    (void)state;
    const char *folder = run_job((job){.study = FLIPS}).folder;
    const size_t whole = height_after(folder, "caption: true");
    expect_lines(take_lines(), "|cannot flip|", "tolerance");
    assert_true(height_after(folder, "legend: false") + 13 <= whole);
    expect_none(take_lines(), "|cannot flip|");
    const size_t without_caption = height_after(folder, "caption: false");
    expect_none(take_lines(), "tolerance", "members");
    assert_true(without_caption + 21 <= whole);
    assert_true(height_after(folder, "caption: false, legend: false") + 19 <= without_caption);
    expect_lines(take_lines(), "|flip time (s)|");

    expect_none(lines_of((job){.study = FLIPS "picture: {caption: false, legend: false}"}),
                "|cannot flip|", "tolerance");
}

/* ---- Refusals ---- */

static void bad_labels_and_limits_are_refused_before_the_run_and_after_it(void **state)
{
    (void)state;
    const char *study =
        "study: flip-time\n" PENDULUM
        "grid: {q1: {values: [1, 2]}, m2: {from: 1, to: 4, count: 2, scale: log}}\n";
    const char *const cases[][2] = {
        {"{labels: {fliptime: T}}",
         "unknown name 'fliptime' in 'labels'; did you mean 'flip_time'?"},
        {"{labels: {Q1: a}}", "did you mean 'q1'?"},
        {"{labels: {lyapunov: a}}", "unknown name 'lyapunov'"},
        {"{labels: [a]}", "should be a mapping"},
        {"{labels: {q1: [a]}}", "'q1' is a list"},
        {"{labels: {q1: ''}}", "has 0 bytes"},
        {text_of("{labels: {q1: %0101d}}", 0), "has 101 bytes"},
        {"{limits: {tme: [1, 2]}}", "unknown name 'tme' in 'limits'; did you mean 'time'?"},
        {"{limits: [0, 1]}", "should be a mapping"},
        {"{limits: {q1: [1]}}", "q1 takes two numbers"},
        {"{limits: {q1: [0, m1]}}", "m1"},
        {"{limits: {q1: [2, 1]}}", "lower limit first"},
        {"{limits: {q1: [-1e308, 1e308]}}", "overflows"},
        {"{limits: {q1: [1.1, 1.9]}}", "no value of q1 from 1.1 to 1.9"},
        {"{limits: {m2: [5, 6]}}", "outside the grid, whose m2 runs from 1 to 4"},
        {"{limits: {m2: [0, 2]}, scale: linear}", "m2 has a logarithmic axis"},
        {"{limits: {flip_time: [0, 2]}}", "positive lower limit, or `scale: linear`"},
        {"{caption: maybe}", "true or false"},
        {"{legend: below}", "true or false"}};
    const char *folder = run_job((job){.study = study}).folder;
    for (size_t i = 0; i < PD_COUNT(cases); i++) {
        assert_refused((job){.study = text_of("%spicture: %s", study, cases[i][0])},
                       "job.yaml:5:", cases[i][1]);
        assert_int_equal(render(folder, text_of("picture=%s", cases[i][0])), PD_BAD_INPUT);
        assert_contains(error.message, "--set picture=");
        assert_contains(error.message, cases[i][1]);
    }
    assert_int_equal(render(folder, "picture.labels.q3=a"), PD_BAD_INPUT);
    assert_contains(error.message, "--set picture.labels.q3=a: unknown name 'q3'");
    assert_ok(render(folder, "picture={limits: {flip_time: [0, 2]}, scale: linear}"));

    pd_text many = {0};
    for (int i = 0; i <= PD_MAX_LIMITS; i++)
        pd_text_print(&many, "a%d: [0, 1], ", i);
    assert_refused((job){.study = text_of("%spicture: {limits: {%s}}", study, many.data)},
                   "at most 128");
    pd_text_free(&many);
}

static void a_models_bad_labels_are_refused(void **state)
{
    (void)state;
    assert_refused(((job){SWING, .model = SPRING ENERGY "labels: {xdot: v}"}),
                   "model.yaml:5:", "did you mean 'x_dot'?");
    assert_refused(((job){SWING, .model = SPRING ENERGY "labels: {x: }"}),
                   "model.yaml:5:", "empty");
}

static void limits_that_a_chosen_scale_cannot_show_are_refused(void **state)
{
    (void)state;
    const char *folder = run_job((job){.study = MOTION}).folder;
    assert_int_equal(render(folder, "picture={scale: log, limits: {energy_error: [0, 1]}}"),
                     PD_BAD_INPUT);
    assert_contains(error.message, "energy_error has a logarithmic axis");
}

static void limits_without_an_axis_get_a_warning(void **state)
{
    (void)state;
    const char *remarks =
        run_job((job){.study = FLIPS "picture: {limits: {q1: [0, 1], m1: [0, 1]}}"}).remarks;
    assert_contains(remarks, "warning: picture.limits.m1 has no effect");
    assert_null(strstr(remarks, "limits.q1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shipped_models_have_symbols),
        cmocka_unit_test(the_users_labels_come_first_and_are_plain_text),
        cmocka_unit_test(every_study_takes_labels_and_limits),
        cmocka_unit_test(a_zooms_film_takes_labels_and_starts_from_the_whole_grid),
        cmocka_unit_test(a_loaded_study_gives_the_same_labels),
        cmocka_unit_test(labels_are_no_part_of_the_identity),
        cmocka_unit_test(new_labels_redraw_a_finished_run),
        cmocka_unit_test(a_model_may_still_have_a_quantity_named_labels),
        cmocka_unit_test(a_released_result_gets_the_symbols),
        cmocka_unit_test(the_caption_and_the_legend_give_their_room_back),
        cmocka_unit_test(bad_labels_and_limits_are_refused_before_the_run_and_after_it),
        cmocka_unit_test(a_models_bad_labels_are_refused),
        cmocka_unit_test(limits_that_a_chosen_scale_cannot_show_are_refused),
        cmocka_unit_test(limits_without_an_axis_get_a_warning),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pd_text_free(&drawn);
    return failures;
}
