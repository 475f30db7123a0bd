#include "api/zoom.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/zoom/film.h"
#include "api/finish.h"
#include "api/studies.h"
#include "base/memory.h"
#include "basins/basins.h"
#include "engine/memory.h"
#include "study/draft.h"
#include "study/type.h"
#include "study/zoom.h"

static bool wants_film(const pd_study *study)
{
    return pd_has_zoom(study) && strcmp(study->pictures.options, "none") != 0;
}

static pd_dive dive_of(const pd_study *study)
{
    pd_dive dive = {{study->zoom.at[0], study->zoom.at[1]},
                    study->zoom.by,
                    .frame_count = (size_t)study->zoom.frames};
    for (size_t k = 0; k < 2; k++)
        dive.range.along[k] = (pd_extent){pd_zoom_offset(study, k, study->ensemble.varied[k].from),
                                          pd_zoom_offset(study, k, study->ensemble.varied[k].to)};
    return dive;
}

/* The first scale is the study's result. But that does not store the attractors' points, so a
 * basins study finds them again. */
static size_t count_integrated_scales(const pd_study *study)
{
    const pd_dive dive = dive_of(study);
    return pd_dive_steps(&dive) + study->type->finds_attractors;
}

/* ---- Integrating the scales ---- */

typedef struct {
    const pd_job *job;
    pd_dive dive;
    pd_census census;     /* of the attractors in all scales so far */
    size_t scales_done;   /* of count_integrated_scales */
    uint64_t members;     /* in those scales */
    double work_in_scale; /* members times passes */
} scale_source;

static bool drawing_goes_on(void *context, const pd_progress *progress)
{
    (void)context, (void)progress;
    pd_error ignored;
    return pd_progress_poll(&ignored) == PD_OK;
}

static bool report_scale(void *context, const pd_engine_progress *work)
{
    const scale_source *self = context;
    const size_t count = count_integrated_scales(self->job->study);
    pd_progress_at_part(
        pd_label_print(PD_ZOOM_STEM ", scale %zu of %zu", self->scales_done + 1, count).text,
        ((double)self->scales_done + fmin(work->done / self->work_in_scale, 1)) / (double)count);
    return drawing_goes_on(NULL, NULL);
}

static pd_status load_scale(const pd_job *job, const pd_varied axes[2], pd_study **scale,
                            pd_error *error)
{
    pd_draft draft;
    pd_draft_begin(&draft, job->study, error);
    pd_draft_set(&draft, "keep=null");
    pd_draft_set_range(&draft, &axes[0]);
    pd_draft_set_range(&draft, &axes[1]);
    if (job->study->ensemble.has_list_arrays)
        pd_draft_set_list_file(&draft, pd_path_join(job->folder.path.text, PD_LIST_COPY).text);
    const pd_status status = pd_draft_load(&draft, NULL, 0, scale);
    if (status != PD_BAD_INPUT)
        return status;
    const pd_error cause = *error;
    return pd_fail(error, status, "a closer scale of the zoom cannot be run: %s", cause.message);
}

static pd_status label_attractors(scale_source *self, const pd_study *scale, pd_result *result,
                                  pd_error *error)
{
    pd_run_options options = *self->job->options;
    options.on_progress = drawing_goes_on;
    PD_TRY(pd_label_further_members(scale, &options, result, &self->census, error));
    return pd_store_known_attractors(scale, &self->census, result, error);
}

static pd_status run_scale(scale_source *self, const pd_study *scale, pd_result *result,
                           pd_error *error)
{
    const pd_job *job = self->job;
    PD_TRY(pd_expect_memory(pd_bytes_of_run_in_memory(scale),
                            "a scale of the zoom is held in memory, so give the study fewer cells "
                            "or samples",
                            error));
    self->work_in_scale = (double)(scale->ensemble.count * scale->pass_count);
    PD_TRY(pd_run_in_memory((pd_engine_options){scale, job->devices.at, job->devices.count,
                                                .threads = job->options->threads},
                            &(pd_memory_run){report_scale, .context = self}, result, error));
    self->scales_done++;
    self->members += scale->ensemble.count;
    if (scale->type->finds_attractors)
        PD_TRY(label_attractors(self, scale, result, error));
    return pd_derive_statistics(NULL, NULL, result, error);
}

/* The result is to be closed even after a failure. */
static pd_status integrate(scale_source *self, const pd_varied axes[2], pd_result *result,
                           pd_error *error)
{
    pd_study *scale = NULL;
    pd_status status = load_scale(self->job, axes, &scale, error);
    if (status == PD_OK)
        status = run_scale(self, scale, result, error);
    pd_study_free(scale);
    return status;
}

/* The same members as the study's own give the attractors the same labels. */
static pd_status find_attractors_again(scale_source *self, pd_error *error)
{
    const pd_study *study = self->job->study;
    const pd_varied axes[] = {pd_zoom_whole_axis(study, 0), pd_zoom_whole_axis(study, 1)};
    pd_result result = {0};
    const pd_status status = integrate(self, axes, &result, error);
    pd_result_close(&result);
    return status;
}

