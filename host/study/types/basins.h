/* The keys of `study: basins`. Its members run until they have settled, as kernels/pool/settling.h
 * decides, and host/basins/ goes on from there. */
#ifndef PD_STUDY_TYPES_BASINS_H
#define PD_STUDY_TYPES_BASINS_H

#include "study/types/section.h"

/* The temporary variable that holds each member's own numbers, from PD_ROW_SETTLING_TIME on. */
#define PD_SETTLING_VARIABLE "settling-state"

enum { PD_MEMBER_RETURNS = 4, PD_MOST_PARAMETER_SETS = 1024 };

typedef struct {
    pd_section section; /* of a driven model */
    bool is_driven;
} pd_basins_plan;

/* Lays out the rows anew, to keep so many returns if the model has any. */
void pd_keep_returns(pd_study *study, size_t count);

/* The offset in a row of one of the states that row.h lists. */
static inline size_t pd_kept_state_at(const pd_study *study, size_t which)
{
    return PD_ROW_KEPT_STATES + which * study->output_count;
}

/* For the members that the search for attractors follows further. It does not seek the wells again.
 */
extern const pd_study_type pd_basins_follow_up;

#endif
