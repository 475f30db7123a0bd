/* The contract between the host and the kernels. Both include this file.
 *
 * A member in flight occupies a slot of the pool, where its record holds its whole state. Kernels
 * (in lower case) move the slot from phase to phase:
 *
 *   FREE -admit-> STARTING <-begin, advance-> RUNNING <-advance, settle-> LOCATING
 *    ^               |                      or VARYING                     |    ^
 *    |             begin                                               settle  record
 *    |               v                                                     v    |
 *    +-- record -- FAILED                 FREE <-------- record --------- REPORTING
 *
 * In one round the host launches each of these kernels once, with pd_list before each to gather the
 * slots that are in the kernel's phase. The host names only the members that are to enter, and
 * learns only which tiles of rows are finished. So the host can queue a round before the previous
 * one has ended.
 *
 * Every kernel takes the same arguments:
 *
 *   records       each slot's record
 *   slots         the latest list of slots
 *   exchange      whole records, to or from a checkpoint
 *   phases        each slot's phase
 *   slot_states   each slot's pd_slot_state
 *   control       this round's pd_control
 *   tile_counts   a pd_tile_count for each open tile
 *   rows          the rows of the open tiles, as row.h lays them out
 *   starts        an entry for each member that enters in this round
 *   row_plan      the pd_row_plan of row.h
 *   start_plan    the pd_start_plan of starts/plan.h
 *   capacity      the number of slots
 *   count         the most slots or entries that this launch handles
 *   chunk         how many of those one work-item takes
 *   argument      a number whose meaning each kernel states */
#ifndef PD_KERNELS_PROTOCOL_H
#define PD_KERNELS_PROTOCOL_H

#include "status.h"

enum {
    PD_PHASE_FREE,
    PD_PHASE_STARTING,  /* new; or its step was rejected, or its progress is due for review */
    PD_PHASE_RUNNING,   /* with a constant step */
    PD_PHASE_VARYING,   /* running by the adaptive method */
    PD_PHASE_LOCATING,  /* its latest step may contain an event or an output time */
    PD_PHASE_REPORTING, /* it has a report on that event or output time */
    PD_PHASE_FAILED
};

/* The phase of a member that failed also encodes the pd_failure. */
#define PD_FAILED_BY(failure) (PD_PHASE_FAILED + (failure))

/* What a slot holds beside the record. */
typedef struct pd_slot_state {
    unsigned row;         /* counted across all open tiles */
    unsigned weight;      /* PD_ENTRY_WEIGHT */
    unsigned samples;     /* taken so far */
    unsigned admitted_at; /* the host's clock, in milliseconds */
    unsigned steps;       /* in the latest launch of pd_advance */
} pd_slot_state;

/* Consecutive members of one tile, which enter the pool together. */
typedef struct {
    unsigned long first_member;
    unsigned first_entry; /* in `starts`. The range ends where the next begins. */
    unsigned first_row;
} pd_member_range;

enum { PD_MAX_RANGES = 1024, PD_PROGRESS_UNITS = 1024 };

/* Counters that the host zeroes before a round, and reads after the round. */
typedef struct {
    unsigned listed[PD_PHASE_REPORTING]; /* the length of each phase's list */
    unsigned admitted, released;         /* slots */
    unsigned varying;                    /* members that were left to the adaptive method */
    unsigned progress;                   /* of the members in flight, in PD_PROGRESS_UNITS each */
    unsigned steps;                      /* that pd_advance took, if pd_tally has run */
    unsigned lane_steps;                 /* `steps`, plus idle ones in each group of 32 lanes */
} pd_round_counts;

typedef struct pd_control {
    pd_round_counts counts;
    unsigned range_count;
    pd_member_range ranges[PD_MAX_RANGES];
} pd_control;

/* The counters are not reset when a new tile reuses the buffer, and may wrap around. */
typedef struct pd_tile_count {
    unsigned finished; /* members */
    unsigned weight;   /* the sum of their weights */
} pd_tile_count;

/* Whether a member needs integrating, and if not, why. */
typedef enum {
    PD_TO_INTEGRATE,
    PD_MIRROR_IMAGE, /* of an earlier member, whose result it shares */
    PD_FORBIDDEN,    /* its energy rules out every event */
    PD_ALREADY_OUT,  /* an exit condition holds from the start */
    PD_UNREACHABLE,  /* invalid values, unsatisfiable constraints, or no momenta found */
    PD_SINGULAR,
    PD_UNDEFINED /* an exit condition is NaN at the start, and none holds */
} pd_start_class;

/* Whether an entry of that class has a start: to integrate from, or only to be `kept`. */
#define pd_has_start(kind, kept)  \
    ((kind) == PD_TO_INTEGRATE || \
     ((kept) && ((kind) == PD_FORBIDDEN || (kind) == PD_ALREADY_OUT || (kind) == PD_UNDEFINED)))

