/* The table of studies, which joins what each type computes (study/) to its statistics and pictures
 * (analysis/). Neither of those folders knows the other. */
#include "api/studies.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/studies/basins/entropy.h"
#include "analysis/studies/measure/recorded.h"
#include "analysis/zoom/film.h"
#include "basins/basins.h"
#include "input/fields.h"
#include "orbits/orbits.h"
#include "result/netcdf.h"
#include "store/folder.h"
#include "study/type.h"
#include "study/variables.h"
#include "study/zoom.h"

extern const pd_study_type pd_flip_time, pd_escape_time, pd_lyapunov, pd_energy, pd_poincare,
    pd_trajectory, pd_measure, pd_periodic_orbits, pd_basins;
extern const pd_analysis pd_flip_time_analysis, pd_escape_time_analysis, pd_lyapunov_analysis,
    pd_energy_analysis, pd_poincare_analysis, pd_trajectory_analysis, pd_measure_analysis,
    pd_periodic_orbits_analysis, pd_basins_analysis;

static const pd_study_row studies[PD_MOST_STUDY_TYPES + 1] = {
    {&pd_flip_time, &pd_flip_time_analysis}, {&pd_escape_time, &pd_escape_time_analysis},
    {&pd_lyapunov, &pd_lyapunov_analysis},   {&pd_energy, &pd_energy_analysis},
    {&pd_poincare, &pd_poincare_analysis},   {&pd_trajectory, &pd_trajectory_analysis},
    {&pd_measure, &pd_measure_analysis},     {&pd_periodic_orbits, &pd_periodic_orbits_analysis},
    {&pd_basins, &pd_basins_analysis},
};

const pd_analysis *pd_analysis_of(const char *study_type)
{
    const pd_study_row *row = studies;
    while (row->type && strcmp(row->type->name, study_type) != 0)
        row++;
    return row->analysis;
}

/* ---- Loading a study ---- */

/* A recorded quantity gets a picture of its own name. */
static pd_status list_stems(pd_study *study, const pd_analysis *analysis, pd_error *error)
{
    pd_text stems = {0};
    pd_text_print(&stems, "%s%s%s", analysis->picture_stems,
                  study->recorded_count ? " " PD_RECORDED_STEMS : "",
                  pd_has_zoom(study) ? " " PD_ZOOM_STEM : "");
    for (size_t i = 0; i < study->recorded_count; i++) {
        const pd_entry *entry = study->recorded[i].entry;
        if (study->recorded[i].statistic == PD_AT_SAMPLES)
            continue;
        if (pd_is_picture_name(pd_text_string(&stems), pd_label_print("%s.png", entry->key).text)) {
            pd_text_free(&stems);
            return pd_bad_input(error, entry->key_place,
                                "this study has a picture named '%s' already; choose another name",
                                entry->key);
        }
        pd_text_add_word(&stems, entry->key);
    }
    study->pictures.stems = pd_text_keep(&stems, &study->arena);
    return study->pictures.stems ? PD_OK : pd_out_of_memory(error);
}

typedef struct {
    const pd_ensemble *ensemble;
    const pd_varied *varied;
} ensemble_axis;

static void read_axis(const void *context, size_t first, size_t count, double *values)
{
    const ensemble_axis *axis = context;
    for (size_t i = 0; i < count; i++)
        values[i] = pd_varied_value(axis->ensemble, axis->varied, first + i);
}

/* The variables that the result will have or list as omitted, apart from its statistics. */
static void list_variables(const pd_study *study, pd_text *names)
{
    const pd_common_plans common = pd_common_variables(study);
    for (size_t i = 0; i < study->variable_count; i++)
        if (!study->variables[i].is_temporary)
            pd_text_add_word(names, study->variables[i].name);
    for (size_t i = 0; i < study->ensemble.varied_count; i++)
        pd_text_add_word(names, pd_name_of_varied(study, i).text);
    for (size_t i = 0; i < PD_COUNT(common.at); i++)
        pd_text_add_word(names, common.at[i].name);
}

static pd_status check_picture(const pd_study *study, const pd_analysis *analysis,
                               const pd_picture_options *options, pd_error *error)
{
    const pd_ensemble *ensemble = &study->ensemble;
    pd_picture_subject subject = {analysis->names, study->model, .study = study->root};
    ensemble_axis axes[PD_COUNT(subject.axes)];
    for (size_t i = 0; i < ensemble->axis_count && i < PD_COUNT(axes); i++) {
        const pd_varied *varied = &ensemble->varied[i];
        const pd_spacing spacing = varied->spread == PD_VALUES ? PD_LISTED
                                   : varied->logarithmic       ? PD_LOGARITHMIC
                                                               : PD_LINEAR;
        axes[i] = (ensemble_axis){ensemble, varied};
        subject.axes[subject.axis_count++] =
            (pd_grid_axis){pd_label_print("%s", pd_name_of_varied(study, i).text),
                           spacing,
                           {read_axis, &axes[i], 0, varied->count}};
    }
    list_variables(study, &subject.variables);
    return pd_check_picture(options, &subject, error);
}

