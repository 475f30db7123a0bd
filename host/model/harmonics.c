#include "model/harmonics.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "model/walk.h"
#include "model/waves.h"

/* A node that would pass one of these limits, or whose factors would leave the range of doubles,
 * stays opaque, which is always correct. */
enum { MAX_ATOMS = 12, MAX_UNMERGED = 8192, TERM_BUDGET = 1 << 20 };

/* Compared as bytes, so it has no padding. */
typedef struct {
    pd_wave wave;
    int16_t is_sine, atom_count;
    pd_node atoms[MAX_ATOMS]; /* opaque factors, sorted */
} term_form;

/* factor * atoms * cos(wave . q), or the same with a sine. */
typedef struct {
    term_form form;
    double factor;
} term;

typedef struct {
    term *terms; /* sorted by form; NULL if there is no series */
    size_t count;
    bool has_wave; /* in the series or, even if they cancelled, in those it was made from */
} series;

typedef struct {
    pd_graph *graph;
    pd_arena arena;
    series *of; /* by node */
    term *draft;
    size_t drafted, budget;
    bool overflowed;
} expander;

/* ---- Drafting one series ---- */

static void draft(expander *e, term added)
{
    const int sign = pd_wave_normalise(&added.form.wave);
    if (added.form.is_sine)
        added.factor *= sign;
    if (e->drafted == MAX_UNMERGED || !(fabs(added.factor) < DBL_MAX / MAX_UNMERGED))
        e->overflowed = true;
    else
        e->draft[e->drafted++] = added;
}

static term atom(const pd_graph *graph, pd_node node)
{
    if (pd_is(graph, node, PD_NUMBER))
        return (term){.factor = graph->at[node].value};
    return (term){.form = {.atom_count = 1, .atoms = {node}}, .factor = 1};
}

static void insert_atom(term_form *form, pd_node node)
{
    int at = form->atom_count++;
    for (; at > 0 && form->atoms[at - 1] > node; at--)
        form->atoms[at] = form->atoms[at - 1];
    form->atoms[at] = node;
}

/* 2 cos a cos b = cos(a - b) + cos(a + b)      2 sin a cos b =  sin(a - b) + sin(a + b)
 * 2 sin a sin b = cos(a - b) - cos(a + b)      2 cos a sin b = -sin(a - b) + sin(a + b) */
static void draft_product(expander *e, const term *a, const term *b)
{
    e->overflowed |= a->form.atom_count + b->form.atom_count > MAX_ATOMS;
    for (int sign = -1; sign <= 1 && !e->overflowed; sign += 2) {
        term product = *a;
        for (int i = 0; i < b->form.atom_count; i++)
            insert_atom(&product.form, b->form.atoms[i]);
        for (int k = 0; k < PD_MAX_COORDINATES; k++) {
            const int times = a->form.wave.times[k] + sign * b->form.wave.times[k];
            e->overflowed |= abs(times) > PD_MAX_HARMONIC;
            product.form.wave.times[k] = (int8_t)times;
        }
        product.form.is_sine = (int16_t)(a->form.is_sine != b->form.is_sine);
        product.factor *= b->factor / 2;
        e->overflowed |= !isnormal(product.factor);
        if (b->form.is_sine)
            product.factor *= a->form.is_sine ? -sign : sign;
        draft(e, product);
    }
}

static void draft_products(expander *e, series a, series b)
{
    for (size_t i = 0; i < a.count && !e->overflowed; i++)
        for (size_t j = 0; j < b.count; j++)
            draft_product(e, &a.terms[i], &b.terms[j]);
}

static void draft_scaled(expander *e, series a, double factor)
{
    for (size_t i = 0; i < a.count; i++)
        draft(e, (term){a.terms[i].form, factor * a.terms[i].factor});
}

static bool draft_wave(expander *e, bool is_sine, pd_node angle)
{
    pd_wave wave;
    pd_node phase = PD_ZERO;
    if (!pd_wave_split(e->graph, angle, &wave, &phase))
        return false;
    term along = atom(e->graph, pd_call(e->graph, PD_COS, phase));
    term across = atom(e->graph, pd_call(e->graph, PD_SIN, phase));
    along.form.wave = across.form.wave = wave;
    along.form.is_sine = is_sine;
    across.form.is_sine = (int16_t)!is_sine;
    across.factor *= is_sine ? 1 : -1;
    draft(e, along);
    draft(e, across);
    return true;
}

