/* `study: flip-time`: when an arm first passes over the top. */
#include <math.h>
#include <string.h>

#include "input/encoding.h"
#include "input/fields.h"
#include "model/dynamics.h"
#include "study/types/events.h"
#include "symbolic/fourier.h"
#include "symbolic/walk.h"

static pd_status choose_arms(const pd_study *study, const char *const *names, size_t count,
                             bool *counted, pd_error *error)
{
    const pd_entry *arms = pd_field(study->root, "arms");
    for (size_t i = 0; i < count; i++)
        counted[i] = !arms;
    PD_TRY(pd_expect(arms, PD_SEQUENCE, "[outer]", error));
    if (arms && arms->count == 0)
        return pd_bad_input(error, arms->place, "no arm is listed; choose from %s",
                            pd_list_words(names, count).text);
    for (size_t i = 0; arms && i < arms->count; i++) {
        const pd_entry *arm = arms->children[i];
        PD_TRY(pd_expect(arm, PD_SCALAR, names[0], error));
        size_t found = 0;
        while (found < count && strcmp(names[found], arm->text) != 0)
            found++;
        if (found == count)
            return pd_bad_input(error, arm->place, "unknown arm '%s'; %s",
                                pd_shortened(arm->text).text,
                                pd_suggest(arm->text, names, count).text);
        counted[found] = true;
    }
    return PD_OK;
}

/* Rejects an arm whose angle comes from an inverse trigonometric function. Such an angle jumps or
 * turns back at the top, so it would never show a flip. */
static pd_status check_unbounded(pd_graph *graph, const pd_named *arm, pd_error *error)
{
    const pd_node size = pd_is(graph, arm->node, PD_NEG) ? pd_neg(graph, arm->node) : arm->node;
    bool is_bounded =
        pd_is(graph, size, PD_ASIN) || pd_is(graph, size, PD_ACOS) || pd_is(graph, size, PD_ATAN);
    pd_walk walk = pd_walk_from(graph, &size, 1);
    for (pd_node i = 0; i < walk.count; i++)
        is_bounded |=
            pd_is(graph, walk.order[i], PD_ATAN2) && pd_depends(graph, walk.order[i], PD_MOVING);
    pd_walk_free(&walk);
    if (!is_bounded)
        return PD_OK;
    return pd_bad_input(
        error, arm->place,
        "the arm '%s' comes from an inverse function, which never passes over the top; make its "
        "angle a coordinate, or use 'study: escape-time' with an exit there",
        arm->name);
}

static pd_status note_counted_arms(pd_study *study, pd_error *error)
{
    pd_text words = {0};
    for (size_t j = 0; j < study->event_count; j++)
        pd_text_add_word(&words, study->events[j].name);
    const char *kept = pd_text_keep(&words, &study->arena);
    pd_plan_attribute(study, (pd_attribute_plan){"counted_arms", .text = kept});
    return kept ? PD_OK : pd_out_of_memory(error);
}

static pd_status read_arms(pd_study *study, pd_model *model, const pd_listener *listener,
                           pd_error *error)
{
    (void)listener;
    static const pd_event_variables variables = {"flip_time", "time of the first flip", "flip_arm",
                                                 "arm that flips first", "flip_time_error"};
    const pd_dynamics *dynamics = &model->dynamics;
    if (model->arm_count == 0)
        return pd_bad_input(error, pd_field(study->root, "model")->place,
                            "the model %s has no arms that could flip; give it 'angles' or 'arms', "
                            "or use 'study: escape-time'",
                            study->model_name);
    const char *names[PD_MAX_ARMS];
    for (size_t i = 0; i < model->arm_count; i++)
        names[i] = model->arms[i].name;
    bool counted[PD_MAX_ARMS] = {false};
    PD_TRY(choose_arms(study, names, model->arm_count, counted, error));

    /* T >= 0, so if H cannot grow then V <= H(0). An arm then cannot flip if V exceeds H(0) in
     * every position where that arm is upright. */
    const bool bounded = dynamics->never_gains_energy && dynamics->potential != PD_NO_NODE;
    pd_node angles[PD_MAX_ARMS];
    for (size_t i = 0; i < model->arm_count; i++) {
        if (!counted[i])
            continue;
        PD_TRY(check_unbounded(&model->graph, &model->arms[i], error));
        const pd_node angle = angles[study->event_count] = model->arms[i].node;
        study->events[study->event_count++] = (pd_event_plan){
            model->arms[i].name, (int)i + 1, PD_ARM, angle,
            bounded ? pd_upright_energy_barrier(&model->graph, dynamics->potential, angle)
                    : PD_NO_NODE};
    }
    study->mirrors = study->ensemble.axis_count > 0 && !study->definitions.has_energy &&
                     pd_is_mirror_symmetric(&model->graph, dynamics, angles, study->event_count);
    study->event_period = 2 * M_PI;
    PD_TRY(note_counted_arms(study, error));
    return pd_plan_events(study, model, &variables, names, model->arm_count, error);
}

static void print_arms(const pd_study *study, pd_text *text)
{
    for (size_t i = 0; i < pd_first_exit(study); i++) {
        pd_text_add(text, i ? ", " : "arms: [");
        pd_text_add_quoted(text, study->events[i].name);
    }
    pd_text_add(text, "]\n");
    pd_print_verify(study, text);
}

const pd_study_type pd_flip_time = {
    .name = "flip-time",
    .keys = {"arms", "verify"},
    .extends = true,
    .read = read_arms,
    .print = print_arms,
    .recording = PD_RECORD_EVENT,
    .conclude = pd_conclude_event,
};
