/* Draws initial states on the energy shell H = E, by Liouville's measure delta(H - E) dq dp.
 *
 * With H = V(q) + |L' (p - A)|^2 / 2, where L L' is the inverse mass matrix, the coordinates have
 * the density (E - V)^(n/2 - 1) / det L, and L' (p - A) is uniform on a sphere. Each member takes
 * its coordinates from a Markov chain of its own. */
#ifndef PD_STUDY_SHELL_H
#define PD_STUDY_SHELL_H

#include "study/shell_chain.h"

/* What is known of the shell of one energy and one set of parameters. */
typedef struct {
    /* A thin shell is one that no chain crosses in a reasonable time. */
    enum {
        PD_UNSURVEYED,
        PD_BOUNDED_SHELL,
        PD_EMPTY_SHELL,
        PD_UNBOUNDED_SHELL,
        PD_THIN_SHELL
    } kind;
    int unbounded;      /* the coordinate that needs a range */
    pd_chain_plan plan; /* of an empty shell, its start is the point of least potential */
    double key[PD_MAX_PARAMETERS + 1]; /* the parameters and the energy */
} pd_shell_survey;

typedef struct {
    pd_configuration_density density;
    pd_shell_survey survey; /* the latest */
} pd_shell_sampler;

/* The survey of the shell that the member's `quantities` define. It depends on nothing else. */
const pd_shell_survey *pd_survey_shell(pd_shell_sampler *sampler, const double *quantities);

/* Sets the coordinates and momenta among the `quantities`, for that member of a cell. Returns false
 * if the shell is empty, unbounded or thin. */
bool pd_draw_on_shell(pd_shell_sampler *sampler, uint64_t member, double *quantities);

#endif
