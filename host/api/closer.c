/* pd_study_zoom and pd_study_pick: the studies of a closer view of a map, and of one of its cells.
 */
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/words.h"
#include "result/netcdf.h"
#include "store/folder.h"
#include "study/draft.h"
#include "symbolic/constant.h"

/* A result's own text is used, since the folder's study.yaml may have been edited since. */
pd_status pd_study_open(const char *path, const char *const *settings, size_t setting_count,
                        const pd_listener *listener, pd_study **study, pd_error *error)
{
    struct stat found;
    if (stat(path, &found) != 0 || !S_ISDIR(found.st_mode))
        return pd_study_load(path, settings, setting_count, listener, study, error);
    const pd_path file = pd_path_join(path, PD_STUDY_NAME);
    if (access(pd_path_join(path, PD_RESULT_NAME).text, F_OK) != 0 && access(file.text, F_OK) == 0)
        return pd_study_load(file.text, settings, setting_count, listener, study, error);
    pd_result result;
    pd_status status = pd_result_open(&result, path, error);
    *study = NULL;
    if (status == PD_OK)
        status = pd_study_parse(file.text, result.study, settings, setting_count, listener, study,
                                error);
    pd_result_close(&result);
    return status;
}

pd_status pd_number_parse(const char *source, const char *text, double *value, pd_error *error)
{
    return pd_constant_evaluate(text, (pd_location){.source = source}, value, error);
}

/* ---- A point of the map ---- */

static double along(const pd_varied *axis, double value)
{
    return axis->logarithmic ? log(value) : value;
}

static pd_status check_count(const pd_study *study, size_t count, size_t least, pd_error *error)
{
    const size_t axes = study->ensemble.axis_count;
    const char *names[PD_MAX_AXES];
    for (size_t i = 0; i < axes; i++)
        names[i] = pd_axis_name(study, i);
    if (axes == 0)
        return pd_fail(error, PD_BAD_INPUT, "%s has no 'grid', and so no map to look into",
                       study->path);
    if (count < least || count > axes)
        return pd_fail(error, PD_BAD_INPUT,
                       "the point has %zu number%s; give one for each axis (%s), with commas "
                       "between them and points as decimal marks",
                       count, count == 1 ? "" : "s", pd_list_words(names, axes).text);
    return PD_OK;
}

/* Listed values have no range, so any point has a nearest one. */
static pd_status check_inside(const pd_study *study, size_t index, double value, pd_error *error)
{
    const pd_varied *axis = &study->ensemble.varied[index];
    if (axis->spread == PD_VALUES ? isfinite(value) : value >= axis->from && value <= axis->to)
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "%s = %s is outside the map, which goes from %s to %s; give a point on it%s",
                   pd_axis_name(study, index), pd_number(value).text, pd_number(axis->from).text,
                   pd_number(axis->to).text,
                   study->model->angles ? ", with angles in radians or as in '30 deg'" : "");
}

/* Loads the new study once, so that it is known to be valid and its warnings are heard. */
static pd_status hand_over(pd_status status, pd_text *text, const pd_listener *listener,
                           char **printed, pd_error *error)
{
    if (status == PD_OK)
        status = pd_check_study_text("the new study", text->data, listener, error);
    return pd_hand_over(status, text, printed, error);
}

/* ---- pd_study_zoom ---- */

static pd_status narrow(const pd_study *study, size_t index, double centre, double by,
                        pd_varied *axis, pd_error *error)
{
    *axis = study->ensemble.varied[index];
    if (axis->spread == PD_VALUES)
        return pd_bad_input(error, axis->place,
                            "%s has listed values, and so no range to narrow; give it 'from', 'to' "
                            "and 'count'",
                            pd_axis_name(study, index));
    PD_TRY(check_inside(study, index, centre, error));
    const double half = (along(axis, axis->to) - along(axis, axis->from)) / 2 / by;
    axis->from = axis->logarithmic ? centre / exp(half) : centre - half;
    axis->to = axis->logarithmic ? centre * exp(half) : centre + half;
    if (axis->from < axis->to)
        return PD_OK;
    return pd_fail(
        error, PD_BAD_INPUT,
        "after a zoom by %s, double precision cannot tell the ends of %s apart; zoom less",
        pd_number(by).text, pd_axis_name(study, index));
}

pd_status pd_study_zoom(const pd_study *study, const double *at, size_t count, double by,
                        const pd_listener *listener, char **text, pd_error *error)
{
    pd_varied axes[PD_MAX_AXES];
    *text = NULL;
    PD_TRY(check_count(study, count, study->ensemble.axis_count > 1 ? 2 : 1, error));
    if (!(by > 0 && isfinite(by)))
        return pd_fail(error, PD_BAD_INPUT,
                       "cannot zoom by %s; give a factor above 1, or between 0 and 1 to zoom out",
                       pd_number(by).text);
    for (size_t i = 0; i < count; i++)
        PD_TRY(narrow(study, i, at[i], by, &axes[i], error));
    pd_draft draft;
    pd_draft_begin(&draft, study, error);
    for (size_t i = 0; i < count; i++)
        pd_draft_set_range(&draft, &axes[i]);
    pd_text file = {0};
    pd_text_add(&file, "# A closer view of a map.\n");
    return hand_over(pd_draft_finish(&draft, &file), &file, listener, text, error);
}

/* ---- pd_study_pick ---- */

/* On a range, only the cells beside the point's own are tried, since there may be 2^36. */
static double nearest_value(const pd_ensemble *ensemble, const pd_varied *axis, double value)
{
    uint64_t first = 0, end = axis->count;
    if (axis->spread != PD_VALUES) {
        const double from = along(axis, axis->from), to = along(axis, axis->to);
        const double place = (along(axis, value) - from) / (to - from) * (double)axis->count;
        first = (uint64_t)fmax(place - 2, 0);
        end = (uint64_t)fmin(place + 3, (double)axis->count);
    }
    double nearest = pd_varied_value(ensemble, axis, first);
    for (uint64_t i = first + 1; i < end; i++) {
        const double other = pd_varied_value(ensemble, axis, i), aim = along(axis, value);
        if (fabs(along(axis, other) - aim) < fabs(along(axis, nearest) - aim))
            nearest = other;
    }
    return nearest;
}

pd_status pd_study_pick(const pd_study *study, const double *at, size_t count,
                        const pd_listener *listener, char **text, pd_error *error)
{
    const pd_ensemble *ensemble = &study->ensemble;
    *text = NULL;
    PD_TRY(check_count(study, count, ensemble->axis_count, error));
    for (size_t i = 0; i < count; i++)
        PD_TRY(check_inside(study, i, at[i], error));
    pd_draft draft;
    pd_draft_begin_trajectories(&draft, study, error);
    for (size_t i = 0; i < count; i++)
        pd_draft_fix(&draft, ensemble->varied[i].quantity,
                     nearest_value(ensemble, &ensemble->varied[i], at[i]));
    pd_text file = {0};
    return hand_over(pd_draft_finish_cell(&draft, &file), &file, listener, text, error);
}
