#include "study/floquet.h"

#include <stdlib.h>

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

pd_eigenvalues pd_eigenvalues_of(size_t size, const double *matrix)
{
    pd_eigenvalues found, sorted;
    const bool exist = decompose(size, matrix, &found, NULL);
    for (size_t i = 0; i < size; i++) {
        size_t at = i;
        for (; exist && at > 0 && pd_modulus(&sorted, at - 1) < pd_modulus(&found, i); at--) {
            sorted.real[at] = sorted.real[at - 1];
            sorted.imag[at] = sorted.imag[at - 1];
        }
        sorted.real[at] = exist ? found.real[i] : NAN;
        sorted.imag[at] = exist ? found.imag[i] : NAN;
    }
    return sorted;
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

/* Without damping, stable multipliers lie on the unit circle. Where two of them meet, an error e in
 * the matrix moves them by sqrt(e). */
double pd_stability_bound(const pd_study *study)
{
    const pd_integrator *integrator = &study->passes[0].integrator;
    const double error = 1000 * integrator->working_tolerance;
    return 1 + (study->model->dynamics.has_velocity_forces && error < 1e-9 ? error : sqrt(error));
}
