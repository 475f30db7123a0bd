/* Stand-ins for ffmpeg, and the frames that reach them. */
#ifndef PD_TESTS_ENCODER_H
#define PD_TESTS_ENCODER_H

#include "base/text.h"

/* Makes `script` the `ffmpeg` on the PATH, or leaves none there if `script` is NULL. The PATH then
 * holds only the scratch folder. */
void use_encoder(const char *script);

/* A stand-in for ffmpeg that writes the raw frames as the video, and its arguments to a file beside
 * the script. */
#define RECORDER "echo \"$@\" > \"$0.arguments\"; for last; do :; done; cat > \"${last#file:}\""

typedef struct {
    size_t width, height, count;
    pd_text bytes; /* the caller frees them */
} recording;

recording read_recording(const char *folder, const char *name);

/* As 0xRRGGBB, counting from the top left. */
uint32_t recorded_pixel(const recording *video, size_t frame, size_t x, size_t y);

#endif
