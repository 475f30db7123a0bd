/* The warnings and the summary's counts of members that failed, are inaccurate or changed their
 * step. Most tests make the rows themselves. */
#include "api/studies.h"
#include "api/warnings.h"
#include "engine/schema.h"
#include "support/work.h"

#define FLIPS "study: flip-time\nmodel: double-pendulum\ntime: 100\npicture: none\n"
#define GRID "grid: {q1: {values: [1, 2, 3]}, q2: {values: [0.25, 0.5]}}\n"

enum { MEMBERS = 6 };

typedef struct {
    double status, failure, error, step, stepping, event_time;
} made_row;

typedef struct {
    const pd_study *study;
    const made_row *members;
} made_tiles;

typedef struct {
    pd_text warnings, json, prose;
} said;

static pd_status read_tile(void *context, unsigned thread, pd_tile *tile, pd_error *failure)
{
    (void)thread;
    const made_tiles *made = context;
    const size_t size = pd_row_size(made->study);
    if (!pd_text_resize(&tile->rows, size * sizeof(double)))
        return pd_out_of_memory(failure);
    const made_row *member = &made->members[tile->number % MEMBERS];
    double *row = memset(tile->rows.data, 0, tile->rows.length);
    row[PD_ROW_STATUS] = member->status;
    row[PD_ROW_FAILURE] = member->failure;
    row[PD_ROW_ENERGY_SCALE] = 4;
    row[PD_ROW_ENERGY_ERROR] = 4 * member->error;
    row[PD_ROW_MEAN_STEP] = member->step ? member->step : 0.1;
    row[PD_ROW_STEPPING] = member->stepping;
    row[PD_ROW_EVENT_TIME] = member->event_time ? member->event_time : 100;
    tile->numerics = PD_OUR_NUMERICS;
    return PD_OK;
}

static void keep_warning(void *text, pd_severity severity, const char *message)
{
    if (severity == PD_WARNING)
        pd_text_print(text, "%s\n", message);
}

static const char *kept(pd_text *text)
{
    const char *copy = text_of("%s", pd_text_string(text));
    pd_text_free(text);
    return copy;
}

static const char *json, *prose;

/* Returns the warnings for a study whose members have these rows, and sets `json` and `prose`. */
static const char *warnings_for(const char *text, const made_row members[MEMBERS])
{
    pd_study *study = NULL;
    pd_result result;
    pd_member_counts counts;
    said found = {0};
    assert_ok(pd_study_parse("made.yaml", text, NULL, 0, NULL, &study, &error));
    pd_result_init_for(&result, study);
    assert_ok(pd_fill_result(study,
                             (pd_finished_tiles){&(made_tiles){study, members}, .read = read_tile},
                             &result, &counts, &error));
    pd_warn_of_members(study, &counts, &(pd_listener){keep_warning, &found.warnings});
    assert_ok(pd_derive_statistics(NULL, NULL, &result, &error));
    assert_ok(pd_summarise(&result, &found.json, &found.prose, &error));
    pd_result_close(&result);
    pd_study_free(study);
    json = kept(&found.json);
    prose = kept(&found.prose);
    return kept(&found.warnings);
}

static void each_failure_is_named_and_explained(void **state)
{
    (void)state;
    static const struct {
        pd_failure failure;
        const char *code, *remedy;
    } cases[] = {{PD_SINGULARITY, "singularity", "no step is short enough"},
                 {PD_OVERFLOW, "overflow", "a shorter `time`"},
                 {PD_ESCAPE_TO_INFINITY, "escape_to_infinity", "finite time; add `exits`"},
                 {PD_TOO_MANY_STEPS, "too_many_steps", "`integrator.max_steps`"},
                 {PD_CHATTER, "chatter", "smooth the kink"},
                 {PD_UNDEFINED_CONDITION, "undefined_condition", "surface is NaN"},
                 {PD_NEEDS_VARYING_STEP, "needs_varying_step", "leave out `method`"}};
    for (size_t i = 0; i < PD_COUNT(cases); i++) {
        const made_row failed = {PD_STATUS_FAILED, cases[i].failure, .error = 1};
        const char *out = warnings_for(FLIPS GRID, (made_row[MEMBERS]){[4] = failed, failed});
        assert_contains(out, "2 of 6 members failed: ");
        assert_contains(out, cases[i].remedy);
        assert_contains(out, text_of("(failure: %s; the first: q1 = 2, q2 = 0.5)", cases[i].code));
        assert_null(strstr(out, "energy error"));
    }
}

