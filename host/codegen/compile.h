/* Generates a model's part of the kernel source: the functions and macros of
 * kernels/system/model.h. */
#ifndef PD_CODEGEN_COMPILE_H
#define PD_CODEGEN_COMPILE_H

#include "codegen/observables.h"
#include "model/model.h"

enum { PD_MAX_KERNEL_OPERATIONS = 100000 };

/* What a study needs from the model. The nodes are expressions in the coordinates, the momenta and
 * the time. */
typedef struct {
    bool may_transform, carries_vectors;
    bool may_mix_precisions, may_vary;
    double start_time; /* the kernels' clock counts from here */
    bool is_backward;
    const pd_node *events, *outputs;
    size_t event_count, output_count;
    pd_observables observables;
} pd_code_request;

typedef struct {
    pd_text definitions, functions; /* the macros, and the pd_model_ functions */
    const pd_node *constants;       /* in the model's arena; evaluated once per member */
    size_t constant_count;
    size_t node_value_count; /* the results of pd_model_at_node */
    bool transformed, has_energy_factor;
    bool has_single_model; /* the functions of kernels/system/single_model.h */
    size_t operations;     /* in one evaluation of the flow */
} pd_model_code;

pd_status pd_model_compile(pd_model *model, const pd_code_request *request, pd_model_code *code,
                           pd_error *error);
void pd_model_code_free(pd_model_code *code);

/* Appends "#define PD_name value". */
void pd_define(pd_text *text, const char *name, size_t value);
/* Defines the sets of kernels/system/floors.h. */
void pd_define_floors(pd_text *text, const pd_graph *graph, const pd_switches *switches);

#endif
