#include "api/finish.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/edited_study.h"
#include "api/studies.h"
#include "api/warnings.h"
#include "engine/schema.h"
#include "store/numerics.h"
#include "study/zoom.h"

/* ---- result.nc ---- */

typedef struct {
    const pd_store *store;
    pd_journal_reader *readers; /* by thread */
} tile_files;

static pd_status refuse_tile(void *context, uint64_t tile, pd_error *error)
{
    return pd_store_refuse_tile(((const tile_files *)context)->store, tile, error);
}

static pd_status read_tile(void *context, unsigned thread, pd_tile *tile, pd_error *error)
{
    const tile_files *files = context;
    const pd_saved_tile saved = pd_store_locate(files->store, tile->number);
    bool found = false;
    PD_TRY(pd_store_read(files->store, &files->readers[thread], &saved, tile, &found, error));
    return found ? PD_OK : refuse_tile(context, tile->number, error);
}

static pd_status fill(const pd_store *store, pd_result *result, pd_member_counts *counts,
                      pd_error *error)
{
    tile_files files = {store, calloc(pd_thread_count(), sizeof *files.readers)};
    if (!files.readers)
        return pd_out_of_memory(error);
    const pd_status status = pd_fill_result(
        store->study, (pd_finished_tiles){&files, read_tile, refuse_tile}, result, counts, error);
    for (unsigned i = 0; i < pd_thread_count(); i++)
        pd_reader_close(&files.readers[i]);
    free(files.readers);
    return status;
}

static void note_origin(const pd_store *store, pd_numerics_set numerics, pd_result *result)
{
    pd_digits identity = {""};
    pd_result_set_problem(
        result, pd_identify_result(store->study, numerics, &identity) ? NULL : pd_no_memory);
    pd_result_set_text(result, "identity", identity.text);
    pd_note_numerics(result, numerics, pd_header_device(&store->header).text);
}

/* `path` is a temporary name. The result can then be read, and is to be closed in any case. */
static pd_status write_result(const pd_store *store, const pd_run_options *options,
                              const char *path, pd_result *result, pd_member_counts *counts,
                              pd_error *error)
{
    pd_result_init_for(result, store->study);
    pd_result_create_file(result, path);
    PD_TRY(fill(store, result, counts, error));
    note_origin(store, counts->numerics, result);
    PD_TRY(pd_derive_statistics(store->study, options, result, error));
    pd_result_drop_temporaries(result);
    PD_TRY(pd_result_save(result, error));
    return pd_result_interpret(result, error);
}

/* ---- The folder ---- */

/* Writes result.nc under a temporary name, and renames it. The summary is made in between, while
 * the disk is still writing the values. */
static pd_status publish(const pd_store *store, pd_folder *folder, const pd_run_options *options,
                         pd_text *summary, pd_text *report, pd_error *error)
{
    const pd_listener *listener = &options->listener;
    const pd_path partial = pd_path_partial(pd_path_join(folder->path.text, PD_RESULT_NAME).text);
    pd_result result;
    pd_member_counts counts = {0};
    pd_status status = write_result(store, options, partial.text, &result, &counts, error);
    if (status == PD_OK)
        status = pd_summarise(&result, summary, report, error);
    pd_result_close(&result);
    if (status == PD_OK)
        status = pd_result_check(&result, error);
    if (status != PD_OK) {
        unlink(partial.text);
        return status;
    }
    pd_warn_of_members(store->study, &counts, listener);
    pd_notify_result_numerics(counts.numerics, listener);
    return pd_folder_publish(folder, partial.text, error);
}

/* A result's folder gets a copy of a shipped model too, which pd_copy_inputs leaves out. */
static pd_status write_inputs(const pd_study *study, pd_folder *folder, pd_error *error)
{
    const char *model = study->model->text;
    PD_TRY(pd_folder_write(folder, pd_model_copy_name(study).text, model, strlen(model), error));
    PD_TRY(pd_folder_adopt(folder,
                           pd_has_list_copy(&study->ensemble) ? PD_LIST_COPY "\n" PD_STUDY_NAME
                                                              : PD_STUDY_NAME,
                           error));
    return pd_copy_inputs(study, folder->path.text, error);
}

/* Other numerics versions have other defaults, so the study as this one prints it need not describe
 * their result. */
static pd_status write_study_of(const pd_result *result, const pd_study *study, pd_folder *folder,
                                const pd_listener *listener, pd_error *error)
{
    const char *path = folder->path.text;
    if (!(pd_numerics_of(result) & PD_OUR_NUMERICS))
        return access(pd_path_join(path, PD_STUDY_NAME).text, F_OK) == 0
                   ? PD_OK
                   : pd_folder_write(folder, PD_STUDY_NAME, result->study, strlen(result->study),
                                     error);
    bool stays = false;
    PD_TRY(pd_keep_edited_study(study, path, listener, &stays, error));
    return stays ? PD_OK : pd_write_study(study, path, PD_STUDY_NAME, error);
}

static void report_pictures(const pd_folder *folder, const char *names, pd_text *report)
{
    size_t count = 0;
    for (const char *at = names; *at; at++)
        count += *at == '\n';
    pd_text_print(report, "Picture: %s%.*s", pd_path_join(folder->path.text, "").text,
                  (int)strcspn(names, "\n"), names);
    pd_text_print(report, count > 1 ? " (and %zu more beside it)\n" : "\n", count - 1);
    for (size_t length; *names; names += length + 1) {
        length = strcspn(names, "\n");
        const pd_label name = pd_label_print("%.*s", (int)length, names);
        if (pd_is_video_name(name.text))
            pd_text_print(report, "Animation: %s\n",
                          pd_path_join(folder->path.text, name.text).text);
    }
}

