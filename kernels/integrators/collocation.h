/* The equations of a Gauss-Legendre step, and the parts of their fixed-point iteration.
 *
 *   L_i = h b_i f(Y_i)        Y_i = y + sum_j (1/2 + n_ij) L_j        y_next = y + sum_j L_j
 *
 * The method is symplectic because n is antisymmetric, and written this way it stays so however its
 * coefficients are rounded (Antonana, Makazaga and Murua, 2017). */
#ifndef PD_KERNELS_COLLOCATION_H
#define PD_KERNELS_COLLOCATION_H

#include "../motion.h"
#include "gauss_tables.h"

#define PD_PAIRS (PD_STAGES / 2)
#define PD_HALF ((PD_STAGES + 1) / 2) /* the pairs, and the middle stage if there is one */
#define PD_MIRROR(i) (PD_STAGES - 1 - (i))

typedef struct {
    pd_pose pose[PD_STAGES];
    real p[PD_STAGES][PD_COORDINATES];
} pd_stages;

/* One step's equations. A `precise` one counts the carries in its stages, which costs a little. */
typedef struct {
    const pd_setting *setting;
    const pd_point *from;
    real step;
    int precise;
} pd_collocation;

PD_INLINE real pd_pair_sum(const real *slope, int j)
{
    return j < PD_PAIRS ? slope[j] + slope[PD_MIRROR(j)] : slope[j];
}

PD_INLINE real pd_total(const real *slope)
{
    real total = pd_pair_sum(slope, 0);
    PD_EACH (j, PD_HALF - 1)
        total += pd_pair_sum(slope, j + 1);
    return total;
}

/* The values at the stages, from their slopes. The sums of mirrored slopes move mirrored stages
 * apart and the differences move them together, which halves the multiplications. */
PD_INLINE void pd_spread(real start, const real *slope, real *value)
{
    const real middle = pd_fma(PD_REAL(0.5), pd_total(slope), start);
    PD_EACH (i, PD_HALF) {
        real together = middle;
        PD_EACH (j, PD_PAIRS)
            together = pd_fma(-pd_coupling[j][i], slope[j] - slope[PD_MIRROR(j)], together);
        value[i] = together;
        if (i == PD_PAIRS)
            continue;
        real apart = pd_coupling[i][0] * pd_pair_sum(slope, 0);
        PD_EACH (j, PD_HALF - 1)
            apart = pd_fma(pd_coupling[i][j + 1], pd_pair_sum(slope, j + 1), apart);
        value[i] = together + apart;
        value[PD_MIRROR(i)] = together - apart;
    }
}

/* The stage values of the coordinates (first = 0) or of the momenta (first = PD_COORDINATES). */
PD_INLINE void pd_stage_values(const pd_collocation *c, const pd_slopes *slopes, int first,
                               real values[PD_STAGES][PD_COORDINATES])
{
    PD_EACH_COORDINATE (k) {
        const int v = first + k;
        real value[PD_STAGES];
        pd_spread(c->precise ? c->from->carry[v] : c->from->y[v], slopes->of[v], value);
        PD_EACH (i, PD_STAGES)
            values[i][k] = c->precise ? c->from->y[v] + value[i] : value[i];
    }
}

PD_INLINE real pd_stage_time(const pd_collocation *c, int i)
{
    /* A transformed flow never reads it. */
    return c->from->y[PD_CLOCK] + pd_fma(c->step, pd_nodes[i + 1], c->from->carry[PD_CLOCK]);
}

/* Sets a stage's time, weight and shape, once its pose is at the right coordinates. */
PD_INLINE void pd_complete_stage(const pd_collocation *c, int i, pd_pose *pose)
{
    pose->t = pd_stage_time(c, i);
    pose->weight = c->step * pd_weights[i];
    pd_pose_shape(c->setting, pose);
}

PD_INLINE void pd_place_stages(const pd_collocation *c, real q[PD_STAGES][PD_COORDINATES],
                               pd_stages *stages)
{
    PD_EACH_STAGE (i) {
        pd_pose_place(&stages->pose[i], q[i], pd_stage_time(c, i));
        pd_complete_stage(c, i, &stages->pose[i]);
    }
}

/* Guesses a variable at stage i, by carrying on the polynomial of the step before. */
PD_INLINE real pd_predicted(real start, const real *slope_before, int i)
{
    PD_EACH (j, PD_STAGES)
        start = pd_fma(pd_predictor[i][j], slope_before[j], start);
    return start;
}

PD_INLINE void pd_predict(const pd_collocation *c, const pd_slopes *before,
                          real q[PD_STAGES][PD_COORDINATES], pd_stages *stages)
{
    PD_EACH_COORDINATE (k) {
        const int v = PD_COORDINATES + k;
        PD_EACH (i, PD_STAGES)
            q[i][k] = pd_predicted(c->from->y[k], before->of[k], i);
        PD_EACH (i, PD_STAGES)
            stages->p[i][k] = pd_predicted(c->from->y[v], before->of[v], i);
    }
}

/* Stage i's slopes of the coordinates or of the momenta, as in pd_stage_values. */
PD_INLINE void pd_evaluate_stage(const pd_collocation *c, const pd_stages *stages, int i, int first,
                                 pd_slopes *slopes)
{
    real rate[PD_COORDINATES];
    if (first == 0)
        pd_model_dq(c->setting, &stages->pose[i], stages->p[i], rate);
    else
        pd_model_dp(c->setting, &stages->pose[i], stages->p[i], rate);
    PD_EACH (k, PD_COORDINATES)
        slopes->of[first + k][i] = rate[k];
}

PD_INLINE void pd_evaluate(const pd_collocation *c, const pd_stages *stages, int first,
                           pd_slopes *slopes)
{
    if (first == 0) { /* so short that a loop would cost as much again */
        PD_UNROLL_SMALL
        for (int i = 0; i < PD_STAGES; i++)
            pd_evaluate_stage(c, stages, i, 0, slopes);
        return;
    }
    PD_EACH_STAGE (i)
        pd_evaluate_stage(c, stages, i, first, slopes);
}

/* Where steps are solved to round-off, the roundings of this sum would be a large part of it. */
PD_INLINE void pd_add_exactly(const pd_point *from, int v, const real *slope, pd_point *to)
{
    real sum = from->y[v], dropped = from->carry[v];
    PD_EACH (i, PD_STAGES)
        sum = pd_two_sum(sum, slope[i], &dropped);
    to->y[v] = sum + dropped;
    to->carry[v] = (sum - to->y[v]) + dropped;
}

/* Adds the tallies' slopes, and sums the step. */
PD_INLINE void pd_conclude(const pd_collocation *c, const pd_stages *stages, pd_slopes *slopes,
                           pd_point *to)
{
    PD_EACH_STAGE (i) {
        real rate[2];
        pd_model_tallies(c->setting, &stages->pose[i], stages->p[i], rate);
        PD_EACH (v, 1 + PD_WORKED)
            slopes->of[PD_CLOCK + v][i] = rate[v];
    }
    PD_EACH (v, PD_VARIABLES) {
        if (!PD_TRANSFORMED && v == PD_CLOCK)
            pd_point_add(c->from, v, c->step, to);
        else if (PD_SWEEPS == 0)
            pd_add_exactly(c->from, v, slopes->of[v], to);
        else
            pd_point_add(c->from, v, pd_total(slopes->of[v]), to);
    }
}

#endif
