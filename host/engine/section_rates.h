/* The rates at a section's crossings. They follow from the coordinates and momenta, and so take no
 * room in a row. */
#ifndef PD_ENGINE_SECTION_RATES_H
#define PD_ENGINE_SECTION_RATES_H

#include "study/type.h"

/* Initialise to {0}. Each thread needs its own. */
typedef struct {
    pd_initialiser *initialiser;
    pd_momenta momenta;
    pd_tape *rates[PD_MAX_COORDINATES];
} pd_section_rates;

/* Does nothing unless the study has such variables. `rates` is to be freed even after a failure. */
pd_status pd_section_rates_init(pd_section_rates *rates, const pd_study *study, pd_error *error);
void pd_section_rates_free(pd_section_rates *rates);

/* Writes the rate of coordinate k at the first `count` samples of the member's row. */
void pd_write_section_rates(const pd_section_rates *rates, const pd_study *study, int k,
                            uint64_t member, const double *row, size_t count, double *to);

#endif