static pd_status reserve_picture(void *folder, const char *name, pd_error *error)
{
    return pd_folder_reserve_picture(folder, name, error);
}

/* A written picture is listed again, since a run that finished meanwhile has begun a new list. */
static void settle_picture(void *folder, const char *name, bool is_written)
{
    pd_error ignored; /* the reservation stands */
    (void)(is_written ? pd_folder_adopt : pd_folder_forget)(folder, name, &ignored);
}

pd_picture_folder pd_pictures_in(pd_folder *folder)
{
    return (pd_picture_folder){folder->path.text, reserve_picture, settle_picture, folder};
}

pd_status pd_draw_in_folder(pd_result *result, pd_folder *folder, const char *const *settings,
                            size_t setting_count, const pd_listener *listener, pd_text *report,
                            pd_error *error)
{
    const pd_picture_folder to = pd_pictures_in(folder);
    pd_result stored = {0};
    pd_text written = {0};
    pd_status status = result ? PD_OK : pd_result_open(&stored, to.path, error);
    if (status == PD_OK)
        status = pd_draw(result ? result : &stored, to, settings, setting_count, listener, &written,
                         error);
    if (written.length)
        report_pictures(folder, written.data, report);
    pd_text_free(&written);
    pd_result_close(&stored);
    return status;
}

pd_status pd_open_result_to_draw(const pd_study *study, const pd_folder *folder, pd_result *result,
                                 pd_error *error)
{
    PD_TRY(pd_result_open(result, folder->path.text, error));
    pd_result_set_text(result, "model", study->model->text);
    return pd_result_check(result, error);
}

/* Draws with the study's own options, since an existing result may have been
 * made with others. */
static pd_status draw_study(const pd_study *study, pd_folder *folder, const pd_listener *listener,
                            pd_text *report, pd_error *error)
{
    const pd_label animation =
        pd_label_print("animation=%s", pd_has_zoom(study) ? "none" : study->pictures.animation);
    pd_text options = {0};
    if (strcmp(study->pictures.options, "none") == 0)
        return PD_OK;
    pd_text_print(&options, "picture=%s", study->pictures.options);
    pd_result result = {0};
    pd_status status = options.failed ? pd_out_of_memory(error)
                                      : pd_open_result_to_draw(study, folder, &result, error);
    if (status == PD_OK)
        status = pd_draw_in_folder(&result, folder, (const char *[]){options.data, animation.text},
                                   2, listener, report, error);
    pd_result_close(&result);
    pd_text_free(&options);
    return status;
}

/* The working files go only once study.yaml is there, since a merge needs one or the other. */
static pd_status write_the_rest(const pd_study *study, const pd_store *store, pd_folder *folder,
                                const pd_text *summary, const pd_listener *listener,
                                pd_text *report, pd_error *error)
{
    if (store)
        pd_store_clear(store, true);
    PD_TRY(pd_folder_write(folder, PD_SUMMARY_NAME, summary->data, summary->length, error));
    pd_text_print(report, "Data: %s\n", pd_path_join(folder->path.text, PD_RESULT_NAME).text);
    PD_TRY(draw_study(study, folder, listener, report, error));
    return pd_folder_note_finished(folder, error);
}

pd_status pd_finish(const pd_store *store, pd_folder *folder, const pd_run_options *options,
                    pd_text *report, pd_error *error)
{
    const pd_listener *listener = &options->listener;
    pd_text summary = {0};
    bool stays = false;
    pd_status status =
        pd_keep_edited_study(store->study, folder->path.text, listener, &stays, error);
    if (status == PD_OK)
        status = publish(store, folder, options, &summary, report, error);
    if (status == PD_OK)
        status = write_inputs(store->study, folder, error);
    if (status == PD_OK && !stays)
        status = pd_write_study(store->study, folder->path.text, PD_STUDY_NAME, error);
    if (status == PD_OK)
        status = write_the_rest(store->study, store, folder, &summary, listener, report, error);
    pd_text_free(&summary);
    return status;
}

/* `result` is to be closed in any case. */
static pd_status keep_existing(const pd_study *study, pd_folder *folder, pd_result *result,
                               const pd_listener *listener, pd_error *error)
{
    PD_TRY(pd_result_open(result, folder->path.text, error));
    PD_TRY(pd_result_verify(result, error));
    pd_notify_kept_numerics(pd_numerics_of(result), listener);
    PD_TRY(write_inputs(study, folder, error));
    return write_study_of(result, study, folder, listener, error);
}

pd_status pd_finish_existing(const pd_study *study, const pd_store *store, pd_folder *folder,
                             const pd_listener *listener, pd_text *report, pd_error *error)
{
    pd_text summary = {0};
    pd_result result;
    pd_status status = keep_existing(study, folder, &result, listener, error);
    if (status == PD_OK)
        status = pd_summarise(&result, &summary, report, error);
    pd_result_close(&result);
    if (status == PD_OK)
        status = write_the_rest(study, store, folder, &summary, listener, report, error);
    pd_text_free(&summary);
    return status;
}