static void members_are_named_unambiguously(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {FLIPS "random: {count: 6, q1: {from: 1, to: 2}}", "first: member 4)"},
        {FLIPS "grid: {q2: {values: [7, 8]}}\nrandom: {count: 3, q1: {from: 1, to: 2}}",
         "first: q2 = 8, member 1)"},
        {FLIPS "grid: {q1: {values: [1, 2, 3, 3.1, 3.1000004, 4]}}", "first: q1 = 3.1000004)"}};
    const made_row members[MEMBERS] = {[4] = {PD_STATUS_FAILED, .failure = PD_CHATTER}};
    for (size_t i = 0; i < PD_COUNT(cases); i++)
        assert_contains(warnings_for(cases[i][0], members), cases[i][1]);
}

static void errors_are_judged_by_the_tolerance_and_the_steps(void **state)
{
    (void)state;
    const char *out =
        warnings_for(FLIPS GRID "keep: [flip_time]\nintegrator: {tolerance: 1e-9}",
                     (made_row[MEMBERS]){{.error = 1e-7},
                                         {.error = 1e-3, .step = 1e-6}, /* after 1e8 steps */
                                         {.error = 1e-3, .step = 1e-6, .event_time = 1e-3},
                                         {PD_STATUS_TIME_REACHED, .error = 1e-4},
                                         {.error = 0.5, .step = 1e-12},
                                         {.error = NAN}});
    assert_contains(out, "3 of 6 members have a relative energy error far beyond the tolerance of "
                         "1e-09, and the worst has 0.5 (q1 = 2, q2 = 0.5): ");
    assert_contains(out, "lower the tolerance");
    assert_json_contains(json, "\"inaccurate_members\": 3,");
    assert_contains(prose, "\n3 members had too large an energy error");
    assert_contains(warnings_for(FLIPS GRID, (made_row[MEMBERS]){{.error = INFINITY}}), "has inf");
}

static void given_steps_and_comparisons_warn_only_of_wrecks(void **state)
{
    (void)state;
    const made_row members[MEMBERS] = {{.error = 1e-3}, {.error = 0.05}, {.error = 0.9}};
    assert_contains(
        warnings_for(FLIPS GRID "integrator: {step: 0.1}", members),
        "2 of 6 members have a relative energy error above 0.01, and the worst has 0.9");
    assert_contains(warnings_for("study: energy\nmodel: double-pendulum\ntime: 1\n" GRID, members),
                    "1 of 6 members have a relative energy error above 0.1,");
}

static void the_summary_counts_changes_of_step(void **state)
{
    (void)state;
    assert_string_equal(warnings_for(FLIPS GRID, (made_row[MEMBERS]){{.error = 0}}), "");
    assert_json_contains(json, "\"shortened_members\": 0, \"varying_members\": 0");
    assert_null(strstr(prose, "went on"));
    const made_row varying = {.stepping = PD_VARYING_STEP};
    assert_string_equal(
        warnings_for(FLIPS GRID,
                     (made_row[MEMBERS]){varying, {.stepping = PD_SHORTENED_STEP}, varying}),
        "");
    assert_json_contains(json, "\"shortened_members\": 1, \"varying_members\": 2");
    assert_contains(prose, "\n1 member went on with a shortened step\n2 members went on with a "
                           "varying step, and from then on the integration was not symplectic\n");
}

/* Half of this map is mirror images, which count too. */
static void a_wrecked_map_warns_even_when_quiet(void **state)
{
    (void)state;
    scratch_file("wreck.yaml", FLIPS "integrator: {method: rk4, step: 0.2}\ngrid: {q1: {from: -pi, "
                                     "to: pi, count: 31}, q2: {from: -pi, to: pi, count: 31}}\n");
    const char *out = shell("\"$PENDULA\" run wreck.yaml --device cpu --quiet -o wreck");
    const series errors = read_variable(folder_named("wreck"), "energy_error");
    const series scales = read_variable(folder_named("wreck"), "energy_scale");
    size_t wrecked = 0;
    for (size_t i = 0; i < errors.count; i++)
        wrecked += errors.at[i] / scales.at[i] > 0.01;
    assert_true(wrecked > 100);
    assert_contains(out, text_of("warning: %zu of 961 members have a relative energy", wrecked));
    assert_contains(out, "leave out `step`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_is_named_and_explained),
        cmocka_unit_test(members_are_named_unambiguously),
        cmocka_unit_test(errors_are_judged_by_the_tolerance_and_the_steps),
        cmocka_unit_test(given_steps_and_comparisons_warn_only_of_wrecks),
        cmocka_unit_test(the_summary_counts_changes_of_step),
        cmocka_unit_test(a_wrecked_map_warns_even_when_quiet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
