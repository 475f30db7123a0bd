/* The layout of a row: all that one pass keeps of one member. A row starts as NaNs. The host
 * includes this file too.
 *
 *   head | the study's own numbers | samples | exit | observables | initial state | trailer |
 * reports
 *
 * The last two parts exist only on the device, and only if the study takes samples. On the device,
 * times are those elapsed since the start; the host's rows hold t. */
#ifndef PD_KERNELS_ROW_H
#define PD_KERNELS_ROW_H

enum {
    PD_ROW_STATUS,  /* a pd_member_status or PD_AS_MIRROR, and NaN until the member ends */
    PD_ROW_FAILURE, /* a pd_failure */
    PD_ROW_ENERGY_ERROR,
    PD_ROW_ENERGY_SCALE,
    PD_ROW_MEAN_STEP,
    PD_ROW_ATTEMPTS,
    PD_ROW_STEPPING, /* a pd_stepping */
    PD_ROW_HEAD
};

/* A status: the member shares the row of its mirror image, which has the opposite start. */
enum { PD_AS_MIRROR = -1 };

/* While the member is in flight, its slot's number stands in place of the failure. */
enum { PD_ROW_SLOT = PD_ROW_FAILURE };

/* A flip or escape study's own numbers. The last two are there only when it verifies. */
enum { PD_ROW_EVENT_TIME = PD_ROW_HEAD, PD_ROW_EVENT_CODE, PD_ROW_TIME_ERROR, PD_ROW_FINAL_STATE };

/* A basins study's own numbers, for pool/settling.h. The kept states follow them, each as
 * long as the report's outputs. */
enum {
    PD_ROW_SETTLING_TIME = PD_ROW_HEAD, /* NaN unless the member has settled */
    PD_ROW_LOOKS_AT_REST,
    PD_ROW_REST_SINCE,
    PD_ROW_RETURNS,
    PD_ROW_SINCE_ANCHOR, /* in returns */
    PD_ROW_CYCLE,        /* the returns in the period that is being watched, or 0 */
    PD_ROW_CYCLE_SINCE,
    PD_ROW_KEPT_STATES
};
/* The last two are there only if the model has returns. The latest returns are kept in a ring, each
 * as its time and its state. */
enum {
    PD_LATEST_STATE,
    PD_SETTLING_SCALES,
    PD_RANGES_FROM_START,
    PD_REST_ANCHOR,
    PD_CYCLE_ANCHOR,
    PD_KEPT_RETURNS
};
enum { PD_LONGEST_CYCLE = 128 }; /* in returns */

/* A trajectory's own numbers are these two lists, each a count followed by its entries. */
enum { PD_IMPACTS, PD_RELEASES, PD_MAX_LISTS };
/* An entry of either list. An impact's state is q, and dq/dt before and after the impact. */
enum {
    PD_LISTED_TIME,
    PD_LISTED_CONTACT,
    PD_RELEASE_SIZE,
    PD_IMPACT_IMPULSE = PD_RELEASE_SIZE,
    PD_IMPACT_STATE
};

/* The exit part, which only a study with exits has. An escape study uses its own numbers instead.
 * The sample is that at the member's end, if the host makes the samples. */
enum { PD_EXIT_TIME, PD_EXIT_CODE, PD_EXIT_SAMPLE };

enum { PD_TRAILER_SAMPLES, PD_TRAILER_STROBE, PD_TRAILER_SIZE };

/* How a report enters the row. The host defines PD_RECORDING as one of these. */
typedef enum {
    PD_RECORD_EVENT,     /* the first event's time and code */
    PD_RECORD_STATES,    /* a sample is the outputs, the energy's error, then gaps and forces */
    PD_RECORD_CROSSINGS, /* a sample is the time, then the outputs */
    PD_RECORD_REPORTS,   /* reports are kept whole, and the host makes a sample of each */
    PD_RECORD_END,       /* the only report is the last, and gives nothing but the observables */
    PD_RECORD_SETTLING   /* each report is a test of whether the member has settled */
} pd_recording;

enum { PD_MAX_EVENTS = 32 };

/* The sizes and offsets of a row's parts. They are passed as an argument, so that changing them
 * needs no new compilation. In the buffer, the times below follow this struct. */
typedef struct pd_row_plan {
    unsigned tile_size; /* rows */
    unsigned row_size, samples_at, sample_size, sample_count, trailer_at;
    unsigned exit_at, observables_at;
    unsigned initial_state_at; /* 0 if the row has none */
    int first_exit;            /* the events from this one on, counted from 0, are exits */
    int direction; /* of the crossings that count, by the elapsed time: +1, -1, or 0 for both */
    unsigned kept_returns, wrapped; /* in a basins study; the second is a set of angles */
    unsigned well_count, wells_at;  /* in a basins study; the second counts from the first time */
    unsigned list_capacity;
    unsigned list_at[PD_MAX_LISTS];
    int event_codes[PD_MAX_EVENTS];
} pd_row_plan;

/* The study's duration and `transient`; the elapsed time at which t = 0, which may be negative; a
 * basins study's `settle`; then each sample's elapsed time if all members share it; and then the
 * wells. */
enum {
    PD_TIME_LIMIT,
    PD_TIME_OF_TRANSIENT,
    PD_TIME_OF_ORIGIN,
    PD_SETTLING_TOLERANCE,
    PD_TIME_OF_SAMPLES
};

/* A well of the potential, whose minimum is at (X, Y). At the offset (x, y) from there, a member is
 * trapped if |(A x + B y, C y)| is less than RADIUS, and its energy less than LEVEL. */
enum {
    PD_WELL_X,
    PD_WELL_Y,
    PD_WELL_A,
    PD_WELL_B,
    PD_WELL_C,
    PD_WELL_RADIUS,
    PD_WELL_LEVEL,
    PD_WELL_SIZE
};

#endif
