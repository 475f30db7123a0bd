/* Derives the kernels' functions for the expressions that a study records. kernels/observables/
 * uses them. */
#ifndef PD_CODEGEN_OBSERVABLES_H
#define PD_CODEGEN_OBSERVABLES_H

#include "base/text.h"
#include "model/dynamics.h"

/* What is kept of an observable, in the order of a report. */
typedef enum {
    PD_INTEGRAL,
    PD_MEAN,
    PD_MAXIMUM,
    PD_MINIMUM,
    PD_FINAL,
    PD_AT_SAMPLES,
    PD_STATISTIC_COUNT
} pd_statistic;

/* Room for a study's own, and for two that its type adds. */
enum { PD_MOST_RECORDED = 64, PD_MAX_OBSERVABLES = PD_MOST_RECORDED + 2 };
/* The adaptive quadrature finds any further switches by itself, more slowly. */
enum { PD_MAX_OBSERVED_SWITCHES = 16 };
enum {
    PD_MAX_NODE_VALUES = PD_MAX_OBSERVABLES + PD_MAX_OBSERVED_SWITCHES + 3 * PD_MAX_COORDINATES + 2
};

/* Expressions in the coordinates, momenta, rates and time, sorted by their statistic. */
typedef struct {
    size_t count[PD_STATISTIC_COUNT];
    pd_node nodes[PD_MAX_OBSERVABLES];
} pd_observables;

/* How many observables come before those of `statistic`. */
static inline size_t pd_observables_before(const pd_observables *observables,
                                           pd_statistic statistic)
{
    size_t count = 0;
    for (pd_statistic earlier = PD_INTEGRAL; earlier < statistic; earlier++)
        count += observables->count[earlier];
    return count;
}

/* The roots of pd_model_at_node, pd_model_from_arguments and pd_model_at_report. */
typedef struct {
    pd_node at_node[PD_MAX_NODE_VALUES], from_arguments[2 * PD_MAX_OBSERVABLES],
        at_report[PD_MAX_OBSERVABLES];
    size_t at_node_count, from_arguments_count, at_report_count;
    size_t switch_count, argument_count;
} pd_observable_roots;

/* `clock` is dt/dtau, times any input PD_WEIGHT. */
void pd_derive_observables(pd_graph *graph, const pd_dynamics *dynamics, pd_time_frame frame,
                           pd_node clock, const pd_observables *observables,
                           pd_observable_roots *roots);

#endif
