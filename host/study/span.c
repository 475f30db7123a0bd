/* Reads and checks where a study starts in time, which way it runs, and how far. */
#include "study/span.h"

#include <float.h>
#include <math.h>

#include "input/fields.h"
#include "symbolic/constant.h"
#include "symbolic/walk.h"

#define LONGEST_TIME 1e20

static pd_status read_start(pd_study *study, pd_error *error)
{
    const pd_entry *entry = pd_field(study->root, "start_time");
    PD_TRY(pd_read_real(entry, &study->start_time, error));
    if (entry && fabs(study->start_time) > LONGEST_TIME)
        return pd_bad_input(error, entry->place, "start_time is %s; give a size of at most %s",
                            pd_number(study->start_time).text, pd_number(LONGEST_TIME).text);
    return PD_OK;
}

static pd_status set_duration(pd_study *study, double duration, pd_location place, pd_error *error)
{
    if (fabs(duration) > LONGEST_TIME)
        return pd_bad_input(error, place, "a time of %s could never be reached; give at most %s",
                            pd_number(duration).text, pd_number(LONGEST_TIME).text);
    if (study->start_time + duration == study->start_time)
        return pd_bad_input(error, place,
                            "a time of %s never gets away from t = %s; give 'time' a duration, "
                            "which is negative to run backwards",
                            pd_number(duration).text, pd_number(study->start_time).text);
    study->time = fabs(duration);
    study->is_backward = duration < 0;
    return PD_OK;
}

static pd_status read_listed_times(pd_study *study, const pd_entry *list, pd_error *error)
{
    PD_TRY(pd_expect(list, PD_SEQUENCE, "[0, 0.1, 10]", error));
    if (list->count == 0)
        return pd_bad_input(error, list->place, "no time is listed; write, for example, [0, 10]");
    double *times = pd_arena_take(&study->arena, list->count, sizeof *times);
    if (!(study->listed_times = times))
        return pd_out_of_memory(error);
    for (size_t i = 0; i < list->count; i++)
        PD_TRY(pd_read_real(list->children[i], &times[i], error));
    return PD_OK;
}

/* A time that is beyond the end only by rounding counts as the end. */
static pd_status check_listed_times(const pd_study *study, const pd_entry *list, pd_error *error)
{
    const double *times = study->listed_times;
    const double rounding = 2 * DBL_EPSILON * (fabs(study->start_time) + study->time);
    for (size_t i = 1; i < list->count; i++)
        if (study->is_backward ? times[i] >= times[i - 1] : times[i] <= times[i - 1])
            return pd_bad_input(error, list->children[i]->place,
                                "%s follows %s; list the times in %s order, each once",
                                pd_number(times[i]).text, pd_number(times[i - 1]).text,
                                study->is_backward ? "descending" : "ascending");
    for (size_t i = 0; i < list->count; i++) {
        const double elapsed = pd_elapsed_at(study, times[i]);
        if (elapsed < 0 || elapsed > study->time + rounding)
            return pd_bad_input(error, list->children[i]->place,
                                "%s is outside the run, which goes from t = %s to %s; remove it, "
                                "or change '%s'",
                                pd_number(times[i]).text, pd_number(study->start_time).text,
                                pd_number(pd_time_after(study, study->time)).text,
                                elapsed < 0 ? "start_time" : "time");
    }
    return PD_OK;
}

static pd_status read_duration(pd_study *study, const pd_entry *list, pd_error *error)
{
    const pd_entry *time = pd_field(study->root, "time");
    if (time) {
        double duration = 0;
        PD_TRY(pd_expect(time, PD_SCALAR, "100", error));
        PD_TRY(pd_read_real(time, &duration, error));
        return set_duration(study, duration, time->place, error);
    }
    if (!list)
        return pd_bad_input(error, study->root->place,
                            "the study has no 'time'; add, for example, 'time: 100'");
    size_t furthest = 0; /* the last, unless the list is out of order */
    for (size_t i = 1; i < list->count; i++)
        if (fabs(study->listed_times[i] - study->start_time) >
            fabs(study->listed_times[furthest] - study->start_time))
            furthest = i;
    return set_duration(study, study->listed_times[furthest] - study->start_time,
                        list->children[furthest]->place, error);
}

pd_status pd_read_span(pd_study *study, pd_error *error)
{
    const pd_entry *list = pd_field(study->root, "times");
    PD_TRY(read_start(study, error));
    if (list)
        PD_TRY(read_listed_times(study, list, error));
    PD_TRY(read_duration(study, list, error));
    return list ? check_listed_times(study, list, error) : PD_OK;
}

int pd_first_lossy_contact(const pd_study *study, pd_model *model)
{
    const pd_constraints *constraints = &model->dynamics.constraints;
    for (int r = constraints->bilateral; r < constraints->count; r++) {
        pd_node restitution = constraints->restitution[r];
        pd_substitute(&model->graph, &restitution, 1, PD_QUANTITY, study->definitions.values);
        if (restitution != PD_ONE)
            return r;
    }
    return -1;
}

pd_status pd_check_reversible(const pd_study *study, pd_model *model, pd_error *error)
{
    const int r = study->is_backward ? pd_first_lossy_contact(study, model) : -1;
    if (r < 0)
        return PD_OK;
    const pd_entry *time = pd_field(study->root, "time");
    return pd_bad_input(
        error, (time ? time : pd_field(study->root, "times"))->place,
        "the study runs backwards, but the restitution of the contact '%s' is not fixed at 1: "
        "impacts that lose energy can bring different motions to the same rest, so the past "
        "is not determined; make the restitution 1, or run forwards",
        model->constraints[r]->key);
}
