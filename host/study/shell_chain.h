/* A Markov chain on the coordinates of an energy shell, with its own random numbers.
 *
 * Metropolis steps, with proposals from a box around the whole shell, give the shell's separate
 * parts their shares. Slice sampling (Neal, Ann. Stat. 31, 2003) follows, which also serves a shell
 * that is a tiny part of that box. */
#ifndef PD_STUDY_SHELL_CHAIN_H
#define PD_STUDY_SHELL_CHAIN_H

#include "study/configuration_density.h"

typedef struct {
    double low[PD_MAX_COORDINATES], high[PD_MAX_COORDINATES];
} pd_coordinate_box;

typedef struct {
    pd_configuration_density *density;
    int n;
    uint64_t member, drawn;
    pd_configuration point;
} pd_shell_chain;

/* How a chain moves on one shell. */
typedef struct {
    pd_configuration start;
    pd_coordinate_box box; /* the ranges, or else as far as the shell was seen to reach */
    /* Slice sampling goes along the columns of this lower triangle, the Cholesky factor of the
     * coordinates' covariance. So a long, tilted shell is as easy as a round one. */
    pd_matrix axes;
    int moves_of_a_leg;
} pd_chain_plan;

/* The chain is not yet on the shell. */
pd_shell_chain pd_chain_of(pd_configuration_density *density, uint64_t member);
double pd_chain_draw(pd_shell_chain *c, pd_spacing_rule rule, double from, double to);

/* Whether the study bounds coordinate k. */
bool pd_has_range(const pd_shell_chain *c, int k);
/* The box with `spare` widths more on either side, for the coordinates without a range. */
pd_coordinate_box pd_widened(const pd_shell_chain *c, pd_coordinate_box box, double spare);
/* Returns whether the point is on the shell. */
bool pd_draw_in_box(pd_shell_chain *c, const pd_coordinate_box *box, pd_configuration *point);

/* From a point on the shell: some Metropolis steps, and some sweeps of slice sampling. */
void pd_move_chain(pd_shell_chain *c, const pd_chain_plan *plan);

#endif
