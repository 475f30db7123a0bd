#include "codegen/emit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codegen/instruction_table.h"
#include "symbolic/walk.h"

/* A CPU interprets a function with more operations than this, unless the function is evaluated in
 * every stage of an optimised build. */
enum { MOST_COMPILED_OPERATIONS = 2000 };

static pd_node_table new_table(pd_graph *graph)
{
    return (pd_node_table){pd_per_node(graph, sizeof(pd_node)), 0, pd_per_node(graph, sizeof(int))};
}

/* The node's index in the table, to which it is added if need be. */
static int index_in(pd_node_table *table, pd_node node)
{
    if (table->position[node] == 0) {
        table->nodes[table->count++] = node;
        table->position[node] = table->count;
    }
    return table->position[node] - 1;
}

void pd_emitter_init(pd_emitter *emitter, pd_graph *graph, int coordinate_count,
                     const pd_drives *drives, pd_text *text)
{
    *emitter = (pd_emitter){
        graph, coordinate_count, new_table(graph), new_table(graph), text, drives, false};
}

void pd_emitter_free(pd_emitter *emitter)
{
    free(emitter->constants.nodes);
    free(emitter->constants.position);
    free(emitter->cached.nodes);
    free(emitter->cached.position);
}

static pd_node unsigned_node(const pd_graph *graph, pd_node node)
{
    return pd_is(graph, node, PD_NEG) ? graph->at[node].operand[0] : node;
}

/* ---- The position-dependent cache ---- */

static bool is_shared(const pd_graph *graph, const pd_walk walks[2], pd_node node)
{
    return walks[0].uses[node] && walks[1].uses[node] &&
           !pd_depends(graph, node, PD_ON(PD_MOMENTUM));
}

static void keep_if_shared(pd_emitter *emitter, const pd_walk walks[2], pd_node node)
{
    node = unsigned_node(emitter->graph, node);
    if (is_shared(emitter->graph, walks, node) && pd_is_computed(emitter->graph, node))
        index_in(&emitter->cached, node);
}

void pd_choose_cached(pd_emitter *emitter, const pd_node *dq, const pd_node *dp, size_t count)
{
    pd_graph *graph = emitter->graph;
    pd_walk walks[2] = {pd_walk_from(graph, dq, count), pd_walk_from(graph, dp, count)};
    for (int side = 0; side < 2 && !graph->failed; side++) {
        for (size_t i = 0; i < count; i++)
            keep_if_shared(emitter, walks, (side ? dp : dq)[i]);
        for (pd_node i = 0; i < walks[side].count; i++) {
            const pd_node user = walks[side].order[i];
            for (int j = 0; j < 3 && !is_shared(graph, walks, user); j++)
                keep_if_shared(emitter, walks, graph->at[user].operand[j]);
        }
    }
    pd_walk_free(&walks[0]);
    pd_walk_free(&walks[1]);
}

/* ---- One function ---- */

typedef struct {
    pd_node at[3];
    int count;
} operand_list;

typedef struct {
    pd_emitter *emitter;
    const pd_graph *graph;
    pd_text *text;
    bool reads_cache, may_absorb;
    int *uses;              /* by node, within this function */
    int *local;             /* by node: the number of its variable, or -1 if it is fused */
    operand_list *operands; /* if not NULL, values are noted here and written as a, b and c */
} function_writer;

/* Whether the function computes the node itself, rather than reading it from an array. */
static bool is_variable(const function_writer *w, pd_node node)
{
    return pd_is_computed(w->graph, node) && !(w->reads_cache && w->emitter->cached.position[node]);
}

/* Most of a function's text is such pieces, and printf would take a fifth of the time
 * that loading a study takes. */
static void write_numbered(pd_text *text, const char *before, int number, const char *after)
{
    char digits[16], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    pd_text_add(text, before);
    pd_text_add_bytes(text, first, (size_t)(digits + sizeof digits - first));
    pd_text_add(text, after);
}

