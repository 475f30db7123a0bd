#include "analysis/analysis.h"

#include <string.h>

#include "analysis/drawing/lettering.h"
#include "analysis/studies/energy.h"
#include "analysis/studies/events.h"
#include "analysis/studies/lyapunov.h"
#include "analysis/studies/section.h"
#include "analysis/studies/trajectory.h"
#include "input/fields.h"

typedef struct {
    const char *type;
    pd_status (*draw)(pd_gallery *gallery, const void *variant, pd_error *error);
    pd_status (*summarise)(pd_summary *summary, const void *variant, pd_error *error);
    const void *variant;     /* tells apart studies that share their functions */
    const char *pictures[4]; /* what their names begin with */
} study;

static const study studies[] = {
    {"flip-time", pd_draw_events, pd_summarise_events, &pd_flips, {"flip_time"}},
    {"escape-time", pd_draw_events, pd_summarise_events, &pd_escapes, {"escape_time", "exit"}},
    {"trajectory",
     pd_draw_trajectories,
     pd_summarise_trajectories,
     NULL,
     {"coordinates", "energy_error", "trace"}},
    {"lyapunov", NULL, pd_summarise_lyapunov, NULL, {NULL}},
    {"energy", NULL, pd_summarise_energy, NULL, {NULL}},
    {"poincare", NULL, pd_summarise_section, NULL, {NULL}},
};

static pd_status find_study(const pd_result *result, const study **found, pd_error *error)
{
    for (*found = studies; *found < studies + PD_COUNT(studies); ++*found)
        if (strcmp((*found)->type, result->study_type) == 0)
            return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "%s holds a study of type '%s', which this release does not know; "
                   "use a newer pendula",
                   result->path.text, result->study_type);
}

/* STEM, a frame's number or none, and an ending. */
static bool is_picture_of(const char *stem, const char *name)
{
    static const char *const endings[] = {"png", "raw.png", "pdf", "svg", NULL};
    const size_t length = strlen(stem);
    return strncmp(name, stem, length) == 0 && name[length] == '.' &&
           pd_keyword_among(name + length + strspn(name + length, ".0123456789"), endings);
}

bool pd_is_picture_name(const char *study_type, const char *name)
{
    for (const study *each = studies; each < studies + PD_COUNT(studies); each++)
        for (const char *const *stem = each->pictures; *stem; stem++)
            if (strcmp(each->type, study_type) == 0 && is_picture_of(*stem, name))
                return true;
    return false;
}

static pd_status expect_picture_setting(const char *setting, pd_error *error)
{
    const pd_label key = pd_label_print("%.*s", (int)strcspn(setting, ".="), setting);
    if (pd_keyword_is(key.text, "picture"))
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "--set %s: only the picture can change without running the study again; "
                   "write picture.KEY=VALUE, such as picture.colormap=viridis",
                   setting);
}

static pd_status read_options(pd_result *result, const char *const *settings, size_t setting_count,
                              pd_picture_options *options, pd_error *error)
{
    pd_entry *root = NULL;
    const pd_label source = pd_label_print("the study in %s", result->path.text);
    PD_TRY(pd_document_parse(&result->arena, source.text, result->study, strlen(result->study),
                             &root, error));
    for (size_t i = 0; i < setting_count; i++) {
        PD_TRY(expect_picture_setting(settings[i], error));
        PD_TRY(pd_document_set(&result->arena, root, settings[i], error));
    }
    return pd_picture_options_read(pd_field(root, "picture"), options, error);
}

static void remark_on_fonts(const pd_listener *listener)
{
    pd_canvas canvas;
    pd_canvas_init(&canvas);
    if (!pd_has_font(&canvas))
        pd_tell(listener, PD_NOTE,
                "no font is installed, so the figures are lettered in plain ASCII; for better "
                "ones, install DejaVu Sans (fonts-dejavu-core) and use `pendula render`");
    pd_canvas_free(&canvas);
}

static pd_status draw(pd_gallery *gallery, pd_error *error)
{
    const study *found = NULL;
    PD_TRY(find_study(gallery->result, &found, error));
    if (found->draw)
        PD_TRY(found->draw(gallery, found->variant, error));
    remark_on_fonts(gallery->listener);
    return gallery->written->failed ? pd_out_of_memory(error) : PD_OK;
}

pd_status pd_draw_result(const char *folder, const char *const *settings, size_t setting_count,
                         const pd_listener *listener, pd_text *written, pd_error *error)
{
    pd_result result;
    pd_gallery gallery = {
        .result = &result, .folder = folder, .listener = listener, .written = written};
    pd_status status = pd_result_open(&result, folder, error);
    if (status == PD_OK)
        status = read_options(&result, settings, setting_count, &gallery.options, error);
    if (status == PD_OK)
        status = draw(&gallery, error);
    pd_result_close(&result);
    return status;
}

static pd_status summarise(pd_summary *summary, pd_error *error)
{
    const study *found = NULL;
    PD_TRY(find_study(summary->result, &found, error));
    pd_summary_begin(summary);
    PD_TRY(found->summarise(summary, found->variant, error));
    return pd_summary_end(summary, error);
}

pd_status pd_summarise_result(const char *folder, pd_text *json, pd_text *prose, pd_error *error)
{
    pd_result result;
    pd_summary summary = {.result = &result, .json = json, .prose = prose};
    pd_status status = pd_result_open(&result, folder, error);
    if (status == PD_OK)
        status = summarise(&summary, error);
    pd_result_close(&result);
    return status;
}
