/* The kernel cache. It cannot fail: whatever goes wrong in it is a miss. */
#ifndef PD_BACKEND_CACHE_H
#define PD_BACKEND_CACHE_H

#include "base/files.h"

typedef struct {
    bool usable; /* false when there is no private folder for it */
    uint64_t seed;
    pd_path binary, source;
} pd_cache_entry;

/* $XDG_CACHE_HOME/NAME, else ~/.cache/NAME; empty if there is no home. */
pd_path pd_cache_folder_of(const char *name);
/* $PENDULA_CACHE_DIR, else pd_cache_folder_of("pendula"). */
pd_path pd_cache_folder(void);

/* Whether `folder`, which it creates if need be, is private and can be written. */
bool pd_cache_is_usable(const char *folder);
/* The entry for `source`, where `recipe` holds all else that shapes the binary. It creates
 * `folder` if need be. */
pd_cache_entry pd_cache_locate(const char *folder, const pd_text *source, const pd_text *recipe);

/* Whether the entry is there and whole; if so, `binary`, which starts empty, holds it. The file
 * is the binary and then a checksum, so a dynamic loader can open it as it is. */
bool pd_cache_load(const pd_cache_entry *entry, pd_text *binary);
/* Returns whether it succeeded. */
bool pd_cache_store(const pd_cache_entry *entry, const void *binary, size_t bytes);

/* Keeps the source of a build that ended with `outcome`, which it returns. After a failure, it
 * adds to the message where the source can be read. */
pd_status pd_cache_keep_source(const pd_cache_entry *entry, const pd_text *source,
                               pd_status outcome, pd_error *error);

#define PD_BINARY_LIMIT ((size_t)1 << 30)

#endif
