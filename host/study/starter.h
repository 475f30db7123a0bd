/* Works out each member's start, and whether it needs integrating at all. */
#ifndef PD_STUDY_STARTER_H
#define PD_STUDY_STARTER_H

#include "study/assembly.h"
#include "study/plan.h"

typedef enum {
    PD_TO_INTEGRATE,
    PD_MIRROR_IMAGE, /* of an earlier member, whose result it shares */
    PD_FORBIDDEN,    /* its energy rules out every event */
    PD_ALREADY_OUT,  /* an exit condition holds from the start */
    PD_UNREACHABLE,  /* its values are not allowed, it misfits its limits, or has no momenta */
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
/* What kept the latest start from being assembled, if anything. */
pd_flaw pd_latest_flaw(const pd_starter *starter);
/* The member's first quantity whose `value` the model does not allow, or -1. */
int pd_disallowed_quantity(pd_starter *starter, uint64_t member, double *value);

#endif
