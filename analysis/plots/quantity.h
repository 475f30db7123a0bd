/* Pictures of a number that every member has, or of several such numbers on one scale. */
#ifndef PD_ANALYSIS_QUANTITY_H
#define PD_ANALYSIS_QUANTITY_H

#include "analysis/plots/cells.h"

typedef struct {
    pd_series values; /* one for each member */
    pd_label name;    /* in a legend, or under a title; may be empty if there is no other part */
    pd_label tag;     /* in a file's name, if there are other parts */
} pd_part;

typedef struct {
    pd_gallery *gallery;
    const char *title, *subtitle; /* the second may be NULL */
    pd_axis axis;                 /* without its ends */
    bool is_main;                 /* whether the user's `scale` and `range` apply */
    bool includes_zero;           /* whether a linear axis always does */
    const pd_part *parts;
    size_t part_count;
    /* For each reason of a blank cell, a key that replaces the usual one if it has a label. */
    pd_key blanks[PD_BLANK_COUNT];
    /* A histogram of one part sets apart the members whose mark is 1. May be NULL. */
    pd_variable *marks;
    const char *marked, *unmarked;
} pd_quantity;

/* The quantity's axis, with ends for values within `extent`. */
pd_axis pd_quantity_axis(const pd_quantity *quantity, pd_extent extent, double margin);
/* Says what became of values below the axis's floor, if there are any, after `note`. */
pd_label pd_note_on_floor(pd_label note, const pd_axis *axis, pd_extent extent);
/* Room for a key of that shape for each part, and for `more` after them. `count` receives the
 * number written, which is 0 for a single part. NULL if memory runs out. */
pd_key *pd_quantity_keys(const pd_quantity *quantity, pd_key_shape shape, size_t more,
                         size_t *count);

/* NAME.png is a histogram, or has a dot for each value if the members are few. */
pd_status pd_draw_distribution(const pd_quantity *quantity, const char *name, pd_error *error);
/* One axis gives NAME.png, with a curve for each part. More give maps, named NAME.TAG if there are
 * several parts. Without a grid, this draws the distribution. */
pd_status pd_draw_quantity(const pd_quantity *quantity, const char *name, pd_error *error);

#endif
