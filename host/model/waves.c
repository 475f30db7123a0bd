#include "model/waves.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/memo.h"

typedef struct {
    double times[PD_MAX_COORDINATES];
    pd_node phase;
    int visits_left; /* shared subexpressions could otherwise take for ever */
} linear_form;

static bool gather(pd_graph *graph, pd_node node, double factor, linear_form *form)
{
    const pd_vertex vertex = graph->at[node];
    const pd_node a = vertex.operand[0], b = vertex.operand[1];
    if (!pd_depends(graph, node, PD_ON(PD_COORDINATE))) {
        form->phase = pd_add(graph, form->phase, pd_scale(graph, factor, node));
        return true;
    }
    if (form->visits_left-- == 0)
        return false;
    switch (vertex.operation) {
    case PD_INPUT:
        form->times[vertex.index] += factor;
        return true;
    case PD_NEG:
        return gather(graph, a, -factor, form);
    case PD_ADD:
    case PD_SUB:
        return gather(graph, a, factor, form) &&
               gather(graph, b, vertex.operation == PD_ADD ? factor : -factor, form);
    case PD_MUL:
        if (pd_is(graph, a, PD_NUMBER))
            return gather(graph, b, factor * graph->at[a].value, form);
        return pd_is(graph, b, PD_NUMBER) && gather(graph, a, factor * graph->at[b].value, form);
    default:
        return false;
    }
}

bool pd_wave_split(pd_graph *graph, pd_node angle, pd_wave *wave, pd_node *phase)
{
    linear_form form = {.phase = PD_ZERO, .visits_left = 8 * PD_MAX_COORDINATES};
    if (!gather(graph, angle, 1, &form))
        return false;
    bool any = false;
    for (int k = 0; k < PD_MAX_COORDINATES; k++) {
        if (form.times[k] != floor(form.times[k]) || fabs(form.times[k]) > PD_MAX_HARMONIC)
            return false;
        wave->times[k] = (int8_t)form.times[k];
        any |= wave->times[k] != 0;
    }
    *phase = form.phase;
    return any;
}

int pd_wave_normalise(pd_wave *wave)
{
    if (memcmp(wave, &(pd_wave){{0}}, sizeof *wave) == 0)
        return 0;
    const int8_t *first = wave->times;
    while (*first == 0)
        first++;
    if (*first > 0)
        return 1;
    for (int k = 0; k < PD_MAX_COORDINATES; k++)
        wave->times[k] = (int8_t)-wave->times[k];
    return -1;
}

pd_node pd_wave_angle(pd_graph *graph, const pd_wave *wave)
{
    pd_node angle = PD_ZERO;
    for (int k = 0; k < PD_MAX_COORDINATES; k++)
        if (wave->times[k])
            angle = pd_add(graph, angle,
                           pd_scale(graph, wave->times[k], pd_input(graph, PD_COORDINATE, k)));
    return angle;
}

typedef struct {
    pd_node sine, cosine;
} rotation;

static rotation compose(pd_graph *graph, rotation a, rotation b)
{
    const pd_node sine_part = pd_mul(graph, a.sine, b.cosine);
    const pd_node sine = pd_add_product(graph, sine_part, a.cosine, b.sine);
    const pd_node cosine_part = pd_mul(graph, a.cosine, b.cosine);
    return (rotation){sine, pd_add_product(graph, cosine_part, pd_neg(graph, a.sine), b.sine)};
}

static pd_node expand(pd_graph *graph, pd_node node, const pd_node operand[3], void *context)
{
    const uint32_t *coordinates = context;
    pd_wave wave;
    pd_node phase = PD_ZERO;
    if (!(pd_is(graph, node, PD_SIN) || pd_is(graph, node, PD_COS)) ||
        !pd_wave_split(graph, operand[0], &wave, &phase))
        return pd_rebuild(graph, node, operand);

    rotation total = {PD_ZERO, PD_ONE};
    for (int k = 0; k < PD_MAX_COORDINATES; k++) {
        if (wave.times[k] && !(*coordinates >> k & 1))
            return pd_rebuild(graph, node, operand);
        for (int i = 0; i < abs(wave.times[k]); i++) {
            const pd_node sine = pd_input(graph, PD_SINE, k),
                          cosine = pd_input(graph, PD_COSINE, k);
            total = compose(graph, total,
                            (rotation){wave.times[k] > 0 ? sine : pd_neg(graph, sine), cosine});
        }
    }
    const pd_node phase_sine = pd_call(graph, PD_SIN, phase);
    total = compose(graph, total, (rotation){phase_sine, pd_call(graph, PD_COS, phase)});
    return pd_is(graph, node, PD_SIN) ? total.sine : total.cosine;
}

void pd_expand_waves(pd_graph *graph, pd_node *roots, size_t count, uint32_t coordinates)
{
    pd_rewrite(graph, roots, count, expand, &coordinates);
}

pd_coordinate_use pd_find_coordinate_use(pd_graph *graph, const pd_node *roots, size_t count)
{
    pd_coordinate_use use = {0};
    uint32_t all = UINT32_MAX;
    pd_memo expanded = {0}, seen = {0};
    for (size_t i = 0; i < count; i++) {
        pd_memo_meet(graph, &seen, pd_memo_rewrite(graph, &expanded, roots[i], expand, &all));
        for (size_t j = 0; j < seen.met_count; j++) {
            const pd_vertex *vertex = &graph->at[seen.met[j]];
            if (vertex->operation != PD_INPUT)
                continue;
            if (vertex->kind == PD_COORDINATE)
                use.bare |= UINT32_C(1) << vertex->index;
            if (vertex->kind == PD_SINE || vertex->kind == PD_COSINE)
                use.in_waves |= UINT32_C(1) << vertex->index;
        }
    }
    pd_memo_free(&expanded);
    pd_memo_free(&seen);
    return use;
}
