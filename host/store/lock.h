/* Keeps other processes out of a folder, or out of one shard of it. A lock ends with its process,
 * however that ends. */
#ifndef PD_STORE_LOCK_H
#define PD_STORE_LOCK_H

#include "base/files.h"

/* Starts as {0}. */
typedef struct {
    bool is_held, is_whole;
    int file;
    pd_path path;
} pd_lock;

/* Returns 0, EWOULDBLOCK if another has it, or the errno value that says why the folder cannot be
 * written. On a file system without locks, all comers get it. */
int pd_lock_take(pd_lock *lock, const char *folder, pd_shard shard);
void pd_lock_release(pd_lock *lock);

/* Whether any process holds any part. */
bool pd_lock_is_taken(const char *folder);

#endif
