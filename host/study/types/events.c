/* Plans and completes the rows of flip and escape studies, and compares the two runs of `verify`.
 */
#include "study/types/events.h"

#include <math.h>
#include <string.h>

#include "input/fields.h"
#include "study/types/samples.h"

static bool verifies(const pd_study *study)
{
    return study->pass_count > 1;
}

static void plan_second_run(pd_study *study, pd_model *model, const pd_event_variables *variables)
{
    study->passes[study->pass_count++] = (pd_pass){
        study, "verify", pd_with_half_the_step(&study->passes[0].integrator), .is_perturbed = true};
    for (pd_input_kind kind = PD_COORDINATE; kind <= PD_RATE; kind++)
        pd_output_state(study, model, kind);
    study->own_size = PD_ROW_FINAL_STATE - PD_ROW_HEAD + study->output_count;
    pd_plan_variable(study,
                     (pd_variable_plan){variables->time_error, "difference from a second run",
                                        model->time_unit, .at = PD_ROW_TIME_ERROR});
}

pd_status pd_plan_events(pd_study *study, pd_model *model, const pd_event_variables *variables,
                         const char *const *names, size_t name_count, pd_error *error)
{
    bool verify = false;
    PD_TRY(pd_read_flag(pd_field(study->root, "verify"), &verify, error));
    const char **codes = pd_arena_take(&study->arena, name_count + 1, sizeof *codes);
    if (!codes)
        return pd_out_of_memory(error);
    codes[0] = "none";
    memcpy((void *)(codes + 1), (const void *)names, name_count * sizeof *names);

    study->own_size = PD_ROW_TIME_ERROR - PD_ROW_HEAD;
    pd_plan_variable(study, (pd_variable_plan){variables->time, variables->time_description,
                                               model->time_unit, .at = PD_ROW_EVENT_TIME,
                                               .is_time = true});
    pd_plan_variable(study, (pd_variable_plan){variables->code, variables->code_description,
                                               .at = PD_ROW_EVENT_CODE, .storage = PD_AS_SHORT,
                                               .code_names = codes, .code_count = name_count + 1});
    if (verify)
        plan_second_run(study, model, variables);
    return PD_OK;
}

void pd_print_verify(const pd_study *study, pd_text *text)
{
    pd_text_print(text, "verify: %s\n", verifies(study) ? "true" : "false");
}

/* Whether both runs end in the same state. Angles are compared in radians, other coordinates
 * relative to the sum of their sizes, and momenta by the kinetic energy of their difference, (dp .
 * dv) / 2, where v are the rates. */
static bool final_states_agree(const pd_study *study, const double *const *rows)
{
    const double bound = study->single ? 1e-2 : 1e-3;
    const double *a = rows[0] + PD_ROW_FINAL_STATE, *b = rows[1] + PD_ROW_FINAL_STATE;
    const int n = study->model->coordinate_count;
    double angle_distance = 0, other_distance = 0, size = 0, kinetic = 0;
    for (int k = 0; k < n; k++) {
        const bool is_angle = study->model->angles >> k & 1;
        *(is_angle ? &angle_distance : &other_distance) += fabs(a[k] - b[k]);
        size += is_angle ? 0 : fabs(a[k]) + fabs(b[k]);
        kinetic += (a[n + k] - b[n + k]) * (a[2 * n + k] - b[2 * n + k]) / 2;
    }
    return angle_distance <= bound && other_distance <= bound * size &&
           fabs(kinetic) <= bound * bound * rows[0][PD_ROW_ENERGY_SCALE];
}

/* Whether an exit ended the member before any of the study's own events. */
static bool left_first(const pd_study *study, const double *row)
{
    return pd_has_exit_part(study) && row[pd_exit_at(study) + PD_EXIT_CODE] > 0;
}

/* The difference between the two runs' event times. Without an event it is 0 if the runs agree, and
 * infinite if they do not. If an exit comes first in both, it is that of the exit's times. */
static double time_error(const pd_study *study, const double *const *rows)
{
    const double status = rows[0][PD_ROW_STATUS];
    if (status == PD_STATUS_CANNOT_FLIP)
        return 0;
    if (status > PD_STATUS_CANNOT_FLIP || rows[1][PD_ROW_STATUS] == PD_STATUS_UNFINISHED)
        return NAN;
    if (rows[1][PD_ROW_STATUS] != status ||
        left_first(study, rows[0]) != left_first(study, rows[1]))
        return INFINITY;
    const size_t at =
        left_first(study, rows[0]) ? pd_exit_at(study) + PD_EXIT_TIME : PD_ROW_EVENT_TIME;
    if (status == PD_STATUS_OK)
        return fabs(rows[0][at] - rows[1][at]);
    return final_states_agree(study, rows) ? 0 : INFINITY;
}

void pd_conclude_event(const pd_study *study, const double *const *rows, double *row)
{
    if (row[PD_ROW_STATUS] != PD_STATUS_OK || left_first(study, row)) {
        row[PD_ROW_EVENT_TIME] = row[PD_ROW_STATUS] > PD_STATUS_CANNOT_FLIP ? NAN : INFINITY;
        row[PD_ROW_EVENT_CODE] = 0;
    }
    if (verifies(study)) { /* a row from a previous result already has its error */
        const double known = rows[1][PD_ROW_TIME_ERROR];
        row[PD_ROW_TIME_ERROR] = isnan(known) ? time_error(study, rows) : known;
    }
}

bool pd_event_scope(pd_model *model, pd_scope *scope)
{
    const pd_scope *motion = &model->in_motion, *start = &model->at_start;
    const size_t room = motion->count + start->count + 1;
    *scope = (pd_scope){pd_arena_take(&model->arena, room, sizeof *scope->names),
                        pd_arena_take(&model->arena, room, sizeof *scope->nodes), motion->count};
    if (!scope->names || !scope->nodes)
        return false;
    memcpy((void *)scope->names, (const void *)motion->names, motion->count * sizeof *scope->names);
    memcpy(scope->nodes, motion->nodes, motion->count * sizeof *scope->nodes);
    for (size_t i = (size_t)model->parameter_count; i < start->count; i++) {
        if (!start->names[i][0])
            continue;
        char name[128];
        const int length = snprintf(name, sizeof name, PD_INITIAL_PREFIX "%s", start->names[i]);
        scope->names[scope->count] = pd_arena_copy(&model->arena, name, (size_t)length);
        if (!scope->names[scope->count])
            return false;
        scope->nodes[scope->count++] = start->nodes[i];
    }
    const pd_dynamics *dynamics = &model->dynamics;
    scope->names[scope->count] = start->names[pd_energy_quantity(model)];
    scope->nodes[scope->count++] =
        dynamics->is_conservative ? start->nodes[pd_energy_quantity(model)] : dynamics->energy;
    return true;
}

pd_status pd_check_switches(const pd_model *model, const pd_entry *entry, pd_error *error)
{
    if (!model->dynamics.switches.too_many)
        return PD_OK;
    return pd_bad_input(error, entry->place,
                        "the model and the study have more than %d different conditions in and, "
                        "if, abs, min, max and the like",
                        PD_MAX_SWITCHES);
}
