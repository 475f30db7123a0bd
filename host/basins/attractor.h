/* An attractor as a set of points: a fixed point, the returns of a cycle, or thousands of returns
 * of any other motion. It is recognised in the long run of one member, its follow-up. */
#ifndef PD_BASINS_ATTRACTOR_H
#define PD_BASINS_ATTRACTOR_H

#include "study/types/basins.h"

/* The codes of `attractor_kind`. The last is for where members seemed to settle, but which their
 * follow-up left: a saddle. */
typedef enum { PD_FIXED_POINT, PD_PERIODIC, PD_OTHER, PD_NO_ATTRACTOR } pd_attractor_kind;

enum { PD_FOLLOWED_RETURNS = 2048 };

typedef struct {
    pd_attractor_kind kind;
    size_t count;
    double *points; /* `count` states, one after another */
    double *scale;  /* of each variable, which distances are relative to */
    double radius;  /* of an `other` attractor: how far its motion may be from its points */
    double period;  /* NaN unless it is periodic */
    uint64_t members;
    size_t label; /* in the result, from 1; 0 until it has one */
} pd_attractor;

/* A member's row, or its follow-up's, and the study that lays it out. */
typedef struct {
    const pd_study *study;
    const double *row;
} pd_member_end;

static inline bool pd_has_settled(pd_member_end end)
{
    return !isnan(end.row[PD_ROW_SETTLING_TIME]);
}

static inline const double *pd_latest_state(pd_member_end end)
{
    return end.row + pd_kept_state_at(end.study, PD_LATEST_STATE);
}

static inline const double *pd_scales_of(pd_member_end end)
{
    return end.row + pd_kept_state_at(end.study, PD_SETTLING_SCALES);
}

/* Whether the member went on returning up to its end, as it does on a cycle or in chaos. */
bool pd_keeps_returning(pd_member_end end);

/* The largest difference in any variable, relative to `scale`, with angles taken modulo a turn. */
double pd_state_distance(const pd_study *study, const double *scale, const double *a,
                         const double *b);
/* The least of those from the state to the attractor's points, or any that is within `enough`. */
double pd_distance_to(const pd_study *study, const pd_attractor *attractor, const double *scale,
                      const double *state, double enough);

/* Sets `both` to the larger of two scales, variable by variable. That of a member that never left
 * the origin is 0. */
void pd_larger_scales(const pd_study *study, const double *a, const double *b, double *both);

/* How far the member's end is from the attractor, where up to 1 means that it is on it. Only a
 * member that has settled can be on a fixed point or a cycle, and only another on the rest. */
double pd_mismatch(const pd_attractor *attractor, pd_member_end end);

/* Finds the attractor that a member's follow-up has reached, if any. `found->points` must have room
 * for PD_FOLLOWED_RETURNS states, and `found->scale` for one. */
bool pd_recognise_attractor(pd_member_end member, pd_member_end follow_up, pd_attractor *found);

/* Whether two attractors of one set of parameters are the same. */
bool pd_is_same_attractor(const pd_study *study, const pd_attractor *known,
                          const pd_attractor *found);

#endif
