/* Finds the point nearest to a guess at which some equations hold, moving only some variables. */
#ifndef PD_STUDY_NEAREST_H
#define PD_STUDY_NEAREST_H

#include "study/linear.h"

/* The equations' values at a point, with their gradients and the scales of their rounding. */
typedef struct {
    double value[PD_MAX_COORDINATES], size[PD_MAX_COORDINATES];
    pd_matrix gradient;
} pd_residuals;

typedef struct {
    int variables, equations;
    uint32_t movable;  /* sets of variables */
    uint32_t periodic; /* those that are angles */
    bool is_linear;
    void (*evaluate)(void *context, const double *x, pd_residuals *at);
    void *context;
} pd_equations;

typedef struct {
    int equation; /* the one that is furthest from holding; -1 if all hold */
    double by;
} pd_miss;

/* `x` comes as the guess. Where the equations miss only by the rounding of given digits, the other
 * variables move too, by as little. */
pd_miss pd_find_nearest(const pd_equations *equations, double *x);

/* The first equation whose gradient at `x` lies in the span of those before it, or -1. */
int pd_first_dependent(const pd_equations *equations, const double *x);

#endif
