/* A study's `section`: a surface, or the period of a stroboscopic section. */
#ifndef PD_STUDY_TYPES_SECTION_H
#define PD_STUDY_TYPES_SECTION_H

#include "study/type.h"

typedef struct {
    const pd_entry *rule; /* the surface or the period */
    int direction;
    const char *axes[2];
} pd_section;

/* study->options must begin with a pd_section. Of the allowed `keys`, this reads all but `count`.
 */
pd_status pd_read_section(pd_study *study, pd_model *model, const char *const *keys,
                          const pd_listener *listener, pd_error *error);
void pd_print_section(const pd_study *study, bool has_count, pd_text *text);

/* The variable of a rate at the crossings. An axis of the grid keeps the plain name. */
const char *pd_name_of_section_rate(pd_study *study, int k);

#endif
