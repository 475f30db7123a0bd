/* Sorts numbers, of which none may be NaN, into ascending order. */
#ifndef PD_BASE_SORT_H
#define PD_BASE_SORT_H

#include <stdlib.h>

static inline int pd_compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline void pd_sort_numbers(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, pd_compare_numbers);
}

#endif