static void write_value(const function_writer *w, pd_node signed_node, bool negate);

static void write_drive_phase(const function_writer *w, int drive)
{
    pd_text_add(w->text, "pd_drive_phase(config, ");
    write_value(w, w->emitter->drives->at[drive].high, false);
    pd_text_add(w->text, ", ");
    write_value(w, w->emitter->drives->at[drive].low, false);
    pd_text_add(w->text, ")");
}

static void write_input(const function_writer *w, const pd_vertex *input)
{
    static const char *const arrays[PD_INPUT_KINDS] = {
        [PD_COORDINATE] = "config->q", [PD_MOMENTUM] = "p",        [PD_MODE] = "params->mode",
        [PD_TURNS] = "params->turns",  [PD_SINE] = "config->sine", [PD_COSINE] = "config->cosine",
        [PD_VARIATION] = "p",
    };
    const int offset = input->kind == PD_VARIATION ? w->emitter->coordinate_count : 0;
    if (arrays[input->kind])
        pd_text_print(w->text, "%s[%d]", arrays[input->kind], offset + input->index);
    else if (input->kind == PD_TIME && input->index > 0)
        write_drive_phase(w, input->index - 1);
    else
        pd_text_add(w->text, input->kind == PD_TIME     ? "config->t"
                             : input->kind == PD_WEIGHT ? "config->weight"
                                                        : "params->initial_energy");
}

static void write_value(const function_writer *w, pd_node signed_node, bool negate)
{
    const pd_node node = unsigned_node(w->graph, signed_node);
    const pd_vertex *vertex = &w->graph->at[node];
    pd_text_add(w->text, negate != (node != signed_node) ? "-" : "");
    if (w->operands) {
        pd_text_print(w->text, "%c", "abc"[w->operands->count]);
        w->operands->at[w->operands->count++] = node;
    } else if (vertex->operation == PD_NUMBER && !isfinite(vertex->value))
        pd_text_add(w->text, "pd_splat(PD_NAN)");
    else if (vertex->operation == PD_NUMBER && w->emitter->is_single)
        pd_text_print(w->text, "pd_single_constant(%s)", pd_hexadecimal(vertex->value).text);
    else if (vertex->operation == PD_NUMBER)
        pd_text_print(w->text, "pd_splat(PD_REAL(%s))", pd_hexadecimal(vertex->value).text);
    else if (!pd_depends(w->graph, node, PD_MOVING))
        write_numbered(w->text, "params->constants[", index_in(&w->emitter->constants, node), "]");
    else if (vertex->operation == PD_INPUT)
        write_input(w, vertex);
    else if (is_variable(w, node))
        write_numbered(w->text, "x", w->local[node], "");
    else
        write_numbered(w->text, "config->cache[", index_in(&w->emitter->cached, node), "]");
}

/* Which operand of a sum to fuse into an fma: a product with no other use. Returns -1 if there is
 * none. */
static int fused_operand(const function_writer *w, pd_node node)
{
    if (!pd_is(w->graph, node, PD_ADD) && !pd_is(w->graph, node, PD_SUB))
        return -1;
    for (int i = 1; i >= 0; i--) {
        const pd_node operand = w->graph->at[node].operand[i];
        if (pd_is(w->graph, operand, PD_MUL) && is_variable(w, operand) && w->uses[operand] == 1)
            return i;
    }
    return -1;
}

/* Bit i of `negated` negates operand i. */
static void write_call(const function_writer *w, const char *name, const pd_node *operand,
                       int count, unsigned negated)
{
    pd_text_add(w->text, w->emitter->is_single ? "pd_single_" : "pd_");
    pd_text_add(w->text, name);
    pd_text_add(w->text, "(");
    for (int i = 0; i < count; i++) {
        write_value(w, operand[i], negated >> i & 1);
        pd_text_add(w->text, i + 1 == count ? ")" : ", ");
    }
}

