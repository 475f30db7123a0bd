/* Gauss-Legendre collocation of order 2 PD_STAGES. */
#ifndef PD_KERNELS_GAUSS_H
#define PD_KERNELS_GAUSS_H

#include "../monitor.h"
#include "../observers/stretch.h"
#include "converge.h"
#include "gauss_tangent.h"

#define PD_LAST_STAGE (PD_STAGES - 1)

PD_INLINE void pd_note_stages(pd_motion *motion, const pd_stages *stages)
{
    PD_EACH_STAGE (i)
        pd_note_watches(motion, i + 1, &stages->pose[i], stages->p[i]);
}

PD_INLINE void pd_note_convergence(pd_motion *motion, mask failed, real sweeps)
{
#if PD_SWEEPS == 0
    motion->sweeps += sweeps;
#endif
    motion->residual = pd_select(failed, PD_INFINITY, PD_REAL(0.0));
}

/* `miss` comes as the last stage's predicted coordinates. */
PD_INLINE void pd_note_roughness(pd_motion *motion, const pd_stages *stages, real *miss)
{
    PD_EACH (k, PD_COORDINATES)
        miss[k] -= stages->pose[PD_LAST_STAGE].q[k];
    motion->roughness = pd_relative_size(motion, miss, PD_PREDICTOR_NOISE);
}

/* Steps from motion->from, where the step in motion->slopes ended. */
PD_INLINE void pd_converged_free_step(pd_motion *motion)
{
    const pd_collocation c = {&motion->setting, &motion->from, motion->step, 0};
    pd_stages stages;
    real q[PD_STAGES][PD_COORDINATES], sweeps = pd_splat(PD_REAL(0.0));
    pd_predict(&c, &motion->slopes, q, &stages);
    pd_place_stages(&c, q, &stages);
    const mask failed =
        pd_converge(c.setting, c.from, c.step, PD_ALL_LANES, &stages, &motion->slopes, &sweeps);
    pd_note_convergence(motion, failed, sweeps);
    pd_note_roughness(motion, &stages, q[PD_LAST_STAGE]);
    pd_conclude(&c, &stages, &motion->slopes, &motion->to);
    pd_carry_vectors(&c, &stages, &motion->slopes, &motion->to);
    pd_note_stages(motion, &stages);
}

/* Solves a step from a guess of its slopes. Returns the lanes that did not converge. */
PD_OUTLINE mask pd_solve_free_step(const pd_motion *motion, real step, mask active,
                                   pd_stages *stages, pd_slopes *slopes, pd_point *to, real *sweeps)
{
    const pd_collocation c = {&motion->setting, &motion->from, step, 1};
    real q[PD_STAGES][PD_COORDINATES];
    pd_stage_values(&c, slopes, PD_COORDINATES, stages->p);
    pd_stage_values(&c, slopes, 0, q);
    pd_place_stages(&c, q, stages);
    const mask failed = pd_converge(c.setting, c.from, step, active, stages, slopes, sweeps);
    pd_conclude(&c, stages, slopes, to);
    pd_carry_vectors(&c, stages, slopes, to);
    return failed;
}

#endif