static pd_status read_pictures(pd_study *study, pd_error *error)
{
    const pd_analysis *analysis = pd_analysis_of(study->type->name);
    const pd_entry *animation = pd_field(study->root, "animation");
    pd_picture_options options;
    pd_text text = {0};
    PD_TRY(pd_picture_options_read(pd_field(study->root, "picture"), &options, error));
    PD_TRY(pd_animation_read(animation, analysis->animates_model || pd_has_zoom(study),
                             study->ensemble.axis_count, &options, error));
    if (analysis->animates_model && options.animation != PD_NO_VIDEO)
        PD_TRY(pd_expect_drawing(study->model, animation->key_place, error));
    PD_TRY(check_picture(study, analysis, &options, error));
    pd_picture_options_print(&options, &text);
    study->pictures.options = pd_text_keep(&text, &study->arena);
    study->pictures.animation = pd_video_format_name(options.animation);
    return study->pictures.options ? list_stems(study, analysis, error) : pd_out_of_memory(error);
}

pd_status pd_study_create(const pd_study_source *source, pd_study **study, pd_error *error)
{
    *study = calloc(1, sizeof **study);
    pd_status status =
        *study ? pd_study_read(*study, studies, source, error) : pd_out_of_memory(error);
    if (status == PD_OK)
        status = read_pictures(*study, error);
    if (status != PD_OK) {
        pd_study_free(*study);
        *study = NULL;
    }
    return status;
}

pd_status pd_study_parse(const char *path, const char *text, const char *const *settings,
                         size_t setting_count, const pd_listener *listener, pd_study **study,
                         pd_error *error)
{
    const pd_study_source source = {path, text, settings, setting_count,
                                    .listener = listener ? *listener : (pd_listener){0}};
    return pd_study_create(&source, study, error);
}

pd_status pd_study_load(const char *path, const char *const *settings, size_t setting_count,
                        const pd_listener *listener, pd_study **study, pd_error *error)
{
    return pd_study_parse(path, NULL, settings, setting_count, listener, study, error);
}

/* ---- Analysing a result ---- */

static pd_status find_analysis(const pd_result *result, const pd_analysis **found, pd_error *error)
{
    *found = pd_analysis_of(result->study_type);
    return *found ? PD_OK
                  : pd_fail(error, PD_BAD_INPUT,
                            "%s holds a study of type '%s', which this release does not know; "
                            "use a newer pendula",
                            result->path.text, result->study_type);
}

pd_status pd_derive_statistics(const pd_study *study, const pd_run_options *options,
                               pd_result *result, pd_error *error)
{
    if (study && study->type->finds_orbits)
        PD_TRY(pd_find_orbits(study, options, result, error));
    if (study && study->type->finds_attractors)
        PD_TRY(pd_find_attractors(study, options, result, error));
    const pd_analysis *analysis = pd_analysis_of(result->study_type);
    if (analysis && analysis->derive)
        PD_TRY(analysis->derive(result, error));
    PD_TRY(pd_derive_basin_entropy(result, error));
    return pd_result_check(result, error);
}

pd_status pd_summarise(pd_result *result, pd_text *json, pd_text *prose, pd_error *error)
{
    const pd_analysis *analysis = NULL;
    PD_TRY(find_analysis(result, &analysis, error));
    return pd_analysis_summarise(analysis, result, json, prose, error);
}

pd_status pd_summarise_result(const char *folder, pd_text *json, pd_text *prose, pd_error *error)
{
    pd_result result;
    pd_status status = pd_result_open(&result, folder, error);
    if (status == PD_OK)
        status = pd_summarise(&result, json, prose, error);
    pd_result_close(&result);
    return status;
}

pd_status pd_draw(pd_result *result, pd_picture_folder folder, const char *const *settings,
                  size_t setting_count, const pd_listener *listener, pd_text *written,
                  pd_error *error)
{
    const pd_analysis *analysis = NULL;
    PD_TRY(find_analysis(result, &analysis, error));
    return pd_analysis_draw(analysis, result, folder, settings, setting_count, listener, written,
                            error);
}

pd_status pd_draw_result(const char *folder, const char *const *settings, size_t setting_count,
                         const pd_listener *listener, pd_text *written, pd_error *error)
{
    pd_result result;
    pd_status status = pd_result_open(&result, folder, error);
    if (status == PD_OK)
        status = pd_draw(&result, (pd_picture_folder){.path = folder}, settings, setting_count,
                         listener, written, error);
    pd_result_close(&result);
    return status;
}
