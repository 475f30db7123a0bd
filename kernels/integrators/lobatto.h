/* Solves the equations of joints.h. A step on a schedule stops sweeping at the tolerance, and
 * its end is then put on the limits. Any other is solved as exactly as the arithmetic allows. */
#ifndef PD_KERNELS_LOBATTO_H
#define PD_KERNELS_LOBATTO_H

#include "gauss.h"
#include "joints.h"
#include "lobatto_tangent.h"

#if PD_LIMITS

/* In so small a part of a step the limits' rounding outweighs their curvature, so the impulses stay
 * as guessed. */
#define PD_LEAST_BOUND_STEP (PD_SINGLE ? PD_REAL(0x1p-12) : PD_REAL(0x1p-26))

/* Of the residual's limit. The impulses answer a change with a far larger one of the momenta. */
#define PD_LAST_CHANGE PD_REAL(0x1p-15)
/* Later sweeps of a step on a schedule move the poses so little that turning them will do. */
#define PD_LAST_PLACING 1

/* All that a sweep leaves to the next. */
typedef struct {
    pd_slopes slopes;
    real push[PD_STAGES][PD_COORDINATES];
} pd_iterate;

PD_INLINE void pd_renew_pushes(const pd_joints *joints, pd_iterate *iterate)
{
    for (int j = 0; j < PD_STAGES; j++)
        pd_push(&joints->site[j], iterate->slopes.impulse[j], iterate->push[j]);
}

PD_OUTLINE void pd_renew_momenta(const pd_collocation *c, pd_iterate *iterate, pd_stages *stages)
{
    PD_EACH_COORDINATE (k) {
        const int v = PD_COORDINATES + k;
        real value[PD_STAGES];
        pd_spread(c->from->carry[v], iterate->slopes.of[v], value);
        PD_EACH (i, PD_STAGES)
            stages->p[i][k] = c->from->y[v] + (value[i] + pd_pushed_at_stage(i, k, iterate->push));
    }
}

PD_OUTLINE void pd_renew_rates(const pd_collocation *c, const pd_joints *joints,
                               pd_iterate *iterate, pd_stages *stages)
{
    pd_renew_pushes(joints, iterate);
    pd_renew_momenta(c, iterate, stages);
    pd_evaluate(c, stages, 0, &iterate->slopes);
}

/* Moves the stages to the slopes' coordinates, and sums how far each coordinate went. */
PD_OUTLINE void pd_renew_poses(const pd_collocation *c, const pd_slopes *slopes, int nudges,
                               pd_stages *stages, real *change)
{
    real q[PD_STAGES][PD_COORDINATES];
    pd_stage_values(c, slopes, 0, q);
    PD_EACH_COORDINATE (k) {
        change[k] = pd_splat(PD_REAL(0.0));
        PD_EACH (i, PD_STAGES)
            change[k] += pd_abs(q[i][k] - stages->pose[i].q[k]);
    }
    if (!nudges) {
        pd_place_stages(c, q, stages);
        return;
    }
    PD_EACH_STAGE (i) {
        pd_pose_nudge(&stages->pose[i], q[i], 4);
        pd_pose_shape(c->setting, &stages->pose[i]);
    }
}

PD_INLINE void pd_bound_sweep(const pd_collocation *c, int rebinds, int nudges, pd_joints *joints,
                              pd_iterate *iterate, pd_stages *stages)
{
    real off[PD_STAGES][PD_LIMITS];
    pd_evaluate(c, stages, PD_COORDINATES, &iterate->slopes);
    pd_renew_rates(c, joints, iterate, stages);
    pd_place_joints(c, &iterate->slopes, 1, nudges, joints);
    for (int j = 0; j < PD_STAGES; j++) {
        if (rebinds)
            pd_bind_joint(j, joints);
        PD_EACH_LIMIT (r)
            off[j][r] = joints->site[j + 1].limit[r].value;
    }
    pd_correct_impulses(joints, off, iterate->slopes.impulse);
    pd_renew_rates(c, joints, iterate, stages);
}

