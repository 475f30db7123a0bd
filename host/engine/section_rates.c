#include "engine/section_rates.h"

#include <string.h>

pd_status pd_section_rates_init(pd_section_rates *rates, const pd_study *study, pd_error *error)
{
    if (study->type->recording != PD_RECORD_CROSSINGS)
        return PD_OK;
    const pd_model *model = study->model;
    PD_TRY(pd_initialiser_create(study->passes, &rates->initialiser, error));
    bool is_whole = pd_momenta_init(&rates->momenta, study);
    for (int k = 0; k < model->coordinate_count; k++) {
        rates->rates[k] = pd_tape_create(&model->graph, &model->dynamics.physical.dq[k], 1);
        is_whole &= rates->rates[k] != NULL;
    }
    return is_whole ? PD_OK : pd_out_of_memory(error);
}

void pd_section_rates_free(pd_section_rates *rates)
{
    pd_initialiser_free(rates->initialiser);
    pd_momenta_free(&rates->momenta);
    for (size_t k = 0; k < PD_COUNT(rates->rates); k++)
        pd_tape_free(rates->rates[k]);
}

/* A sample is the time, the coordinates and the momenta. */
void pd_write_section_rates(const pd_section_rates *rates, const pd_study *study, int k,
                            uint64_t member, const double *row, size_t count, double *to)
{
    const size_t n = (size_t)study->model->coordinate_count;
    pd_state state = {.quantities = pd_given_quantities(rates->initialiser, member)};
    for (size_t i = 0; i < count; i++) {
        const double *sample = row + pd_sample_at(study, i);
        to[i] = NAN;
        if (isnan(sample[0]))
            continue;
        state.time = sample[0];
        state.q = sample + 1;
        memcpy(state.p, sample + 1 + n, n * sizeof *state.p);
        pd_find_modes(&rates->momenta, &state);
        pd_convert_values(PD_AS_DOUBLE, pd_run_at_state(rates->rates[k], &state), 0, 1, &to[i]);
    }
}
