/* The batches of starts that the search for periodic orbits integrates. */
#ifndef PD_ORBITS_FLOW_H
#define PD_ORBITS_FLOW_H

#include "engine/batch.h"
#include "orbits/search.h"
#include "study/layout.h"

enum { PD_PATH_SAMPLES = 257 };

typedef enum {
    PD_RETURN_MAP,      /* the crossings of one period, and the Jacobian at the last */
    PD_LATER_CROSSINGS, /* for the manifolds' time */
    PD_EARLIER_CROSSINGS,
    PD_PATHS /* PD_PATH_SAMPLES states, and what the study records */
} pd_flow_kind;

/* Initialise to {0}. */
typedef struct {
    const pd_orbit_search *search;
    pd_batch batch;
    pd_tape *parameters;
} pd_flow;

/* `example` has the quantities of a valid start. `members` is the size of a usual batch, by which
 * the device is chosen. The flow is to be closed even after a failure. */
pd_status pd_flow_open(pd_flow *flow, const pd_orbit_search *search, pd_flow_kind kind,
                       const double *example, size_t members, pd_error *error);
void pd_flow_close(pd_flow *flow);

/* Updates the parameters that the study defines in terms of the followed one. */
void pd_update_parameters(const pd_flow *flow, double *quantities);

static inline const double *pd_flow_row(const pd_flow *flow, size_t start)
{
    return flow->batch.rows + start * pd_row_size(flow->batch.study);
}

/* The time, q and p at one of a start's crossings. They are NaN if it did not get that far. */
static inline const double *pd_flow_crossing(const pd_flow *flow, size_t start, uint64_t crossing)
{
    return pd_flow_row(flow, start) + pd_sample_at(flow->batch.study, crossing);
}

#endif
