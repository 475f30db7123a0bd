#include "symbolic/cancellation.h"

#include <math.h>

#include "symbolic/tape.h"
#include "symbolic/walk.h"

/* The kinds of input lie STRIDE apart, so that no coordinate has a momentum's value. */
enum { STRIDE = 256, MOST_INPUTS = 1024 };

typedef struct {
    double values[PD_INPUT_KINDS * STRIDE + MOST_INPUTS];
    pd_inputs inputs;
} scattered_point;

/* Point `number` of a sequence that fills the cube from `low` to `high`. */
static const pd_inputs *scatter(scattered_point *point, int number, double low, double high)
{
    for (size_t kind = 0; kind < PD_INPUT_KINDS; kind++)
        point->inputs.of[kind] = point->values + kind * STRIDE;
    for (int i = 0; i < (int)PD_COUNT(point->values); i++) {
        const double turns = sqrt(2.5 + i) * (1 + number) * M_PI;
        point->values[i] = low + (high - low) * (turns - floor(turns));
    }
    return &point->inputs;
}

bool pd_cancels(pd_graph *graph, pd_node node, double share)
{
    enum { POINTS = 16 };
    if (node == PD_ZERO)
        return true;
    if (pd_depends(graph, node, PD_ON(PD_MODE))) /* the points would miss some of the sides */
        return false;
    pd_tape *tape = pd_tape_create(graph, (pd_node[]){node, pd_magnitude(graph, node)}, 2);
    scattered_point point;
    bool cancels = tape != NULL;
    for (int i = 0; i < POINTS && cancels; i++) {
        const double *found = pd_tape_run(tape, scatter(&point, i, 0, 1));
        cancels = fabs(found[0]) < share * found[1];
    }
    pd_tape_free(tape);
    return cancels;
}

bool pd_may_be_positive(pd_graph *graph, pd_node node)
{
    enum { POINTS = 1024, LEAST_SCALE = -16, SCALES = 32 };
    pd_tape *tape = pd_tape_create(graph, (pd_node[]){node, pd_magnitude(graph, node)}, 2);
    scattered_point point;
    bool may = tape == NULL;
    for (int i = 0; i < POINTS && !may; i++) {
        const double size = ldexp(1, LEAST_SCALE + i % SCALES);
        const double *found = pd_tape_run(tape, scatter(&point, i, -size, size));
        may = found[0] > PD_CANCELLED * found[1];
    }
    pd_tape_free(tape);
    return may;
}
