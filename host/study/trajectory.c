/* `study: trajectory`: the state at set times. */
#include <inttypes.h>
#include <math.h>

#include "input/fields.h"
#include "model/constant.h"
#include "study/plan.h"

enum { USUAL_SAMPLES = 1001, MOST_VALUES_PER_MEMBER = 1 << 26 };

static void add_output(pd_study *study, const char *name, const char *description, pd_node value)
{
    study->outputs[study->output_count++] = (pd_output_plan){name, description, false, value};
}

static void plan_outputs(pd_study *study)
{
    pd_model *model = study->model;
    const int n = model->coordinate_count;
    for (int k = 0; k < n; k++) {
        add_output(study, pd_name_of(model, PD_COORDINATE, k), "coordinate",
                   pd_input(&model->graph, PD_COORDINATE, k));
        study->outputs[k].is_angle = model->angles >> k & 1;
    }
    for (int k = 0; k < n; k++)
        add_output(study, pd_name_of(model, PD_MOMENTUM, k), "momentum",
                   pd_input(&model->graph, PD_MOMENTUM, k));
    for (int k = 0; k < n; k++)
        add_output(study, pd_name_of(model, PD_RATE, k), "rate", model->dynamics.physical.dq[k]);
    add_output(study, "energy", "energy", model->dynamics.energy);
    if (model->has_trace) {
        add_output(study, "trace_x", "x of the traced point", model->trace[0]);
        add_output(study, "trace_y", "y of the traced point", model->trace[1]);
    }
}

static pd_status read_samples(pd_study *study, pd_error *error)
{
    const pd_entry *every = pd_field(study->root, "every"),
                   *samples = pd_field(study->root, "samples");
    if (every && samples)
        return pd_refuse(error, samples->key_place, "'every' and 'samples' say the same; keep one");
    plan_outputs(study);
    const uint64_t most = MOST_VALUES_PER_MEMBER / (study->output_count + 1);
    study->sample_count = USUAL_SAMPLES;
    PD_TRY(pd_read_whole(samples, 2, most, &study->sample_count, error));
    PD_TRY(pd_read_positive(every, &study->sample_interval, error));
    if (!every)
        return PD_OK;

    /* A multiple that falls short of the end only by rounding is the end. */
    const double intervals = fmax(1, ceil(study->time / study->sample_interval * (1 - 0x1p-50)));
    if (intervals >= (double)most)
        return pd_refuse(error, every->place,
                         "that makes %s samples, and the limit is %" PRIu64 "; sample less often",
                         pd_rounded(intervals + 1, 3).text, most);
    study->sample_count = (uint64_t)intervals + 1;
    return PD_OK;
}

static void print_samples(const pd_study *study, pd_text *text)
{
    if (study->sample_interval > 0)
        pd_text_print(text, "every: %s\n", pd_number(study->sample_interval).text);
    else
        pd_text_print(text, "samples: %" PRIu64 "\n", study->sample_count);
}

double pd_sample_time(const pd_study *study, uint64_t sample)
{
    if (sample + 1 >= study->sample_count)
        return study->time;
    if (study->sample_interval > 0)
        return (double)sample * study->sample_interval;
    return (double)sample * study->time / (double)(study->sample_count - 1);
}

const pd_study_type pd_trajectory = {
    .name = "trajectory",
    .keys = {"every", "samples"},
    .read = read_samples,
    .print = print_samples,
};
