/* `study: flip-time`: when an arm first passes over the top. */
#include <string.h>

#include "input/encoding.h"
#include "input/fields.h"
#include "model/harmonics.h"
#include "model/symmetry.h"
#include "study/plan.h"

static pd_status choose_arms(const pd_study *study, bool *counted, pd_error *error)
{
    const pd_entry *arms = pd_field(study->root, "arms");
    for (size_t i = 0; i < study->code_count; i++)
        counted[i] = !arms;
    PD_TRY(pd_expect(arms, PD_SEQUENCE, "[outer]", error));
    if (arms && arms->count == 0)
        return pd_refuse(error, arms->place, "no arm is listed; choose from %s",
                         pd_list_words(study->code_names, study->code_count).text);
    for (size_t i = 0; arms && i < arms->count; i++) {
        const pd_entry *arm = arms->children[i];
        PD_TRY(pd_expect(arm, PD_SCALAR, study->code_names[0], error));
        size_t found = 0;
        while (found < study->code_count && strcmp(study->code_names[found], arm->text) != 0)
            found++;
        if (found == study->code_count)
            return pd_refuse(error, arm->place, "unknown arm '%s'; %s",
                             pd_shortened(arm->text).text,
                             pd_suggest(arm->text, study->code_names, study->code_count).text);
        counted[found] = true;
    }
    return PD_OK;
}

static pd_status read_arms(pd_study *study, pd_error *error)
{
    pd_model *model = study->model;
    const pd_dynamics *dynamics = &model->dynamics;
    if (model->arm_count == 0)
        return pd_refuse(error, pd_field(study->root, "model")->place,
                         "the model %s has no arms that could flip; give it 'angles' or 'arms', or "
                         "use 'study: escape-time'",
                         study->model_name);
    for (; study->code_count < model->arm_count; study->code_count++)
        study->code_names[study->code_count] = model->arms[study->code_count].name;
    bool counted[PD_MAX_ARMS];
    PD_TRY(choose_arms(study, counted, error));

    /* Kinetic energy is never negative, so a conserved energy bounds the potential. */
    const bool bounded = dynamics->is_conservative && dynamics->potential != PD_NO_NODE;
    pd_node angles[PD_MAX_ARMS];
    for (size_t i = 0; i < model->arm_count; i++) {
        if (!counted[i])
            continue;
        const pd_node angle = angles[study->event_count] = model->arms[i].node;
        study->events[study->event_count++] = (pd_event_plan){
            model->arms[i].name, (int)i + 1, true, angle,
            bounded ? pd_upright_floor(&model->graph, dynamics->potential, angle) : PD_NO_NODE};
    }
    study->mirrors = study->ensemble.axis_count > 0 && study->definitions.solved < 0 &&
                     pd_is_mirror_symmetric(&model->graph, dynamics, angles, study->event_count);
    return PD_OK;
}

static void print_arms(const pd_study *study, pd_text *text)
{
    for (size_t i = 0; i < study->event_count; i++) {
        pd_text_add(text, i ? ", " : "arms: [");
        pd_text_add_quoted(text, study->events[i].name);
    }
    pd_text_add(text, "]\n");
}

const pd_study_type pd_flip_time = {
    .name = "flip-time",
    .keys = {"arms"},
    .time_variable = "flip_time",
    .time_description = "time of the first flip",
    .code_variable = "flip_arm",
    .code_description = "arm that flips first",
    .read = read_arms,
    .print = print_arms,
};
