/* Sines and cosines of whole multiples of the coordinates, such as cos(q1 - 2 q2 + phase). */
#ifndef PD_MODEL_WAVES_H
#define PD_MODEL_WAVES_H

#include "model/graph.h"

typedef struct {
    int8_t times[PD_MAX_COORDINATES];
} pd_wave;

enum { PD_MAX_HARMONIC = 8 };

/* Splits `angle` into wave . q + phase, where the phase holds no coordinate. False if it has not
 * that form, or if the wave would be zero. */
bool pd_wave_split(pd_graph *graph, pd_node angle, pd_wave *wave, pd_node *phase);

/* Makes the first multiple positive, and returns the sign that this took out: 0 for no wave. */
int pd_wave_normalise(pd_wave *wave);
pd_node pd_wave_angle(pd_graph *graph, const pd_wave *wave);

/* Rewrites sines and cosines of waves, by the angle-sum formulas, in terms of the inputs PD_SINE
 * and PD_COSINE. Only waves within the set `coordinates` (bit i is coordinate i) are rewritten. */
void pd_expand_waves(pd_graph *graph, pd_node *roots, size_t count, uint32_t coordinates);

/* Sets of coordinates. */
typedef struct {
    uint32_t in_waves; /* those whose sine or cosine is needed */
    uint32_t bare;     /* those needed in any other way */
} pd_coordinate_use;

pd_coordinate_use pd_find_coordinate_use(pd_graph *graph, const pd_node *roots, size_t count);

#endif
