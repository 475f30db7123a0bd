/* The few members that a figure shows one by one. */
#ifndef PD_ANALYSIS_CAST_H
#define PD_ANALYSIS_CAST_H

#include "analysis/plots/gallery.h"

enum { PD_MOST_SHOWN = 6 };

typedef struct {
    pd_gallery *gallery;
    size_t count;
    size_t members[PD_MOST_SHOWN];
    pd_key keys[PD_MOST_SHOWN];
    pd_label note; /* empty if all are shown */
} pd_cast;

/* Spreads them evenly over the members that had a start. */
void pd_cast_choose(pd_cast *shown, pd_gallery *gallery);
/* A lone trajectory needs no key. */
size_t pd_cast_key_count(const pd_cast *shown);
/* Copies that many keys, and returns their number. */
size_t pd_cast_add_keys(const pd_cast *shown, pd_key *keys);

#endif
