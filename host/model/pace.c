#include "model/pace.h"

#include <stdlib.h>

#include "model/derive.h"
#include "model/walk.h"

enum { MOST_SWEEPS = 512 };

/* What one unit of an argument's change means. */
typedef enum {
    FEATURELESS,
    PERIODIC, /* a radian, anywhere */
    LOCAL,    /* a feature near 0, so a large argument has far to go */
    POLAR     /* a singularity at 0, so only its relative change counts */
} feature;

static feature feature_of(const pd_vertex *vertex, pd_node *argument)
{
    *argument = vertex->operand[vertex->operation == PD_DIV];
    switch (vertex->operation) {
    case PD_SIN:
    case PD_COS:
    case PD_TAN:
        return PERIODIC;
    case PD_EXP:
    case PD_TANH:
    case PD_ATAN:
        return LOCAL;
    case PD_DIV:
    case PD_LOG:
    case PD_SQRT:
        return POLAR;
    default:
        return FEATURELESS;
    }
}

/* The larger of the two, unless `candidate` is no finite number. */
static pd_node raise_to(pd_graph *graph, pd_node largest, pd_node candidate)
{
    const pd_node size = pd_call(graph, PD_ABS, candidate);
    const pd_node raised = pd_apply(graph, PD_MAX, size, largest, PD_ZERO);
    return pd_apply(graph, PD_IF, pd_div(graph, PD_ONE, size), raised, largest);
}

/* Second derivatives by time, as for exp(-t^2). */
typedef struct {
    bool are_many;
    pd_memo changes;
} curvatures;

/* A reverse sweep for each argument takes quadratic time where many are built on one another, so
 * those share a forward one. The two round differently, and the first step depends on that. */
static pd_node time_curvature(pd_graph *graph, curvatures *known, pd_node argument)
{
    const pd_node one = PD_ONE;
    for (int order = 0; order < 2; order++)
        if (known->are_many)
            argument = pd_derivative(graph, &known->changes, argument,
                                     &(pd_direction){{[PD_TIME] = &one}});
        else
            pd_partials(graph, argument, PD_TIME, 1, &argument);
    return argument;
}

static bool is_timed(const pd_graph *graph, feature kind, pd_node argument)
{
    return (kind == PERIODIC || kind == LOCAL) && pd_depends(graph, argument, PD_ON(PD_TIME));
}

static void add_feature(pd_graph *graph, feature kind, pd_node argument, pd_node change,
                        pd_node pace[2])
{
    if (kind == POLAR)
        change = pd_div(graph, change, argument);
    pd_node square = pd_mul(graph, change, change);
    if (kind == LOCAL) /* for exp(-(x/w)^2) this comes to (2 v/w)^2, however far away x is */
        square = pd_div(graph, square, pd_add(graph, PD_ONE, pd_call(graph, PD_ABS, argument)));
    pace[0] = raise_to(graph, pace[0], square);
    pace[1] = raise_to(graph, pace[1], change);
}

/* Marks what is built on an abs. That is left only where a root has been reflected at its switch:
 * a step ends there, so its zero is no pole to steer clear of. */
static void mark_reflected(const pd_graph *graph, const pd_walk *walk, bool *is_reflected)
{
    for (pd_node i = 0; i < walk->count; i++) {
        const pd_vertex *vertex = &graph->at[walk->order[i]];
        is_reflected[walk->order[i]] =
            pd_depends(graph, walk->order[i], PD_MOVING) &&
            (vertex->operation == PD_ABS || is_reflected[vertex->operand[0]] ||
             is_reflected[vertex->operand[1]]);
    }
}

static void add_walked_features(pd_graph *graph, const pd_direction *direction, const pd_walk *walk,
                                const bool *is_reflected, pd_node *changes, pd_node pace[2])
{
    pd_node argument = PD_ZERO;
    int timed = 0;
    for (pd_node i = 0; i < walk->count; i++) {
        const feature kind = feature_of(&graph->at[walk->order[i]], &argument);
        const bool counts = kind == POLAR ? !is_reflected[argument] : kind != FEATURELESS;
        changes[i] = counts ? argument : PD_ZERO;
        timed += is_timed(graph, kind, argument);
    }
    pd_differentiate(graph, changes, (size_t)walk->count, direction, changes);

    curvatures known = {.are_many = timed > MOST_SWEEPS};
    for (pd_node i = 0; i < walk->count; i++) {
        const feature kind = feature_of(&graph->at[walk->order[i]], &argument);
        if (changes[i] == PD_ZERO)
            continue;
        add_feature(graph, kind, argument, changes[i], pace);
        if (is_timed(graph, kind, argument))
            pace[1] = raise_to(graph, pace[1], time_curvature(graph, &known, argument));
    }
    pd_memo_free(&known.changes);
}

static void add_features(pd_graph *graph, const pd_direction *direction, const pd_node *roots,
                         size_t count, pd_node pace[2])
{
    pd_walk walk = pd_walk_from(graph, roots, count);
    pd_node *changes = pd_per_node(graph, sizeof *changes);
    bool *is_reflected = pd_per_node(graph, sizeof *is_reflected);
    if (changes && is_reflected) {
        mark_reflected(graph, &walk, is_reflected);
        add_walked_features(graph, direction, &walk, is_reflected, changes, pace);
    }
    free(changes);
    free(is_reflected);
    pd_walk_free(&walk);
}

void pd_derive_pace(pd_graph *graph, int coordinate_count, const pd_node *flow, size_t flow_count,
                    const pd_node *watches, size_t watch_count, pd_node pace[2])
{
    const int n = coordinate_count;
    pd_node variation[2 * PD_MAX_COORDINATES + 1] = {PD_ZERO};
    pd_node of_sine[PD_MAX_COORDINATES], of_cosine[PD_MAX_COORDINATES];
    for (int v = 0; v <= 2 * n; v++)
        variation[v] = pd_input(graph, PD_VARIATION, v);
    for (int k = 0; k < n; k++) {
        of_sine[k] = pd_mul(graph, variation[k], pd_input(graph, PD_COSINE, k));
        of_cosine[k] = pd_neg(graph, pd_mul(graph, variation[k], pd_input(graph, PD_SINE, k)));
    }
    const pd_direction direction = {{[PD_COORDINATE] = variation,
                                     [PD_MOMENTUM] = variation + n,
                                     [PD_TIME] = variation + n + n,
                                     [PD_SINE] = of_sine,
                                     [PD_COSINE] = of_cosine}};
    add_features(graph, &direction, flow, flow_count, pace);
    add_features(graph, &direction, watches, watch_count, pace);
}
