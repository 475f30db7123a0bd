/* Builds the series of each node from those of its operands. A node that cannot be expanded becomes
 * an atom: an opaque factor, which is always a correct representation. */
#include "symbolic/fourier.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "symbolic/angle_sums.h"
#include "symbolic/walk.h"

/* A node whose series would exceed one of these limits, or whose coefficients would overflow or
 * underflow, becomes an atom. */
enum { MAX_ATOMS = 12, MAX_UNMERGED = 8192, MAX_TOTAL_TERMS = 1 << 20 };

/* A term without its coefficient. Compared with memcmp, so it must have no padding. */
typedef struct {
    pd_angle_sum angle_sum;
    int16_t is_sine, atom_count;
    pd_node atoms[MAX_ATOMS]; /* opaque factors, sorted */
} term_key;

/* factor * (product of atoms) * cos(m . q), or the same with a sine. */
typedef struct {
    term_key key;
    double factor;
} fourier_term;

typedef struct {
    fourier_term *terms; /* sorted by key; NULL if there is no series */
    size_t count;
    bool oscillates; /* some m != 0, here or (before cancellation) in an operand */
} fourier_series;

typedef struct {
    pd_graph *graph;
    pd_arena arena;
    fourier_series *of;    /* by node */
    fourier_term *pending; /* terms of the series being built, not yet merged */
    size_t pending_count, total_terms;
    bool overflowed;
} expander;

/* ---- Building one series: append terms, then merge like terms ---- */

static void append(expander *e, fourier_term added)
{
    const int sign = pd_angle_sum_normalise(&added.key.angle_sum);
    if (added.key.is_sine)
        added.factor *= sign;
    if (e->pending_count == MAX_UNMERGED || !(fabs(added.factor) < DBL_MAX / MAX_UNMERGED))
        e->overflowed = true;
    else
        e->pending[e->pending_count++] = added;
}

static fourier_term atom(const pd_graph *graph, pd_node node)
{
    if (pd_is(graph, node, PD_NUMBER))
        return (fourier_term){.factor = graph->at[node].value};
    return (fourier_term){.key = {.atom_count = 1, .atoms = {node}}, .factor = 1};
}

static void insert_atom(term_key *key, pd_node node)
{
    int at = key->atom_count++;
    for (; at > 0 && key->atoms[at - 1] > node; at--)
        key->atoms[at] = key->atoms[at - 1];
    key->atoms[at] = node;
}

/* 2 cos a cos b = cos(a - b) + cos(a + b)      2 sin a cos b =  sin(a - b) + sin(a + b)
 * 2 sin a sin b = cos(a - b) - cos(a + b)      2 cos a sin b = -sin(a - b) + sin(a + b) */
static void append_product(expander *e, const fourier_term *a, const fourier_term *b)
{
    e->overflowed |= a->key.atom_count + b->key.atom_count > MAX_ATOMS;
    for (int sign = -1; sign <= 1 && !e->overflowed; sign += 2) {
        fourier_term product = *a;
        for (int i = 0; i < b->key.atom_count; i++)
            insert_atom(&product.key, b->key.atoms[i]);
        for (int k = 0; k < PD_MAX_COORDINATES; k++) {
            const int multiple = a->key.angle_sum.multiple[k] + sign * b->key.angle_sum.multiple[k];
            e->overflowed |= abs(multiple) > PD_MAX_HARMONIC;
            product.key.angle_sum.multiple[k] = (int8_t)multiple;
        }
        product.key.is_sine = (int16_t)(a->key.is_sine != b->key.is_sine);
        product.factor *= b->factor / 2;
        e->overflowed |= !isnormal(product.factor);
        if (b->key.is_sine)
            product.factor *= a->key.is_sine ? -sign : sign;
        append(e, product);
    }
}

static void append_products(expander *e, fourier_series a, fourier_series b)
{
    for (size_t i = 0; i < a.count && !e->overflowed; i++)
        for (size_t j = 0; j < b.count; j++)
            append_product(e, &a.terms[i], &b.terms[j]);
}

static void append_scaled(expander *e, fourier_series a, double factor)
{
    for (size_t i = 0; i < a.count; i++)
        append(e, (fourier_term){a.terms[i].key, factor * a.terms[i].factor});
}

/* Appends sin or cos of (m . q + phase), split by the addition theorem. */
static bool append_sin_cos(expander *e, bool is_sine, pd_node angle)
{
    pd_angle_sum angle_sum;
    pd_node phase = PD_ZERO;
    if (!pd_angle_sum_split(e->graph, angle, &angle_sum, &phase))
        return false;
    fourier_term along = atom(e->graph, pd_call(e->graph, PD_COS, phase));
    fourier_term across = atom(e->graph, pd_call(e->graph, PD_SIN, phase));
    along.key.angle_sum = across.key.angle_sum = angle_sum;
    along.key.is_sine = is_sine;
    across.key.is_sine = (int16_t)!is_sine;
    across.factor *= is_sine ? 1 : -1;
    append(e, along);
    append(e, across);
    return true;
}

