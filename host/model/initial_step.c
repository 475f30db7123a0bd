/* Each function such as sin, exp or 1/x has a characteristic scale of its argument. The argument's
 * rate of change, divided by that scale, is a frequency. */
#include "model/initial_step.h"

#include <stdlib.h>

#include "symbolic/derivatives.h"
#include "symbolic/walk.h"

/* See time_curvature. */
enum { MAX_REVERSE_PASSES = 512 };

/* The scale on which a function varies with its argument. */
typedef enum {
    FEATURELESS,
    PERIODIC, /* one radian, everywhere */
    LOCAL,    /* of order 1 near 0, and wider far from 0 */
    SINGULAR  /* the distance to a singularity at 0 */
} feature_kind;

/* Classifies a node, and gives the operand that matters: the divisor of a quotient, else the first.
 */
static feature_kind feature_of(const pd_vertex *vertex, pd_node *argument)
{
    *argument = vertex->operand[vertex->operation == PD_DIV];
    switch (vertex->operation) {
    case PD_SIN:
    case PD_COS:
    case PD_TAN:
        return PERIODIC;
    case PD_EXP:
    case PD_SINH:
    case PD_COSH:
    case PD_TANH:
    case PD_ASINH:
    case PD_ERF:
    case PD_ATAN:
        return LOCAL;
    case PD_DIV:
    case PD_LOG:
    case PD_LOG2:
    case PD_LOG10:
    case PD_CBRT:
    case PD_SQRT:
        return SINGULAR;
    default:
        return FEATURELESS;
    }
}

/* max(largest, |candidate|), or `largest` if the candidate is not finite. */
static pd_node raise_to(pd_graph *graph, pd_node largest, pd_node candidate)
{
    const pd_node size = pd_call(graph, PD_ABS, candidate);
    const pd_node raised = pd_apply(graph, PD_MAX, size, largest, PD_ZERO);
    return pd_apply(graph, PD_IF, pd_div(graph, PD_ONE, size), raised, largest);
}

/* State shared by the calls of time_curvature. */
typedef struct {
    bool use_forward_mode;
    pd_memo changes;
} curvature_cache;

/* The second partial derivative of an argument with respect to t, as needed for exp(-t^2) at t = 0.
 * One reverse pass per argument takes quadratic time when many are nested, so above
 * MAX_REVERSE_PASSES they share one forward pass. The two modes round differently, so using only
 * one would change the initial step of some models, and their results. */
static pd_node time_curvature(pd_graph *graph, curvature_cache *known, pd_node argument)
{
    const pd_node one = PD_ONE;
    for (int order = 0; order < 2; order++)
        if (known->use_forward_mode)
            argument = pd_derivative(graph, &known->changes, argument,
                                     &(pd_input_direction){{[PD_TIME] = &one}});
        else
            pd_partials(graph, argument, PD_TIME, 1, &argument);
    return argument;
}

static bool depends_on_time(const pd_graph *graph, feature_kind kind, pd_node argument)
{
    return (kind == PERIODIC || kind == LOCAL) && pd_depends(graph, argument, PD_ON(PD_TIME));
}

/* Raises the estimates for one function, whose argument has the directional derivative `change`.
 */
static void add_feature(pd_graph *graph, feature_kind kind, pd_node argument, pd_node change,
                        pd_node *frequency)
{
    if (kind == SINGULAR)
        change = pd_div(graph, change, argument);
    pd_node square = pd_mul(graph, change, change), nearby = change;
    if (kind == LOCAL) {
        const pd_node distance = pd_add(graph, PD_ONE, pd_call(graph, PD_ABS, argument));
        /* For exp(-(x/w)^2) at speed v, far from x = 0, these tend to (2 v/w)^2 and 8 v/x. */
        square = pd_div(graph, square, distance);
        nearby = pd_div(graph, pd_scale(graph, 4, change), distance);
    }
    frequency[PD_OF_VELOCITY] = raise_to(graph, frequency[PD_OF_VELOCITY], square);
    frequency[PD_OF_ACCELERATION] = raise_to(graph, frequency[PD_OF_ACCELERATION], change);
    frequency[PD_NEARBY] = raise_to(graph, frequency[PD_NEARBY], nearby);
}

/* Marks the nodes that depend on an abs. After branches are frozen, an abs remains only in a root
 * that was continued past its switch (see discontinuities.c). A step ends at that zero anyway, so
 * it must not count as a singularity. */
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

static void add_walked_features(pd_graph *graph, const pd_input_direction *direction,
                                const pd_walk *walk, const bool *is_reflected, pd_node *changes,
                                pd_node *frequency)
{
    pd_node argument = PD_ZERO;
    int time_dependent = 0;
    for (pd_node i = 0; i < walk->count; i++) {
        const feature_kind kind = feature_of(&graph->at[walk->order[i]], &argument);
        const bool counts = kind == SINGULAR ? !is_reflected[argument] : kind != FEATURELESS;
        changes[i] = counts ? argument : PD_ZERO;
        time_dependent += depends_on_time(graph, kind, argument);
    }
    pd_differentiate(graph, changes, (size_t)walk->count, direction, changes);

    curvature_cache known = {.use_forward_mode = time_dependent > MAX_REVERSE_PASSES};
    for (pd_node i = 0; i < walk->count; i++) {
        const feature_kind kind = feature_of(&graph->at[walk->order[i]], &argument);
        if (changes[i] == PD_ZERO)
            continue;
        add_feature(graph, kind, argument, changes[i], frequency);
        if (depends_on_time(graph, kind, argument))
            frequency[PD_OF_ACCELERATION] = raise_to(graph, frequency[PD_OF_ACCELERATION],
                                                     time_curvature(graph, &known, argument));
    }
    pd_memo_free(&known.changes);
}

static void add_features(pd_graph *graph, const pd_input_direction *direction, const pd_node *roots,
                         size_t count, pd_node *frequency)
{
    pd_walk walk = pd_walk_from(graph, roots, count);
    pd_node *changes = pd_per_node(graph, sizeof *changes);
    bool *is_reflected = pd_per_node(graph, sizeof *is_reflected);
    if (changes && is_reflected) {
        mark_reflected(graph, &walk, is_reflected);
        add_walked_features(graph, direction, &walk, is_reflected, changes, frequency);
    }
    free(changes);
    free(is_reflected);
    pd_walk_free(&walk);
}

void pd_derive_frequency_estimate(pd_graph *graph, int coordinate_count, const pd_node *flow,
                                  size_t flow_count, const pd_node *events, size_t event_count,
                                  pd_node *frequency)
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
    const pd_input_direction direction = {{[PD_COORDINATE] = variation,
                                           [PD_MOMENTUM] = variation + n,
                                           [PD_TIME] = variation + n + n,
                                           [PD_SINE] = of_sine,
                                           [PD_COSINE] = of_cosine}};
    add_features(graph, &direction, flow, flow_count, frequency);
    add_features(graph, &direction, events, event_count, frequency);
}
