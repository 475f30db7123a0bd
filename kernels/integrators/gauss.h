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

/* Moves each stage to q, and takes its forces while the pose is still in registers. */
PD_INLINE void pd_nudge_and_pull(const pd_collocation *c, real q[PD_STAGES][PD_COORDINATES],
                                 int degree, pd_stages *stages, pd_slopes *slopes)
{
    PD_EACH_STAGE (i) {
        pd_pose_nudge(&stages->pose[i], q[i], degree);
        pd_pose_shape(c->setting, &stages->pose[i]);
        pd_evaluate_stage(c, stages, i, PD_COORDINATES, slopes);
    }
}

/* The same few sweeps in every lane, with no decisions. Momenta come first, so that the
 * coordinates' slopes gain from the new ones at no cost. Each correction is some 30 times smaller
 * than the last, so ever cheaper rotations serve. Returns the size of the last correction. */
PD_INLINE real pd_sweep_on_schedule(const pd_collocation *c, pd_motion *motion, pd_stages *stages)
{
    real correction[PD_COORDINATES];
    pd_slopes *slopes = &motion->slopes;
    pd_evaluate(c, stages, PD_COORDINATES, slopes);
    PD_UNROLL_SWEEPS
    for (int sweep = 1; sweep <= PD_SWEEPS; sweep++) {
        real q[PD_STAGES][PD_COORDINATES];
        pd_stage_values(c, slopes, PD_COORDINATES, stages->p);
        pd_evaluate(c, stages, 0, slopes);
        if (sweep == PD_SWEEPS)
            break;
        PD_EACH (k, PD_COORDINATES)
            correction[k] = pd_total(slopes->of[k]);
        pd_stage_values(c, slopes, 0, q);
        if (sweep == 1)
            pd_nudge_and_pull(c, q, 4, stages, slopes);
        else if (sweep == 2)
            pd_nudge_and_pull(c, q, 2, stages, slopes);
        else
            pd_nudge_and_pull(c, q, 1, stages, slopes);
    }
    PD_EACH (k, PD_COORDINATES)
        correction[k] -= pd_total(motion->slopes.of[k]);
    return pd_relative_size(motion, correction, PD_CORRECTION_NOISE);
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
PD_INLINE void pd_predicted_free_step(pd_motion *motion, int on_schedule)
{
    const pd_collocation c = {&motion->setting, &motion->from, motion->step, 0};
    pd_stages stages;
    real q[PD_STAGES][PD_COORDINATES];
    pd_predict(&c, &motion->slopes, q, &stages);
    if (on_schedule) {
        const real of_turning = pd_fan_stages(&c, q, &stages);
        motion->residual = of_turning + pd_sweep_on_schedule(&c, motion, &stages);
    } else {
        pd_place_stages(&c, q, &stages);
        real sweeps = pd_splat(PD_REAL(0.0));
        const mask failed =
            pd_converge(c.setting, c.from, c.step, PD_ALL_LANES, &stages, &motion->slopes, &sweeps);
        pd_note_convergence(motion, failed, sweeps);
    }

    pd_note_roughness(motion, &stages, q[PD_LAST_STAGE]);
    pd_conclude(&c, &stages, &motion->slopes, &motion->to);
    pd_carry_vectors(&c, &stages, on_schedule, &motion->slopes, &motion->to);
    pd_note_stages(motion, &stages);
}

/* Solves a step from a guess of its slopes. Returns the lanes that did not converge. */
PD_OUTLINE mask pd_solve_free_step(const pd_motion *motion, real step, mask active,
                                   pd_stages *stages, pd_slopes *slopes, pd_point *to)
{
    const pd_collocation c = {&motion->setting, &motion->from, step, 1};
    real q[PD_STAGES][PD_COORDINATES];
    pd_stage_values(&c, slopes, PD_COORDINATES, stages->p);
    pd_stage_values(&c, slopes, 0, q);
    pd_place_stages(&c, q, stages);
    real sweeps = pd_splat(PD_REAL(0.0));
    const mask failed = pd_converge(c.setting, c.from, step, active, stages, slopes, &sweeps);
    pd_conclude(&c, stages, slopes, to);
    pd_carry_vectors(&c, stages, 0, slopes, to);
    return failed;
}

#endif
