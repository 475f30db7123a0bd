#include "run/describe.h"

#include <inttypes.h>

#include "store/schema.h"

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
    pd_text_add(text, "\n");
}

static void describe_passes(const pd_study *study, pd_text *text)
{
    for (const pd_pass *pass = study->passes; pass < study->passes + study->pass_count; pass++) {
        if (pass->is_nudged) {
            pd_text_add(text, "verify:     again, with half the step and a slightly moved start\n");
            continue;
        }
        pd_text_add(text, "integrator: ");
        pd_integrator_describe(&pass->integrator, text);
        pd_text_print(text, ", %s precision%s\n", study->single ? "single" : "double",
                      pass->code.transformed ? ", in transformed time" : "");
    }
}

void pd_describe_plan(const pd_study *study, const pd_device *device, const char *folder,
                      pd_standing standing, pd_text *text)
{
    static const char *const consequences[] = {
        [PD_NO_RESULT] = "",
        [PD_SAME_RESULT] = "; it is already there, so only the pictures would be drawn",
        [PD_SHORTER_RESULT] = ", replacing the one for a shorter time",
        [PD_OTHER_RESULT] = ", replacing the one that is there",
    };
    pd_text_print(text, "study:      %s, up to time %s", study->type->name,
                  pd_number(study->time).text);
    for (size_t j = 0; j < study->event_count; j++)
        pd_text_print(text, "%s%s", j ? ", " : ", watching ", study->events[j].name);
    if (study->sample_dimension)
        pd_text_print(text, ", with %" PRIu64 " samples", study->sample_count);
    pd_text_add(text, "\n");
    describe_model(study, text);
    describe_ensemble(study, text);
    describe_passes(study, text);
    pd_text_print(text, "device:     %s (%s)\noutput:     %s, of about %s%s\n", device->id,
                  device->name, pd_path_join(folder, PD_RESULT_NAME).text,
                  pd_byte_count(pd_result_bytes(study)).text, consequences[standing]);
}
