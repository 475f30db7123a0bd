/* `study: escape-time`: when one of the study's conditions first holds. */
#include <string.h>

#include "analysis/data/result.h"
#include "input/fields.h"
#include "model/names.h"
#include "study/plan.h"

/* The motion's names, `energy`, and the starting values: `initial_q1` and the like. */
static bool make_scope(pd_model *model, pd_scope *scope)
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
        char name[128];
        const int length = snprintf(name, sizeof name, PD_INITIAL_PREFIX "%s", start->names[i]);
        scope->names[scope->count] = pd_arena_copy(&model->arena, name, (size_t)length);
        if (!scope->names[scope->count])
            return false;
        scope->nodes[scope->count++] = start->nodes[i];
    }
    const pd_dynamics *dynamics = &model->dynamics;
    scope->names[scope->count] = "energy";
    scope->nodes[scope->count++] =
        dynamics->is_conservative ? start->nodes[pd_energy_quantity(model)] : dynamics->energy;
    return true;
}

static pd_status read_exits(pd_study *study, pd_error *error)
{
    static const char example[] = "exits: {top: q2 > 2, right: q1 > 2}";
    pd_model *model = study->model;
    const pd_entry *exits = pd_field(study->root, "exits");
    PD_TRY(pd_expect(exits, PD_MAPPING, example, error));
    if (!exits || exits->count == 0 || exits->count > PD_MAX_EVENTS)
        return pd_refuse(error, (exits ? exits : pd_field(study->root, "study"))->key_place,
                         "an escape study needs from 1 to %d exits, as in '%s'", PD_MAX_EVENTS,
                         example);
    pd_scope scope;
    if (!make_scope(model, &scope))
        return pd_out_of_memory(error);

    for (size_t i = 0; i < exits->count; i++) {
        const pd_entry *entry = exits->children[i];
        pd_node margin = PD_ZERO;
        PD_TRY(pd_check_label(entry->key, entry->key_place, error));
        PD_TRY(pd_expect(entry, PD_SCALAR, "q2 > 2", error));
        PD_TRY(
            pd_parse_condition(&model->graph, &scope, entry->text, entry->place, &margin, error));
        margin = pd_without_rates(&model->graph, &model->dynamics, margin);
        margin = pd_freeze_peaks(&model->graph, margin, &model->dynamics.switches);
        if (model->dynamics.switches.too_many)
            return pd_refuse(error, entry->place,
                             "the model and its exits have more than %d different conditions in "
                             "and, if, abs, min and max",
                             PD_MAX_SWITCHES);
        study->code_names[study->code_count++] = entry->key;
        study->events[study->event_count++] =
            (pd_event_plan){entry->key, (int)i + 1, false, margin, PD_NO_NODE};
    }
    return PD_OK;
}

static void print_exits(const pd_study *study, pd_text *text)
{
    pd_text_add(text, "exits: ");
    pd_document_print(pd_field(study->root, "exits"), text);
    pd_text_add(text, "\n");
}

const pd_study_type pd_escape_time = {
    .name = "escape-time",
    .keys = {"exits"},
    .time_variable = "escape_time",
    .time_description = "time of escape",
    .code_variable = "exit",
    .code_description = "exit taken",
    .read = read_exits,
    .print = print_exits,
};
