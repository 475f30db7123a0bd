/* The machine's memory. */
#ifndef PD_BASE_MEMORY_H
#define PD_BASE_MEMORY_H

#include <unistd.h>

#include "base/text.h"

/* 0 if the system does not tell. */
static inline uint64_t pd_memory_bytes(void)
{
    const long pages = sysconf(_SC_PHYS_PAGES), page_bytes = sysconf(_SC_PAGESIZE);
    return pages > 0 ? (uint64_t)pages * (uint64_t)page_bytes : 0;
}

/* Refuses a result that cannot fit. Linux would grant the memory, and end the process later. */
static inline pd_status pd_expect_memory(double bytes, const char *remedy, pd_error *error)
{
    const double all = (double)pd_memory_bytes();
    if (all == 0 || bytes <= all)
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "the result would take %s of memory, and this machine has %s; %s",
                   pd_byte_count(bytes).text, pd_byte_count(all).text, remedy);
}

#endif
