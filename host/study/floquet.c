#include "study/floquet.h"

#include <string.h>

#include "symbolic/angle_sums.h"
#include "symbolic/cancellation.h"
#include "symbolic/derivatives.h"
#include "symbolic/walk.h"

/* LAPACK's routine. The last two arguments are the lengths of the Fortran strings. */
void dgeev_(const char *left, const char *right, const int *size, double *matrix, const int *stride,
            double *real, double *imag, double *left_vectors, const int *left_stride,
            double *right_vectors, const int *right_stride, double *work, const int *work_size,
            int *info, size_t left_length, size_t right_length);

/* `vectors` may be NULL. LAPACK would end the process at a NaN, so none may reach it. */
static bool decompose(size_t size, const double *matrix, pd_eigenvalues *values, double *vectors)
{
    double columns[PD_MAX_STATES * PD_MAX_STATES], work[8 * PD_MAX_STATES];
    for (size_t i = 0; i < size * size; i++)
        if (!isfinite(columns[i] = matrix[i % size * size + i / size]))
            return false;
    const int order = (int)size, work_size = PD_COUNT(work);
    int info = 0;
    dgeev_("N", vectors ? "V" : "N", &order, columns, &order, values->real, values->imag, NULL,
           &order, vectors, &order, work, &work_size, &info, 1, 1);
    return info == 0;
}

static pd_eigenvalues sorted_by_modulus(size_t size, const pd_eigenvalues *values)
{
    pd_eigenvalues sorted = {0};
    for (size_t i = 0; i < size; i++) {
        size_t at = i;
        for (; at > 0 && pd_modulus(&sorted, at - 1) < pd_modulus(values, i); at--) {
            sorted.real[at] = sorted.real[at - 1];
            sorted.imag[at] = sorted.imag[at - 1];
        }
        sorted.real[at] = values->real[i];
        sorted.imag[at] = values->imag[i];
    }
    return sorted;
}

pd_eigenvalues pd_eigenvalues_of(size_t size, const double *matrix)
{
    pd_eigenvalues found;
    if (!decompose(size, matrix, &found, NULL))
        for (size_t i = 0; i < size; i++)
            found.real[i] = found.imag[i] = NAN;
    return sorted_by_modulus(size, &found);
}

pd_eigenvalues pd_with_trivial_ones(size_t size, pd_eigenvalues values, size_t trivial)
{
    bool is_trivial[PD_MAX_STATES] = {false};
    for (size_t round = 0; round < trivial && !isnan(values.real[0]); round++) {
        size_t nearest = 0;
        double least = INFINITY;
        for (size_t i = 0; i < size; i++) {
            const double distance = fabs(values.real[i] - 1) + fabs(values.imag[i]);
            if (!is_trivial[i] && distance < least) {
                least = distance;
                nearest = i;
            }
        }
        is_trivial[nearest] = true;
        values.real[nearest] = 1;
        values.imag[nearest] = 0;
    }
    return sorted_by_modulus(size, &values);
}

bool pd_real_eigenvector(size_t size, const double *matrix, double value, double *vector)
{
    pd_eigenvalues found;
    double vectors[PD_MAX_STATES * PD_MAX_STATES], least = INFINITY;
    if (!decompose(size, matrix, &found, vectors))
        return false;
    for (size_t i = 0; i < size; i++) {
        if (found.imag[i] != 0 || fabs(found.real[i] - value) >= least)
            continue;
        least = fabs(found.real[i] - value);
        for (size_t v = 0; v < size; v++)
            vector[v] = vectors[i * size + v];
    }
    return least < INFINITY;
}

enum { MOST_EQUATIONS = PD_MAX_STATES + PD_MAX_SWITCHES + 2 * PD_MAX_CONSTRAINTS };

