/* A trajectory's result joined to its model: where each drawn element is at a sample. */
#ifndef PD_ANALYSIS_REPLAY_H
#define PD_ANALYSIS_REPLAY_H

#include "analysis/plots/cast.h"
#include "model/model.h"
#include "model/tape.h"

typedef struct {
    double x, y;
} pd_point;

typedef struct {
    const pd_cast *cast;
    pd_model *model;
    pd_variable *coordinates[PD_MAX_COORDINATES];
    pd_variable *trace[2];             /* NULL if the model has none */
    double *quantities[PD_MOST_SHOWN]; /* of each of the cast */
    pd_tape **tapes;                   /* for each element, then for the followed point */
    pd_point *followed;                /* for each sample; NULL if the view is fixed */
} pd_replay;

/* `replay` is to be closed even after a failure. */
pd_status pd_replay_open(pd_replay *replay, const pd_cast *cast, pd_error *error);
void pd_replay_close(pd_replay *replay);

/* One of the cast at one sample. */
typedef struct {
    const pd_replay *replay;
    size_t actor, sample;
    double time, coordinates[PD_MAX_COORDINATES];
} pd_pose;

pd_pose pd_pose_at(const pd_replay *replay, size_t actor, size_t sample);

/* As model/drawing.h lays them out. `along` runs from 0 to 1 on a curve. They last until the next
 * call for the same element. */
const double *pd_pose_element(const pd_pose *pose, size_t element, double along);

/* NaN if the model has no trace. */
pd_point pd_traced_point(const pd_replay *replay, size_t actor, size_t sample);
/* The mean of the cast's followed points, or the origin if the view follows nothing. */
pd_point pd_followed_point(const pd_replay *replay, size_t sample);

#endif
