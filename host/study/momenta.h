/* Finds the starting momenta from given rates, or from an energy. */
#ifndef PD_STUDY_MOMENTA_H
#define PD_STUDY_MOMENTA_H

#include "model/dynamics.h"
#include "model/tape.h"

/* A state at time 0, with what follows from it. */
typedef struct {
    const double *quantities, *q;
    double p[PD_MAX_COORDINATES], modes[PD_MAX_SWITCHES];
    /* Set by the functions below. */
    double rates[PD_MAX_COORDINATES];
    double energy, energy_scale;
    int singular; /* the first coordinate at which the mass matrix is not positive, or -1 */
} pd_state;

typedef struct {
    int count, switch_count;
    bool has_mass_matrix;
    pd_tape *state, *margins, *mobility;
} pd_momenta;

/* Returns false when memory runs out. */
bool pd_momenta_init(pd_momenta *momenta, pd_graph *graph, const pd_dynamics *dynamics);
void pd_momenta_free(pd_momenta *momenta);

pd_inputs pd_state_inputs(const pd_state *state);

/* Puts each switch on the side that the state is on. */
void pd_settle_modes(const pd_momenta *momenta, pd_state *state);

/* Chooses the momenta in the set `held` so that their coordinates have the `wanted` rates, and
 * evaluates the state. Returns false if there are no such momenta. */
bool pd_match_rates(const pd_momenta *momenta, uint32_t held, const double *wanted,
                    pd_state *state);

/* Likewise, and chooses momentum k to reach `energy` with coordinate k not decreasing. */
bool pd_match_energy(const pd_momenta *momenta, uint32_t held, const double *wanted, int k,
                     double energy, pd_state *state);

#endif
