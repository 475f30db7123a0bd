#include "study/configuration_density.h"

#include <string.h>

#include "symbolic/walk.h"

static size_t rest_count(const pd_dynamics *dynamics)
{
    return 1 + (size_t)dynamics->count + (size_t)dynamics->constraints.count;
}

static bool mass_depends(const pd_graph *graph, int n, const pd_start_equations *equations,
                         unsigned kinds)
{
    for (int i = 0; i < n * n; i++)
        if (pd_depends(graph, equations->inverse_mass[i], kinds))
            return true;
    return false;
}

bool pd_derive_shell_equations(pd_graph *graph, const pd_dynamics *dynamics,
                               pd_start_equations *equations)
{
    const size_t n = (size_t)dynamics->count;
    pd_node *roots = equations->at_rest;
    roots[0] = dynamics->energy;
    memcpy(roots + 1, dynamics->physical.dq, n * sizeof *roots);
    memcpy(roots + 1 + n, dynamics->constraints.value,
           (size_t)dynamics->constraints.count * sizeof *roots);
    pd_substitute(graph, roots, rest_count(dynamics), PD_MOMENTUM, NULL);
    return !mass_depends(graph, dynamics->count, equations, PD_ON(PD_MOMENTUM));
}

bool pd_density_init(pd_configuration_density *density, const pd_study *study,
                     const pd_momenta *momenta)
{
    const pd_model *model = study->model;
    const pd_start_equations *equations = &study->start_equations;
    *density = (pd_configuration_density){
        study, momenta,
        pd_tape_create(&model->graph, equations->at_rest, rest_count(&model->dynamics)),
        .has_constant_mass =
            !mass_depends(&model->graph, model->coordinate_count, equations, PD_MOVING)};
    return density->at_rest != NULL;
}

void pd_density_free(pd_configuration_density *density)
{
    pd_tape_free(density->at_rest);
}

void pd_density_select(pd_configuration_density *density, const double *quantities)
{
    density->state = (pd_state){.quantities = quantities, .time = density->study->start_time};
    density->energy = quantities[pd_energy_quantity(density->study->model)];
    density->is_factorised = false;
}

static double logarithm(double x)
{
    return pd_operate(PD_LOG, x, 0, 0);
}

double pd_cholesky(int n, const double *matrix, pd_matrix factor)
{
    double log_determinant = 0;
    for (int i = 0; i < n; i++) {
        double *row = factor[i];
        for (int j = 0; j <= i; j++) {
            const double rest = matrix[i * n + j] - pd_dot((size_t)j, row, factor[j]);
            row[j] = j < i ? rest / factor[j][j] : rest > 0 ? sqrt(rest) : NAN;
        }
        log_determinant += logarithm(row[i]);
    }
    return log_determinant;
}

static void factorise(pd_configuration_density *density)
{
    const double *matrix = pd_run_at_state(density->momenta->inverse_mass, &density->state);
    density->log_determinant = pd_cholesky(density->momenta->count, matrix, density->factor);
    density->is_factorised = density->has_constant_mass;
}

/* At p = 0 the rates are -L L' A, and H = V + |L' A|^2 / 2. */
bool pd_weigh(pd_configuration_density *density, pd_configuration *point)
{
    const int n = density->momenta->count;
    density->state.q = point->q;
    pd_find_modes(density->momenta, &density->state);
    const double *values = pd_run_at_state(density->at_rest, &density->state), *rates = values + 1;
    bool is_possible = true, moves = false;
    for (int r = 0; r < density->study->model->dynamics.constraints.count; r++)
        is_possible &= rates[n + r] >= 0;
    for (int k = 0; k < n; k++)
        moves |= rates[k] != 0;
    if (!density->is_factorised && (moves || values[0] < density->energy))
        factorise(density);
    double potential = values[0], *offset = density->offset;
    for (int k = 0; k < n; k++) {
        offset[k] = moves ? (rates[k] - pd_dot((size_t)k, density->factor[k], offset)) /
                                density->factor[k][k]
                          : 0;
        potential -= offset[k] * offset[k] / 2;
    }
    point->potential = is_possible && !isnan(potential) ? potential : INFINITY;
    const double kinetic = density->energy - point->potential;
    const double log_density =
        kinetic > 0 ? (n - 2) * logarithm(kinetic) / 2 - density->log_determinant : NAN;
    point->log_density = isfinite(log_density) ? log_density : -INFINITY;
    return isfinite(log_density);
}

void pd_momenta_on_shell(pd_configuration_density *density, pd_configuration *point,
                         const double *direction, double *p)
{
    const int n = density->momenta->count;
    pd_weigh(density, point);
    const double scale = sqrt(2 * (density->energy - point->potential)) / pd_length(n, direction);
    for (int i = n - 1; i >= 0; i--) {
        p[i] = scale * direction[i] - density->offset[i];
        for (int k = i + 1; k < n; k++)
            p[i] -= density->factor[k][i] * p[k];
        p[i] /= density->factor[i][i];
    }
}
