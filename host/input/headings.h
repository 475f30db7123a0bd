/* Matching the headings of a CSV file to the known names. */
#ifndef PD_INPUT_HEADINGS_H
#define PD_INPUT_HEADINGS_H

#include "input/cells.h"

#define PD_LEFT_OUT SIZE_MAX

/* Better matches are greater. */
typedef enum { PD_NO_MATCH, PD_EXPORTED_MATCH, PD_LOOSE_MATCH, PD_EXACT_MATCH } pd_match;

typedef struct {
    pd_cell heading;
    pd_match match;
    size_t name_index;  /* or PD_LEFT_OUT */
    size_t rival_index; /* a second name that matches as well, or PD_LEFT_OUT */
} pd_column;

pd_column pd_heading_match(pd_cell_reader *reader, pd_cell heading);

/* Leaves each name to the column that matches it best, and refuses ties. */
pd_status pd_headings_settle(const pd_cell_reader *reader, pd_column *columns, size_t width,
                             pd_error *error);

/* The known name that `heading` may have been meant for, or NULL. */
const char *pd_heading_guess(pd_cell_reader *reader, pd_cell heading);

/* Warns of the columns that are left out. */
void pd_headings_report(pd_cell_reader *reader, const pd_column *columns, size_t width);

#endif
