/* Refines every guess, and keeps each distinct orbit once. */
#ifndef PD_ORBITS_CATALOGUE_H
#define PD_ORBITS_CATALOGUE_H

#include "orbits/search.h"

enum { PD_MOST_ORBITS = 4096 };

/* The codes of the variable `guess_outcome`. */
typedef enum {
    PD_GUESS_CONVERGED,
    PD_GUESS_DIVERGED,
    PD_GUESS_LOST,    /* it did not return to the section, or had no initial state */
    PD_GUESS_SHORTER, /* its orbit closes after fewer returns */
    PD_GUESS_SURPLUS, /* its orbit is beyond the first PD_MOST_ORBITS */
    PD_GUESS_OUTCOMES
} pd_guess_outcome;

/* The orbits are in the order of the first guess that led to each, and in the search's arena. */
typedef struct {
    pd_orbit *orbits;
    size_t count, surplus;
} pd_catalogue;

/* `result` has the guesses' statuses, and gains `guess_outcome` and `guess_orbit`. */
pd_status pd_catalogue_orbits(pd_orbit_search *search, pd_result *result, pd_catalogue *catalogue,
                              pd_error *error);

#endif
