/* Members that are about to enter a pool, with their starts. A GPU finishes members faster than one
 * thread can start them, so several threads share that work. */
#ifndef PD_RUN_INTAKE_H
#define PD_RUN_INTAKE_H

#include "run/tiles.h"
#include "study/starter.h"

enum { PD_INTAKE_SIZE = 2048, PD_MOST_INTAKE_THREADS = 64 };

typedef struct {
    pd_arena arena;
    size_t start_size;
    unsigned threads;
    pd_starter *starters[PD_MOST_INTAKE_THREADS];
    double *messages;

    uint32_t count;
    pd_ticket *tickets;
    pd_start *starts; /* without their states */
} pd_intake;

/* Adds to the model's graph. To be freed even after a failure. */
pd_status pd_intake_init(pd_intake *intake, const pd_pass *pass, unsigned threads, pd_error *error);
void pd_intake_free(pd_intake *intake);

/* Takes up to `most` members that can come now, to join the `busy` ones. */
pd_status pd_intake_fill(pd_intake *intake, pd_tiles *tiles, uint32_t most, uint32_t busy,
                         pd_error *error);

#endif