/* Returns false for a node that has to stay opaque. */
static bool draft_node(expander *e, pd_node node)
{
    const pd_vertex vertex = e->graph->at[node];
    const series a = e->of[vertex.operand[0]], b = e->of[vertex.operand[1]];
    switch (vertex.operation) {
    case PD_SIN:
    case PD_COS:
        return draft_wave(e, vertex.operation == PD_SIN, vertex.operand[0]);
    case PD_NEG:
        draft_scaled(e, a, -1);
        return true;
    case PD_ADD:
    case PD_SUB: /* a sum such as r - l0 stays whole: multiplied out, it would lose digits */
        draft_scaled(e, a, 1);
        draft_scaled(e, b, vertex.operation == PD_ADD ? 1 : -1);
        return a.has_wave || b.has_wave;
    case PD_MUL:
        draft_products(e, a, b);
        return true;
    case PD_DIV: {
        term reciprocal = atom(e->graph, pd_div(e->graph, PD_ONE, vertex.operand[1]));
        draft_products(e, a, (series){.terms = &reciprocal, .count = 1});
        return true;
    }
    default:
        return false;
    }
}

/* Ties go by factor, so that the order of the sums below does not depend on qsort. */
static int by_form(const void *left, const void *right)
{
    const term *a = left, *b = right;
    const int order = memcmp(&a->form, &b->form, sizeof a->form);
    return order ? order : (a->factor > b->factor) - (a->factor < b->factor);
}

static series finish_draft(expander *e)
{
    qsort(e->draft, e->drafted, sizeof(term), by_form);
    series merged = {0};
    for (size_t i = 0; i < e->drafted;) {
        term sum = {e->draft[i].form, 0};
        double size = 0;
        for (; i < e->drafted && memcmp(&e->draft[i].form, &sum.form, sizeof sum.form) == 0; i++) {
            sum.factor += e->draft[i].factor;
            size += fabs(e->draft[i].factor);
        }
        if (isfinite(size) && fabs(sum.factor) <= 2 * DBL_EPSILON * size)
            continue;
        merged.has_wave |= pd_wave_normalise(&sum.form.wave) != 0;
        e->draft[merged.count++] = sum;
    }
    merged.terms = pd_arena_take(&e->arena, merged.count, sizeof(term));
    if (merged.terms)
        memcpy(merged.terms, e->draft, merged.count * sizeof(term));
    e->graph->failed |= !merged.terms;
    return merged;
}

/* Fills in e->of for all that the roots reach, unless the graph fails. */
static void expand(expander *e, const pd_node *roots, size_t count)
{
    pd_walk walk = pd_walk_from(e->graph, roots, count);
    e->of = pd_arena_take(&e->arena, (size_t)e->graph->count, sizeof(series));
    e->draft = pd_arena_take(&e->arena, MAX_UNMERGED, sizeof(term));
    e->graph->failed |= !e->of || !e->draft;
    for (pd_node i = 0; i < walk.count && !e->graph->failed; i++) {
        const pd_node node = walk.order[i];
        e->drafted = 0;
        e->overflowed = false;
        const bool expanded = e->budget < TERM_BUDGET && draft_node(e, node) && !e->overflowed;
        e->budget += e->drafted;
        if (!expanded) {
            e->draft[0] = atom(e->graph, node);
            e->drafted = 1;
        }
        const pd_node *operand = e->graph->at[node].operand;
        e->of[node] = finish_draft(e);
        e->of[node].has_wave |=
            expanded && (e->of[operand[0]].has_wave || e->of[operand[1]].has_wave);
    }
    pd_walk_free(&walk);
}

/* ---- Reading a series, one harmonic at a time ---- */

typedef struct {
    pd_wave wave;
    bool is_sine;
    pd_node amplitude;
} harmonic;

