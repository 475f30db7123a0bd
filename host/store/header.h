/* The first 256 bytes of every working file: what was computed, and by which numerics. */
#ifndef PD_STORE_HEADER_H
#define PD_STORE_HEADER_H

#include "study/plan.h"

enum { PD_WORK_FORMAT = 3 };

/* Texts are padded with zeros. In every format, the mark, `format` and the checksum stay where
 * they are. */
typedef struct {
    char mark[12];
    uint32_t format;
    char study[32]; /* pd_study_identify's hash */
    double time;
    char release[24];
    uint64_t numerics; /* the version; read it by pd_header_numerics */
    char device[160];  /* empty, unless the bits depend on it */
    uint64_t checksum;
} pd_header;

/* `device` may be NULL if the files are only to be read. False when memory runs out. */
bool pd_header_init(pd_header *header, const pd_study *study, const pd_device *device);
/* Only the part of that which names whatever the bits depend on: PENDULA_CFLAGS, and in single
 * precision the device. */
bool pd_header_name_device(pd_header *header, const pd_study *study, const pd_device *device);
/* Copies the device's name from `other`, and updates the checksum. */
void pd_header_take_device(pd_header *header, const pd_header *other);

bool pd_header_is_intact(const pd_header *header);
/* The version of the numerics that wrote the file, in any format. */
uint64_t pd_header_numerics(const pd_header *header);

typedef struct {
    char text[sizeof(pd_header){0}.device + 1];
} pd_device_name;

pd_device_name pd_header_device(const pd_header *header);

/* Whether the work under the `found` header is of no use to a run with the `wanted` one. If so,
 * `whose` says why, as in "of another study". */
bool pd_header_differs(const pd_header *found, const pd_header *wanted, pd_error *whose);
/* Likewise for processes that share a run, which must also be of one release. */
bool pd_header_differs_in_team(const pd_header *found, const pd_header *wanted, pd_error *whose);

#endif
