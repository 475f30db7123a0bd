/* The density of the coordinates on an energy shell, and the momenta that go with them. shell.h
 * has the formulas. */
#ifndef PD_STUDY_CONFIGURATION_DENSITY_H
#define PD_STUDY_CONFIGURATION_DENSITY_H

#include "study/momenta.h"

typedef struct {
    double q[PD_MAX_COORDINATES];
    double potential;   /* V: infinite beyond a contact, or where the model is undefined */
    double log_density; /* -infinity off the shell */
} pd_configuration;

typedef struct {
    const pd_study *study;
    const pd_momenta *momenta;
    pd_tape *at_rest; /* of pd_start_equations */
    bool has_constant_mass;

    /* Of the present member, and then of the latest configuration. */
    pd_state state;
    double energy;
    bool is_factorised;
    pd_matrix factor;                                   /* L */
    double log_determinant, offset[PD_MAX_COORDINATES]; /* ln det L, and -L' A */
} pd_configuration_density;

/* Sets the lower triangle of `factor` to L, with L L' = matrix, and returns ln det L: NaN unless
 * the matrix is positive definite. LAPACK's factor would have other bits on another machine. */
double pd_cholesky(int n, const double *matrix, pd_matrix factor);

/* Fills in equations->at_rest. Returns false if H is not quadratic in the momenta. */
bool pd_derive_shell_equations(pd_graph *graph, const pd_dynamics *dynamics,
                               pd_start_equations *equations);

/* Returns false when memory runs out. */
bool pd_density_init(pd_configuration_density *density, const pd_study *study,
                     const pd_momenta *momenta);
void pd_density_free(pd_configuration_density *density);

/* Chooses the shell, by a member's quantities. They must outlast the calls below. */
void pd_density_select(pd_configuration_density *density, const double *quantities);

/* Fills in the rest of `point` from its coordinates, and tells whether it is on the shell. */
bool pd_weigh(pd_configuration_density *density, pd_configuration *point);

/* The momenta at a point on the shell, for the `direction` of L' (p - A). */
void pd_momenta_on_shell(pd_configuration_density *density, pd_configuration *point,
                         const double *direction, double *p);

#endif
