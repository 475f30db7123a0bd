#include "analysis/plots/frames.h"

#include <string.h>

static const double USUAL_FPS = 10;

size_t pd_frame_count(const pd_result *result)
{
    size_t count = 1;
    for (size_t i = 2; i < result->axis_count; i++)
        count *= result->axes[i]->count;
    return count;
}

static pd_label frame_values(const pd_gallery *gallery, const char *before, size_t index)
{
    const pd_result *result = gallery->result;
    pd_label values = pd_label_print("%s", before ? before : "");
    for (size_t i = 2; i < result->axis_count; i++) {
        pd_variable *axis = result->axes[i];
        values = pd_label_join(values.text, ", ",
                               pd_gallery_assignment(gallery, axis, index % axis->count).text);
        index /= axis->count;
    }
    return values;
}

/* All numbers have as many digits, so that the names sort. */
static pd_label frame_name(const pd_result *result, const char *name, size_t index)
{
    if (result->axis_count <= 2)
        return pd_label_print("%s", name);
    const size_t digits = strlen(pd_label_print("%03zu", pd_frame_count(result) - 1).text);
    return pd_label_print("%s.%0*zu", name, (int)digits, index);
}

static pd_status draw_frame(pd_gallery *gallery, const char *name, const pd_figure *figure,
                            const pd_raster *raw, pd_film *film, pd_error *error)
{
    PD_TRY(pd_gallery_add_figure(gallery, name, figure, error));
    if (raw)
        PD_TRY(pd_gallery_add_raw(gallery, name, raw, error));
    return film->format == PD_NO_FILM ? PD_OK : pd_gallery_shoot(gallery, figure, 1, film, error);
}

pd_status pd_draw_frames(pd_gallery *gallery, const char *name, const pd_figure *figure,
                         const pd_raster *raw, size_t *index, pd_error *error)
{
    pd_film film = pd_gallery_film(gallery, name, USUAL_FPS);
    pd_status status = PD_OK;
    for (*index = 0; *index < pd_frame_count(gallery->result) && status == PD_OK; ++*index) {
        const pd_label values = frame_values(gallery, figure->subtitle, *index);
        pd_figure shown = *figure;
        shown.subtitle = values.text;
        status = draw_frame(gallery, frame_name(gallery->result, name, *index).text, &shown, raw,
                            &film, error);
    }
    return pd_gallery_add_film(gallery, &film, status, error);
}
