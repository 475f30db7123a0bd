/* `study: escape-time`: when one of the study's conditions first holds. */
#include "input/fields.h"
#include "study/exits.h"
#include "study/types/events.h"

static pd_status read_exits(pd_study *study, pd_model *model, const pd_listener *listener,
                            pd_error *error)
{
    (void)listener;
    static const pd_event_variables variables = {"escape_time", "time of escape", "exit",
                                                 "exit taken", "escape_time_error"};
    const pd_entry *exits = pd_field(study->root, "exits");
    if (study->exit_count == 0 || study->exit_count > PD_MAX_EVENTS)
        return pd_bad_input(error, (exits ? exits : pd_field(study->root, "study"))->key_place,
                            "an escape study needs from 1 to %d exits, as in '%s'", PD_MAX_EVENTS,
                            PD_EXITS_EXAMPLE);
    PD_TRY(pd_read_box(study, error));
    study->exits_are_own = true;
    PD_TRY(pd_add_exit_events(study, model, error));
    const char *names[PD_MAX_EVENTS];
    for (size_t i = 0; i < study->exit_count; i++)
        names[i] = study->events[i].name;
    return pd_plan_events(study, model, &variables, names, study->exit_count, error);
}

static void print_keys(const pd_study *study, pd_text *text)
{
    pd_print_verify(study, text);
    pd_print_box(study, text);
}

const pd_study_type pd_escape_time = {
    .name = "escape-time",
    .keys = {"verify", "box"},
    .extends = true,
    .read = read_exits,
    .print = print_keys,
    .recording = PD_RECORD_EVENT,
    .conclude = pd_conclude_event,
};
