/* Reads a first-order system: `variables` and their `equations`. */
#include "model/read.h"

#include "input/fields.h"

pd_status pd_read_kind_of_system(pd_model *model, const pd_entry *root, pd_error *error)
{
    static const char *const mechanical[] = {
        "coordinates", "momenta",     "hamiltonian", "lagrangian", "bodies", "gravity", "potential",
        "forces",      "constraints", "contacts",    "guess",      "clock",  NULL};
    const pd_entry *variables = pd_field(root, "variables"),
                   *equations = pd_field(root, "equations");
    if (!variables && !equations)
        return PD_OK;
    for (size_t i = 0; i < root->count; i++)
        if (pd_keyword_among(root->children[i]->key, mechanical))
            return pd_bad_input(
                error, root->children[i]->key_place,
                "'%s' belongs to a mechanism, and '%s' to a first-order system, which "
                "has only 'variables' and their 'equations'; keep to one kind",
                root->children[i]->key, variables ? "variables" : "equations");
    if (!variables || !equations)
        return pd_bad_input(
            error, (variables ? variables : equations)->key_place,
            "a first-order system needs both 'variables: [x, y]' and 'equations: {x: y, y: -x}'");
    model->dynamics.is_first_order = true;
    model->formulation = equations;
    return PD_OK;
}

static pd_status read_equation(pd_model *model, const pd_entry *entry, uint32_t *given,
                               pd_error *error)
{
    pd_dynamics *dynamics = &model->dynamics;
    int quantity = pd_scope_find(&model->at_start, entry->key);
    if (quantity >= 0 && model->quantities[quantity].kind == PD_RATE)
        return pd_bad_input(
            error, entry->key_place, "an equation is named by its variable; write '%s' for '%s'",
            pd_name_of(model, PD_COORDINATE, model->quantities[quantity].coordinate), entry->key);
    PD_TRY(pd_find_quantity(model, entry, PD_ON(PD_COORDINATE), &quantity, error));
    const int k = model->quantities[quantity].coordinate;
    pd_node rate = PD_ZERO;
    PD_TRY(pd_model_expression(model, entry, ~0U, &rate, error));
    if (pd_depends(&model->graph, rate, PD_ON(PD_RATE)))
        return pd_bad_input(
            error, entry->place,
            "the equation of %s uses a rate; write that rate's own formula in its place, "
            "or name the formula under 'let'",
            entry->key);
    dynamics->physical.dq[k] = pd_freeze_branches(&model->graph, rate, &dynamics->switches);
    *given |= UINT32_C(1) << k;
    if (dynamics->switches.too_many)
        return pd_bad_input(
            error, entry->place,
            "the model has more than %d different conditions in if, abs, min, max and the like",
            PD_MAX_SWITCHES);
    return pd_check_graph(model, error);
}

pd_status pd_read_equations(pd_model *model, const pd_entry *root, pd_error *error)
{
    const pd_entry *equations = pd_field(root, "equations");
    model->dynamics = (pd_dynamics){.count = model->coordinate_count,
                                    .physical.dt = PD_ONE,
                                    .potential = PD_NO_NODE,
                                    .is_first_order = true,
                                    .has_velocity_forces = true};
    PD_TRY(pd_expect(equations, PD_MAPPING, "{x: y, y: -x}", error));
    uint32_t given = 0;
    for (size_t i = 0; i < equations->count; i++)
        PD_TRY(read_equation(model, equations->children[i], &given, error));
    for (int k = 0; k < model->coordinate_count; k++)
        if (!(given >> k & 1))
            return pd_bad_input(
                error, equations->key_place,
                "%s has no equation; give its rate of change, or make it a parameter",
                pd_name_of(model, PD_COORDINATE, k));
    return PD_OK;
}
