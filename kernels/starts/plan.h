/* The study's values that search.h needs. They are passed as arguments, so that changing the
 * parameters, the initial values or the grid needs no new compilation. */
#ifndef PD_KERNELS_STARTS_PLAN_H
#define PD_KERNELS_STARTS_PLAN_H

#include "../protocol.h"
#include "../row.h"
#include "sampling.h"

/* At most 512 parameters, the coordinates, momenta and rates of 32 coordinates, and the energy. */
enum { PD_MAX_QUANTITIES = 512 + 3 * 32 + 1 };

typedef enum {
    PD_ARM,    /* an angle passes an odd multiple of pi */
    PD_EXIT,   /* a value turns positive */
    PD_SURFACE /* a value passes a multiple of the study's event_period, again and again */
} pd_event_type;

/* Whether a member in the opposite cell of the grid has the same result. */
typedef enum {
    PD_NO_MIRRORS,
    PD_SOME_MIRRORS, /* if its start is exactly the opposite */
    PD_ALL_MIRRORS   /* every such pair of starts is known to be opposite */
} pd_mirroring;

/* What a search needs to compute a member's quantities. Host and kernel each define the struct. */
typedef struct pd_initialiser pd_initialiser;

/* The rules of the search, on the host and in the kernel alike. */
typedef struct {
    double head[PD_START_HEAD]; /* the head of a start, except for the energy scale */
    double start_time, event_period;
    int event_types[PD_MAX_EVENTS];
    uint32_t by_rate; /* bit k: coordinate k's rate is given, and otherwise its momentum */
    int solved;       /* the coordinate whose momentum is chosen to reach the energy, or -1 */
    int mirroring;    /* a pd_mirroring */
    int is_perturbed; /* whether starts are moved by some tens of ulps, to verify */
    int single;
    int keeps_starts; /* rows hold the initial states */
    int starts_all; /* even a member whose exit holds, so that the kernels evaluate its observables
                     */
    unsigned char must_be_positive[PD_MAX_QUANTITIES];
} pd_start_rules;

/* ---- For the kernel only. The host computes the starts of a study that exceeds these sizes. ----
 */

enum { PD_MAX_VARIED = 16, PD_MAX_INSTRUCTIONS = 48 };

/* A formula of the study's, such as `m1: 1 - m2`. Instruction i writes cell i. */
typedef struct {
    int count;
    struct {
        int operation;
        int operands[3]; /* cells; for an input, its number */
        double number;
    } code[PD_MAX_INSTRUCTIONS];
} pd_formulas;

typedef struct {
    pd_distribution law;
    uint64_t first_value;  /* of those that are listed, among the plan's numbers */
    uint64_t is_reflected; /* whether the opposite start has the opposite cell along this axis */
} pd_varied_quantity;

/* In the buffer, numbers follow this struct: the initial tangent vectors, and then any listed
 * values. */
typedef struct pd_start_plan {
    pd_start_rules rules;
    uint64_t per_cell;
    int axis_count, varied_count;
    pd_varied_quantity varied[PD_MAX_VARIED];
    pd_formulas definitions; /* of the varied quantities */
    pd_formulas strobe;      /* of all quantities. Its last cell is the value. */
    struct {
        double value; /* if there is no cell */
        long cell;    /* among the definitions, or -1 */
    } quantities[PD_MAX_QUANTITIES];
} pd_start_plan;

#endif
