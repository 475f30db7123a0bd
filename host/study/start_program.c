/* The kernel is kernels/starts/kernel.h followed by the study's start equations as C. Its results
 * have the same bits as those of initialiser.c. */
#include "study/start_program.h"

#include <stdlib.h>

#include "study/initialiser.h"
#include "symbolic/walk.h"

/* With more operations, compiling takes longer than the host needs for millions of starts. */
enum { MOST_OPERATIONS = 4000 };
/* Each device, and each CPU thread, gets its own copy of the listed values. */
enum { MOST_LISTED_VALUES = 1 << 17 };

/* ---- The plan ---- */

/* Translates the expressions at `roots` into instructions, and replaces each root by the number of
 * the cell that holds its value. Input i is the quantity inputs[i].quantity, or quantity i if
 * `inputs` is NULL. Returns false if the instructions do not fit. */
static bool write_formulas(const pd_graph *graph, pd_node *roots, size_t count,
                           const pd_varied *inputs, pd_formulas *formulas)
{
    pd_graph view = *graph; /* a walk that runs out of memory sets the graph's `failed` flag */
    pd_walk walk = pd_walk_from(&view, roots, count);
    pd_node *cell_of = walk.uses;
    const bool fits = !view.failed && walk.count <= PD_MAX_INSTRUCTIONS;
    for (int cell = 0; fits && cell < walk.count; cell++, formulas->count++) {
        const pd_vertex *vertex = &graph->at[walk.order[cell]];
        int *operands = formulas->code[cell].operands;
        formulas->code[cell].operation = (int)vertex->operation;
        formulas->code[cell].number = vertex->value;
        for (int i = 0; i < pd_operations[vertex->operation].operands; i++)
            operands[i] = cell_of[vertex->operand[i]];
        if (vertex->operation == PD_INPUT)
            while ((inputs ? inputs[operands[0]].quantity : operands[0]) != vertex->index)
                operands[0]++;
        cell_of[walk.order[cell]] = cell;
    }
    for (size_t i = 0; fits && i < count; i++)
        roots[i] = cell_of[roots[i]];
    pd_walk_free(&walk);
    return fits;
}

static bool plan_quantities(const pd_study *study, pd_start_plan *plan)
{
    const pd_graph *graph = &study->model->graph;
    const pd_node *values = study->definitions.values;
    const size_t count = study->model->at_start.count;
    pd_node computed[PD_MAX_QUANTITIES], period = study->sample_period;
    size_t computed_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!pd_is(graph, values[i], PD_NUMBER))
            computed[computed_count++] = values[i];
    if (!write_formulas(graph, computed, computed_count, study->ensemble.varied,
                        &plan->definitions))
        return false;
    for (size_t i = 0, next = 0; i < count; i++) {
        plan->quantities[i].value = graph->at[values[i]].value;
        plan->quantities[i].cell = pd_is(graph, values[i], PD_NUMBER) ? -1 : computed[next++];
    }
    return write_formulas(graph, &period, 1, NULL, &plan->strobe);
}

static size_t vector_values(const pd_study *study)
{
    return 2 * (size_t)study->model->coordinate_count * study->vectors.count;
}

static bool plan_ensemble(const pd_study *study, pd_start_plan *plan)
{
    const pd_ensemble *ensemble = &study->ensemble;
    if (ensemble->varied_count > PD_MAX_VARIED)
        return false;
    plan->per_cell = ensemble->per_cell;
    plan->axis_count = (int)ensemble->axis_count;
    plan->varied_count = (int)ensemble->varied_count;
    uint64_t listed = 0;
    for (size_t i = 0; i < ensemble->varied_count; i++) {
        const pd_varied *varied = &ensemble->varied[i];
        plan->varied[i] = (pd_varied_quantity){pd_distribution_of(ensemble, varied),
                                               vector_values(study) + listed,
                                               pd_is_reflected(varied, study->model)};
        listed += varied->spread == PD_VALUES ? varied->count : 0;
    }
    return listed <= MOST_LISTED_VALUES;
}

/* Writes a pd_start_plan, the initial tangent vectors and the listed values. Returns false if the
 * study exceeds the plan's room. */
static bool write_plan(const pd_pass *pass, pd_text *bytes)
{
    const pd_study *study = pass->study;
    const pd_ensemble *ensemble = &study->ensemble;
    pd_start_plan plan = {.rules = pd_start_rules_of(pass)};
    if (!plan_ensemble(study, &plan) || !plan_quantities(study, &plan))
        return false;
    pd_text_add_bytes(bytes, &plan, sizeof plan);
    if (study->vectors.count)
        pd_text_add_bytes(bytes, study->vectors.start, vector_values(study) * sizeof(double));
    for (const pd_varied *at = ensemble->varied; at < ensemble->varied + ensemble->varied_count;
         at++)
        for (uint64_t i = 0; at->spread == PD_VALUES && i < at->count; i++)
            pd_text_add_bytes(bytes, &at->values[i * at->stride], sizeof(double));
    return true;
}

/* ---- The source, which does the same operations as a tape, and so fuses none ---- */

/* Adding 0.0 to an input turns -0 into 0, as a tape does. */
static void write_leaf(const pd_vertex *vertex, pd_text *source)
{
    static const char *const arrays[PD_INPUT_KINDS] = {[PD_QUANTITY] = "quantities",
                                                       [PD_COORDINATE] = "q",
                                                       [PD_MOMENTUM] = "p",
                                                       [PD_MODE] = "modes"};
    const double value = vertex->value;
    if (vertex->operation == PD_NUMBER)
        pd_text_add(source, isfinite(value) ? pd_hexadecimal(value).text
                            : isnan(value)  ? "NAN"
                            : value > 0     ? "INFINITY"
                                            : "-INFINITY");
    else if (vertex->kind == PD_TIME)
        pd_text_add(source, "state->time + 0.0");
    else
        pd_text_print(source, "state->%s[%d] + 0.0", arrays[vertex->kind], vertex->index);
}