/* Writes a b + c, with a sign on either term. */
static void write_fused(const function_writer *w, pd_node node, bool negate)
{
    const pd_vertex *vertex = &w->graph->at[node];
    const int fused = fused_operand(w, node);
    const pd_node *factor = w->graph->at[vertex->operand[fused]].operand;
    const pd_node operand[] = {factor[0], factor[1], vertex->operand[1 - fused]};
    const bool subtracts = vertex->operation == PD_SUB;
    write_call(w, (subtracts && fused == 1) != negate ? "fused_negated" : "fused", operand, 3,
               (subtracts && fused == 0) != negate ? 4U : 0);
}

static void write_operation(const function_writer *w, pd_node node)
{
    const pd_vertex *vertex = &w->graph->at[node];
    const pd_operation_info *info = &pd_operations[vertex->operation];
    if (fused_operand(w, node) >= 0) {
        write_fused(w, node, false);
    } else if (vertex->operation <= PD_DIV) {
        write_value(w, vertex->operand[0], false);
        pd_text_print(w->text, " %s ", info->name);
        write_value(w, vertex->operand[1], false);
    } else {
        write_call(w, info->name, vertex->operand, info->operands, 0);
    }
}

/* Counts each node's uses from the roots down, without looking inside constants and cached values.
 * Then marks the fused products, which need no variable. */
static void count_uses(function_writer *w, const pd_walk *walk, const pd_node *roots, size_t count)
{
    for (size_t i = 0; i < count; i++)
        w->uses[unsigned_node(w->graph, roots[i])]++;
    for (pd_node i = walk->count - 1; i >= 0; i--) {
        const pd_node node = walk->order[i];
        for (int j = 0; j < 3 && w->uses[node] && is_variable(w, node); j++)
            w->uses[unsigned_node(w->graph, w->graph->at[node].operand[j])]++;
    }
    for (pd_node i = 0; i < walk->count; i++) {
        const pd_node node = walk->order[i];
        const int fused = w->uses[node] && is_variable(w, node) ? fused_operand(w, node) : -1;
        if (fused >= 0)
            w->local[w->graph->at[node].operand[fused]] = -1;
    }
}

static bool is_statement(const function_writer *w, pd_node node)
{
    return w->uses[node] && is_variable(w, node) && w->local[node] >= 0;
}

/* Whether a root is the negative of a fused sum that has no other use. Writing that sum with
 * opposite signs saves the negation. */
static bool absorbs_negation(const function_writer *w, pd_node root)
{
    const pd_node node = unsigned_node(w->graph, root);
    return node != root && w->uses[node] == 1 && is_variable(w, node) &&
           fused_operand(w, node) >= 0;
}

static void write_body(function_writer *w, const pd_walk *walk, const pd_node *roots, size_t count)
{
    int variables = 0;
    for (pd_node i = 0; i < walk->count; i++) {
        const pd_node node = walk->order[i];
        if (!is_statement(w, node))
            continue;
        w->local[node] = variables++;
        write_numbered(w->text, w->emitter->is_single ? "    const single x" : "    const real x",
                       w->local[node], " = ");
        write_operation(w, node);
        pd_text_add(w->text, ";\n");
    }
    for (size_t i = 0; i < count; i++) {
        pd_text_print(w->text, "    out[%zu] = ", i);
        if (w->may_absorb && absorbs_negation(w, roots[i]))
            write_fused(w, unsigned_node(w->graph, roots[i]), true);
        else
            write_value(w, roots[i], false);
        pd_text_add(w->text, ";\n");
    }
}

/* ---- The same function as a table ---- */

/* The cell of a node, where `cells` counts from 1. Any node but a statement gets one at its first
 * use. */
static int cell_of(const function_writer *w, pd_instruction_table *table, int *cells, pd_node node)
{
    if (cells[node] == 0) {
        pd_text expression = {0};
        function_writer leaf = *w;
        leaf.text = &expression;
        write_value(&leaf, node, false);
        cells[node] = 1 + pd_table_add_input(table, pd_text_string(&expression));
        w->text->failed |= expression.failed;
        pd_text_free(&expression);
    }
    return cells[node] - 1;
}

