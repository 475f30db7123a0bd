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
    PD_PHASE_FAILED,
    PD_PHASE_COUNT
};

/* A start holds these, then q, p, each event's window as low and high, the modes, the constants. */
enum {
    PD_START_STEP,            /* the given step; or the first try, times the start's frequency */
    PD_START_ROUGHNESS_LIMIT, /* on the predictor's error */
    PD_START_RESIDUAL_LIMIT,  /* on the last sweep's correction */
    PD_START_KICK_LIMIT,      /* on the energy's change in one step, relative to its scale */
    PD_START_ENERGY_SCALE,
    PD_START_DEADLINE,
    PD_START_HEAD
};

/* A report holds these, then the outputs at the deadline. */
enum {
    PD_REPORT_EVENT, /* counted from 1; 0 for the deadline */
    PD_REPORT_TIME,
    PD_REPORT_TIME_CARRY,
    PD_REPORT_ENERGY_ERROR, /* the largest so far */
    PD_REPORT_ENERGY_DRIFT, /* with its sign, at the deadline */
    PD_REPORT_ENERGY_SCALE,
    PD_REPORT_MEAN_STEP,
    PD_REPORT_HEAD
};

/* A record starts with its report and its start, and takes at most this many numbers more. */
#define PD_RECORD_REST(coordinates, stages, watches, constants) \
    (40 + (2 * (coordinates) + 2) * ((stages) + 6) + (watches) * ((stages) + 5) + (constants))

#endif
