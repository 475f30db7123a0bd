/* Indicators of chaos, from the factorisation M V = Q R that the kernels maintain. M is the flow's
 * Jacobian, and the columns of V are the initial tangent vectors. */
#ifndef PD_STUDY_TYPES_INDICATORS_H
#define PD_STUDY_TYPES_INDICATORS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const double *numbers; /* R and MEGNO's integrals, as kernels/protocol.h lays them out */
    size_t vectors;
    double time; /* since the transient */
} pd_r_factor;

typedef struct {
    const char *name, *description;
    size_t vectors; /* the tangent vectors that it needs; 0 for all */
    bool is_rate;   /* per unit of time */
    bool needs_triangle;
    const char *numbered; /* the name of its dimension, if it has a value for each vector */
    size_t first;         /* the first vector that has a value, counted from 1 */
    const char *rule_of_version_1; /* the default `chaotic_if` of numerics version 1; for a rate, a
                                      threshold is appended */
    void (*compute)(const pd_r_factor *factor, double *values);
} pd_indicator;

enum { PD_LYAPUNOV, PD_SPECTRUM, PD_FTLE, PD_SALI, PD_GALI, PD_MEGNO, PD_INDICATOR_COUNT };
extern const pd_indicator pd_indicators[PD_INDICATOR_COUNT];

/* ln R_11: the logarithm of the factor by which the first vector has grown. */
double pd_log_of_growth(const pd_r_factor *factor);

/* Fills in an orthonormal basis of 2 n vectors, of 2 n numbers each. On entry the first vector
 * holds its direction. */
void pd_complete_basis(size_t n, size_t states, double *vectors);

#endif
