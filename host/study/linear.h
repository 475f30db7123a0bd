/* The little linear algebra that the host needs. */
#ifndef PD_STUDY_LINEAR_H
#define PD_STUDY_LINEAR_H

#include <math.h>

#include "model/graph.h"

typedef double pd_matrix[PD_MAX_COORDINATES][PD_MAX_COORDINATES];

static inline double pd_dot(size_t count, const double *a, const double *b)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline double pd_length(int count, const double *x)
{
    return sqrt(pd_dot((size_t)count, x, x));
}

/* Gaussian elimination without pivoting, which suits a definite matrix. The answer replaces b, and
 * the pivots are left on a's diagonal. */
static inline void pd_solve_definite(int n, pd_matrix a, double *b)
{
    for (int j = 0; j < n; j++)
        for (int i = j + 1; i < n; i++) {
            const double factor = a[i][j] / a[j][j];
            for (int k = j; k < n; k++)
                a[i][k] -= factor * a[j][k];
            b[i] -= factor * b[j];
        }
    for (int i = n - 1; i >= 0; i--) {
        for (int k = i + 1; k < n; k++)
            b[i] -= a[i][k] * b[k];
        b[i] /= a[i][i];
    }
}

#endif
