/* Gauss steps by the same few sweeps in every lane, with no decisions. Steps that are to be exact
 * begin like that too, with finer rotations, since such sweeps cost half as much as converge.h's.
 *
 * Each part of a step waits for the sums of the part before. So a CPU steps a crew of two motions,
 * which take turns at every part, and one's arithmetic fills the other's waits. */
#ifndef PD_KERNELS_SCHEDULE_H
#define PD_KERNELS_SCHEDULE_H

#include "gauss.h"

/* A step in the making. */
typedef struct {
    pd_stages stages;
    real q[PD_STAGES][PD_COORDINATES];                     /* where the stages go next */
    real miss[PD_COORDINATES], correction[PD_COORDINATES]; /* of the predictor; of the last sweep */
} pd_draft;

PD_INLINE pd_collocation pd_equations_of(const pd_motion *motion)
{
    const pd_collocation c = {&motion->setting, &motion->from, motion->step, 0};
    return c;
}

/* The stages' errors are so large at first that `rough` forces do as well. */
PD_INLINE void pd_pull(pd_motion *motion, const pd_stages *stages, int i, int rough)
{
    real rate[PD_COORDINATES];
    if (PD_EASED && rough)
        pd_model_rough_dp(&motion->setting, &stages->pose[i], stages->p[i], rate);
    else
        pd_model_dp(&motion->setting, &stages->pose[i], stages->p[i], rate);
    PD_EACH (k, PD_COORDINATES)
        motion->slopes.of[PD_COORDINATES + k][i] = rate[k];
}

/* Predicts the stages, and takes sines and cosines for the middle one. */
PD_INLINE void pd_begin_draft(const pd_motion *motion, pd_draft *draft)
{
    const pd_collocation c = pd_equations_of(motion);
    pd_predict(&c, &motion->slopes, draft->q, &draft->stages);
    pd_pose_place(&draft->stages.pose[PD_PAIRS], draft->q[PD_PAIRS], pd_stage_time(&c, PD_PAIRS));
    PD_EACH (k, PD_COORDINATES)
        draft->miss[k] = draft->q[PD_LAST_STAGE][k];
}

/* Places the others at half the cost, by turning the middle one, and takes their forces. */
PD_INLINE void pd_fan_out(pd_motion *motion, pd_draft *draft)
{
    const pd_collocation c = pd_equations_of(motion);
    pd_pose *poses = draft->stages.pose;
    PD_EACH_STAGE (i) {
        if (i != PD_PAIRS) {
            PD_EACH (k, PD_COORDINATES) {
                poses[i].q[k] = poses[PD_PAIRS].q[k];
                poses[i].sine[k] = poses[PD_PAIRS].sine[k];
                poses[i].cosine[k] = poses[PD_PAIRS].cosine[k];
            }
            pd_pose_nudge(&poses[i], draft->q[i], 10);
        }
        pd_complete_stage(&c, i, &poses[i]);
        pd_pull(motion, &draft->stages, i, 1);
    }
}

/* A bound on the error of that turning. */
PD_INLINE real pd_error_of_fan(const pd_draft *draft)
{
    real turn = pd_splat(PD_REAL(0.0));
    PD_EACH (k, PD_COORDINATES)
        if (PD_IN(PD_WAVED, k))
            turn = pd_max(pd_abs(draft->q[0][k] - draft->q[PD_PAIRS][k]), turn);
    const real square = turn * turn, fourth = square * square;
    return (fourth * fourth) * (square * turn) * (-pd_taylor[10] / 11);
}

/* From the forces to the momenta, and on to the coordinates unless the sweep is the last. */
PD_INLINE void pd_follow_forces(pd_motion *motion, pd_draft *draft, int is_last)
{
    const pd_collocation c = pd_equations_of(motion);
    pd_stage_values(&c, &motion->slopes, PD_COORDINATES, draft->stages.p);
    pd_evaluate(&c, &draft->stages, 0, &motion->slopes);
    if (is_last)
        return;
    PD_EACH (k, PD_COORDINATES)
        draft->correction[k] = pd_total(motion->slopes.of[k]);
    pd_stage_values(&c, &motion->slopes, 0, draft->q);
}

/* Moves each stage, and takes its forces while the pose is still in registers. */
PD_INLINE void pd_nudge_and_pull(pd_motion *motion, pd_draft *draft, int degree, int rough)
{
    PD_EACH_STAGE (i) {
        pd_pose_nudge(&draft->stages.pose[i], draft->q[i], degree);
        pd_pose_shape(&motion->setting, &draft->stages.pose[i]);
        pd_pull(motion, &draft->stages, i, rough);
    }
}

