/* Eigenvalues of monodromy matrices, and the stability that they imply. */
#ifndef PD_STUDY_FLOQUET_H
#define PD_STUDY_FLOQUET_H

#include "study/plan.h"

enum { PD_MAX_STATES = 2 * PD_MAX_COORDINATES };

/* By descending modulus. Of a conjugate pair, that with the positive imaginary part is first. */
typedef struct {
    double real[PD_MAX_STATES], imag[PD_MAX_STATES];
} pd_eigenvalues;

/* Of a matrix that is stored row by row. They are NaN if an entry is not finite. */
pd_eigenvalues pd_eigenvalues_of(size_t size, const double *matrix);

/* Sets `vector` to a unit eigenvector of the real eigenvalue that is nearest to `value`. Returns
 * false if there is none. */
bool pd_real_eigenvector(size_t size, const double *matrix, double value, double *vector);

static inline double pd_modulus(const pd_eigenvalues *values, size_t i)
{
    return sqrt(values->real[i] * values->real[i] + values->imag[i] * values->imag[i]);
}

/* A periodic orbit of an autonomous system has the multiplier 1, along the flow, and a second if it
 * keeps its energy. Errors split that pair widely, so this makes the `trivial` multipliers that are
 * nearest to 1 exactly 1, and sorts them again. */
pd_eigenvalues pd_with_trivial_ones(size_t size, pd_eigenvalues values, size_t trivial);

/* The angles in which the equations have the period of a turn, as a set. */
uint32_t pd_periodic_angles(pd_model *model);
/* Whether no equation depends on t. */
bool pd_is_autonomous(const pd_model *model);

typedef struct {
    double bound;         /* a multiplier counts as unstable if its modulus exceeds this */
    size_t trivial_count; /* on an orbit that moves: 0 if driven, 2 if the energy is kept, or 1 */
    bool keeps_volume;    /* in phase space, apart from switches and contacts */
} pd_stability_rule;

/* At the study's own parameters, except the one `followed`, which may be -1. */
pd_stability_rule pd_stability_rule_of(const pd_study *study, pd_model *model, int followed);

#endif
