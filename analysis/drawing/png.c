#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "analysis/drawing/raster.h"
#include "base/files.h"

typedef struct {
    const pd_raster *raster;
    pd_png_options options;
    const char *path;
    png_structp png;
    png_infop info;
    pd_shade *shades;
    png_byte *bytes;
    pd_error *error;
} encoder;

static pd_status cannot_write(const char *path, const char *cause, pd_error *error)
{
    return pd_fail(error, PD_FAILED, "cannot write %s: %s", path, cause);
}

static void on_error(png_structp png, png_const_charp cause)
{
    const encoder *self = png_get_error_ptr(png);
    cannot_write(self->path, cause, self->error);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp remark)
{
    (void)png, (void)remark; /* libpng would print it */
}

static void on_bytes(png_structp png, png_bytep bytes, size_t count)
{
    if (fwrite(bytes, 1, count, png_get_io_ptr(png)) != count)
        png_error(png, strerror(errno));
}

static void write_header(const encoder *self)
{
    png_set_user_limits(self->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    if (self->raster->width > PNG_UINT_31_MAX || self->raster->height > PNG_UINT_31_MAX)
        png_error(self->png, "the image is too large for PNG");
    png_set_IHDR(self->png, self->info, (png_uint_32)self->raster->width,
                 (png_uint_32)self->raster->height, self->options.depth, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    const png_uint_32 per_metre = (png_uint_32)lround(self->options.dpi / 0.0254);
    if (per_metre > 0)
        png_set_pHYs(self->png, self->info, per_metre, per_metre, PNG_RESOLUTION_METER);
    /* Maps repeat a few hundred colours exactly, which filtering would only hide from zlib. */
    png_set_filter(self->png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_set_compression_level(self->png, Z_BEST_SPEED);
    png_write_info(self->png, self->info);
}

static void pack_row(const encoder *self)
{
    const bool is_deep = self->options.depth == 16;
    png_byte *byte = self->bytes;
    for (const pd_shade *at = self->shades, *end = at + self->raster->width; at < end; at++) {
        const pd_shade shade = *at;
        const pd_colour colour = pd_nearest_colour(shade);
        for (int c = 0; c < 3; c++) {
            if (is_deep)
                *byte++ = (png_byte)(shade.channels[c] >> 8);
            *byte++ = (png_byte)(is_deep ? shade.channels[c] : pd_channel(colour, c));
        }
    }
}

static pd_status write_image(const encoder *self)
{
    const pd_raster *raster = self->raster;
    write_header(self);
    for (size_t row = 0; row < raster->height; row++) {
        PD_TRY(raster->fill(raster->context, row, self->shades, self->error));
        pack_row(self);
        png_write_row(self->png, self->bytes);
    }
    png_write_end(self->png, NULL);
    return PD_OK;
}

/* libpng reports an error by jumping back here. */
static pd_status try_to_write_image(const encoder *self, FILE *file)
{
    if (setjmp(png_jmpbuf(self->png)))
        return PD_FAILED;
    png_set_write_fn(self->png, file, on_bytes, NULL);
    return write_image(self);
}

static pd_status encode(encoder *self, FILE *file)
{
    self->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, self, on_error, on_warning);
    self->info = png_create_info_struct(self->png);
    self->shades = calloc(self->raster->width, sizeof *self->shades);
    self->bytes = calloc(self->raster->width, 3 * (size_t)self->options.depth / 8);
    const pd_status status = self->info && self->shades && self->bytes
                                 ? try_to_write_image(self, file)
                                 : pd_out_of_memory(self->error);
    png_destroy_write_struct(&self->png, &self->info);
    free(self->shades);
    free(self->bytes);
    return status;
}

pd_status pd_raster_write_png(const pd_raster *raster, pd_png_options options, const char *path,
                              pd_error *error)
{
    const pd_path partial = pd_path_partial(path);
    FILE *file = fopen(partial.text, "wbxe");
    if (!file)
        return cannot_write(path, strerror(errno), error);
    encoder self = {.raster = raster, .options = options, .path = path, .error = error};
    pd_status status = encode(&self, file);
    if (fclose(file) != 0 && status == PD_OK)
        status = cannot_write(path, strerror(errno), error);
    if (status == PD_OK)
        return pd_file_publish(partial.text, path, error);
    unlink(partial.text);
    return status;
}
