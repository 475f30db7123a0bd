/* Carries tangent vectors through a Gauss step whose stages are known. Their equations are linear,
 * and take the same collocation, so the step's tangent map is symplectic too. */
#ifndef PD_KERNELS_GAUSS_TANGENT_H
#define PD_KERNELS_GAUSS_TANGENT_H

#include "converge.h"
#include "jacobian.h"

#if PD_VECTORS

typedef real pd_vector_slopes[PD_STATES][PD_STAGES];
typedef real pd_vector_stages[PD_STAGES][PD_STATES];

/* As pd_evaluate. Lanes that are not active keep their slopes. */
PD_INLINE void pd_slope_vector(const pd_jacobian *weighted, int first, mask active,
                               pd_vector_slopes slopes, pd_vector_stages stages)
{
    PD_EACH_COORDINATE (k)
        PD_EACH (i, PD_STAGES)
            slopes[first + k][i] = pd_select(
                active, pd_jacobian_row(&weighted[i], first + k, stages[i]), slopes[first + k][i]);
}

/* As pd_stage_values. */
PD_INLINE void pd_spread_vector(const real *start, int first, pd_vector_slopes slopes,
                                pd_vector_stages stages)
{
    PD_EACH_COORDINATE (k) {
        real value[PD_STAGES];
        pd_spread(start[first + k], slopes[first + k], value);
        PD_EACH (i, PD_STAGES)
            stages[i][first + k] = value[i];
    }
}

/* Half a sweep. */
PD_INLINE void pd_sweep_vector(const pd_jacobian *weighted, const real *start, int first,
                               mask active, pd_vector_slopes slopes, pd_vector_stages stages)
{
    pd_slope_vector(weighted, first, active, slopes, stages);
    pd_spread_vector(start, first, slopes, stages);
}

/* As pd_predict. */
PD_INLINE void pd_predict_vector(const real *start, pd_vector_slopes before,
                                 pd_vector_stages stages)
{
    PD_EACH_STATE (v)
        PD_EACH (i, PD_STAGES)
            stages[i][v] = pd_predicted(start[v], before[v], i);
}

PD_INLINE void pd_sum_vector(const real *start, pd_vector_slopes slopes, real *end)
{
    PD_EACH_STATE (v)
        end[v] = start[v] + pd_total(slopes[v]);
}

PD_OUTLINE void pd_vector_converge(const pd_jacobian *weighted, const real *start,
                                   pd_vector_slopes slopes)
{
    pd_vector_stages stages;
    PD_EACH_STATE (v)
        PD_EACH (i, PD_STAGES)
            stages[i][v] = start[v];
    mask active = PD_ALL_LANES;
    for (int sweep = 0; sweep < PD_MOST_SWEEPS && pd_any(active); sweep++) {
        real before[PD_STATES];
        PD_EACH_STATE (v)
            before[v] = stages[PD_STAGES - 1][v];
        pd_sweep_vector(weighted, start, PD_COORDINATES, active, slopes, stages);
        pd_sweep_vector(weighted, start, 0, active, slopes, stages);
        /* Coordinates and momenta apart, since their units may differ widely. */
        mask moving = PD_NO_LANES;
        for (int first = 0; first < PD_STATES; first += PD_COORDINATES) {
            real change = pd_splat(PD_REAL(0.0)), size = change;
            for (int v = first; v < first + PD_COORDINATES; v++) {
                change += pd_abs(stages[PD_STAGES - 1][v] - before[v]);
                size += pd_abs(start[v]) + pd_abs(before[v]);
            }
            moving |= change > 4 * PD_EPSILON * size;
        }
        active &= moving;
    }
}

PD_INLINE void pd_stage_jacobians(const pd_setting *setting, const pd_stages *stages,
                                  pd_jacobian *weighted)
{
    PD_EACH_STAGE (i)
        pd_jacobian_at(setting, &stages->pose[i], stages->p[i], &weighted[i]);
}

PD_INLINE void pd_carry_vectors(const pd_collocation *c, const pd_stages *stages, pd_slopes *slopes,
                                pd_point *to)
{
    pd_jacobian weighted[PD_STAGES];
    pd_stage_jacobians(c->setting, stages, weighted);
    for (int j = 0; j < PD_VECTORS; j++) {
        pd_vector_converge(weighted, c->from->vector[j], slopes->of_vector[j]);
        pd_sum_vector(c->from->vector[j], slopes->of_vector[j], to->vector[j]);
    }
}

#else
#define pd_carry_vectors(c, stages, slopes, to) ((void)0)
#endif

#endif