static void write_operation(const pd_vertex *vertex, const int *x, pd_text *source)
{
    const pd_operation operation = vertex->operation;
    if (operation <= PD_INPUT)
        write_leaf(vertex, source);
    else if (operation <= PD_DIV)
        pd_text_print(source, "x%d %s x%d", x[0], pd_operations[operation].name, x[1]);
    else if (operation == PD_NEG)
        pd_text_print(source, "-x%d", x[0]);
    else if (operation == PD_ABS)
        pd_text_print(source, "fabs(x%d)", x[0]);
    else if (operation == PD_SIN || operation == PD_COS)
        pd_text_print(source, "%s%d", pd_operations[operation].name, x[0]);
    else
        pd_text_print(source, "pd_operate((pd_operation)%d, x%d, x%d, x%d)", operation, x[0], x[1],
                      x[2]);
}

/* Writes pd_evaluate_<name>, and returns its number of operations. Its variables are numbered in
 * order of appearance, so that the text does not depend on what else the graph holds. */
static size_t write_function(pd_graph *graph, const char *name, const pd_node *roots, size_t count,
                             pd_text *source)
{
    pd_walk walk = pd_walk_from(graph, roots, count);
    pd_node *number_of = walk.uses;
    bool *has_sine = pd_per_node(graph, sizeof *has_sine);
    pd_text_print(source, "\n__attribute__((noinline)) PD_STATE_FUNCTION(pd_evaluate_%s)\n{\n",
                  name);
    for (int i = 0; has_sine && i < walk.count; i++) {
        const pd_vertex *vertex = &graph->at[walk.order[i]];
        int x[3] = {0};
        for (int j = 0; j < pd_operations[vertex->operation].operands; j++)
            x[j] = number_of[vertex->operand[j]];
        if ((vertex->operation == PD_SIN || vertex->operation == PD_COS) && !has_sine[x[0]]) {
            has_sine[x[0]] = true;
            pd_text_print(source, "    PD_SINE_AND_COSINE(%d);\n", x[0]);
        }
        pd_text_print(source, "    const double x%d = ", number_of[walk.order[i]] = i);
        write_operation(vertex, x, source);
        pd_text_add(source, ";\n");
    }
    for (size_t i = 0; has_sine && i < count; i++)
        pd_text_print(source, "    out[%zu] = x%d;\n", i, number_of[roots[i]]);
    pd_text_add(source, "}\n");
    const size_t operations = (size_t)walk.count;
    free(has_sine);
    pd_walk_free(&walk);
    return operations;
}

static bool has_rare_operation(const pd_graph *graph)
{
    for (pd_node node = 0; node < graph->count; node++)
        if (graph->at[node].operation >= PD_SINH && graph->at[node].operation <= PD_CBRT)
            return true;
    return false;
}

/* Returns false if the kernel is too large to be worth compiling. */
static bool write_source(const pd_pass *pass, pd_text *source)
{
    const pd_study *study = pass->study;
    pd_graph graph =
        study->model->graph; /* a shallow copy, whose `failed` flag the walks may set */
    const pd_start_equations *equations = &study->start_equations;
    const pd_dynamics *dynamics = &study->model->dynamics;
    const size_t n = (size_t)dynamics->count, switches = (size_t)dynamics->switches.count;
    pd_define(source, "PARAMETER_COUNT", (size_t)study->model->parameter_count);
    pd_define(source, "COORDINATES", n);
    pd_define(source, "SWITCHES", switches);
    pd_define(source, "EVENTS", study->event_count);
    pd_define(source, "CONSTANTS", pass->code.constant_count);
    pd_define(source, "VECTORS", study->vectors.count);
    pd_define_floors(source, &graph, &dynamics->switches);
    if (!has_rare_operation(&graph))
        pd_define(source, "WITHOUT_RARE_OPERATIONS", 1);
    pd_text_add(source, "#include \"starts/kernel.h\"\n");

    size_t operations =
        write_function(&graph, "mechanics", equations->mechanics, 2 + 2 * n, source);
    operations += write_function(&graph, "switches", dynamics->switches.function, switches, source);
    operations += write_function(&graph, "inverse_mass", equations->inverse_mass, n * n, source);
    operations += write_function(&graph, "derived", pass->derived, pass->derived_count, source);
    source->failed |= graph.failed;
    return operations <= MOST_OPERATIONS;
}

pd_status pd_start_source_write(const pd_pass *pass, pd_text *source, pd_error *error)
{
    const bool suits = pass->study->model->dynamics.constraints.count == 0 &&
                       !pass->study->ensemble.shell && write_source(pass, source);
    const bool failed = source->failed;
    if (!suits || failed)
        pd_text_free(source);
    return failed ? pd_out_of_memory(error) : PD_OK;
}

pd_status pd_start_program_write(const pd_pass *pass, pd_start_program *program, pd_error *error)
{
    if (write_plan(pass, &program->plan))
        PD_TRY(pd_start_source_write(pass, &program->source, error));
    return program->plan.failed ? pd_out_of_memory(error) : PD_OK;
}

void pd_start_program_free(pd_start_program *program)
{
    pd_text_free(&program->source);
    pd_text_free(&program->plan);
}
