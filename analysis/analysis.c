/* The entry points: reads the picture options stored in a result, and calls a study's
 * descriptor. */
#include "analysis/analysis.h"

#include <string.h>

#include "analysis/plot/limits.h"
#include "analysis/studies/basins/entropy.h"
#include "analysis/studies/event_time/exits.h"
#include "analysis/studies/measure/recorded.h"
#include "input/fields.h"

bool pd_is_video_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && pd_keyword_among(dot + 1, (const char *[]){"mp4", "gif", NULL});
}

static pd_status expect_picture_setting(const char *setting, pd_error *error)
{
    const pd_label key = pd_label_print("%.*s", (int)strcspn(setting, ".="), setting);
    if (pd_keyword_is(key.text, "picture") || pd_keyword_is(key.text, "animation"))
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "--set %s: only the picture can change without running the study again; "
                   "write picture.KEY=VALUE, such as picture.colormap=viridis, or animation=FORMAT",
                   setting);
}

static pd_status read_labels_and_limits(const pd_analysis *analysis, pd_plot_context *plot,
                                        pd_error *error)
{
    pd_result *result = plot->result;
    plot->use_of_limits = pd_result_alloc(result, 1, sizeof *plot->use_of_limits);
    if (!plot->use_of_limits)
        return pd_out_of_memory(error);
    PD_TRY(pd_stored_labels(&result->arena, plot->study, pd_result_text(result, "model"),
                            &plot->labels, error));
    return pd_check_picture_of_result(analysis->names, plot, error);
}

pd_status pd_analysis_open_plot(const pd_analysis *analysis, pd_plot_context *plot,
                                const char *const *settings, size_t setting_count, pd_error *error)
{
    pd_result *result = plot->result;
    pd_entry *root = NULL;
    const pd_label source = pd_label_print("the study in %s", result->path.text);
    PD_TRY(pd_document_parse(&result->arena, source.text, result->study, strlen(result->study),
                             &root, error));
    const pd_entry *picture = pd_field(root, "picture");
    if (picture && picture->kind == PD_SCALAR)
        PD_TRY(pd_document_set(&result->arena, root, "picture={}", error));
    for (size_t i = 0; i < setting_count; i++) {
        PD_TRY(expect_picture_setting(settings[i], error));
        PD_TRY(pd_document_set(&result->arena, root, settings[i], error));
    }
    plot->study = root;
    PD_TRY(pd_picture_options_read(pd_field(root, "picture"), &plot->options, error));
    PD_TRY(read_labels_and_limits(analysis, plot, error));
    if (pd_field(root, "zoom")) /* `animation` is then the format of its film */
        return PD_OK;
    return pd_animation_read(pd_field(root, "animation"), analysis->animates_model,
                             result->axis_count, &plot->options, error);
}

static pd_status draw_figures(const pd_analysis *analysis, pd_plot_context *plot, pd_error *error)
{
    PD_TRY(pd_if_kept(analysis->draw(plot, error)));
    PD_TRY(pd_draw_recorded(plot, error));
    return pd_draw_exits(plot, error);
}

pd_status pd_analysis_take_map(const pd_analysis *analysis, const pd_plot_context *plot,
                               pd_map_taker *taker, pd_error *error)
{
    pd_plot_context unseen = *plot;
    unseen.taker = taker;
    const pd_status status = draw_figures(analysis, &unseen, error);
    return status == PD_MAP_TAKEN ? PD_OK : status;
}

static pd_status draw_all(const pd_analysis *analysis, pd_plot_context *plot, pd_error *error)
{
    PD_TRY(draw_figures(analysis, plot, error));
    if (plot->written->failed)
        return pd_out_of_memory(error);
    if (plot->written->length == 0) {
        pd_notify(plot->listener, PD_NOTE,
                  "nothing is drawn, since every picture needs a variable that the study's 'keep' "
                  "left out");
        return PD_OK;
    }
    pd_report_unused_limits(plot);
    pd_fonts_report(plot->fonts, plot->listener);
    if (plot->lacks_encoder)
        pd_notify(
            plot->listener, PD_WARNING,
            "ffmpeg is not installed, so the animation's frames are only still pictures; install "
            "it (the package ffmpeg of Debian or conda-forge), then use `pendula render %s`",
            plot->folder.path);
    return PD_OK;
}

pd_status pd_analysis_draw(const pd_analysis *analysis, pd_result *result, pd_picture_folder folder,
                           const char *const *settings, size_t setting_count,
                           const pd_listener *listener, pd_text *written, pd_error *error)
{
    pd_plot_context plot = {
        .result = result, .folder = folder, .listener = listener, .written = written};
    PD_TRY(pd_analysis_open_plot(analysis, &plot, settings, setting_count, error));
    if (plot.options.is_none)
        return PD_OK;
    pd_fonts fonts;
    pd_fonts_init(&fonts);
    plot.fonts = &fonts;
    pd_progress_start_drawing(result->member_count);
    const pd_status status = draw_all(analysis, &plot, error);
    pd_fonts_free(&fonts);
    if (status == PD_STOPPED)
        pd_error_set(error,
                     "stopped while drawing; no data is lost, and `pendula render %s` draws the "
                     "pictures",
                     folder.path);
    return status;
}

pd_status pd_analysis_summarise(const pd_analysis *analysis, pd_result *result, pd_text *json,
                                pd_text *prose, pd_error *error)
{
    pd_summary summary = {result, json_object_new_object(), prose};
    pd_summary_begin(&summary);
    pd_status status = pd_if_kept(analysis->summarise(&summary, error));
    if (status == PD_OK)
        status = pd_summarise_recorded(&summary, error);
    if (status == PD_OK)
        status = pd_summarise_exits(&summary, error);
    if (status == PD_OK)
        status = pd_summarise_basin_entropy(&summary, error);
    if (status == PD_OK)
        status = pd_summary_end(&summary, error);
    pd_json_finish(summary.json, json);
    return status == PD_OK && (json->failed || prose->failed) ? pd_out_of_memory(error) : status;
}
