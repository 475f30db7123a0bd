/* Finds the attractors that the members of a basins study have reached, and each member's.
 *
 * In each round, every member that is on no known attractor is a candidate. A few of those are
 * followed up: moved a little, and integrated far longer. What they reach becomes known. All that
 * depends on the members' rows alone, and so not on the device, the shards or a restart. */
#ifndef PD_BASINS_CENSUS_H
#define PD_BASINS_CENSUS_H

#include "basins/attractor.h"
#include "result/result.h"

enum { PD_MOST_ATTRACTORS = 255 }; /* for one set of parameters, with its saddles */

/* The members that share their parameters. */
typedef struct {
    double *parameters;
    size_t count;
    pd_attractor *attractors;
    size_t checked;  /* the members have been compared with so many of them */
    int idle_rounds; /* in which unsettled members led to nothing new */
} pd_parameter_set;

/* Initialise to {0}. */
typedef struct {
    pd_arena arena;   /* for the sets and their attractors */
    pd_arena scratch; /* for what concerns the latest result alone */
    size_t set_count;
    pd_parameter_set *sets; /* in the order of their first members */
    uint16_t *set_of;       /* by member */
    uint8_t *attractor_of;  /* by member: its place in its set, from 1; or 0 */
    uint64_t left_over;     /* members that settled, but on nothing that is known */
} pd_census;

/* A census that has seen other members of the same study keeps the attractors that it knows. */
pd_status pd_take_census(const pd_study *study, const pd_run_options *options, pd_result *result,
                         pd_census *census, pd_error *error);
void pd_census_free(pd_census *census);

#endif
