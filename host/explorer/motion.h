/* The motion of one cell's member and of its neighbour, for the page to play. */
#ifndef PD_EXPLORER_MOTION_H
#define PD_EXPLORER_MOTION_H

#include "explorer/subject.h"

/* Answers a request for `cells`, which is one cell. The neighbour is the next along the first axis.
 *
 * The reply is a double that gives the length of a JSON header, that header, padded to a multiple
 * of 8 bytes, and then doubles. They are the samples' times, and then for each member:
 *   - each sample's energy error, relative to the member's energy scale;
 *   - x and y of the traced point in each sample, and then those of the followed point;
 *   - each drawn element's values: in each sample if the element moves, and otherwise once. */
pd_status pd_answer_motion(const pd_subject *subject, pd_query query, const pd_run_options *options,
                           pd_text *reply, pd_error *error);

#endif
