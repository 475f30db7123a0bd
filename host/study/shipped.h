/* Finding the studies and models that come with the library. */
#ifndef PD_STUDY_SHIPPED_H
#define PD_STUDY_SHIPPED_H

#include "input/fields.h"

/* NULL if there is none of that name. */
const pd_shipped *pd_find_shipped(pd_shelf shelf, const char *name);
pd_hint pd_suggest_shipped(pd_shelf shelf, const char *name);

#endif
