/* NetCDF reads and writes boxes, where the rest of the analysis has runs of values. */
#ifndef PD_ANALYSIS_BOX_H
#define PD_ANALYSIS_BOX_H

#include "analysis/data/result.h"

typedef struct {
    size_t corner[PD_RESULT_MAX_RANK], sides[PD_RESULT_MAX_RANK], size;
} pd_value_box;

/* The largest that starts at `first` and holds the values that follow it, but at most `most`. */
static inline pd_value_box pd_next_box(const pd_variable *variable, size_t first, size_t most)
{
    pd_value_box box = {.size = 1};
    bool growing = true;
    for (int i = variable->rank - 1; i >= 0; i--) {
        const size_t length = variable->lengths[i];
        box.corner[i] = first % length;
        first /= length;
        const size_t left = length - box.corner[i];
        box.sides[i] = !growing ? 1 : left < most ? left : most;
        most /= length;
        box.size *= box.sides[i];
        growing = growing && box.sides[i] == length;
    }
    return box;
}

#endif
