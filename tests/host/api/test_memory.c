/* Studies from the caller's arrays, and results in memory. */
#include <pthread.h>
#include <stdlib.h>

#include "support/work.h"

#define QUARTER_PERIODS                                                  \
    "study: escape-time\ntime: 9\nexits: {down: x < 0}\npicture: none\n" \
    "model: {coordinates: [x], parameters: {g: 1}, lagrangian: x_dot^2/2 + g*cos(x)}"

static const double amplitudes[] = {0.1, 1, 2, 3}, gravities[] = {1, 4};

static pd_status create(const pd_study_array *arrays, size_t count, pd_study **study)
{
    const pd_study_source source = {"swings", QUARTER_PERIODS, .arrays = arrays, count};
    return pd_study_create(&source, study, &error);
}

static pd_study *swings(void)
{
    const pd_study_array arrays[] = {{"list.x", amplitudes, 4}, {"grid.g", gravities, 2}};
    pd_study *study = NULL;
    assert_ok(create(arrays, 2, &study));
    return study;
}

static const pd_dataset_variable *find(const pd_dataset *dataset, const char *name)
{
    for (size_t i = 0; i < dataset->variable_count; i++)
        if (strcmp(dataset->variables[i].name, name) == 0)
            return &dataset->variables[i];
    fail_msg("there is no %s", name);
    return NULL;
}

/* A quarter period is pi / (2 sqrt(g) AGM(1, cos(amplitude / 2))). Frees the dataset. */
static void check_periods(pd_dataset *dataset)
{
    const pd_dataset_variable *times = find(dataset, "escape_time");
    assert_true(times->type == PD_AS_DOUBLE && times->rank == 2 && times->count == 8);
    assert_string_equal(times->dimensions[0], "g");
    for (size_t i = 0; i < times->count; i++) {
        double a = 1, b = cos(amplitudes[i % 4] / 2);
        for (int round = 0; round < 8; round++) {
            const double mean = (a + b) / 2;
            b = sqrt(a * b);
            a = mean;
        }
        assert_near(((double *)times->values)[i], M_PI / (2 * sqrt(gravities[i / 4]) * a), 1e-7);
    }
    assert_string_equal(find(dataset, "exit")->code_names[1], "down");
    assert_json_contains(dataset->summary, "\"down\": 8");
    pd_dataset_free(dataset);
}

typedef struct {
    const pd_study *study;
    const char *folder; /* or NULL */
    pd_dataset *dataset;
    pd_error error;
} caller;

static void *call(void *context)
{
    caller *self = context;
    pd_run_options options = pd_run_defaults();
    char *report = NULL;
    options.folder = self->folder;
    if (!self->folder)
        (void)pd_integrate(self->study, &options, &self->dataset, &self->error);
    else if (pd_run(self->study, &options, &report, &self->error) == PD_OK)
        (void)pd_dataset_open(self->folder, false, &self->dataset, &self->error);
    free(report);
    return NULL;
}

static void threads_share_a_study_with_and_without_folders(void **state)
{
    (void)state;
    enum { THREADS = 6 };
    pd_study *study = swings();
    pthread_t threads[THREADS];
    caller callers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        callers[i] = (caller){study, .folder = i % 2 ? folder_named(text_of("out%zu", i)) : NULL};
        assert_int_equal(pthread_create(&threads[i], NULL, call, &callers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pd_study_free(study);
    for (size_t i = 0; i < THREADS; i++) {
        if (!callers[i].dataset)
            fail_msg("%s", callers[i].error.message);
        check_periods(callers[i].dataset);
    }
    assert_contains(shell("\"$PENDULA\" run out1/study.yaml -o out1"), "already there");
}

static bool refuse(void *context, const pd_progress *progress)
{
    *(uint64_t *)context = progress->members;
    return false;
}

static void a_run_in_memory_can_be_stopped(void **state)
{
    (void)state;
    pd_study *study = NULL;
    pd_dataset *dataset = NULL;
    uint64_t members = 0;
    pd_run_options options = pd_run_defaults();
    options.on_progress = refuse;
    options.progress_context = &members;
    assert_ok(pd_study_parse("endless", QUARTER_PERIODS,
                             (const char *[]){"initial.x=1", "exits.down=x < -2", "time=1e15"}, 3,
                             NULL, &study, &error));
    assert_int_equal(pd_integrate(study, &options, &dataset, &error), PD_STOPPED);
    assert_true(members == 1 && !dataset);
    pd_study_free(study);
}

static void arrays_under_other_keys_are_refused(void **state)
{
    (void)state;
    static const char *const keys[] = {"time", "grid", "initial.x", "grid.x.values", "list.", ""};
    for (size_t i = 0; i < PD_COUNT(keys); i++) {
        pd_study *study = NULL;
        assert_int_equal(create(&(pd_study_array){keys[i], amplitudes, 4}, 1, &study),
                         PD_BAD_INPUT);
        assert_contains(error.message, "key");
        assert_null(study);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_study_with_and_without_folders),
        cmocka_unit_test(a_run_in_memory_can_be_stopped),
        cmocka_unit_test(arrays_under_other_keys_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
