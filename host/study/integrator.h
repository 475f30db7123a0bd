/* The integration methods, and the settings that follow from a study's `integrator`. */
#ifndef PD_STUDY_INTEGRATOR_H
#define PD_STUDY_INTEGRATOR_H

#include "model/model.h"

enum { PD_MAX_STAGES = 8 };

/* The models that a method cannot integrate, as bits. */
enum {
    PD_DRIFTS_OFF_CONSTRAINTS = 1, /* those with bilateral constraints */
    PD_NEEDS_UNCONSTRAINED = 2,    /* those with constraints or contacts */
    PD_NEEDS_SEPARABLE = 4,        /* all but H = T(p) + V(q) */
    PD_NEEDS_POSITIONAL_FORCES = 8 /* those whose applied forces depend on the velocities */
};

/* A row of the table of methods in integrator.c. */
typedef struct {
    const char *name;
    const char *macro; /* the kernels compile the method if PD_<macro> is defined */
    int least_order, most_order, order_with_given_step;
    unsigned restrictions;
    bool collocates;       /* implicit, with order / 2 stages found by fixed-point iteration */
    bool is_adaptive;      /* its step follows the motion */
    double order_12_below; /* the tolerance below which the default order is 12 rather than 10 */
    const char *option;    /* a key that only this method has, for a positive number; or NULL */
    double usual_option;
} pd_method;

/* The rows of the methods that can be a default. */
enum { PD_GAUSS_METHOD, PD_LOBATTO_METHOD, PD_ADAPTIVE_METHOD = 5 };
extern const pd_method pd_methods[];

typedef struct {
    const pd_method *method;
    bool may_change_method; /* to the adaptive one, for members that one step cannot serve */
    bool is_adaptive_by_default;
    bool single; /* precision */
    int order;
    int stages;       /* the nodes inside a step */
    int iterations;   /* fixed-point iterations per step; 0: until the correction stops shrinking */
    double step;      /* 0: automatic */
    double tolerance; /* as the study gives it */
    double working_tolerance; /* raised to what the precision can hold, or lowered to verify */
    double option;            /* the value of method->option, such as Tao's omega */
    uint64_t max_steps;       /* 0: the kernels' default budget */

    /* The control of an automatic step: a step that exceeds a bound is rejected. */
    double initial_step; /* in units of 1 / (the highest frequency at the member's start) */
    double max_predictor_error;
    double max_residual;      /* the last iteration's correction; or the distance of Tao's copies */
    double max_energy_change; /* in one step, relative to the energy's scale */
    double adaptive_tolerance; /* on the estimated error of each adaptive step */
} pd_integrator;

/* Whether any member may take adaptive steps. */
static inline bool pd_may_vary(const pd_integrator *integrator)
{
    return integrator->may_change_method || integrator->method->is_adaptive;
}

/* What an integrator's defaults and checks depend on. */
typedef struct {
    const pd_model *model;
    double time;
    bool single;
    bool is_sensitive;    /* the results magnify errors, so the default tolerance is tighter */
    bool keeps_method;    /* no member may change to the adaptive method */
    bool wants_round_off; /* the default tolerance is near it */
    bool seeks_attractors;
    const pd_listener *listener;
} pd_requirements;

bool pd_is_integrator_key(const char *key);

/* Reads a mapping such as `integrator`. A NULL `section` gives the defaults. */
pd_status pd_integrator_read(const pd_entry *section, const pd_requirements *requirements,
                             pd_integrator *integrator, pd_error *error);

/* What the same `integrator` meant in numerics version 1, as far as it is printed. */
pd_integrator pd_integrator_as_version_1(const pd_integrator *integrator, const pd_model *model);

/* Whether the integrator may work in transformed time, where the model offers that. */
bool pd_may_transform(const pd_integrator *integrator, const pd_model *model);

/* The iterations of kernels/integrators/gauss_mixed.h, for the models that have such steps. */
typedef struct {
    int approximations; /* 0 if the integrator must keep to one precision */
    int corrections;
} pd_mixed_iterations;

pd_mixed_iterations pd_mixed_iterations_of(const pd_integrator *integrator);

/* Sets the control of an automatic step, once the model is compiled. `has_kinetic_factor` tells
 * whether its time transformation also shortens steps at high kinetic energy. */
void pd_tune_step_control(pd_integrator *integrator, bool has_kinetic_factor);

/* The integrator for `verify`. An automatic step is only about halved, by dividing the working
 * tolerance by 2^order. */
pd_integrator pd_with_half_the_step(const pd_integrator *integrator);
/* Makes an implicit method iterate to convergence, rather than a fixed number of times. */
void pd_solve_to_round_off(pd_integrator *integrator);

/* As a YAML mapping on one line, and as words for a person. */
void pd_integrator_print(const pd_integrator *integrator, pd_text *text);
void pd_integrator_describe(const pd_integrator *integrator, pd_text *text);

#endif