/* Each correction is some 20 times smaller than the last, so ever cheaper rotations serve. */
PD_INLINE void pd_renew_forces(pd_motion *motion, pd_draft *draft, int sweep)
{
    if (sweep <= (PD_SWEEPS == 0 ? 3 : 1))
        pd_nudge_and_pull(motion, draft, 4, PD_SWEEPS > 4);
    else if (sweep == 2 || PD_SWEEPS == 0)
        pd_nudge_and_pull(motion, draft, 2, PD_SWEEPS > 5);
    else
        pd_nudge_and_pull(motion, draft, 1, 0);
}

PD_INLINE void pd_perfect_draft(pd_motion *motion, pd_draft *draft)
{
    real sweeps = pd_splat((scalar)PD_SCHEDULED_SWEEPS);
    const mask failed = pd_solve_free_step(motion, motion->step, PD_ALL_LANES, &draft->stages,
                                           &motion->slopes, &motion->to, &sweeps);
    pd_note_convergence(motion, failed, sweeps);
}

PD_INLINE void pd_accept_draft(pd_motion *motion, pd_draft *draft)
{
    const pd_collocation c = pd_equations_of(motion);
    PD_EACH (k, PD_COORDINATES)
        draft->correction[k] -= pd_total(motion->slopes.of[k]);
    motion->residual =
        pd_error_of_fan(draft) + pd_relative_size(motion, draft->correction, PD_CORRECTION_NOISE);
    pd_conclude(&c, &draft->stages, &motion->slopes, &motion->to);
}

#if PD_VECTORS && PD_SWEEPS > 0

PD_INLINE void pd_vectors_on_schedule(pd_motion *crew, int size, const pd_draft *drafts)
{
    pd_jacobian weighted[PD_CREW][PD_STAGES];
    pd_vector_stages stages[PD_CREW];
    PD_EACH_IN_CREW (m, size)
        pd_stage_jacobians(&crew[m].setting, &drafts[m].stages, weighted[m]);
    for (int j = 0; j < PD_VECTORS; j++) {
        PD_EACH_IN_CREW (m, size)
            pd_predict_vector(crew[m].from.vector[j], crew[m].slopes.of_vector[j], stages[m]);
        PD_UNROLL_ON_GPU
        for (int sweep = 0; sweep < PD_SWEEPS; sweep++) {
            PD_EACH_IN_CREW (m, size)
                pd_sweep_vector(weighted[m], crew[m].from.vector[j], PD_COORDINATES, PD_ALL_LANES,
                                crew[m].slopes.of_vector[j], stages[m]);
            PD_EACH_IN_CREW (m, size)
                pd_sweep_vector(weighted[m], crew[m].from.vector[j], 0, PD_ALL_LANES,
                                crew[m].slopes.of_vector[j], stages[m]);
        }
        PD_EACH_IN_CREW (m, size)
            pd_sum_vector(crew[m].from.vector[j], crew[m].slopes.of_vector[j],
                          crew[m].to.vector[j]);
    }
}

#else
#define pd_vectors_on_schedule(crew, size, drafts) ((void)0)
#endif

/* As pd_converged_free_step, for each of the crew. Momenta come first in a sweep, so that the
 * coordinates' slopes gain from the new ones at no cost. */
PD_INLINE void pd_scheduled_free_steps(pd_motion *crew, int size)
{
    pd_draft drafts[PD_CREW];
    PD_EACH_IN_CREW (m, size)
        pd_begin_draft(&crew[m], &drafts[m]);
    PD_EACH_IN_CREW (m, size)
        pd_fan_out(&crew[m], &drafts[m]);
    PD_UNROLL_ON_GPU
    for (int sweep = 1; sweep <= PD_SCHEDULED_SWEEPS; sweep++) {
        PD_EACH_IN_CREW (m, size)
            pd_follow_forces(&crew[m], &drafts[m], sweep == PD_SCHEDULED_SWEEPS);
        if (sweep == PD_SCHEDULED_SWEEPS)
            break;
        PD_EACH_IN_CREW (m, size)
            pd_renew_forces(&crew[m], &drafts[m], sweep);
    }
    PD_EACH_IN_CREW (m, size) {
        if (PD_SWEEPS == 0)
            pd_perfect_draft(&crew[m], &drafts[m]);
        else
            pd_accept_draft(&crew[m], &drafts[m]);
        pd_note_roughness(&crew[m], &drafts[m].stages, drafts[m].miss);
        pd_note_stages(&crew[m], &drafts[m].stages);
    }
    pd_vectors_on_schedule(crew, size, drafts);
}

#endif
