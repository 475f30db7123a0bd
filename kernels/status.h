/* How a member ended: the codes of the result's variables `status`, `failure` and `stepping`. */
#ifndef PD_KERNELS_STATUS_H
#define PD_KERNELS_STATUS_H

typedef enum {
    PD_STATUS_OK,
    PD_STATUS_TIME_REACHED,
    PD_STATUS_CANNOT_FLIP,
    PD_STATUS_NO_INITIAL_STATE,
    PD_STATUS_FAILED,
    PD_STATUS_UNFINISHED, /* only in a partial result */
    PD_STATUS_COUNT
} pd_member_status;

typedef enum {
    PD_NO_FAILURE,
    PD_SINGULARITY,     /* no step is short enough */
    PD_STEP_TOO_LONG,   /* the step that the user gave */
    PD_COPIES_DIVERGED, /* in Tao's method */
    PD_STICKING,        /* to a switching surface */
    PD_ENERGY_JUMP,     /* at a switch */
    PD_JAMMED,          /* between contacts */
    PD_NO_TANGENT_MAP,
    PD_OVERFLOW,
    PD_ESCAPE_TO_INFINITY, /* in a finite time */
    PD_TOO_MANY_STEPS,
    PD_CHATTER,             /* ever more frequent switches use up the member's steps */
    PD_UNDEFINED_CONDITION, /* one of the study's event functions is NaN */
    PD_NEEDS_VARYING_STEP,  /* which the study's method does not allow */
    PD_PAINLEVE,            /* sliding friction leaves the contact forces no solution */
    PD_FAILURE_COUNT
} pd_failure;

/* How a member's step size went: the codes of the variable `stepping`. */
typedef enum {
    PD_CONSTANT_STEP,
    PD_SHORTENED_STEP, /* constant, but for a few reductions on the way */
    PD_VARYING_STEP,   /* by the adaptive method, from some time on */
    PD_STEPPING_COUNT
} pd_stepping;

#endif