/* As pd_converge. A lane that is done keeps its iterate aside, while the sweeps go on. */
PD_INLINE mask pd_converge_bound(const pd_motion *motion, const pd_collocation *c, mask active,
                                 pd_joints *joints, pd_iterate *iterate, pd_stages *stages,
                                 real *sweeps)
{
    pd_progress_made progress;
    real q[PD_STAGES][PD_COORDINATES], change[PD_STATES];
    pd_progress_init(c->from->y, active, &progress);
    progress.enough = joints->enough * pd_least_unit(motion);
    pd_place_joints(c, &iterate->slopes, 0, 0, joints);
    pd_renew_pushes(joints, iterate);
    pd_renew_momenta(c, iterate, stages);
    pd_stage_values(c, &iterate->slopes, 0, q);
    pd_place_stages(c, q, stages);
    pd_iterate moving = *iterate;
    pd_stages swept = *stages;
    for (int sweep = 0; sweep < PD_MOST_SWEEPS && pd_any(progress.active); sweep++) {
        const int nudges = joints->is_scheduled && sweep > PD_LAST_PLACING;
        const mask was_active = progress.active;
        real before[PD_STAGES][PD_COORDINATES];
        PD_EACH_COORDINATE (k)
            PD_EACH (i, PD_STAGES)
                before[i][k] = swept.p[i][k];
        pd_bound_sweep(c, sweep == 0 || (sweep == 2 && !joints->is_scheduled), nudges, joints,
                       &moving, &swept);
        pd_renew_poses(c, &moving.slopes, nudges, &swept, change);
        PD_EACH_COORDINATE (k) {
            change[PD_COORDINATES + k] = pd_splat(PD_REAL(0.0));
            PD_EACH (i, PD_STAGES)
                change[PD_COORDINATES + k] += pd_abs(swept.p[i][k] - before[i][k]);
        }
        *sweeps += pd_flag(was_active);
        pd_note_sweep(&progress, change);
        const mask done = was_active & pd_not(progress.active);
        if (!pd_any(done))
            continue;
        pd_blend(done, iterate, &moving, PD_FIELDS(pd_iterate));
        pd_blend(done, stages, &swept, PD_FIELDS(pd_stages));
    }
    return progress.failed | progress.active;
}

/* Moves a step's end onto the limits, which a sweep that stopped early has missed by a little. */
PD_INLINE void pd_close_up(pd_joints *joints, pd_point *to)
{
    pd_site *end = &joints->site[PD_STAGES];
    real off[PD_LIMITS], x[PD_LIMITS], push[PD_COORDINATES], move[PD_COORDINATES];
    PD_EACH_LIMIT (r)
        off[r] = end->limit[r].value;
    pd_cancel(&joints->binding[PD_STAGES], off, x);
    pd_push(end, x, push);
    pd_yield(end, push, move);
    PD_EACH (k, PD_COORDINATES)
        pd_point_add(to, k, move[k], to);
    pd_site_at(end->setting, to->y, to->y[PD_CLOCK], end);
}