/* An entry in `starts` holds these numbers, and then any start. */
enum {
    PD_ENTRY_CLASS,
    PD_ENTRY_WEIGHT, /* for progress: 1; or 2 if it has a mirror image, whose weight is 0 */
    PD_ENTRY_ENERGY_SCALE,
    PD_ENTRY_EXIT,   /* the exit condition that holds at t = 0, counted from 0 */
    PD_ENTRY_STROBE, /* the time between samples, in a stroboscopic section */
    PD_ENTRY_HEAD
};

/* A start (an initial state) holds these numbers; then q, p, the tangent vectors, each event's low
 * and high threshold, the modes and the constants. integrators/step_control.h explains the
 * tolerances. */
enum {
    PD_START_STEP, /* the given step h; or, if automatic, h times the frequency */
    PD_START_PREDICTOR_TOLERANCE,
    PD_START_RESIDUAL_TOLERANCE,
    PD_START_ENERGY_TOLERANCE, /* on the change of H in a step, over the energy scale */
    PD_START_ADAPTIVE_TOLERANCE,
    PD_START_MAX_STEPS, /* 0 for the default budget */
    PD_START_ENERGY_SCALE,
    PD_START_TRANSIENT, /* the time at which the tangent vectors restart */
    PD_START_COUPLING,  /* Tao's omega */
    PD_START_HEAD
};

/* A report describes a member at an output time or an event. It holds these numbers; then the
 * outputs, the raw point, the QR accumulator, the constraint log and the observables, as far as the
 * study wants them. */
enum {
    PD_REPORT_EVENT,     /* counted from 1; 0 for an output time; or as defined below */
    PD_REPORT_DIRECTION, /* +1 if the event function was rising, -1 if falling */
    PD_REPORT_TIME,
    PD_REPORT_TIME_CARRY,
    PD_REPORT_ENERGY_ERROR, /* the largest so far */
    PD_REPORT_ENERGY_DRIFT, /* with its sign */
    PD_REPORT_ENERGY_SCALE,
    PD_REPORT_MEAN_STEP,
    PD_REPORT_EVALUATIONS, /* of the forces, so far */
    /* With tangent vectors. The natural norm does not depend on the model's units. */
    PD_REPORT_NORM_RATIO, /* the first unit vector's natural norm, over that at its start */
    PD_REPORT_FREQUENCY,  /* the motion's natural frequency */
    PD_REPORT_HEAD
};

/* PD_REPORT_EVENT at an impact or a release. The outputs are from just before that instant. */
#define PD_AT_DISCONTINUITY (-1)
/* PD_REPORT_EVENT for a member that is trapped in a well. The outputs are its state of rest. */
#define PD_IN_WELL (-2)

/* The raw point: q, p, t and the work, each as a value and then its carry (the low-order part of
 * its compensated sum); then the modes. */
#define PD_RAW_SIZE(coordinates, switches) (4 * (coordinates) + 4 + (switches))

/* The QR accumulator: R of the tangent vectors' QR factorisation, since the transient. It holds
 * MEGNO's two integrals; then each entry of R's diagonal, as a mantissa and an exponent to the base
 * PD_QR_UNIT; and, if the whole `triangle` is kept, each column of R as such an exponent followed
 * by the column's entries. */
#define PD_QR_SIZE(vectors, triangle) \
    ((vectors) ? 2 + (vectors) * (2 + (triangle) * (1 + (vectors))) : 0)
#define PD_QR_UNIT 65536

/* The constraint log: these parts, each with one number per constraint; then dq/dt after an impact
 * or a release. */
enum { PD_LOG_VALUE, PD_LOG_FORCE, PD_LOG_IMPULSE, PD_LOG_RELEASED, PD_LOG_PARTS };
#define PD_LOG_SIZE(coordinates, constraints) (PD_LOG_PARTS * (constraints) + (coordinates))

/* Between rounds, `slots` may hold one of these for each record in `exchange`. */
typedef struct {
    unsigned row, phase, samples;
    unsigned admitted_at; /* only the host reads this and what follows */
    unsigned progress;    /* in PD_PROGRESS_UNITS */
    float time_share;     /* the part of the study's `time` that the member has covered */
} pd_transfer;

/* A record starts with its report and its start, and takes at most this many numbers more, and
 * PD_OBSERVER_SIZE if it follows observables. */
#define PD_OBSERVER_SIZE(node_values, stages) (8 + (node_values) * ((stages) + 4))
#define PD_RECORD_REST(coordinates, vectors, stages, event_functions, constraints, constants)   \
    (64 + (2 * (coordinates) + 2) * ((stages) + 8) * (1 + (vectors)) + PD_QR_SIZE(vectors, 1) + \
     ((event_functions) + (constraints)) * ((stages) + 5) + (constants))

#endif
