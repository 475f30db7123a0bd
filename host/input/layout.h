/* Finding a CSV file's header among titles and comments, and its separator. */
#ifndef PD_INPUT_LAYOUT_H
#define PD_INPUT_LAYOUT_H

#include "input/headings.h"

typedef struct {
    pd_spot header;
    bool commented;      /* the header is a comment, as numpy.savetxt writes it */
    int title_line;      /* the first line above the header that is no comment, or 0 */
    pd_spot body;        /* the line after the header */
    char separator;      /* of the rows */
    size_t width;        /* up to the last column that has a heading */
    size_t padded_width; /* with the empty headings after that */
    pd_column *columns;  /* the caller's room for PD_TABLE_MAX_COLUMNS */
} pd_layout;

/* Fills in a layout that starts as {0} but for `columns`. */
pd_status pd_layout_find(pd_cell_reader *reader, const char *text, pd_layout *layout,
                         pd_error *error);

/* The row that starts at `spot`. */
pd_row pd_layout_row(const pd_layout *layout, pd_spot spot);
/* Whether that row has the header's width, and a value in every known column. */
bool pd_layout_fits(const pd_layout *layout, pd_cell_reader *reader, pd_spot spot);

/* Whether the line at `spot` holds known names, and nothing else. */
bool pd_holds_only_names(pd_cell_reader *reader, pd_spot spot);

#endif
