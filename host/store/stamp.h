/* The first 256 bytes of every working file: what was computed, and by which numerics. */
#ifndef PD_STORE_STAMP_H
#define PD_STORE_STAMP_H

#include "study/plan.h"

/* Texts are padded with zeros. In every format, the mark, `format` and the checksum stay where
 * they are. */
typedef struct {
    char mark[12];
    uint32_t format;
    char study[32]; /* its identity */
    double time;
    char release[24];
    uint64_t kernels; /* a hash of their source, and of the tiles' shape */
    char device[160]; /* empty, unless the bits depend on it */
    uint64_t checksum;
} pd_stamp;

/* `device` may be NULL, for one who only reads. False when memory runs out. */
bool pd_stamp_init(pd_stamp *stamp, const pd_study *study, const pd_device *device);
/* Makes it the stamp of the device that `other` names. */
void pd_stamp_take_device(pd_stamp *stamp, const pd_stamp *other);

bool pd_stamp_is_sound(const pd_stamp *stamp);
/* A hash, in hexadecimal, of all but the study and its time. */
pd_digits pd_stamp_numerics(const pd_stamp *stamp);

/* Whether the stamps differ; if so, `whose` says how, as in "of another study". */
bool pd_stamp_differs(const pd_stamp *found, const pd_stamp *wanted, pd_error *whose);

#endif
