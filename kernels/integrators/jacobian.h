/* The variational equations: d(vector)/dtau = clock * J * vector, with J the Jacobian of the
 * physical flow. A tangent vector is then that of the physical flow, even in transformed time. */
#ifndef PD_KERNELS_JACOBIAN_H
#define PD_KERNELS_JACOBIAN_H

#include "../motion.h"

#define PD_EACH_STATE(v) \
    PD_UNROLL_SMALL      \
    for (int v = 0; v < PD_STATES; v++)

typedef struct {
    real column[PD_STATES][PD_STATES];
} pd_jacobian;

PD_INLINE void pd_jacobian_at(const pd_setting *setting, const pd_pose *pose, const real *p,
                              pd_jacobian *jacobian)
{
#if PD_HAS_JACOBIAN
    pd_model_jacobian(setting, pose, p, (real *)jacobian);
#else
    real arguments[PD_COORDINATES + PD_STATES];
    for (int column = 0; column < PD_STATES; column++) {
        for (int i = 0; i < PD_COORDINATES + PD_STATES; i++)
            arguments[i] =
                i < PD_COORDINATES ? p[i] : pd_splat((scalar)(i == PD_COORDINATES + column));
        pd_model_tangent(setting, pose, arguments, jacobian->column[column]);
    }
#endif
}

/* One component of the Jacobian times a vector. */
PD_INLINE real pd_jacobian_row(const pd_jacobian *jacobian, int row, const real *vector)
{
    real sum = jacobian->column[0][row] * vector[0];
    PD_EACH (v, PD_STATES - 1)
        sum = pd_fma(jacobian->column[v + 1][row], vector[v + 1], sum);
    return sum;
}

#endif