/* Sums the terms from `*next` on that share a wave and a kind. */
static harmonic next_harmonic(pd_graph *graph, series all, size_t *next)
{
    const term_form *first = &all.terms[*next].form;
    harmonic found = {first->wave, first->is_sine, PD_ZERO};
    for (; *next < all.count; ++*next) {
        const term *part = &all.terms[*next];
        if (memcmp(&part->form, first, offsetof(term_form, atom_count)) != 0)
            break;
        pd_node product = pd_literal(graph, part->factor);
        for (int i = 0; i < part->form.atom_count; i++)
            product = pd_mul(graph, product, part->form.atoms[i]);
        found.amplitude = pd_add(graph, found.amplitude, product);
    }
    return found;
}

static pd_node value_at(pd_graph *graph, const harmonic *part, pd_node angle)
{
    return pd_mul(graph, part->amplitude, pd_call(graph, part->is_sine ? PD_SIN : PD_COS, angle));
}

static size_t expanded_cost(pd_graph *graph, pd_node node)
{
    pd_expand_waves(graph, &node, 1, UINT32_MAX);
    return pd_cost(graph, &node, 1);
}

void pd_simplify_harmonics(pd_graph *graph, pd_node *roots, size_t count)
{
    expander e = {.graph = graph};
    expand(&e, roots, count);
    for (size_t i = 0; i < count && !graph->failed; i++) {
        const series all = e.of[roots[i]];
        pd_node sum = PD_ZERO;
        for (size_t next = 0; next < all.count;) {
            const harmonic part = next_harmonic(graph, all, &next);
            sum = pd_add(graph, sum, value_at(graph, &part, pd_wave_angle(graph, &part.wave)));
        }
        if (expanded_cost(graph, sum) <= expanded_cost(graph, roots[i]))
            roots[i] = sum;
    }
    pd_arena_free(&e.arena);
}

bool pd_find_range(pd_graph *graph, pd_node node, pd_range *range)
{
    expander e = {.graph = graph};
    expand(&e, &node, 1);
    *range = (pd_range){PD_ZERO, PD_ZERO};
    for (size_t next = 0; !graph->failed && next < e.of[node].count;) {
        harmonic part = next_harmonic(graph, e.of[node], &next);
        if (pd_wave_normalise(&part.wave) == 0)
            range->mean = value_at(graph, &part, PD_ZERO);
        else
            range->swing = pd_add(graph, range->swing, pd_call(graph, PD_ABS, part.amplitude));
    }
    pd_arena_free(&e.arena);
    return !pd_depends(graph, range->mean, PD_MOVING) &&
           !pd_depends(graph, range->swing, PD_MOVING);
}

/* The m for which wave = m * base, or -1. Both are normalised. */
static int multiple_of(const pd_wave *wave, const pd_wave *base)
{
    for (int m = 0; m <= PD_MAX_HARMONIC; m++) {
        bool matches = true;
        for (int k = 0; k < PD_MAX_COORDINATES; k++)
            matches &= wave->times[k] == m * base->times[k];
        if (matches)
            return m;
    }
    return -1;
}

pd_node pd_upright_floor(pd_graph *graph, pd_node potential, pd_node angle)
{
    pd_wave arm;
    pd_node phase = PD_ZERO;
    if (!pd_wave_split(graph, angle, &arm, &phase) || pd_depends(graph, phase, PD_MOVING))
        return PD_NO_NODE;
    const pd_node upright = pd_sub(graph, pd_literal(graph, M_PI), phase);
    const int sign = pd_wave_normalise(&arm);

    /* The arm fixes its own harmonics. Each other one is at least minus its amplitude. */
    expander e = {.graph = graph};
    expand(&e, &potential, 1);
    pd_node floor = PD_ZERO;
    for (size_t next = 0; !graph->failed && next < e.of[potential].count;) {
        const harmonic part = next_harmonic(graph, e.of[potential], &next);
        const int m = multiple_of(&part.wave, &arm);
        floor = m < 0 ? pd_sub(graph, floor, pd_call(graph, PD_ABS, part.amplitude))
                      : pd_add(graph, floor,
                               value_at(graph, &part, pd_scale(graph, sign * m, upright)));
    }
    pd_arena_free(&e.arena);
    return pd_depends(graph, floor, PD_MOVING) ? PD_NO_NODE : floor;
}
