/* `study: poincare`: the state whenever a surface is crossed, or once every period. A sample is the
 * time, then the outputs. */
#include "input/fields.h"
#include "study/record.h"
#include "study/types/samples.h"
#include "study/types/section.h"
#include "symbolic/constant.h"

enum { USUAL_COUNT = 500 };

static void plan_samples(pd_study *study, pd_model *model)
{
    pd_plan_variable(study, (pd_variable_plan){"crossing_time", "time of the crossing",
                                               model->time_unit, pd_sample_at(study, 0),
                                               .per_sample = true, .is_time = true});
    pd_sample_state(study, model, PD_COORDINATE, 1);
    pd_sample_state(study, model, PD_MOMENTUM, 1);
    for (int k = 0; k < model->coordinate_count; k++)
        pd_plan_variable(study, (pd_variable_plan){pd_name_of_section_rate(study, k), "rate",
                                                   .at = (size_t)k, .per_sample = true,
                                                   .is_section_rate = true});
    study->sample_size = 1 + study->output_count;
    study->sample_count = USUAL_COUNT;
    study->sample_dimension = "crossing";
    pd_record_in_samples(study);
}

static pd_status read_poincare(pd_study *study, pd_model *model, const pd_listener *listener,
                               pd_error *error)
{
    static const char *const keys[] = {"surface", "direction", "period", "count", "plot", NULL};
    study->options = pd_arena_take(&study->arena, 1, sizeof(pd_section));
    if (!study->options)
        return pd_out_of_memory(error);
    PD_TRY(pd_read_section(study, model, keys, listener, error));
    PD_TRY(pd_read_transient(study, error));
    plan_samples(study, model);
    return pd_read_whole(pd_field(pd_field(study->root, "section"), "count"), 1,
                         pd_most_samples(study), &study->sample_count, error);
}

static void print_poincare(const pd_study *study, pd_text *text)
{
    pd_print_section(study, true, text);
    pd_text_print(text, "transient: %s\n", pd_number(study->transient).text);
}

const pd_study_type pd_poincare = {
    .name = "poincare",
    .keys = {"section", "transient"},
    .read = read_poincare,
    .print = print_poincare,
    .recording = PD_RECORD_CROSSINGS,
};
