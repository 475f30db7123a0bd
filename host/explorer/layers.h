/* The layers of a map: each is one number a member, from one variable of its result. */
#ifndef PD_EXPLORER_LAYERS_H
#define PD_EXPLORER_LAYERS_H

#include "analysis/drawing/label.h"
#include "result/result.h"

enum { PD_MOST_LAYERS = 64 };

typedef struct {
    const pd_variable *variable;
    pd_label name; /* such as "flip_time", or "spectrum 2" for a part of a variable */
    /* Member m has the value at (outer * members + m) * inner_count + inner. */
    size_t outer, inner, inner_count;
} pd_layer;

typedef struct {
    size_t count;
    pd_layer at[PD_MOST_LAYERS];
} pd_layers;

/* Lists the layers of a list study's result, the main one first. The result must outlast them. */
void pd_find_layers(pd_result *result, pd_layers *layers);

/* Reads the layer for some members of another result of the same study. */
void pd_read_layer(const pd_layer *layer, const pd_result *result, size_t first, size_t count,
                   double *values);

#endif