static pd_status compute_scale(void *context, size_t scale, pd_result *result, pd_error *error)
{
    scale_source *self = context;
    const pd_study *study = self->job->study;
    if (scale == 1 && study->type->finds_attractors)
        PD_TRY(find_attractors_again(self, error));
    const pd_view cells = pd_dive_cells(&self->dive, scale);
    pd_varied axes[2];
    for (size_t k = 0; k < 2; k++)
        axes[k] = pd_zoom_narrowed_axis(study, k, cells.along[k].from, cells.along[k].to);
    return integrate(self, axes, result, error);
}

/* ---- The film ---- */

static pd_status draw_film(scale_source *source, pd_plot_context *plot, pd_error *error)
{
    const pd_study *study = source->job->study;
    const pd_analysis *analysis = pd_analysis_of(study->type->name);
    const bool is_gif = strcmp(study->pictures.animation, pd_video_format_name(PD_GIF)) == 0;
    const pd_zoom_film film = {source->dive,
                               is_gif ? PD_GIF : PD_MP4,
                               (size_t)pd_zoom_whole_axis(study, 0).count,
                               (size_t)pd_zoom_whole_axis(study, 1).count,
                               compute_scale,
                               source};
    pd_text options = {0};
    pd_text_print(&options, "picture=%s", study->pictures.options);
    const pd_status status =
        options.failed
            ? pd_out_of_memory(error)
            : pd_analysis_open_plot(analysis, plot, (const char *[]){options.data}, 1, error);
    pd_text_free(&options);
    return status == PD_OK ? pd_draw_zoom_film(analysis, plot, &film, error) : status;
}

static void report_film(const scale_source *source, const pd_plot_context *plot, pd_text *report)
{
    const char *names = pd_text_string(plot->written);
    if (!names[0]) {
        pd_notify(plot->listener, PD_WARNING,
                  "the zoom has no map to dive into, since the study's 'keep' left out every "
                  "variable that has one");
        return;
    }
    if (plot->lacks_encoder)
        pd_notify(plot->listener, PD_WARNING,
                  "ffmpeg is not installed, so the zoom's frames are only still pictures; install "
                  "it (the package ffmpeg of Debian or conda-forge), then run the study again");
    pd_text_print(report, "Zoom: integrated %" PRIu64 " more members, in %zu scale%s.\n",
                  source->members, source->scales_done, source->scales_done == 1 ? "" : "s");
    for (size_t length; *names; names += length + 1) {
        length = strcspn(names, "\n");
        const pd_label name = pd_label_print("%.*s", (int)length, names);
        pd_text_print(report, "%s: %s\n", pd_is_video_name(name.text) ? "Animation" : "Stills",
                      pd_path_join(plot->folder.path, name.text).text);
    }
}

pd_status pd_make_zoom_film(pd_job *job, pd_text *report, pd_error *error)
{
    if (!wants_film(job->study))
        return PD_OK;
    scale_source source = {job, .dive = dive_of(job->study)};
    pd_text written = {0};
    pd_result result;
    pd_plot_context plot = {.result = &result,
                            .folder = pd_pictures_in(&job->folder),
                            .listener = &job->options->listener,
                            .written = &written};
    pd_status status = pd_open_result_to_draw(job->study, &job->folder, &result, error);
    if (status == PD_OK)
        status = draw_film(&source, &plot, error);
    if (status == PD_OK)
        report_film(&source, &plot, report);
    if (status == PD_STOPPED)
        pd_error_set(error, "stopped while making the zoom's film; the map and its pictures are "
                            "finished, and the same command begins the film again");
    pd_result_close(&result);
    pd_text_free(&written);
    pd_census_free(&source.census);
    return status;
}

/* ---- Telling of it ---- */

void pd_describe_zoom(const pd_study *study, pd_text *text)
{
    if (!wants_film(study))
        return;
    const size_t scales = count_integrated_scales(study);
    const uint64_t columns = pd_zoom_whole_axis(study, 0).count,
                   rows = pd_zoom_whole_axis(study, 1).count;
    pd_text_print(text,
                  "zoom:       %" PRIu64 " frames, from %zu more scale%s of %" PRIu64 " x %" PRIu64
                  " cells: %" PRIu64 " more members\n",
                  study->zoom.frames, scales, scales == 1 ? "" : "s", columns, rows,
                  scales * columns * rows * study->ensemble.per_cell);
}

void pd_note_unmade_film(const char *folder, const pd_listener *listener)
{
    const pd_path path = pd_path_join(folder, PD_STUDY_NAME);
    pd_text study = {0}, command = {0};
    pd_error ignored;
    if (pd_file_read(path.text, PD_DOCUMENT_MAX_BYTES, &study, &ignored) == PD_OK &&
        strstr(pd_text_string(&study), "\nzoom:") &&
        !strstr(pd_text_string(&study), "\npicture: none")) {
        pd_add_shell_word(&command, path.text);
        pd_text_add(&command, " -o ");
        pd_add_shell_word(&command, folder);
        pd_notify(listener, PD_NOTE,
                  "the zoom's film has scales to integrate, and so is left to `pendula run %s`, "
                  "which keeps the result",
                  pd_text_string(&command));
    }
    pd_text_free(&study);
    pd_text_free(&command);
}
