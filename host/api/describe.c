#include "api/describe.h"

#include <inttypes.h>

#include "api/zoom.h"
#include "engine/schema.h"
#include "study/span.h"

static void describe_model(const pd_study *study, pd_text *text)
{
    const pd_dynamics *dynamics = &study->model->dynamics;
    pd_text values = {0};
    pd_definitions_describe(&study->definitions, study->model, &values);
    pd_text_print(text, "model:      %s, with %d coordinate%s; %s, %s\nfixed:      %s\n",
                  study->model_name, dynamics->count, dynamics->count == 1 ? "" : "s",
                  dynamics->is_separable ? "separable" : "not separable",
                  dynamics->is_conservative ? "conservative" : "forced or switched",
                  values.length ? values.data : "nothing");
    text->failed |= values.failed;
    pd_text_free(&values);
}

static void describe_ensemble(const pd_study *study, pd_text *text)
{
    const pd_ensemble *ensemble = &study->ensemble;
    pd_text_print(text, "ensemble:   %" PRIu64 " member%s", ensemble->count,
                  ensemble->count == 1 ? "" : "s");
    for (size_t i = 0; i < ensemble->varied_count; i++) {
        const char *name = study->model->at_start.names[ensemble->varied[i].quantity];
        pd_text_add(text, i == 0 ? ": " : i <= ensemble->axis_count ? " x " : ", ");
        if (i <= ensemble->axis_count)
            pd_text_print(text, "%" PRIu64 " %s", ensemble->varied[i].count,
                          i < ensemble->axis_count                 ? "of "
                          : ensemble->filling == PD_RANDOM_FILLING ? "random "
                                                                   : "listed ");
        pd_text_add(text, name);
    }
    if (ensemble->shell)
        pd_text_print(text, "; %" PRIu64 " on each energy shell", ensemble->per_cell);
    pd_text_add(text, "\n");
}

static void describe_passes(const pd_study *study, pd_text *text)
{
    for (const pd_pass *pass = study->passes; pass < study->passes + study->pass_count; pass++) {
        if (pass->is_perturbed) {
            pd_text_add(text, "verify:     again, with half the step and a slightly moved start\n");
            continue;
        }
        pd_text_add(text, "integrator: ");
        pd_integrator_describe(&pass->integrator, text);
        pd_text_print(text, ", %s precision%s\n", study->single ? "single" : "double",
                      pass->code.transformed ? ", in transformed time" : "");
    }
}

void pd_describe_devices(const pd_device_set *devices, pd_text *text)
{
    for (size_t i = 0; i < devices->count; i++)
        pd_text_print(text, "%s%s (%s)",
                      i == 0                   ? ""
                      : i + 1 < devices->count ? ", "
                                               : " and ",
                      devices->at[i].id, devices->at[i].name);
}

static void describe_work(const pd_job *job, pd_text *text)
{
    const pd_store *store = &job->store;
    pd_text_print(text, "tiles:      %" PRIu64 " of %zu member%s", store->tiling.count,
                  store->tiling.size, store->tiling.size == 1 ? "" : "s");
    if (store->shard.count)
        pd_text_print(text, ", in %u shards", store->shard.count);
    pd_text_print(text, "%s\n",
                  job->other_work.message[0] ? "; another run's unfinished work would be dropped"
                  : job->work_bytes > 0      ? "; those that are saved would be kept"
                                             : "");
}

void pd_describe_plan(const pd_job *job, pd_text *text)
{
    const pd_study *study = job->study;
    static const char *const consequences[] = {
        [PD_NO_RESULT] = "",
        [PD_SAME_RESULT] = "; it is already there, so only the pictures would be drawn",
        [PD_SHORTER_RESULT] = ", extending the one for a shorter time",
        [PD_OTHER_RESULT] = ", replacing the one that is there",
    };
    pd_text_print(text, "study:      %s, %s to time %s", study->type->name,
                  study->is_backward ? "back" : "up",
                  pd_number(pd_time_after(study, study->time)).text);
    for (size_t j = 0; j < study->event_count; j++)
        pd_text_print(text, "%s%s", j ? ", " : ", watching ", study->events[j].name);
    if (study->sample_dimension)
        pd_text_print(text, ", with %" PRIu64 " samples", study->sample_count);
    pd_text_add(text, "\n");
    describe_model(study, text);
    describe_ensemble(study, text);
    describe_passes(study, text);
    describe_work(job, text);
    pd_describe_zoom(study, text);
    pd_text_add(text, "device:     ");
    pd_describe_devices(&job->devices, text);
    pd_text_print(text, "\noutput:     %s, of about %s%s\n",
                  pd_path_join(job->folder.path.text, PD_RESULT_NAME).text,
                  pd_byte_count(pd_result_bytes(study)).text, consequences[job->match]);
}