/* The flow, the switching functions and the constraints. Returns their number. */
static size_t list_equations(const pd_dynamics *dynamics, pd_node roots[MOST_EQUATIONS])
{
    const size_t n = (size_t)dynamics->count, switches = (size_t)dynamics->switches.count;
    const size_t constraints = (size_t)dynamics->constraints.count;
    memcpy(roots, dynamics->physical.dq, n * sizeof *roots);
    memcpy(roots + n, dynamics->physical.dp, n * sizeof *roots);
    memcpy(roots + 2 * n, dynamics->switches.function, switches * sizeof *roots);
    memcpy(roots + 2 * n + switches, dynamics->constraints.value, constraints * sizeof *roots);
    memcpy(roots + 2 * n + switches + constraints, dynamics->constraints.velocity,
           constraints * sizeof *roots);
    return 2 * n + switches + 2 * constraints;
}

uint32_t pd_periodic_angles(pd_model *model)
{
    pd_node roots[MOST_EQUATIONS];
    const size_t count = list_equations(&model->dynamics, roots);
    return model->angles & ~pd_find_coordinate_use(&model->graph, roots, count).directly;
}

bool pd_is_autonomous(const pd_model *model)
{
    pd_node roots[MOST_EQUATIONS];
    for (size_t i = list_equations(&model->dynamics, roots); i-- > 0;)
        if (pd_depends(&model->graph, roots[i], PD_ON(PD_TIME)))
            return false;
    return true;
}

/* Whether phase volume is kept, at the given values of the quantities. */
static bool keeps_volume(pd_model *model, const pd_node *values)
{
    const pd_dynamics *dynamics = &model->dynamics;
    pd_node divergence = PD_ZERO, slopes[PD_MAX_COORDINATES];
    for (int k = 0; k < dynamics->count && dynamics->has_velocity_forces; k++) {
        pd_partials(&model->graph, dynamics->physical.dq[k], PD_COORDINATE, dynamics->count,
                    slopes);
        divergence = pd_add(&model->graph, divergence, slopes[k]);
        pd_partials(&model->graph, dynamics->physical.dp[k], PD_MOMENTUM, dynamics->count, slopes);
        divergence = pd_add(&model->graph, divergence, slopes[k]);
    }
    pd_substitute(&model->graph, &divergence, 1, PD_QUANTITY, values);
    return pd_cancels(&model->graph, divergence, PD_CANCELLED);
}

static bool keeps_energy(pd_model *model, const pd_node *values)
{
    const pd_constraints *constraints = &model->dynamics.constraints;
    if (model->dynamics.is_first_order || model->dynamics.switches.slips)
        return false;
    for (int r = 0; r < constraints->bilateral; r++)
        if (pd_does_constraint_move(&model->graph, constraints, r))
            return false;
    pd_node losses[1 + PD_MAX_CONSTRAINTS] = {model->dynamics.power};
    size_t count = 1;
    for (int r = constraints->bilateral; r < constraints->count; r++)
        losses[count++] = pd_sub(&model->graph, constraints->restitution[r], PD_ONE);
    pd_substitute(&model->graph, losses, count, PD_QUANTITY, values);
    while (count > 0 && pd_cancels(&model->graph, losses[count - 1], PD_CANCELLED))
        count--;
    return count == 0;
}

/* Where phase volume is kept, stable multipliers lie on the unit circle. Where two of them meet, an
 * error e in the matrix moves them by sqrt(e). A first-order system may have integrals that are not
 * known. */
pd_stability_rule pd_stability_rule_of(const pd_study *study, pd_model *model, int followed)
{
    pd_node values[PD_MAX_QUANTITIES];
    memcpy(values, study->definitions.values, model->at_start.count * sizeof *values);
    if (followed >= 0)
        values[followed] = model->at_start.nodes[followed];
    const double error = 1000 * study->passes[0].integrator.working_tolerance;
    const bool is_autonomous = pd_is_autonomous(model);
    const bool is_undamped = keeps_volume(model, values);
    return (pd_stability_rule){
        .keeps_volume = is_undamped,
        .bound =
            1 +
            (error < 1e-9 && !model->dynamics.is_first_order && !is_undamped ? error : sqrt(error)),
        .trivial_count = !is_autonomous                ? 0
                         : keeps_energy(model, values) ? 2
                                                       : 1};
}
