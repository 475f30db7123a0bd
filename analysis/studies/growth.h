/* How an ensemble's energy error grows, as docs/statistics.md defines it. */
#ifndef PD_ANALYSIS_GROWTH_H
#define PD_ANALYSIS_GROWTH_H

#include "analysis/data/fit.h"

/* The codes of the variable `growth`. */
typedef enum {
    PD_GROWTH_UNDETERMINED,
    PD_GROWTH_BOUNDED,
    PD_GROWTH_RANDOM_WALK,
    PD_GROWTH_DRIFT,
    PD_GROWTH_COUNT
} pd_growth_kind;

/* The signed error's statistics over the members, at ascending times. */
typedef struct {
    size_t count;
    const double *times, *means, *deviations;
    double energy_scale;
} pd_error_record;

typedef struct {
    pd_estimate exponent;
    pd_growth_kind kind;
} pd_growth;

pd_growth pd_measure_growth(const pd_error_record *record);

#endif
