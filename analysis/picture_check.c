/* Lists the names that a study's figures may show, and compares limits with their axes. */
#include "analysis/picture_check.h"

#include <string.h>

#include "analysis/plot/map.h"
#include "analysis/plot/stored_model.h"
#include "analysis/studies/measure/recorded.h"
#include "input/fields.h"
#include "model/labels.h"

/* ---- Names ---- */

static void list_study_names(const pd_entry *study, pd_text *names)
{
    const pd_entry *exits = pd_field(study, "exits"), *record = pd_field(study, "record");
    for (size_t i = 0; exits && exits->kind == PD_MAPPING && i < exits->count; i++)
        pd_text_add_word(names, exits->children[i]->key);
    for (size_t i = 0; record && record->kind == PD_MAPPING && i < record->count; i++)
        pd_text_add_word(names, pd_recorded_stem(record->children[i]->key).text);
}

static pd_status check_names(const pd_picture_options *options, const pd_picture_subject *subject,
                             pd_error *error)
{
    pd_text names = {.failed = subject->variables.failed};
    pd_list_model_names(subject->model, &names);
    pd_text_add_word(&names, pd_text_string(&subject->variables));
    if (subject->names.further)
        pd_text_add_word(&names, subject->names.further);
    list_study_names(subject->study, &names);
    pd_status status = pd_expect_names(options->labels, &names, error);
    if (status == PD_OK)
        status = pd_expect_names(options->limits, &names, error);
    pd_text_free(&names);
    return status;
}

/* ---- Limits ---- */

static pd_status check_positive(const pd_picture_options *options, const char *names,
                                pd_error *error)
{
    if (options->has_scale && options->scale == PD_LINEAR)
        return PD_OK;
    for (size_t length; names && *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        const pd_limits *limits =
            pd_find_limits(options, pd_label_print("%.*s", (int)length, names).text);
        if (limits && limits->low <= 0)
            return pd_refuse_on_logarithmic_axis(limits, true, error);
    }
    return PD_OK;
}

static pd_status check_listed(const pd_limits *limits, pd_series values, pd_error *error)
{
    for (size_t i = 0; i < values.count; i++)
        if (pd_limits_hold(limits, pd_series_at(values, i)))
            return PD_OK;
    return pd_bad_input(
        error, limits->entry->place, "the grid has no value of %s from %s to %s; widen the limits",
        limits->entry->key, pd_number(limits->low).text, pd_number(limits->high).text);
}

static pd_status check_crop(const pd_limits *limits, const pd_grid_axis *grid, pd_error *error)
{
    const size_t count = grid->values.count;
    const double first = pd_series_at(grid->values, 0),
                 last = pd_series_at(grid->values, count - 1);
    if (grid->spacing == PD_LISTED || first == last)
        return check_listed(limits, grid->values, error);
    if (grid->spacing == PD_LOGARITHMIC && first > 0 && limits->low <= 0)
        return pd_refuse_on_logarithmic_axis(limits, false, error);
    pd_axis axis = {.spacing = grid->spacing};
    pd_cover_cells(&axis, first, last, count);
    const double least = fmin(axis.from, axis.to), most = fmax(axis.from, axis.to);
    if (limits->low < most && limits->high > least)
        return PD_OK;
    return pd_bad_input(error, limits->entry->place,
                        "the limits from %s to %s lie outside the grid, whose %s runs from %s to "
                        "%s; give limits that overlap it, and write degrees as in '90 deg'",
                        pd_number(limits->low).text, pd_number(limits->high).text,
                        limits->entry->key, pd_rounded(least, 12).text, pd_rounded(most, 12).text);
}

pd_status pd_check_picture(const pd_picture_options *options, pd_picture_subject *subject,
                           pd_error *error)
{
    const pd_status status = check_names(options, subject, error);
    pd_text_free(&subject->variables);
    PD_TRY(status);
    for (size_t i = 0; i < subject->axis_count; i++) {
        const pd_limits *limits = pd_find_limits(options, subject->axes[i].name.text);
        if (limits)
            PD_TRY(check_crop(limits, &subject->axes[i], error));
    }
    PD_TRY(check_positive(options, "escape_time", error));
    return check_positive(options, subject->names.logarithmic, error);
}

/* ---- A result ---- */

static pd_status check_result(pd_picture_subject *subject, const pd_plot_context *plot,
                              pd_error *error)
{
    const pd_result *result = plot->result;
    pd_slice values[PD_COUNT(subject->axes)];
    for (size_t i = 0; i < result->axis_count && i < PD_COUNT(values); i++) {
        values[i] = pd_slice_of(result->axes[i]);
        subject->axes[subject->axis_count++] =
            (pd_grid_axis){pd_label_print("%s", result->axes[i]->name),
                           pd_spacing_of(result->axes[i]), pd_slice_series(&values[i])};
    }
    for (size_t i = 0; i < result->variable_count; i++)
        pd_text_add_word(&subject->variables, result->variables[i].name);
    pd_text_add_word(&subject->variables, pd_result_text(result, "omitted"));
    return pd_check_picture(&plot->options, subject, error);
}

pd_status pd_check_picture_of_result(pd_figure_names names, const pd_plot_context *plot,
                                     pd_error *error)
{
    if (!plot->options.labels && !plot->options.limits)
        return PD_OK; /* reading a large model takes a second */
    pd_stored_model stored;
    pd_status status = pd_stored_model_open(&stored, plot, error);
    if (status == PD_OK)
        status = check_result(&(pd_picture_subject){names, stored.model, .study = plot->study},
                              plot, error);
    pd_stored_model_close(&stored);
    return status;
}