/* `uses` counts down, so that a cell is released after its last use. */
static void tabulate_statement(const function_writer *w, pd_instruction_table *table, int *cells,
                               int *uses, pd_node node)
{
    pd_text form = {0};
    operand_list operands = {0};
    function_writer abstract = *w;
    abstract.text = &form;
    abstract.operands = &operands;
    write_operation(&abstract, node);
    int from[3] = {0};
    for (int i = 0; i < operands.count; i++) {
        from[i] = cell_of(w, table, cells, operands.at[i]);
        if (is_variable(w, operands.at[i]) && --uses[operands.at[i]] == 0)
            pd_table_release(table, from[i]);
    }
    cells[node] = 1 + pd_table_add_instruction(table, pd_text_string(&form), from);
    w->text->failed |= form.failed;
    pd_text_free(&form);
}

static void write_table(const function_writer *w, const pd_walk *walk, const pd_node *roots,
                        size_t count)
{
    pd_graph *graph = w->emitter->graph;
    pd_instruction_table table = {0};
    int *cells = pd_per_node(graph, sizeof *cells), *uses = pd_per_node(graph, sizeof *uses);
    if (cells && uses) {
        memcpy(uses, w->uses, (size_t)graph->count * sizeof *uses);
        for (pd_node i = 0; i < walk->count; i++)
            if (is_statement(w, walk->order[i]))
                tabulate_statement(w, &table, cells, uses, walk->order[i]);
        for (size_t i = 0; i < count; i++) {
            const pd_node node = unsigned_node(graph, roots[i]);
            pd_table_add_output(&table, i, cell_of(w, &table, cells, node), node != roots[i]);
        }
    }
    pd_table_finish(&table, w->text);
    free(cells);
    free(uses);
}

/* Writes both forms if the function is to be interpreted, since the tables would not fit in a GPU's
 * constant memory. They must agree in the sign of a zero too, so no negation is absorbed then. */
static void write_function(function_writer *w, const pd_walk *walk, const pd_node *roots,
                           size_t count, bool is_hot)
{
    count_uses(w, walk, roots, count);
    size_t operations = 0;
    for (pd_node i = 0; i < walk->count; i++)
        operations += is_statement(w, walk->order[i]);
    const bool is_interpreted = operations > MOST_COMPILED_OPERATIONS;
    w->may_absorb = !is_interpreted;
    if (is_interpreted) {
        pd_text_add(w->text, is_hot ? "#ifdef PD_QUICK_BUILD\n" : "#if PD_IN_C\n");
        write_table(w, walk, roots, count);
        pd_text_add(w->text, "#else\n");
    }
    write_body(w, walk, roots, count);
    pd_text_add(w->text, is_interpreted ? "#endif\n" : "");
}

void pd_emit_function(pd_emitter *emitter, const char *name, const pd_node *roots, size_t count,
                      unsigned traits)
{
    pd_graph *graph = emitter->graph;
    pd_walk walk = pd_walk_from(graph, roots, count);
    int *uses = pd_per_node(graph, sizeof *uses), *local = pd_per_node(graph, sizeof *local);
    function_writer w = {emitter,      graph,         emitter->text, traits & PD_READS_CACHE,
                         .uses = uses, .local = local};
    pd_text_print(w.text,
                  emitter->is_single
                      ? "\nPD_MODEL PD_SINGLE_MODEL_FUNCTION(pd_single_model_%s)\n{\n"
                      : "\nPD_MODEL PD_MODEL_FUNCTION(pd_model_%s)\n{\n",
                  name);
    if (uses && local)
        write_function(&w, &walk, roots, count, traits & PD_IN_EVERY_STAGE);
    pd_text_add(w.text, "}\n");
    free(uses);
    free(local);
    pd_walk_free(&walk);
}
