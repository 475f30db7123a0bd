/* Pictures of a quantity that every member has. A quantity may have several parts on one scale,
 * such as the exponents of a spectrum. */
#ifndef PD_ANALYSIS_PLOT_QUANTITY_H
#define PD_ANALYSIS_PLOT_QUANTITY_H

#include "analysis/plot/cells.h"

typedef struct {
    pd_series values; /* one for each member */
    pd_label name;    /* in a legend, or under a title; may be empty if there is no other part */
    pd_label tag;     /* in a file's name, if there are other parts */
} pd_part;

typedef struct {
    pd_plot_context *plot;
    const char *title, *subtitle; /* `subtitle` may be NULL */
    pd_axis axis;                 /* without its ends */
    const char *name;             /* by which the user gives limits */
    bool is_main;                 /* whether the user's `scale` and `range` apply */
    bool includes_zero;           /* whether a linear axis must include 0 */
    const pd_part *parts;
    size_t part_count;
    /* Overrides the legend entry of each reason for a missing cell, where an entry here has a
     * label. */
    pd_legend_entry missing[PD_MISSING_COUNT];
    /* A histogram of one part colours the members whose mark is 1 separately. May be NULL. */
    pd_variable *marks;
    const char *marked, *unmarked;
} pd_plot_quantity;

/* Returns `note`, followed by a remark on where values below the axis's floor are drawn, if there
 * are any. */
pd_label pd_note_on_floor(pd_label note, const pd_axis *axis, pd_bounds bounds);

/* Draws NAME.png: a histogram, or a dot for each value if the members are few. */
pd_status pd_draw_distribution(const pd_plot_quantity *quantity, const char *name, pd_error *error);
/* Draws the picture that suits the ensemble: without a grid, the distribution; with one axis, a
 * curve for each part in NAME.png; with more, maps, named NAME.TAG if there are several parts. */
pd_status pd_draw_quantity(const pd_plot_quantity *quantity, const char *name, pd_error *error);

#endif
