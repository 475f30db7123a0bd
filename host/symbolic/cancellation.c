#include "symbolic/cancellation.h"

#include <math.h>

#include "symbolic/tape.h"
#include "symbolic/walk.h"

/* The kinds of input lie STRIDE apart, so that no coordinate has a momentum's value. */
enum { POINTS = 16, STRIDE = 256, MOST_INPUTS = 1024 };

bool pd_cancels(pd_graph *graph, pd_node node)
{
    if (node == PD_ZERO)
        return true;
    if (pd_depends(graph, node, PD_ON(PD_MODE))) /* the points would miss some of the sides */
        return false;
    pd_tape *tape = pd_tape_create(graph, (pd_node[]){node, pd_magnitude(graph, node)}, 2);
    double values[PD_INPUT_KINDS * STRIDE + MOST_INPUTS];
    pd_inputs inputs;
    for (size_t kind = 0; kind < PD_INPUT_KINDS; kind++)
        inputs.of[kind] = values + kind * STRIDE;
    bool cancels = tape != NULL;
    for (int point = 0; point < POINTS && cancels; point++) {
        for (int i = 0; i < (int)PD_COUNT(values); i++)
            values[i] = fmod(sqrt(2.5 + i) * (1 + point) * M_PI, 1);
        const double *found = pd_tape_run(tape, &inputs);
        cancels = fabs(found[0]) < 0x1p-44 * found[1];
    }
    pd_tape_free(tape);
    return cancels;
}