/* Appends the terms of a node. Returns false if the node must become an atom. */
static bool append_node(expander *e, pd_node node)
{
    const pd_vertex vertex = e->graph->at[node];
    const fourier_series a = e->of[vertex.operand[0]], b = e->of[vertex.operand[1]];
    switch (vertex.operation) {
    case PD_SIN:
    case PD_COS:
        return append_sin_cos(e, vertex.operation == PD_SIN, vertex.operand[0]);
    case PD_NEG:
        append_scaled(e, a, -1);
        return true;
    case PD_ADD:
    case PD_SUB: /* a sum such as r - l0 stays an atom, since expanding it would lose digits */
        append_scaled(e, a, 1);
        append_scaled(e, b, vertex.operation == PD_ADD ? 1 : -1);
        return a.oscillates || b.oscillates;
    case PD_MUL:
        append_products(e, a, b);
        return true;
    case PD_DIV: {
        fourier_term reciprocal = atom(e->graph, pd_div(e->graph, PD_ONE, vertex.operand[1]));
        append_products(e, a, (fourier_series){.terms = &reciprocal, .count = 1});
        return true;
    }
    default:
        return false;
    }
}

/* Breaks ties by coefficient, so the order of summation does not depend on qsort. */
static int by_key(const void *left, const void *right)
{
    const fourier_term *a = left, *b = right;
    const int order = memcmp(&a->key, &b->key, sizeof a->key);
    return order ? order : (a->factor > b->factor) - (a->factor < b->factor);
}

/* Merges like terms, and drops those that cancel to within rounding error. */
static fourier_series merge_terms(expander *e)
{
    qsort(e->pending, e->pending_count, sizeof(fourier_term), by_key);
    fourier_series merged = {0};
    for (size_t i = 0; i < e->pending_count;) {
        fourier_term sum = {e->pending[i].key, 0};
        double size = 0;
        for (; i < e->pending_count && memcmp(&e->pending[i].key, &sum.key, sizeof sum.key) == 0;
             i++) {
            sum.factor += e->pending[i].factor;
            size += fabs(e->pending[i].factor);
        }
        if (isfinite(size) && fabs(sum.factor) <= 2 * DBL_EPSILON * size)
            continue;
        merged.oscillates |= pd_angle_sum_normalise(&sum.key.angle_sum) != 0;
        e->pending[merged.count++] = sum;
    }
    merged.terms = pd_arena_take(&e->arena, merged.count, sizeof(fourier_term));
    if (merged.terms)
        memcpy(merged.terms, e->pending, merged.count * sizeof(fourier_term));
    e->graph->failed |= !merged.terms;
    return merged;
}

/* Computes the series e->of[node] of every reachable node, unless the graph fails. */
static void expand(expander *e, const pd_node *roots, size_t count)
{
    pd_walk walk = pd_walk_from(e->graph, roots, count);
    e->of = pd_arena_take(&e->arena, (size_t)e->graph->count, sizeof(fourier_series));
    e->pending = malloc(MAX_UNMERGED * sizeof(fourier_term)); /* most of it is never touched */
    e->graph->failed |= !e->of || !e->pending;
    for (pd_node i = 0; i < walk.count && !e->graph->failed; i++) {
        const pd_node node = walk.order[i];
        e->pending_count = 0;
        e->overflowed = false;
        const bool expanded =
            e->total_terms < MAX_TOTAL_TERMS && append_node(e, node) && !e->overflowed;
        e->total_terms += e->pending_count;
        if (!expanded) {
            e->pending[0] = atom(e->graph, node);
            e->pending_count = 1;
        }
        const pd_node *operand = e->graph->at[node].operand;
        e->of[node] = merge_terms(e);
        e->of[node].oscillates |=
            expanded && (e->of[operand[0]].oscillates || e->of[operand[1]].oscillates);
    }
    free(e->pending);
    pd_walk_free(&walk);
}

/* ---- Reading a series, one harmonic at a time ---- */

typedef struct {
    pd_angle_sum angle_sum;
    bool is_sine;
    pd_node amplitude;
} harmonic;

