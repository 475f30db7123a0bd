/* A model: the names, drawing and equations of motion that a model file defines. */
#ifndef PD_MODEL_MODEL_H
#define PD_MODEL_MODEL_H

#include "input/document.h"
#include "model/dynamics.h"
#include "symbolic/parser.h"

enum { PD_MAX_PARAMETERS = 512, PD_MAX_LETS = 4096, PD_MAX_BODIES = 256, PD_MAX_ARMS = 32 };

/* Bit sets of input kinds. */
#define PD_OF_CONFIGURATION (PD_ON(PD_QUANTITY) | PD_ON(PD_COORDINATE) | PD_ON(PD_TIME))
#define PD_OF_STATE (PD_ON(PD_COORDINATE) | PD_ON(PD_MOMENTUM) | PD_ON(PD_RATE))

/* A named expression, and where the model file defines it. */
typedef struct {
    const char *name;
    pd_node node;
    pd_location place;
} pd_named;

/* A quantity is a value that is constant for a member. Quantities are numbered in this order: the
 * parameters, the initial coordinates, momenta and rates, and the initial energy. */
typedef struct {
    pd_input_kind kind; /* PD_QUANTITY for a parameter, else what it is the initial value of */
    int coordinate;     /* the index k of q_k, p_k or its rate */
    bool must_be_positive;
    const pd_entry *given;   /* the model's default, or NULL */
    const pd_entry *guessed; /* its entry under `guess`, or NULL */
} pd_quantity_info;

/* The kinds of drawn element, in painting order, and the `values` of each. */
typedef enum {
    PD_WALL,       /* x and y of a point on it, then of its normal */
    PD_REGION,     /* as for a curve; the enclosed area is filled */
    PD_CURVE,      /* x and y, as input 0 of the kind PD_VARIATION runs from 0 to 1 */
    PD_POLYGON,    /* x and y of each corner */
    PD_LINKS,      /* x and y of each end of a link */
    PD_RIGID_BODY, /* x, y and the angle */
    PD_POINT_MASS, /* x, y and the mass */
} pd_element_kind;

typedef struct {
    pd_element_kind kind;
    size_t count;
    pd_node *values;
} pd_element;

typedef struct {
    size_t count;
    pd_element *elements;
    bool follows; /* the view is centred on the point `followed` */
    pd_node followed[2];
} pd_drawing;

typedef struct pd_model {
    pd_arena arena;
    pd_graph graph;
    const char *text, *time_unit;
    const char *unlabelled_text; /* `text` without its `labels`; a study's identity hashes this */
    const pd_entry *labels;      /* may be NULL */
    const pd_entry
        *formulation; /* the entry `hamiltonian`, `lagrangian`, `bodies` or `equations` */

    int coordinate_count, parameter_count;
    uint32_t angles; /* bit i: coordinate i is an angle */
    pd_quantity_info *quantities;
    pd_scope at_start;  /* the quantities, in order */
    pd_scope in_motion; /* parameters, coordinates, momenta, rates, t and what `let` names */

    size_t arm_count;
    pd_named arms[PD_MAX_ARMS]; /* the angles whose flips a study may detect */
    bool has_trace;
    pd_node trace[2]; /* x and y of the point whose path is drawn */
    pd_drawing drawing;
    pd_dynamics dynamics;
    const pd_entry *constraints[PD_MAX_CONSTRAINTS]; /* their entries, for names and locations */
} pd_model;

/* Reads a model file and derives its equations. `source` names the file in messages. On failure
 * *model is NULL. */
pd_status pd_model_parse(const char *source, const char *bytes, size_t length, pd_model **model,
                         pd_error *error);
/* The same for a mapping within another document, which must outlast the model. */
pd_status pd_model_read(const pd_entry *root, pd_model **model, pd_error *error);
void pd_model_free(pd_model *model);

/* The index of the quantity that holds the initial value of coordinate, momentum or rate k. */
static inline int pd_quantity_of(const pd_model *model, pd_input_kind kind, int k)
{
    return model->parameter_count + (int)(kind - PD_COORDINATE) * model->coordinate_count + k;
}

/* The dimension of the state. A first-order system's variables are its coordinates. Its momenta and
 * its energy keep their places, but are always 0, and have empty names. */
static inline size_t pd_state_count(const pd_model *model)
{
    return (size_t)model->coordinate_count * (model->dynamics.is_first_order ? 1 : 2);
}

static inline int pd_energy_quantity(const pd_model *model)
{
    return (int)model->at_start.count - 1;
}

static inline const char *pd_name_of(const pd_model *model, pd_input_kind kind, int k)
{
    return model->at_start.names[pd_quantity_of(model, kind, k)];
}

/* Finds the quantity with a given name, which must be of one of `kinds`, a bit set. */
pd_status pd_find_quantity_named(const pd_model *model, const char *name, pd_location place,
                                 unsigned kinds, int *quantity, pd_error *error);
/* pd_find_quantity_named for the entry's key. */
pd_status pd_find_quantity(const pd_model *model, const pd_entry *entry, unsigned kinds,
                           int *quantity, pd_error *error);

/* Fails if the graph ran out of nodes or memory, after which its nodes are meaningless. */
pd_status pd_check_graph(const pd_model *model, pd_error *error);

/* Rejects a `guess` entry (NULL passes) if the model has no bilateral constraints to solve. */
pd_status pd_check_guess(const pd_model *model, const pd_entry *guess, pd_error *error);

/* Parses an expression in the scope `in_motion`. It may depend only on the `allowed` kinds of
 * input. */
pd_status pd_model_expression(pd_model *model, const pd_entry *entry, unsigned allowed,
                              pd_node *node, pd_error *error);

/* Rejects a label (of a body, arm or exit) unless it is a single, short word. */
pd_status pd_check_label(const char *label, pd_location place, pd_error *error);

/* Rejects a model that has nothing to draw. Give the location of the study's `animation` key. */
pd_status pd_expect_drawing(const pd_model *model, pd_location place, pd_error *error);

/* Rejects an entry that is not a list [x, y]. */
pd_status pd_expect_point(const pd_entry *entry, pd_error *error);

#endif
