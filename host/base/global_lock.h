/* The locks over what all of a process's calls share. A fork waits until no thread holds one, so
 * that the child finds them open, and what they guard whole. */
#ifndef PD_BASE_GLOBAL_LOCK_H
#define PD_BASE_GLOBAL_LOCK_H

typedef enum {
    PD_NETCDF_LOCK,
    PD_KEPT_MODULES_LOCK,
    PD_LEFTOVERS_LOCK,
    PD_GLOBAL_LOCKS
} pd_global_lock;

/* A thread may take a lock that it holds, or one that comes later in the list above. */
void pd_lock_globally(pd_global_lock lock);
void pd_unlock_globally(pd_global_lock lock);

#endif
