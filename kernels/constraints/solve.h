/* Solves for the constraints' multipliers x, as a linear system or a linear complementarity problem
 * (LCP). The matrix is the Delassus matrix S = G M^-1 G': impulses x change dg/dt by S x, and
 * forces x change d2g/dt2 by S x. */
#ifndef PD_KERNELS_CONSTRAINTS_SOLVE_H
#define PD_KERNELS_CONSTRAINTS_SOLVE_H

#include "evaluation.h"

#if PD_CONSTRAINTS

/* Whether a solve may leave out some constraints: open contacts, or for the positions those on the
 * rates. */
#define PD_SOME_OPTIONAL (PD_CONTACTS || PD_ROLLING)

/* Contacts may be redundant, like the four legs of a table, and S is then singular. So S's diagonal
 * is raised by this fraction, which spreads the load over such contacts. One step of iterative
 * refinement removes the error that the shift causes. */
#define PD_REGULARISATION (!PD_SOME_OPTIONAL ? 0 : PD_SINGLE ? PD_REAL(0x1p-16) : PD_REAL(0x1p-36))

/* The position of entry (i, j) of L, which is stored row by row below its diagonal. */
#define PD_BELOW(i, j) ((i) * ((i)-1) / 2 + (j))

/* The factors S + diag(shift) = L D L', over the constraints that any lane has chosen. Row i
 * belongs to constraint row[i], and `inverse` is 1 / D. A row is zero in a lane that has not chosen
 * its constraint. */
typedef struct {
    int count, row[PD_CONSTRAINTS];
    real lower[PD_ROOM(PD_BELOW(PD_CONSTRAINTS, 0))], inverse[PD_CONSTRAINTS],
        shift[PD_CONSTRAINTS];
} pd_delassus;

/* The number of rows, and the constraint of row i. If none is optional, both are known at compile
 * time, so loops over the rows can unroll. */
#define pd_size_of(delassus) (PD_SOME_OPTIONAL ? (delassus)->count : PD_CONSTRAINTS)
#define pd_index_in(delassus, i) (PD_SOME_OPTIONAL ? (delassus)->row[i] : (i))

/* Factorises S over the set `chosen`. */
PD_CONSTRAINT_ALGEBRA void pd_factorise(const pd_constraint_eval *eval, const real *chosen,
                                        pd_delassus *delassus)
{
    delassus->count = 0;
    PD_EACH_CONSTRAINT (r) {
        const mask in = PD_SOME_OPTIONAL ? chosen[r] > 0 : PD_ALL_LANES;
        if (PD_SOME_OPTIONAL && !pd_any(in))
            continue;
        const int i = delassus->count++;
        real v[PD_COORDINATES], scaled[PD_CONSTRAINTS]; /* row i of L D */
        delassus->row[i] = r;
        pd_inverse_mass_times(eval, eval->g[r].gradient, v);
        real pivot = pd_gradient_dot(&eval->g[r], v);
        delassus->shift[i] = pd_select(in, PD_REGULARISATION * pivot, PD_REAL(0.0));
        if (PD_SOME_OPTIONAL)
            pivot += delassus->shift[i];
        for (int j = 0; j < i; j++) {
            real entry = pd_gradient_dot(&eval->g[pd_index_in(delassus, j)], v);
            for (int m = 0; m < j; m++)
                entry = pd_fma(-scaled[m], delassus->lower[PD_BELOW(j, m)], entry);
            scaled[j] = pd_select(in & (delassus->inverse[j] != 0), entry, PD_REAL(0.0));
            delassus->lower[PD_BELOW(i, j)] = scaled[j] * delassus->inverse[j];
            pivot = pd_fma(-scaled[j], delassus->lower[PD_BELOW(i, j)], pivot);
        }
        delassus->inverse[i] = pd_select(in, 1 / pivot, PD_REAL(0.0));
    }
}

/* Replaces x by (L D L')^-1 x. */
PD_INLINE void pd_ldl_solve(const pd_delassus *delassus, real *x)
{
    for (int i = 0; i < pd_size_of(delassus); i++)
        for (int j = 0; j < i; j++)
            x[i] = pd_fma(-delassus->lower[PD_BELOW(i, j)], x[j], x[i]);
    for (int i = pd_size_of(delassus) - 1; i >= 0; i--) {
        x[i] *= delassus->inverse[i];
        for (int j = i + 1; j < pd_size_of(delassus); j++)
            x[i] = pd_fma(-delassus->lower[PD_BELOW(j, i)], x[j], x[i]);
    }
}

