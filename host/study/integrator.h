/* The `integrator` and `precision` keys, and the settings that follow from them. */
#ifndef PD_STUDY_INTEGRATOR_H
#define PD_STUDY_INTEGRATOR_H

#include "input/document.h"

enum { PD_MAX_STAGES = 8 };

typedef struct {
    const char *method;
    bool single;
    int stages;  /* the order is twice this */
    int sweeps;  /* per step; 0: until nothing improves */
    double step; /* 0: automatic */
    double tolerance;
    /* For the monitor: see kernels/protocol.h. */
    double pace, roughness_limit, residual_limit;
    double kick_limit; /* relative to the energy's scale */
} pd_integrator;

/* `time` is the study's. */
pd_status pd_integrator_read(const pd_entry *root, double time, const pd_listener *listener,
                             pd_integrator *integrator, pd_error *error);
void pd_integrator_print(const pd_integrator *integrator, pd_text *text);

#endif
