#include "orbits/manifolds.h"

#include <stdlib.h>

#include "base/integer.h"
#include "orbits/conditions.h"
#include "orbits/flow.h"

/* The starts' distances from the orbit, relative to its scales. The line is off the manifold by the
 * square of the farthest, and the nearest must be far above the orbit's own error. */
#define FARTHEST 1e-4
#define NEAREST 1e-11
/* The crossings of a start have room for this many times those of its orbit in the same time. */
enum { SPARE_CROSSINGS = 4, MOST_NUMBERS = 1 << 26, BATCH = 4096 };

typedef struct {
    pd_orbit_search *search;
    bool is_stable; /* which manifold */
    pd_flow flow;
    pd_text *points;
    size_t without_direction; /* orbits */
    bool is_cut;
} tracer;

/* The manifold's direction on the section, scaled to the orbit, and how much the flow's return map
 * stretches it. Returns false if the multiplier that leads is complex, or is not beyond the unit
 * circle. Constraints add multipliers of 0, which do not count. */
static bool find_direction(const tracer *t, const pd_orbit *orbit, double *direction,
                           double *growth)
{
    const pd_orbit_search *search = t->search;
    const pd_eigenvalues multipliers = pd_multipliers_of(search, orbit);
    const size_t dropped = 2 * (size_t)search->study->model->dynamics.constraints.bilateral;
    const size_t lead = t->is_stable ? search->size - dropped - 1 : 0;
    *growth = t->is_stable ? 1 / pd_modulus(&multipliers, lead) : pd_modulus(&multipliers, lead);
    if (multipliers.imag[lead] != 0 || !(*growth > search->plan->stability.bound) ||
        !pd_real_eigenvector(search->size, orbit->monodromy, multipliers.real[lead], direction))
        return false;
    pd_conditions there;
    double length = 0;
    pd_evaluate_conditions(search, orbit->quantities, pd_state_of(search, orbit), &there);
    pd_slide_onto_surface(search, &there, direction);
    for (size_t v = 0; v < search->size; v++)
        length = fmax(length, fabs(direction[v]) / pd_scale_of(search, orbit, v));
    for (size_t v = 0; v < search->size; v++)
        direction[v] /= length;
    return true;
}

static pd_status keep_crossings(tracer *t, size_t number, size_t starts, pd_error *error)
{
    for (size_t i = 0; i < starts; i++)
        for (uint64_t j = 0; j < t->flow.batch.study->sample_count; j++) {
            const double *crossing = pd_flow_crossing(&t->flow, i, j);
            if (isnan(*crossing))
                break;
            pd_text_add_bytes(t->points, (double[]){(double)number + 1, t->is_stable},
                              PD_MANIFOLD_TIME * sizeof(double));
            pd_text_add_bytes(t->points, crossing, (1 + t->search->size) * sizeof(double));
        }
    t->is_cut = t->points->length > MOST_NUMBERS * sizeof(double);
    return t->points->failed ? pd_out_of_memory(error) : PD_OK;
}

/* `seeds` has room for a batch. */
static pd_status trace_orbit(tracer *t, const pd_orbit *orbit, size_t number, pd_orbit *seeds,
                             pd_error *error)
{
    pd_orbit_search *search = t->search;
    const pd_orbit_plan *plan = search->plan;
    double direction[PD_MAX_STATES], growth = 0;
    if (pd_count_unstable(search, orbit) == 0)
        return PD_OK;
    if (!find_direction(t, orbit, direction, &growth)) {
        t->without_direction++;
        return PD_OK;
    }
    const size_t count = 2 * plan->manifold_points;
    if (!t->flow.search)
        PD_TRY(pd_flow_open(&t->flow, search,
                            t->is_stable ? PD_EARLIER_CROSSINGS : PD_LATER_CROSSINGS,
                            orbit->quantities, count, error));
    pd_study *study = t->flow.batch.study;
    const double crossings =
        SPARE_CROSSINGS * (double)plan->returns * ceil(plan->manifold_time / orbit->period);
    study->sample_count =
        (uint64_t)fmin(crossings, (double)MOST_NUMBERS / (double)study->sample_size);
    const size_t batch = pd_least(BATCH, MOST_NUMBERS / (study->sample_count * study->sample_size));
    for (size_t next = 0; next < count && !t->is_cut;) {
        const double *starts[BATCH];
        size_t listed = 0;
        for (; listed < batch && next < count; next++) {
            const size_t rank = next / 2;
            const double share = (double)rank / (double)plan->manifold_points;
            const double distance =
                FARTHEST / pd_operate(PD_POW, fmin(growth, FARTHEST / NEAREST), share, 0);
            pd_orbit *seed = &seeds[listed];
            if (!pd_orbit_copy(search, &search->arena, orbit, seed))
                return pd_out_of_memory(error);
            for (size_t v = 0; v < search->size; v++)
                pd_state_of(search, seed)[v] += (next % 2 ? -distance : distance) * direction[v];
            if (pd_project_start(search, seed))
                starts[listed++] = seed->quantities;
        }
        PD_TRY(pd_batch_run(&t->flow.batch, starts, listed, error));
        PD_TRY(keep_crossings(t, number, listed, error));
    }
    return PD_OK;
}

pd_status pd_trace_manifolds(pd_orbit_search *search, const pd_catalogue *catalogue,
                             pd_text *points, pd_error *error)
{
    const pd_listener *listener = &search->options->listener;
    pd_orbit *seeds = pd_arena_take(&search->arena, BATCH, sizeof *seeds);
    pd_status status = seeds ? PD_OK : pd_out_of_memory(error);
    bool is_cut = false;
    if (!search->plan->is_reversible)
        pd_notify(listener, PD_NOTE,
                  "only the unstable manifolds are traced, since impacts that lose energy cannot "
                  "be followed backwards");
    for (int is_stable = 0; is_stable <= search->plan->is_reversible && status == PD_OK;
         is_stable++) {
        tracer t = {search, is_stable, .points = points, .is_cut = is_cut};
        for (size_t i = 0; i < catalogue->count && status == PD_OK; i++)
            status = trace_orbit(&t, &catalogue->orbits[i], i, seeds, error);
        pd_flow_close(&t.flow);
        is_cut = t.is_cut;
        if (t.without_direction > 0)
            pd_notify(listener, PD_NOTE,
                      "%zu unstable orbits have no %s manifold in the result, since no real "
                      "multiplier leads it",
                      t.without_direction, is_stable ? "stable" : "unstable");
    }
    if (is_cut)
        pd_notify(listener, PD_WARNING,
                  "the manifolds are incomplete, since they may take at most %d MiB; lower their "
                  "'time' or their 'points'",
                  MOST_NUMBERS >> 17);
    return status;
}
