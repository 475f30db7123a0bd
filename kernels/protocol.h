/* What the host and the kernels say to each other. Both include this file.
 *
 * A member lives in a slot of a pool, as one record, and passes through phases:
 *
 *   load --> STARTING --begin--> RUNNING <--advance, settle--> PARKED --settle--> REPORTING
 *               ^                   |                                                |
 *               +-- step too long --+--> FAILED                     collect, then PARKED or gone
 *
 * Each launch takes a list of the slots that are in one phase, and returns their new phases. */
#ifndef PD_KERNELS_PROTOCOL_H
#define PD_KERNELS_PROTOCOL_H

enum {
    PD_PHASE_FREE,
    PD_PHASE_STARTING, /* to be run from its start, perhaps once more */
    PD_PHASE_RUNNING,
    PD_PHASE_PARKED,    /* its last step may hold an event, or passes its deadline */
    PD_PHASE_REPORTING, /* it reached one of them */
    PD_PHASE_FAILED
};

typedef enum {
    PD_NO_FAILURE,
    PD_SINGULARITY,   /* no step is short enough */
    PD_STEP_TOO_LONG, /* a given one */
    PD_COPIES_PARTED, /* in Tao's method */
    PD_STICKING,      /* to a switch */
    PD_ENERGY_JUMP,   /* at a switch */
    PD_JAMMED,        /* between contacts */
    PD_NO_TANGENT_MAP,
    PD_FAILURE_COUNT
} pd_failure;

/* What a kernel returns in place of PD_PHASE_FAILED. */
#define PD_FAILED_BY(failure) (PD_PHASE_FAILED + (failure))

/* A start holds these; then q, p, the tangent vectors, each event's window as low and high, the
 * modes and the constants. */
enum {
    PD_START_STEP,            /* the given step; or the first try, times the start's frequency */
    PD_START_ROUGHNESS_LIMIT, /* on the predictor's error */
    PD_START_RESIDUAL_LIMIT,  /* on the last sweep's correction */
    PD_START_KICK_LIMIT,      /* on the energy's change in one step, relative to its scale */
    PD_START_ENERGY_SCALE,
    PD_START_DEADLINE,
    PD_START_TRANSIENT, /* when the tangent vectors start afresh */
    PD_START_BINDING,   /* Tao's omega */
    PD_START_HEAD
};

/* A report holds these. Then, as at its deadline or its recurring event: the outputs, the raw
 * point, the stretch and the log, where the study wants them. */
enum {
    PD_REPORT_EVENT,     /* counted from 1; 0 for the deadline; or PD_AT_BREAK */
    PD_REPORT_DIRECTION, /* +1 or -1: the way that the event's value was going */
    PD_REPORT_TIME,
    PD_REPORT_TIME_CARRY,
    PD_REPORT_ENERGY_ERROR, /* the largest so far */
    PD_REPORT_ENERGY_DRIFT, /* with its sign */
    PD_REPORT_ENERGY_SCALE,
    PD_REPORT_MEAN_STEP,
    PD_REPORT_EVALUATIONS, /* of the forces, so far */
    PD_REPORT_HEAD
};

/* The event of a report on an impact or a release. Its outputs are from just before. */
#define PD_AT_BREAK (-1)

/* The raw point: q, p, t and the work, each as a value and then its carry; and the modes. */
#define PD_RAW_SIZE(coordinates, switches) (4 * (coordinates) + 4 + (switches))

/* The stretch: the QR factorisation's R, since the transient. It holds MEGNO's two integrals; then
 * R's diagonal, as a mantissa and a count of factors PD_STRETCH_UNIT for each vector; and if a
 * `triangle` is kept, each column of R as a count of such factors followed by its entries. */
#define PD_STRETCH_SIZE(vectors, triangle) \
    ((vectors) ? 2 + (vectors) * (2 + (triangle) * (1 + (vectors))) : 0)
#define PD_STRETCH_UNIT 65536

/* The log: these parts, each with a number for every limit; then the rates after a break. */
enum { PD_LOG_VALUE, PD_LOG_FORCE, PD_LOG_IMPULSE, PD_LOG_RELEASED, PD_LOG_PARTS };
#define PD_LOG_SIZE(coordinates, limits) (PD_LOG_PARTS * (limits) + (coordinates))

/* A record starts with its report and its start, and takes at most this many numbers more. */
#define PD_RECORD_REST(coordinates, vectors, stages, watches, limits, constants) \
    (48 + (2 * (coordinates) + 2) * ((stages) + 8) * (1 + (vectors)) +           \
     PD_STRETCH_SIZE(vectors, 1) + ((watches) + (limits)) * ((stages) + 5) + (constants))

#endif