/* The right-hand side of row i: -excess, or 0 in lanes that have not chosen its constraint. */
PD_INLINE real pd_right_side(const pd_delassus *delassus, int i, real excess)
{
    return PD_SOME_OPTIONAL ? pd_select(delassus->inverse[i] == 0, PD_REAL(0.0), -excess) : -excess;
}

/* Solves S x = -excess for the chosen constraints, and sets x = 0 for the others. */
PD_CONSTRAINT_ALGEBRA void pd_solve_multipliers(const pd_delassus *delassus, const real *excess,
                                                real *x)
{
    real first[PD_CONSTRAINTS], second[PD_CONSTRAINTS];
    for (int i = 0; i < pd_size_of(delassus); i++)
        first[i] = pd_right_side(delassus, i, excess[pd_index_in(delassus, i)]);
    pd_ldl_solve(delassus, first);
    if (!PD_SOME_OPTIONAL) {
        PD_EACH_CONSTRAINT (r)
            x[r] = first[r];
        return;
    }
    for (int i = 0; i < pd_size_of(delassus); i++)
        second[i] = delassus->shift[i] * first[i];
    pd_ldl_solve(delassus, second);
    PD_EACH_CONSTRAINT (r)
        x[r] = PD_ZEROS;
    for (int i = 0; i < pd_size_of(delassus); i++)
        x[pd_index_in(delassus, i)] = first[i] + second[i];
}

/* The flow with the constraint force G' lambda, where the multipliers lambda make d2g/dt2 = 0 on
 * the active set. */
PD_OUTLINE void pd_constrained_flow(const pd_constraint_eval *eval, const real *p, real *flow,
                                    real *lambda)
{
    real acceleration[PD_CONSTRAINTS], force[PD_COORDINATES];
    pd_delassus delassus;
    pd_free_flow(eval, p, flow, acceleration);
    pd_factorise(eval, eval->params->active_set, &delassus);
    pd_solve_multipliers(&delassus, acceleration, lambda);
    pd_constraint_force(eval, lambda, force);
    pd_add_to(flow + PD_COORDINATES, force);
}

/* Solves the LCP for the `eligible` contacts, with equality for the bilateral constraints:
 *
 *   x >= 0        w = excess + S x >= -noise        x w = 0
 *
 * `chosen` enters as a guess of the set with w = 0, bilateral constraints included, and leaves as
 * that set. Each round adds or drops the first contact that violates a condition. This least-index
 * rule terminates because S is positive definite (Murty, 1974). Returns the lanes that found no
 * solution.
 *
 * A contact is added only if it is violated by over 64 times the regularisation. This keeps the
 * chosen gradients independent if the guessed ones are: a redundant contact enters only to replace
 * another. */
PD_OUTLINE mask pd_solve_lcp(const pd_constraint_eval *eval, const real *eligible,
                             const real *excess, const real *noise, real *chosen, real *x)
{
    mask unsolved = PD_ALL_LANES;
    for (int round = 0; round < 16 * PD_CONSTRAINTS && pd_any(unsolved); round++) {
        real v[PD_COORDINATES];
        pd_delassus delassus;
        pd_factorise(eval, chosen, &delassus);
        pd_solve_multipliers(&delassus, excess, x);
        pd_response(eval, x, v);
        unsolved = PD_NO_LANES;
        PD_EACH_CONTACT (r) {
            const real left = excess[r] + pd_gradient_dot(&eval->g[r], v);
            const real tolerance =
                pd_fma(64 * PD_REGULARISATION, pd_abs_dot(&eval->g[r], v), noise[r]);
            const mask missing = (chosen[r] == 0) & (eligible[r] > 0) & (left < -tolerance);
            const mask wrong = missing | (x[r] < 0);
            chosen[r] = pd_select(wrong & pd_not(unsolved), 1 - chosen[r], chosen[r]);
            unsolved |= wrong;
        }
    }
    return unsolved;
}

#endif

#endif
