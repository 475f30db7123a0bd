/* pd_render and pd_export, their forms for unfinished runs, and pd_result_label. */
#include <string.h>

#include "analysis/labels.h"
#include "api/finish.h"
#include "api/partial_result.h"
#include "api/studies.h"
#include "api/zoom.h"

/* ---- Pictures ---- */

typedef struct {
    const char *const *settings;
    size_t setting_count;
    const pd_listener *listener;
    pd_text report;
} drawing;

static pd_status draw(drawing *self, pd_result *result, pd_folder *folder, pd_error *error)
{
    return pd_draw_in_folder(result, folder, self->settings, self->setting_count, self->listener,
                             &self->report, error);
}

/* This completes a run that was stopped while it drew. One that is at work does so itself. */
static pd_status draw_finished(drawing *self, pd_result *result, pd_folder *folder, pd_error *error)
{
    PD_TRY(draw(self, result, folder, error));
    pd_note_unmade_film(folder->path.text, self->listener);
    return pd_lock_is_taken(folder->path.text) ? PD_OK : pd_folder_note_finished(folder, error);
}

static pd_status draw_partial(drawing *self, pd_result *result, pd_inspection *found,
                              pd_error *error)
{
    pd_folder *folder = &found->folder;
    const size_t unfinished = pd_count_statuses(result).of[PD_STATUS_UNFINISHED];
    pd_text_print(&self->report, "Partial result: %zu of %zu members are finished.\n",
                  result->member_count - unfinished, result->member_count);
    PD_TRY(draw(self, result, folder, error));
    if (pd_holds_work(folder->path.text))
        return PD_OK;
    /* The run has finished meanwhile, and these pictures may have replaced its own. */
    pd_text_free(&self->report);
    return draw(self, NULL, folder, error);
}

pd_status pd_render_with(const char *folder, const char *const *settings, size_t setting_count,
                         bool may_be_partial, const pd_run_options *options, char **report,
                         pd_error *error)
{
    drawing self = {settings, setting_count, .listener = &options->listener};
    pd_drawing_progress progress;
    pd_progress_begin(&progress, options);
    pd_inspection found = {0};
    pd_result result;
    pd_threads threads;
    pd_threads_begin(&threads, 0);
    pd_status status = pd_open_result_in(folder, may_be_partial, &found, &result, error);
    if (status == PD_OK)
        status = result.is_partial ? draw_partial(&self, &result, &found, error)
                                   : draw_finished(&self, &result, &found.folder, error);
    pd_threads_end(&threads);
    pd_progress_end(&progress);
    pd_result_close(&result);
    pd_inspection_free(&found);
    return pd_hand_over(status, &self.report, report, error);
}

pd_status pd_render(const char *folder, const char *const *settings, size_t setting_count,
                    const pd_listener *listener, char **report, pd_error *error)
{
    const pd_run_options options = {.listener = listener ? *listener : (pd_listener){0}};
    return pd_render_with(folder, settings, setting_count, false, &options, report, error);
}

pd_status pd_render_partial(const char *folder, const char *const *settings, size_t setting_count,
                            const pd_listener *listener, char **report, pd_error *error)
{
    const pd_run_options options = {.listener = listener ? *listener : (pd_listener){0}};
    return pd_render_with(folder, settings, setting_count, true, &options, report, error);
}

pd_status pd_result_label(const char *study, const char *model, const char *name, char **label,
                          pd_error *error)
{
    pd_arena arena = {0};
    pd_entry *root = NULL;
    pd_labels labels;
    pd_text text = {0};
    pd_status status =
        pd_document_parse(&arena, "the result's study", study, strlen(study), &root, error);
    if (status == PD_OK)
        status = pd_stored_labels(&arena, root, model, &labels, error);
    if (status == PD_OK)
        pd_text_add(&text, pd_label_or(labels, name, "").text);
    pd_arena_free(&arena);
    return pd_hand_over(status, &text, label, error);
}

/* ---- Tables ---- */

static pd_status export_csv(const char *folder, bool may_be_partial, const char *const *variables,
                            size_t count, FILE *out, pd_error *error)
{
    pd_inspection found = {0};
    pd_result result;
    pd_threads threads;
    pd_threads_begin(&threads, may_be_partial ? 0 : 1);
    pd_status status = pd_open_result_in(folder, may_be_partial, &found, &result, error);
    pd_threads_end(&threads);
    if (status == PD_OK)
        status = pd_write_csv(&result, variables, count, out, error);
    pd_result_close(&result);
    pd_inspection_free(&found);
    return status;
}

pd_status pd_export(const char *folder, const char *const *variables, size_t count, FILE *out,
                    pd_error *error)
{
    return export_csv(folder, false, variables, count, out, error);
}

pd_status pd_export_partial(const char *folder, const char *const *variables, size_t count,
                            FILE *out, pd_error *error)
{
    return export_csv(folder, true, variables, count, out, error);
}
