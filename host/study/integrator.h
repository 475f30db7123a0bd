/* An integrator's keys, and the settings that follow from them. */
#ifndef PD_STUDY_INTEGRATOR_H
#define PD_STUDY_INTEGRATOR_H

#include "model/model.h"

enum { PD_MAX_STAGES = 8 };

typedef enum { PD_GAUSS, PD_LOBATTO, PD_TAO, PD_SPLITTING, PD_RK4, PD_METHOD_COUNT } pd_method;
extern const char *const pd_method_names[PD_METHOD_COUNT + 1];
extern const char *const pd_integrator_keys[]; /* up to a NULL */

typedef struct {
    pd_method method;
    bool single;
    int order;
    int stages;  /* the nodes inside a step */
    int sweeps;  /* per step; 0: until nothing improves */
    double step; /* 0: automatic */
    double tolerance;
    double aim;   /* the tolerance that the monitor works to */
    double omega; /* Tao's */
    /* For the monitor: see kernels/protocol.h. */
    double pace, roughness_limit, residual_limit;
    double kick_limit; /* relative to the energy's scale */
} pd_integrator;

/* Without limits to hold, Lobatto's steps are Gauss's. */
static inline bool pd_collocates(const pd_integrator *integrator)
{
    return integrator->method == PD_GAUSS || integrator->method == PD_LOBATTO;
}

/* What the study asks of its integrators. */
typedef struct {
    const pd_model *model;
    double time;
    bool single;
    bool is_sensitive; /* its results magnify errors, so its usual tolerance is tighter */
    const pd_listener *listener;
} pd_demands;

/* `section` may be NULL. */
pd_status pd_integrator_read(const pd_entry *section, const pd_demands *demands,
                             pd_integrator *integrator, pd_error *error);

/* Completes an integrator, once it is known whether its flow is eased (model/transform.h). */
void pd_tune_monitor(pd_integrator *integrator, bool eased);

/* An automatic step is halved by halving all that decides it, so it is only about half. */
pd_integrator pd_with_half_the_step(const pd_integrator *integrator);
void pd_solve_to_round_off(pd_integrator *integrator);

/* As a YAML mapping on one line, and as words for a person. */
void pd_integrator_print(const pd_integrator *integrator, pd_text *text);
void pd_integrator_describe(const pd_integrator *integrator, pd_text *text);

#endif
