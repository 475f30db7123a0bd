/* Turns a study's exits into events, and plans the variables that tell which was taken and when. */
#include "study/exits.h"

#include <string.h>

#include "input/fields.h"
#include "study/types/events.h"
#include "symbolic/constant.h"

pd_status pd_count_exits(pd_study *study, pd_error *error)
{
    const pd_entry *exits = pd_field(study->root, "exits");
    PD_TRY(pd_expect(exits, PD_MAPPING, PD_EXITS_EXAMPLE, error));
    study->exit_count = exits ? exits->count : 0;
    return PD_OK;
}

static pd_status read_condition(pd_model *model, const pd_scope *scope, const pd_entry *entry,
                                pd_node *condition, pd_error *error)
{
    PD_TRY(pd_check_label(entry->key, entry->key_place, error));
    PD_TRY(pd_expect(entry, PD_SCALAR, "q2 > 2", error));
    PD_TRY(pd_parse_condition(&model->graph, scope, entry->text, entry->place, condition, error));
    *condition = pd_without_rates(&model->graph, &model->dynamics, *condition);
    *condition = pd_freeze_peaks(&model->graph, *condition, &model->dynamics.switches);
    return pd_check_switches(model, entry, error);
}

pd_status pd_add_exit_events(pd_study *study, pd_model *model, pd_error *error)
{
    const pd_entry *exits = pd_field(study->root, "exits");
    if (study->event_count + study->exit_count > PD_MAX_EVENTS)
        return pd_bad_input(error, exits->key_place,
                            "there are %zu exits, and this study has room for %zu; join some "
                            "with 'or'",
                            study->exit_count, PD_MAX_EVENTS - study->event_count);
    pd_scope scope;
    if (!pd_event_scope(model, &scope))
        return pd_out_of_memory(error);
    for (size_t i = 0; i < study->exit_count; i++) {
        pd_node condition = PD_ZERO;
        PD_TRY(read_condition(model, &scope, exits->children[i], &condition, error));
        study->events[study->event_count++] =
            (pd_event_plan){exits->children[i]->key, (int)i + 1, PD_EXIT, condition, PD_NO_NODE};
    }
    return PD_OK;
}

static pd_status plan_variables(pd_study *study, pd_error *error)
{
    const char **codes = pd_arena_take(&study->arena, study->exit_count + 1, sizeof *codes);
    if (!codes)
        return pd_out_of_memory(error);
    codes[0] = "none";
    for (size_t i = 0; i < study->exit_count; i++)
        codes[i + 1] = study->events[pd_first_exit(study) + i].name;
    pd_variable_plan time = {"escape_time", "time of escape", study->model->time_unit,
                             pd_exit_at(study) + PD_EXIT_TIME, .is_time = true};
    pd_plan_variable(study, time);
    pd_plan_variable(study, (pd_variable_plan){"exit", "exit taken",
                                               .at = pd_exit_at(study) + PD_EXIT_CODE,
                                               .storage = PD_AS_SHORT, .code_names = codes,
                                               .code_count = study->exit_count + 1});
    if (study->type->compares) {
        time.name = "integrator_escape_time";
        time.per_pass = true;
        time.is_time = false; /* it is the same number of the row, which is converted once */
        pd_plan_variable(study, time);
    }
    return PD_OK;
}

static pd_status note_names(pd_study *study, pd_error *error)
{
    pd_text words = {0};
    for (size_t j = pd_first_exit(study); j < study->event_count; j++)
        pd_text_add_word(&words, study->events[j].name);
    const char *kept = pd_text_keep(&words, &study->arena);
    pd_plan_attribute(study, (pd_attribute_plan){"exits", .text = kept});
    return kept ? PD_OK : pd_out_of_memory(error);
}

pd_status pd_append_exits(pd_study *study, pd_model *model, pd_error *error)
{
    if (!pd_has_exit_part(study))
        return PD_OK;
    PD_TRY(pd_add_exit_events(study, model, error));
    study->mirrors = false; /* opposite orbits may take different exits */
    PD_TRY(note_names(study, error));
    return plan_variables(study, error);
}

void pd_print_exits(const pd_study *study, pd_text *text)
{
    if (study->exit_count == 0)
        return;
    pd_text_add(text, "exits: ");
    pd_document_print(pd_field(study->root, "exits"), text);
    pd_text_add(text, "\n");
}

pd_status pd_read_box(pd_study *study, pd_error *error)
{
    enum { MOST_BOX = 1024 };
    uint64_t box = 0;
    PD_TRY(pd_read_whole(pd_field(study->root, "box"), 2, MOST_BOX, &box, error));
    if (box > 0)
        pd_plan_attribute(study, (pd_attribute_plan){"box", .number = (double)box});
    return PD_OK;
}

void pd_print_box(const pd_study *study, pd_text *text)
{
    for (size_t i = 0; i < study->attribute_count; i++)
        if (strcmp(study->attributes[i].name, "box") == 0)
            pd_text_print(text, "box: %s\n", pd_number(study->attributes[i].number).text);
}