/* Adds the impulses to a step's end, finding the last, and the work of limits that move. */
PD_INLINE void pd_add_impulses(const pd_collocation *c, pd_joints *joints, pd_iterate *iterate,
                               pd_point *to, real *p_before)
{
    real v[PD_COORDINATES], rate[PD_LIMITS], push[PD_COORDINATES];
    PD_EACH_COORDINATE (k) {
        for (int j = 0; j < PD_STAGES; j++)
            pd_point_add(to, PD_COORDINATES + k, iterate->push[j][k], to);
        p_before[k] = to->y[PD_COORDINATES + k];
    }
    if (PD_LIMITS_MOVE || PD_VECTORS)
        pd_place_joints(c, &iterate->slopes, 1, 0, joints);
    pd_site *end = &joints->site[PD_STAGES];
    pd_site_place(c->setting, to->y, to->y[PD_CLOCK], end);
    pd_bind_joint(PD_STAGES, joints);
    if (PD_SWEEPS > 0)
        pd_close_up(joints, to);
    pd_limit_rates(end, p_before, v, rate);
    pd_cancel(&joints->binding[PD_STAGES], rate, iterate->slopes.impulse[PD_STAGES]);
    pd_push(end, iterate->slopes.impulse[PD_STAGES], push);
    PD_EACH_COORDINATE (k)
        pd_point_add(to, PD_COORDINATES + k, push[k], to);
    if (!PD_LIMITS_MOVE)
        return;
    real work = pd_splat(PD_REAL(0.0));
    PD_EACH_JOINT (j)
        PD_EACH_LIMIT (r) {
            const real x = iterate->slopes.impulse[j][r];
            work = pd_select(x == 0, work, pd_fma(-x, joints->site[j].limit[r].drift, work));
        }
    pd_point_add(to, PD_WORK, work, to);
}

/* As pd_solve_free_step. */
PD_OUTLINE mask pd_solve_bound_step(const pd_motion *motion, real step, int on_schedule,
                                    mask active, pd_stages *stages, pd_slopes *slopes, pd_point *to,
                                    real *sweeps)
{
    const pd_collocation c = {&motion->setting, &motion->from, step, 1};
    pd_joints joints;
    pd_iterate iterate;
    real p_before[PD_COORDINATES];
    joints.gain = pd_select(step > PD_LEAST_BOUND_STEP * motion->step, 1 / step, PD_REAL(0.0));
    joints.is_scheduled = on_schedule;
    joints.enough = motion->residual_limit * (on_schedule ? PD_LAST_CHANGE : 0);
    iterate.slopes = *slopes;
    mask failed = pd_converge_bound(motion, &c, active, &joints, &iterate, stages, sweeps);
    pd_conclude(&c, stages, &iterate.slopes, to);
    pd_add_impulses(&c, &joints, &iterate, to, p_before);
#if PD_VECTORS
    failed |= pd_carry_bound_vectors(&c, stages, &joints, &iterate.slopes, p_before, active, to);
#endif
    *slopes = iterate.slopes;
    return failed;
}

/* As pd_converged_free_step. */
PD_OUTLINE void pd_predicted_bound_step(pd_motion *motion, int on_schedule, mask active)
{
    const pd_collocation c = {&motion->setting, &motion->from, motion->step, 1};
    const pd_slopes before = motion->slopes;
    for (int v = 0; v < PD_STATES; v++)
        PD_EACH (i, PD_STAGES) {
            real *slope = &motion->slopes.of[v][i];
            *slope = pd_splat(PD_REAL(0.0));
            PD_EACH (j, PD_STAGES)
                *slope = pd_fma(pd_next_slope[i][j], before.of[v][j], *slope);
        }
    PD_EACH_JOINT (i)
        PD_EACH_LIMIT (r) {
            real *impulse = &motion->slopes.impulse[i][r];
            *impulse = pd_splat(PD_REAL(0.0));
            PD_EACH (j, PD_JOINTS)
                *impulse = pd_fma(pd_next_impulse[i][j], before.impulse[j][r], *impulse);
        }
    real q[PD_STAGES][PD_COORDINATES], sweeps = pd_splat(PD_REAL(0.0));
    pd_stage_values(&c, &motion->slopes, 0, q);

    pd_stages stages;
    const mask failed = pd_solve_bound_step(motion, motion->step, on_schedule, active, &stages,
                                            &motion->slopes, &motion->to, &sweeps);
    pd_note_convergence(motion, failed, sweeps);
    pd_note_roughness(motion, &stages, q[PD_LAST_STAGE]);
    pd_note_stages(motion, &stages);
}

#endif

#endif