/* Sums the terms from `*next` on that have the same m and the same function, sin or cos. */
static harmonic next_harmonic(pd_graph *graph, fourier_series all, size_t *next)
{
    const term_key *first = &all.terms[*next].key;
    harmonic found = {first->angle_sum, first->is_sine, PD_ZERO};
    for (; *next < all.count; ++*next) {
        const fourier_term *part = &all.terms[*next];
        if (memcmp(&part->key, first, offsetof(term_key, atom_count)) != 0)
            break;
        pd_node product = pd_literal(graph, part->factor);
        for (int i = 0; i < part->key.atom_count; i++)
            product = pd_mul(graph, product, part->key.atoms[i]);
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
    pd_expand_angle_sums(graph, &node, 1, UINT32_MAX);
    return pd_cost(graph, &node, 1);
}

void pd_simplify_fourier(pd_graph *graph, pd_node *roots, size_t count)
{
    expander e = {.graph = graph};
    expand(&e, roots, count);
    for (size_t i = 0; i < count && !graph->failed; i++) {
        const fourier_series all = e.of[roots[i]];
        pd_node sum = PD_ZERO;
        for (size_t next = 0; next < all.count;) {
            const harmonic part = next_harmonic(graph, all, &next);
            sum = pd_add(graph, sum,
                         value_at(graph, &part, pd_angle_sum_node(graph, &part.angle_sum)));
        }
        if (expanded_cost(graph, sum) <= expanded_cost(graph, roots[i]))
            roots[i] = sum;
    }
    pd_arena_free(&e.arena);
}

pd_node pd_scaled_series(pd_graph *graph, pd_node factor, pd_node node)
{
    expander e = {.graph = graph};
    expand(&e, &node, 1);
    pd_node sum = PD_ZERO;
    bool is_series = true;
    for (size_t next = 0; !graph->failed && next < e.of[node].count;) {
        harmonic part = next_harmonic(graph, e.of[node], &next);
        is_series &= !pd_depends(graph, part.amplitude, PD_MOVING);
        part.amplitude = pd_mul(graph, factor, part.amplitude);
        sum = pd_add(graph, sum, value_at(graph, &part, pd_angle_sum_node(graph, &part.angle_sum)));
    }
    pd_arena_free(&e.arena);
    return is_series ? sum : PD_NO_NODE;
}

bool pd_find_range(pd_graph *graph, pd_node node, pd_range *range)
{
    expander e = {.graph = graph};
    expand(&e, &node, 1);
    *range = (pd_range){PD_ZERO, PD_ZERO};
    for (size_t next = 0; !graph->failed && next < e.of[node].count;) {
        harmonic part = next_harmonic(graph, e.of[node], &next);
        if (pd_angle_sum_normalise(&part.angle_sum) == 0)
            range->mean = value_at(graph, &part, PD_ZERO);
        else
            range->amplitude =
                pd_add(graph, range->amplitude, pd_call(graph, PD_ABS, part.amplitude));
    }
    pd_arena_free(&e.arena);
    return !pd_depends(graph, range->mean, PD_MOVING) &&
           !pd_depends(graph, range->amplitude, PD_MOVING);
}

/* The integer m >= 0 for which sum = m * base, or -1. Both arguments are normalised. */
static int multiple_of(const pd_angle_sum *sum, const pd_angle_sum *base)
{
    for (int m = 0; m <= PD_MAX_HARMONIC; m++) {
        bool matches = true;
        for (int k = 0; k < PD_MAX_COORDINATES; k++)
            matches &= sum->multiple[k] == m * base->multiple[k];
        if (matches)
            return m;
    }
    return -1;
}

pd_node pd_upright_energy_barrier(pd_graph *graph, pd_node potential, pd_node angle)
{
    pd_angle_sum arm;
    pd_node phase = PD_ZERO;
    if (!pd_angle_sum_split(graph, angle, &arm, &phase) || pd_depends(graph, phase, PD_MOVING))
        return PD_NO_NODE;
    const pd_node upright = pd_sub(graph, pd_literal(graph, M_PI), phase);
    const int sign = pd_angle_sum_normalise(&arm);

    /* Harmonics of the arm's own angle have known values when it is upright. Every other harmonic
     * is at least minus its amplitude. */
    expander e = {.graph = graph};
    expand(&e, &potential, 1);
    pd_node barrier = PD_ZERO;
    for (size_t next = 0; !graph->failed && next < e.of[potential].count;) {
        const harmonic part = next_harmonic(graph, e.of[potential], &next);
        const int m = multiple_of(&part.angle_sum, &arm);
        barrier = m < 0 ? pd_sub(graph, barrier, pd_call(graph, PD_ABS, part.amplitude))
                        : pd_add(graph, barrier,
                                 value_at(graph, &part, pd_scale(graph, sign * m, upright)));
    }
    pd_arena_free(&e.arena);
    return pd_depends(graph, barrier, PD_MOVING) ? PD_NO_NODE : barrier;
}
