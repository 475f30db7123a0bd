/* Dots in a panel. A multitude becomes one image, which is quick and keeps a PDF small. */
#ifndef PD_ANALYSIS_SCATTER_H
#define PD_ANALYSIS_SCATTER_H

#include "analysis/drawing/figure.h"

typedef struct {
    const pd_panel *panel;
    double radius;
    pd_inset inset; /* without an image if each dot is a shape of its own */
} pd_scatter;

/* Chooses the dots' size from their number. */
pd_scatter pd_scatter_begin(const pd_panel *panel, size_t count);
/* In fractions of the panel's axes. A dot outside the panel, or at a NaN, is left out. */
void pd_scatter_add(pd_scatter *dots, double across, double up, pd_colour colour);
/* Must follow. The canvas keeps any failure. */
void pd_scatter_end(pd_scatter *dots);

#endif
