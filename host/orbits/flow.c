#include "orbits/flow.h"

#include <string.h>

extern const pd_study_type pd_poincare, pd_trajectory;

/* A start lies on the surface only to rounding, and may cross it at once. Crossings within this
 * share of the study's `time` do not count. */
#define TRANSIENT_SHARE 0x1p-36

static void write_keys(const pd_orbit_search *search, pd_flow_kind kind, pd_text *text)
{
    const pd_study *study = search->study;
    const double time = kind == PD_LATER_CROSSINGS     ? search->plan->manifold_time
                        : kind == PD_EARLIER_CROSSINGS ? -search->plan->manifold_time
                                                       : study->time;
    pd_text_print(text, "time: %s\n", pd_number(time).text);
    if (kind == PD_PATHS) {
        pd_text_print(text, "samples: %d\n", PD_PATH_SAMPLES);
        pd_copy_key(study, "record", text);
        return;
    }
    pd_copy_key(study, "exits", text);
    pd_print_section(study, true, text);
    pd_text_print(text, "transient: %s\njacobian: %s\n",
                  pd_number(TRANSIENT_SHARE * fabs(time)).text,
                  kind == PD_RETURN_MAP ? "true" : "false");
}

pd_status pd_flow_open(pd_flow *flow, const pd_orbit_search *search, pd_flow_kind kind,
                       const double *example, size_t members, pd_error *error)
{
    pd_text keys = {0};
    flow->search = search;
    flow->batch = (pd_batch){search->study, search->options, .activity = search->activity};
    write_keys(search, kind, &keys);
    const pd_batch_request request = {kind == PD_PATHS ? &pd_trajectory : &pd_poincare, keys.data,
                                      example, search->plan->followed, members};
    const pd_status status =
        keys.failed ? pd_out_of_memory(error) : pd_batch_open(&flow->batch, request, error);
    pd_text_free(&keys);
    PD_TRY(status);
    const pd_model *model = flow->batch.study->model;
    flow->parameters =
        pd_tape_create(&model->graph, flow->batch.study->definitions.values, model->at_start.count);
    return flow->parameters ? PD_OK : pd_out_of_memory(error);
}

void pd_flow_close(pd_flow *flow)
{
    pd_batch_close(&flow->batch);
    pd_tape_free(flow->parameters);
}

void pd_update_parameters(const pd_flow *flow, double *quantities)
{
    memcpy(quantities, pd_tape_run(flow->parameters, &(pd_inputs){{[PD_QUANTITY] = quantities}}),
           (size_t)flow->batch.study->model->parameter_count * sizeof *quantities);
}
