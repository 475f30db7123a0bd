/* Indicators of chaos, from the stretch that the kernels keep: M V = Q R, with M the flow's
 * Jacobian and V the first tangent vectors. */
#ifndef PD_STUDY_TYPES_INDICATORS_H
#define PD_STUDY_TYPES_INDICATORS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const double *numbers; /* as kernels/protocol.h lays them out */
    size_t vectors;
    double time; /* since the transient */
} pd_stretch;

typedef struct {
    const char *name, *description;
    size_t vectors; /* that it needs; 0 for all */
    bool is_rate;   /* per unit of time */
    bool needs_triangle;
    const char *numbered;   /* the dimension of its values, if it has one for each vector... */
    size_t first;           /* ...from this one on, counted from 1 */
    const char *usual_rule; /* for chaos; an exponent's threshold is to follow */
    void (*compute)(const pd_stretch *stretch, double *values);
} pd_indicator;

enum { PD_LYAPUNOV, PD_SPECTRUM, PD_FTLE, PD_SALI, PD_GALI, PD_MEGNO, PD_INDICATOR_COUNT };
extern const pd_indicator pd_indicators[PD_INDICATOR_COUNT];

/* Fills in an orthonormal basis of 2 n vectors, given the first one's direction. */
void pd_complete_basis(size_t n, double *vectors);

#endif
