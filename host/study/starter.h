/* Works out each member's start, and whether it needs integrating at all. */
#ifndef PD_STUDY_STARTER_H
#define PD_STUDY_STARTER_H

#include "study/momenta.h"
#include "study/plan.h"

typedef enum {
    PD_TO_INTEGRATE,
    PD_MIRROR_IMAGE, /* of an earlier member, whose result it shares */
    PD_FORBIDDEN,    /* its energy rules out every event */
    PD_ALREADY_OUT,  /* an exit condition holds from the start */
    PD_UNREACHABLE,  /* its values are not allowed, it does not fit its limits, or it has no momenta
                      */
    PD_SINGULAR
} pd_prospect;

typedef struct {
    pd_prospect prospect;
    uint64_t mirror; /* the member with the opposite start, or this one if there is none */
    int event;       /* the exit that holds */
    double energy_scale;
    double strobe; /* the value of the study's, if it has one */
    /* These last until the next call. */
    const pd_state *state;
    double *message; /* as kernels/protocol.h lays it out, but for the deadline */
} pd_start;

/* Serves one thread. */
typedef struct pd_starter pd_starter;

pd_status pd_starter_create(const pd_pass *pass, pd_starter **starter, pd_error *error);
void pd_starter_free(pd_starter *starter);

size_t pd_start_size(const pd_pass *pass);
pd_start pd_start_of(pd_starter *starter, uint64_t member);

/* Refuses a study whose members, in a sample across the ensemble, are all singular or all have
 * values that the model does not allow. */
pd_status pd_check_starts(const pd_study *study, pd_error *error);

#endif
