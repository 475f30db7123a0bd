#include "study/zoom.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "input/fields.h"
#include "study/type.h"
#include "symbolic/constant.h"

#define EXAMPLE "{at: [2, 1], by: 1e6, frames: 300}"

enum { USUAL_FRAMES = 300, MOST_FRAMES = 100000 };
/* More cells along an axis than this would not show in a film, and would take its memory. */
enum { MOST_CELLS = 2048 };
/* Between the cells of the last scale. With fewer, the cells are visibly uneven. */
enum { LEAST_ROUNDINGS = 16 };

/* ---- Offsets ---- */

static double distance(const pd_varied *axis, double from, double to)
{
    return axis->logarithmic ? log(to) - log(from) : to - from;
}

/* With `ends: true`, the map reaches half a cell beyond each end. */
static double width_of_map(const pd_varied *axis)
{
    const double count = (double)axis->count;
    return distance(axis, axis->from, axis->to) *
           (axis->spread == PD_ENDS ? count / (count - 1) : 1);
}

double pd_zoom_offset(const pd_study *study, size_t axis, double value)
{
    const pd_varied *range = &study->ensemble.varied[axis];
    return distance(range, study->zoom.at[axis], value) / width_of_map(range);
}

static double value_at(const pd_study *study, size_t axis, double offset)
{
    const pd_varied *range = &study->ensemble.varied[axis];
    const double at = study->zoom.at[axis], step = offset * width_of_map(range);
    return fmin(fmax(range->logarithmic ? at * exp(step) : at + step, range->from), range->to);
}

pd_varied pd_zoom_whole_axis(const pd_study *study, size_t axis)
{
    pd_varied whole = study->ensemble.varied[axis];
    whole.count = whole.count < MOST_CELLS ? whole.count : MOST_CELLS;
    return whole;
}

pd_varied pd_zoom_narrowed_axis(const pd_study *study, size_t axis, double from, double to)
{
    pd_varied narrowed = pd_zoom_whole_axis(study, axis);
    narrowed.spread = PD_CELLS;
    narrowed.from = value_at(study, axis, from);
    narrowed.to = value_at(study, axis, to);
    return narrowed;
}

/* ---- Which studies have a map to dive into ---- */

static pd_status check_type(const pd_study *study, pd_location place, pd_error *error)
{
    static const char *const with_maps[] = {"flip-time", "escape-time", "lyapunov", "energy",
                                            "measure",   "basins",      NULL};
    if (!pd_keyword_among(study->type->name, with_maps))
        return pd_bad_input(error, place,
                            "a %s study has no map to dive into; use flip-time, escape-time, "
                            "lyapunov, energy, measure or basins",
                            study->type->name);
    if (study->type->finds_attractors && pd_parameters_vary(study))
        return pd_bad_input(error, place,
                            "the attractors change with the parameters that vary, so the film's "
                            "scales could not agree on them; vary only initial values");
    return PD_OK;
}

static pd_status check_grid(const pd_study *study, pd_location place, pd_error *error)
{
    if (study->ensemble.axis_count != 2)
        return pd_bad_input(error, place,
                            "'zoom' dives into a map of two axes, and the study has %zu; give two "
                            "under 'grid'",
                            study->ensemble.axis_count);
    for (size_t k = 0; k < 2; k++) {
        const pd_varied *axis = &study->ensemble.varied[k];
        if (axis->spread == PD_VALUES || axis->count < 2)
            return pd_bad_input(error, axis->place,
                                "%s has %s, and so no range for 'zoom' to narrow; give it 'from', "
                                "'to' and a 'count' of 2 or more",
                                pd_axis_name(study, k),
                                axis->spread == PD_VALUES ? "listed values" : "only one value");
    }
    return PD_OK;
}

/* ---- The point ---- */

static pd_status read_coordinate(pd_study *study, const pd_entry *entry, size_t k, pd_error *error)
{
    const pd_varied *axis = &study->ensemble.varied[k];
    double *at = &study->zoom.at[k];
    PD_TRY(pd_read_real(entry, at, error));
    if (*at > axis->from && *at < axis->to)
        return PD_OK;
    return pd_bad_input(error, entry->place,
                        "%s = %s is not inside the map, which goes from %s to %s; give a point "
                        "inside it%s",
                        pd_axis_name(study, k), pd_number(*at).text, pd_number(axis->from).text,
                        pd_number(axis->to).text,
                        study->model->angles ? ", with angles in radians or as in '30 deg'" : "");
}

static pd_status read_point(pd_study *study, const pd_entry *at, pd_error *error)
{
    if (at->kind != PD_SEQUENCE || at->count != 2)
        return pd_bad_input(error, at->place, "'at' is a point on the map; give it as [%s, %s]",
                            pd_axis_name(study, 0), pd_axis_name(study, 1));
    PD_TRY(read_coordinate(study, at->children[0], 0, error));
    return read_coordinate(study, at->children[1], 1, error);
}

