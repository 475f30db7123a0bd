/* Arithmetic on whole numbers. */
#ifndef PD_BASE_WHOLE_H
#define PD_BASE_WHOLE_H

#include <stdint.h>

static inline uint64_t pd_least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t pd_common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

#endif
