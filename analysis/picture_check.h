/* Checks `picture.labels` and `picture.limits` against the study that they are for. The same checks
 * serve a study that is loaded, before anything is integrated, and a result that is drawn. */
#ifndef PD_ANALYSIS_PICTURE_CHECK_H
#define PD_ANALYSIS_PICTURE_CHECK_H

#include "analysis/plot/context.h"
#include "model/model.h"

/* What a type of study adds. Each is a list of names separated by spaces, or NULL. */
typedef struct {
    const char *further;     /* that its figures show, beyond the variables that the study plans */
    const char *logarithmic; /* whose axes are so whatever the values are */
} pd_figure_names;

/* One of the grid's first two axes, which are those that limits crop. */
typedef struct {
    pd_label name; /* of its variable in the result */
    pd_spacing spacing;
    pd_series values;
} pd_grid_axis;

typedef struct {
    pd_figure_names names;
    const pd_model *model;
    const pd_entry *study;
    pd_text variables; /* the names of the result's, separated by spaces */
    size_t axis_count;
    pd_grid_axis axes[2];
} pd_picture_subject;

/* Refuses unknown names, and limits that no figure could have. Frees `subject->variables`. */
pd_status pd_check_picture(const pd_picture_options *options, pd_picture_subject *subject,
                           pd_error *error);
/* The same for the plot's result. */
pd_status pd_check_picture_of_result(pd_figure_names names, const pd_plot_context *plot,
                                     pd_error *error);

#endif