/* ---- The magnification ---- */

/* The film stays on the map, since values beyond it may be ones that the model forbids. */
static double least_magnification(const pd_study *study, size_t k)
{
    const pd_varied *axis = &study->ensemble.varied[k];
    return 0.5 / fmin(-pd_zoom_offset(study, k, axis->from), pd_zoom_offset(study, k, axis->to));
}

/* The values of a logarithmic axis are computed from their logarithms, and share their rounding. */
static double greatest_magnification(const pd_study *study, size_t k)
{
    const pd_varied *axis = &study->ensemble.varied[k];
    const double at = study->zoom.at[k];
    const double size = axis->logarithmic ? fmax(fabs(log(at)), 1) : fabs(at);
    const double rounding =
        study->single ? fmax(size * FLT_EPSILON, FLT_MIN) : fmax(size * DBL_EPSILON, DBL_MIN);
    const double cell = width_of_map(axis) / (double)pd_zoom_whole_axis(study, k).count;
    return cell / (LEAST_ROUNDINGS * rounding);
}

static pd_status check_magnification(const pd_study *study, size_t k, pd_location place,
                                     pd_error *error)
{
    /* A limit is quoted with a margin, so that its two digits are on the right side of it. */
    static const double MARGIN = 1.06, SLACK = 1e-9;
    const double least = least_magnification(study, k), most = greatest_magnification(study, k);
    if (study->zoom.by > most)
        return pd_bad_input(error, place,
                            "%s precision cannot tell the last frame's values of %s apart; zoom by "
                            "at most %s%s",
                            study->single ? "single" : "double", pd_axis_name(study, k),
                            pd_rounded(most / MARGIN, 2).text,
                            study->single ? ", or use 'precision: double'" : "");
    if (study->zoom.by < least * (1 - SLACK))
        return pd_bad_input(error, place,
                            "the last frame, centred on %s = %s, would reach beyond the map; zoom "
                            "by at least %s, or widen the grid",
                            pd_axis_name(study, k), pd_number(study->zoom.at[k]).text,
                            pd_rounded(least * MARGIN, 2).text);
    return PD_OK;
}

static pd_status read_magnification(pd_study *study, const pd_entry *by, pd_error *error)
{
    PD_TRY(pd_read_real(by, &study->zoom.by, error));
    if (!(study->zoom.by > 1))
        return pd_bad_input(error, by->place,
                            "'by' is the last frame's magnification; give a number above 1");
    PD_TRY(check_magnification(study, 0, by->place, error));
    return check_magnification(study, 1, by->place, error);
}

static void warn_of_last_scale(const pd_study *study, const pd_listener *listener)
{
    const double half = 0.5 / study->zoom.by;
    pd_varied axes[] = {pd_zoom_narrowed_axis(study, 0, -half, half),
                        pd_zoom_narrowed_axis(study, 1, -half, half)};
    pd_check_resolution(&(pd_ensemble){axes, .axis_count = 2}, study->model, study->single,
                        listener);
}

/* ---- The key ---- */

pd_status pd_read_zoom(pd_study *study, const pd_listener *listener, pd_error *error)
{
    static const char *const keys[] = {"at", "by", "frames", NULL};
    const pd_entry *zoom = pd_field(study->root, "zoom");
    if (!zoom)
        return PD_OK;
    PD_TRY(pd_expect(zoom, PD_MAPPING, EXAMPLE, error));
    PD_TRY(pd_expect_keys(zoom, keys, error));
    PD_TRY(check_type(study, zoom->key_place, error));
    PD_TRY(check_grid(study, zoom->key_place, error));
    const pd_entry *at = pd_field(zoom, "at"), *by = pd_field(zoom, "by");
    if (!at || !by)
        return pd_bad_input(error, zoom->key_place,
                            "'zoom' has no '%s'; write, for example, 'zoom: " EXAMPLE "'",
                            at ? "by" : "at");
    PD_TRY(read_point(study, at, error));
    PD_TRY(read_magnification(study, by, error));
    study->zoom.frames = USUAL_FRAMES;
    PD_TRY(pd_read_whole(pd_field(zoom, "frames"), 2, MOST_FRAMES, &study->zoom.frames, error));
    warn_of_last_scale(study, listener);
    return PD_OK;
}

void pd_print_zoom(const pd_study *study, pd_text *text)
{
    if (pd_has_zoom(study))
        pd_text_print(text, "zoom: {at: [%s, %s], by: %s, frames: %" PRIu64 "}\n",
                      pd_number(study->zoom.at[0]).text, pd_number(study->zoom.at[1]).text,
                      pd_number(study->zoom.by).text, study->zoom.frames);
}
