/* Reading back the pictures that tests draw. */
#ifndef PD_TESTS_IMAGE_H
#define PD_TESTS_IMAGE_H

#include "support/check.h"

typedef struct {
    size_t width, height;
    unsigned char *bytes; /* the caller frees them */
} image;

image read_image(const char *folder, const char *name);

/* As 0xRRGGBB, counting from the top left. */
uint32_t pixel_at(const image *picture, size_t x, size_t y);

/* The pixels of exactly one colour. */
typedef struct {
    size_t count, left, right, top, bottom;
} patch;

patch find_colour(const image *picture, uint32_t colour);

#endif
