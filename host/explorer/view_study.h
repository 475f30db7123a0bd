/* The study files that the page offers: that of its view, and that of one member. */
#ifndef PD_EXPLORER_VIEW_STUDY_H
#define PD_EXPLORER_VIEW_STUDY_H

#include "explorer/subject.h"

/* Answers a request for the study of the block `cells`. Its grid holds exactly those cells, and
 * perhaps some more around them. `colours` may give a colour map's index and whether it is
 * reversed, and `range` the ends of the colour bar and whether it is logarithmic. */
pd_status pd_answer_view_study(const pd_subject *subject, pd_query query, pd_text *reply,
                               pd_error *error);

/* Answers a request for the trajectory study of `cells`, which is one cell. */
pd_status pd_answer_member_study(const pd_subject *subject, pd_query query, pd_text *reply,
                                 pd_error *error);

#endif
