/* An animation, whose frames are handed to ffmpeg as they are drawn. */
#ifndef PD_ANALYSIS_FILM_H
#define PD_ANALYSIS_FILM_H

#include <sys/types.h>

#include "analysis/drawing/colour.h"
#include "base/files.h"

typedef enum { PD_NO_FILM, PD_MP4, PD_GIF } pd_film_format;

/* Starts with its first three fields set and the rest 0. */
typedef struct {
    pd_film_format format;
    double fps;
    pd_path path;

    bool lacks_encoder; /* then frames are dropped, and no file is written */
    size_t width, height;
    pd_path partial;
    pid_t encoder;
    int feed, log;
} pd_film;

/* The first frame sets the size. A later one is cut or padded to it. */
pd_status pd_film_add(pd_film *film, const pd_colour *pixels, size_t width, size_t height,
                      pd_error *error);
/* Must follow, with the status so far, and returns the final one. If that is PD_OK, the file has
 * been replaced in one step. */
pd_status pd_film_end(pd_film *film, pd_status status, pd_error *error);

#endif
