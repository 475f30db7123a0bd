/* Draws initial states on the energy shell H = E, by Liouville's measure delta(H - E) dq dp.
 *
 * With H = V(q) + |L' (p - A)|^2 / 2, where L L' is the inverse mass matrix, the coordinates have
 * the density (E - V)^(n/2 - 1) / det L, and L' (p - A) is uniform on a sphere. Each member takes
 * its coordinates from a Markov chain of its own. Metropolis steps, with proposals from a box
 * around the whole shell, give the shell's separate parts their shares. Slice sampling (Neal, Ann.
 * Stat. 31, 2003) follows, which also serves a shell that is a tiny part of that box. */
#ifndef PD_STUDY_SHELL_H
#define PD_STUDY_SHELL_H

#include "study/configuration_density.h"

typedef struct {
    double low[PD_MAX_COORDINATES], high[PD_MAX_COORDINATES];
} pd_coordinate_box;

/* What is known of the shell of one energy and one set of parameters. */
typedef struct {
    enum { PD_UNSURVEYED, PD_BOUNDED_SHELL, PD_EMPTY_SHELL, PD_UNBOUNDED_SHELL } kind;
    int unbounded;           /* the coordinate that needs a range */
    pd_configuration inside; /* of an empty shell, the point of least potential */
    pd_coordinate_box box;   /* the ranges, or else as far as the shell was seen to reach */
    double key[PD_MAX_PARAMETERS + 1]; /* the parameters and the energy */
} pd_shell_survey;

typedef struct {
    pd_configuration_density density;
    pd_shell_survey survey; /* the latest */
} pd_shell_sampler;

/* The survey of the shell that the member's `quantities` define. It depends on nothing else. */
const pd_shell_survey *pd_survey_shell(pd_shell_sampler *sampler, const double *quantities);

/* Sets the coordinates and momenta among the `quantities`, for that member of a cell. Returns false
 * if the shell is empty or unbounded. */
bool pd_draw_on_shell(pd_shell_sampler *sampler, uint64_t member, double *quantities);

#endif
