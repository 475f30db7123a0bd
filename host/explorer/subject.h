/* What is explored: a study, the two axes of its map, and the numbers that sliders may change. */
#ifndef PD_EXPLORER_SUBJECT_H
#define PD_EXPLORER_SUBJECT_H

#include "explorer/lattice.h"
#include "study/draft.h"

enum { PD_MOST_SLIDERS = 64, PD_TIME_SLIDER = -1 };

typedef struct {
    int quantity; /* or PD_TIME_SLIDER */
    const char *name;
    double value;    /* in the study */
    double from, to; /* the slider's ends; a value that is typed may lie beyond them */
    bool is_logarithmic;
} pd_slider;

typedef struct {
    const pd_study *study;
    pd_lattice_axis axes[2];
    size_t slider_count;
    pd_slider sliders[PD_MOST_SLIDERS]; /* that of the time first */
    bool can_verify, always_verifies;
} pd_subject;

/* Refuses a study that has no map of two dimensions. */
pd_status pd_subject_of(const pd_study *study, pd_subject *subject, pd_error *error);

/* The state of the page's controls, as far as it changes the numbers. */
typedef struct {
    double values[PD_MOST_SLIDERS];
    bool verifies;
} pd_settings;

pd_settings pd_usual_settings(const pd_subject *subject);
/* Reads `sliders`, which holds pairs of a slider's index and its value, and `verify`, 0 or 1. */
pd_status pd_settings_read(const pd_subject *subject, pd_query query, pd_settings *settings,
                           pd_error *error);
bool pd_same_settings(const pd_subject *subject, const pd_settings *a, const pd_settings *b);

/* Begin a draft at these settings, with only the map's two axes in its grid: one of the study
 * itself, and one of its members' trajectories. */
void pd_draft_map(const pd_subject *subject, const pd_settings *settings, pd_draft *draft,
                  pd_error *error);
void pd_draft_members(const pd_subject *subject, const pd_settings *settings, pd_draft *draft,
                      pd_error *error);

/* Loads the draft with a list in place of its grid. `starts` holds the members' values along each
 * axis. */
pd_status pd_load_as_list(pd_draft *draft, const double *const starts[2], size_t count,
                          pd_study **study);

#endif
