#include "support/image.h"

#include <png.h>
#include <stdlib.h>

image read_image(const char *folder, const char *name)
{
    png_image file = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&file, pd_path_join(folder, name).text))
        fail_msg("%s: %s", name, file.message);
    file.format = PNG_FORMAT_RGB;
    const image picture = {file.width, file.height, malloc((size_t)file.width * file.height * 3)};
    assert_true(png_image_finish_read(&file, NULL, picture.bytes, 0, NULL));
    return picture;
}

uint32_t pixel_at(const image *picture, size_t x, size_t y)
{
    const unsigned char *at = picture->bytes + 3 * (y * picture->width + x);
    return (uint32_t)at[0] << 16 | (uint32_t)at[1] << 8 | at[2];
}

patch find_colour(const image *picture, uint32_t colour)
{
    patch found = {.left = SIZE_MAX, .top = SIZE_MAX};
    for (size_t y = 0; y < picture->height; y++)
        for (size_t x = 0; x < picture->width; x++)
            if (pixel_at(picture, x, y) == colour)
                found =
                    (patch){found.count + 1, x < found.left ? x : found.left,
                            x > found.right ? x : found.right, y < found.top ? y : found.top, y};
    return found;
}
