/* Reads a model's mechanics and derives its equations of motion. The file states one of three
 * formulations (`hamiltonian`, `lagrangian` or `bodies`), and may add `forces`, `constraints`,
 * `contacts` and a `clock`. */
#include "model/read.h"

#include <string.h>

#include "input/fields.h"
#include "model/constraints.h"

typedef struct {
    pd_model *model;
    pd_graph *graph;
    pd_mechanics mechanics;
    pd_error *error;
} mechanics_reader;

/* Reads an expression in the `allowed` kinds of input, and freezes its branches. A NULL entry gives
 * 0. */
static pd_status read_smooth(mechanics_reader *r, const pd_entry *entry, unsigned allowed,
                             pd_node *node)
{
    *node = PD_ZERO;
    if (!entry)
        return PD_OK;
    PD_TRY(pd_model_expression(r->model, entry, allowed, node, r->error));
    *node = pd_freeze_branches(r->graph, *node, &r->mechanics.switches);
    if (r->mechanics.switches.too_many)
        return pd_bad_input(
            r->error, entry->place,
            "the model has more than %d different conditions in if, abs, min, max and the like",
            PD_MAX_SWITCHES);
    return pd_check_graph(r->model, r->error);
}

/* ---- The formulation and the forces ---- */

static pd_status read_inertia(mechanics_reader *r, const pd_entry *entry, pd_node *inertia)
{
    PD_TRY(read_smooth(r, entry, PD_OF_CONFIGURATION, inertia));
    const pd_vertex *vertex = &r->graph->at[*inertia];
    if (vertex->operation == PD_NUMBER && vertex->value < 0)
        return pd_bad_input(r->error, entry->place, "%s is %s; it cannot be negative", entry->key,
                            pd_number(vertex->value).text);
    return PD_OK;
}

static pd_status check_body(const pd_entry *body, pd_error *error)
{
    static const char *const keys[] = {"mass", "at", "inertia", "angle", NULL};
    PD_TRY(pd_check_label(body->key, body->key_place, error));
    PD_TRY(pd_expect(body, PD_MAPPING, "{mass: m, at: [x, y]}", error));
    PD_TRY(pd_expect_keys(body, keys, error));
    if (!pd_field(body, "mass") || !pd_field(body, "at"))
        return pd_bad_input(error, body->key_place,
                            "the body '%s' needs 'mass' and 'at', as in {mass: m, at: [x, y]}",
                            body->key);
    if (pd_field(body, "inertia") && !pd_field(body, "angle"))
        return pd_bad_input(error, body->key_place,
                            "the body '%s' has an 'inertia' but no 'angle'; say how it is turned",
                            body->key);
    return pd_expect_point(pd_field(body, "at"), error);
}

/* Adds a body to the Lagrangian: mass (x_dot^2 + y_dot^2) / 2 + inertia angle_dot^2 / 2 - mass g y.
 */
static pd_status read_body(mechanics_reader *r, const pd_entry *body, pd_node gravity)
{
    PD_TRY(check_body(body, r->error));
    pd_node mass, inertia, x, y, angle;
    PD_TRY(read_inertia(r, pd_field(body, "mass"), &mass));
    PD_TRY(read_inertia(r, pd_field(body, "inertia"), &inertia));
    PD_TRY(read_smooth(r, pd_field(body, "at")->children[0], PD_OF_CONFIGURATION, &x));
    PD_TRY(read_smooth(r, pd_field(body, "at")->children[1], PD_OF_CONFIGURATION, &y));
    PD_TRY(read_smooth(r, pd_field(body, "angle"), PD_OF_CONFIGURATION, &angle));
    pd_add_inertia(r->graph, mass, x, &r->mechanics);
    pd_add_inertia(r->graph, mass, y, &r->mechanics);
    pd_add_inertia(r->graph, inertia, angle, &r->mechanics);
    r->mechanics.potential =
        pd_add_product(r->graph, r->mechanics.potential, pd_mul(r->graph, mass, gravity), y);
    return PD_OK;
}

static pd_status read_bodies(mechanics_reader *r, const pd_entry *root)
{
    const pd_entry *bodies = r->model->formulation;
    PD_TRY(pd_expect(bodies, PD_MAPPING, "{bob: {mass: m, at: [x, y]}}", r->error));
    if (bodies->count == 0 || bodies->count > PD_MAX_BODIES)
        return pd_bad_input(r->error, bodies->key_place, "there are %zu bodies; give from 1 to %d",
                            bodies->count, PD_MAX_BODIES);
    pd_node gravity;
    PD_TRY(
        read_smooth(r, pd_field(root, "gravity"), PD_ON(PD_QUANTITY) | PD_ON(PD_TIME), &gravity));
    PD_TRY(
        read_smooth(r, pd_field(root, "potential"), PD_OF_CONFIGURATION, &r->mechanics.potential));
    for (size_t i = 0; i < bodies->count; i++)
        PD_TRY(read_body(r, bodies->children[i], gravity));
    return PD_OK;
}

static pd_status read_lagrangian(mechanics_reader *r)
{
    pd_node lagrangian;
    PD_TRY(
        read_smooth(r, r->model->formulation, PD_OF_CONFIGURATION | PD_ON(PD_RATE), &lagrangian));
    bool quadratic = pd_split_lagrangian(r->graph, lagrangian, &r->mechanics);
    for (int i = 0; i < r->mechanics.switches.count; i++)
        quadratic &= !pd_depends(r->graph, r->mechanics.switches.function[i], PD_ON(PD_RATE));
    if (!quadratic)
        return pd_bad_input(
            r->error, r->model->formulation->place,
            "the Lagrangian is not quadratic in the rates; only products of up to two "
            "rates may appear, so give this system as a 'hamiltonian' instead");
    return PD_OK;
}

static pd_status find_formulation(mechanics_reader *r, const pd_entry *root)
{
    static const char *const formulations[] = {"hamiltonian", "lagrangian", "bodies", NULL};
    static const char *const with_bodies[] = {"gravity", "potential", NULL};
    for (size_t i = 0; i < root->count; i++) {
        const pd_entry *entry = root->children[i];
        if (pd_keyword_among(entry->key, with_bodies) && !pd_field(root, "bodies"))
            return pd_bad_input(r->error, entry->key_place,
                                "'%s' goes only with 'bodies'; write it into the Lagrangian or the "
                                "Hamiltonian",
                                entry->key);
        if (!pd_keyword_among(entry->key, formulations))
            continue;
        if (r->model->formulation)
            return pd_bad_input(r->error, entry->key_place,
                                "the model has both '%s' and '%s'; keep one",
                                r->model->formulation->key, entry->key);
        r->model->formulation = entry;
    }
    if (!r->model->formulation)
        return pd_bad_input(
            r->error, root->place,
            "the model has no dynamics; add 'bodies', 'lagrangian' or 'hamiltonian'");
    return PD_OK;
}

static pd_status read_forces(mechanics_reader *r, const pd_entry *forces)
{
    PD_TRY(pd_expect(forces, PD_MAPPING, "{theta: -c*theta_dot}", r->error));
    for (size_t i = 0; forces && i < forces->count; i++) {
        int quantity = 0;
        PD_TRY(pd_find_quantity(r->model, forces->children[i], PD_ON(PD_COORDINATE), &quantity,
                                r->error));
        PD_TRY(read_smooth(r, forces->children[i], PD_OF_CONFIGURATION | PD_OF_STATE,
                           &r->mechanics.force[r->model->quantities[quantity].coordinate]));
    }
    return PD_OK;
}

/* ---- Constraints and contacts ---- */

/* Reads an expression that may hold the rates, but only to the first power. */
static pd_status read_affine(mechanics_reader *r, const pd_entry *entry, const char *name,
                             pd_node *node)
{
    const pd_switches *switches = &r->mechanics.switches;
    const int known = switches->count, n = r->model->coordinate_count;
    pd_node written = PD_ZERO, slopes[PD_MAX_COORDINATES];
    PD_TRY(read_smooth(r, entry, PD_OF_CONFIGURATION | PD_ON(PD_RATE), node));
    PD_TRY(pd_model_expression(r->model, entry, ~0U, &written, r->error));
    pd_partials(r->graph, written, PD_RATE, n, slopes);
    bool is_affine = true;
    for (int k = 0; k < n; k++)
        is_affine &= !pd_depends(r->graph, slopes[k], PD_ON(PD_RATE));
    for (int j = known; j < switches->count; j++)
        is_affine &= !pd_depends(r->graph, switches->function[j], PD_ON(PD_RATE));
    return is_affine ? PD_OK
                     : pd_bad_input(r->error, entry->place,
                                    "'%s' is not linear in the rates; write it as a sum of rates "
                                    "times functions of the coordinates, as in x_dot - r*a_dot",
                                    name);
}

/* Appends a bilateral constraint or a contact. The key of `named` is its name; `value` holds g. */
static pd_status add_constraint(mechanics_reader *r, const pd_entry *named, const pd_entry *value)
{
    pd_constraints *constraints = &r->mechanics.constraints;
    if (constraints->count == PD_MAX_CONSTRAINTS)
        return pd_bad_input(r->error, named->key_place,
                            "the model has more than %d constraints and contacts",
                            PD_MAX_CONSTRAINTS);
    const int number = constraints->count;
    pd_node *node = &constraints->value[number];
    r->model->constraints[constraints->count++] = named;
    PD_TRY(pd_check_label(named->key, named->key_place, r->error));
    if (value->kind == PD_SCALAR && strpbrk(value->text, "<>") && !pd_may_branch(value->text))
        return pd_bad_input(
            r->error, value->place,
            "a gap or a constraint is an expression, and no condition; for 'a >= b' "
            "write a contact with the gap 'a - b'");
    PD_TRY(named == value ? read_affine(r, value, named->key, node)
                          : read_smooth(r, value, PD_OF_CONFIGURATION, node));
    if (pd_depends(r->graph, *node, PD_ON(PD_RATE))) {
        constraints->rolling |= UINT64_C(1) << number;
        constraints->velocity[number] = *node;
        *node = PD_ZERO;
        return PD_OK;
    }
    if (!pd_depends(r->graph, *node, PD_ON(PD_COORDINATE)))
        return pd_bad_input(r->error, value->place,
                            "'%s' depends on no coordinate, so it could hold nothing back",
                            named->key);
    return PD_OK;
}

/* Leaves *coefficient as it is if the contact lacks the key. */
static pd_status read_coefficient(mechanics_reader *r, const pd_entry *contact, const char *key,
                                  pd_node *coefficient)
{
    const pd_entry *entry = pd_field(contact, key);
    if (!entry)
        return PD_OK;
    PD_TRY(pd_model_expression(r->model, entry, ~0U, coefficient, r->error));
    if (pd_depends(r->graph, *coefficient, PD_MOVING))
        return pd_bad_input(r->error, entry->place,
                            "the %s of '%s' depends on the motion; use only parameters", key,
                            contact->key);
    return PD_OK;
}

static pd_status read_friction(mechanics_reader *r, const pd_entry *contact, int number)
{
    pd_constraints *constraints = &r->mechanics.constraints;
    const pd_entry *slip = pd_field(contact, "slip");
    if (!slip != !pd_field(contact, "friction"))
        return pd_bad_input(r->error, contact->key_place,
                            "the contact '%s' needs both a 'friction' and a 'slip', which is its "
                            "sliding speed, as in {gap: y, friction: 0.3, slip: x_dot}",
                            contact->key);
    if (!slip)
        return PD_OK;
    PD_TRY(read_coefficient(r, contact, "friction", &constraints->friction[number]));
    PD_TRY(read_affine(r, slip, "slip", &constraints->velocity[number]));
    if (!pd_depends(r->graph, constraints->velocity[number], PD_ON(PD_RATE)))
        return pd_bad_input(
            r->error, slip->place,
            "the slip of '%s' depends on no rate; give the sliding speed, such as x_dot",
            contact->key);
    return PD_OK;
}

/* If any contact has friction, each gets a switch for the direction in which it slides. */
static pd_status add_slips(mechanics_reader *r, const pd_entry *contacts)
{
    const pd_constraints *constraints = &r->mechanics.constraints;
    pd_switches *switches = &r->mechanics.switches;
    bool has_friction = false;
    for (int i = constraints->bilateral; i < constraints->count; i++)
        has_friction |= constraints->friction[i] != PD_ZERO;
    if (has_friction && switches->count + pd_contact_count(constraints) > PD_MAX_SWITCHES)
        return pd_bad_input(
            r->error, contacts->key_place,
            "with friction, the contacts and the conditions in if, abs and the like "
            "may number %d in all",
            PD_MAX_SWITCHES);
    for (int i = constraints->bilateral; has_friction && i < constraints->count; i++) {
        switches->slips |= UINT64_C(1) << switches->count;
        switches->function[switches->count++] = constraints->velocity[i];
    }
    return PD_OK;
}

static pd_status read_contact(mechanics_reader *r, const pd_entry *contact)
{
    static const char *const keys[] = {"gap", "restitution", "friction", "slip", NULL};
    PD_TRY(pd_expect(contact, PD_MAPPING, "{gap: y, restitution: 0.8}", r->error));
    PD_TRY(pd_expect_keys(contact, keys, r->error));
    if (!pd_field(contact, "gap"))
        return pd_bad_input(
            r->error, contact->key_place,
            "the contact '%s' needs a 'gap' that stays at or above 0, as in {gap: y}",
            contact->key);
    PD_TRY(add_constraint(r, contact, pd_field(contact, "gap")));
    pd_constraints *constraints = &r->mechanics.constraints;
    const int number = constraints->count - 1;
    constraints->restitution[number] = PD_ONE;
    PD_TRY(read_coefficient(r, contact, "restitution", &constraints->restitution[number]));
    return read_friction(r, contact, number);
}

static pd_status read_constraints(mechanics_reader *r, const pd_entry *root)
{
    const pd_entry *constraints = pd_field(root, "constraints"),
                   *contacts = pd_field(root, "contacts");
    PD_TRY(pd_expect(constraints, PD_MAPPING, "{rail: y + 1}", r->error));
    PD_TRY(pd_expect(contacts, PD_MAPPING, "{floor: {gap: y, restitution: 0.8}}", r->error));
    for (size_t i = 0; constraints && i < constraints->count; i++) {
        const pd_entry *entry = constraints->children[i];
        if ((int)i == r->model->coordinate_count)
            return pd_bad_input(r->error, entry->key_place,
                                "the constraint '%s' is redundant: there are more constraints than "
                                "coordinates; remove it",
                                entry->key);
        PD_TRY(add_constraint(r, entry, entry));
    }
    r->mechanics.constraints.bilateral = r->mechanics.constraints.count;
    for (size_t i = 0; contacts && i < contacts->count; i++)
        PD_TRY(read_contact(r, contacts->children[i]));
    return add_slips(r, contacts);
}

/* Constraint forces and impacts need M^-1 = d2H/dp2 to be independent of p. */
static pd_status check_quadratic_hamiltonian(mechanics_reader *r)
{
    const pd_dynamics *dynamics = &r->model->dynamics;
    if (dynamics->constraints.count == 0 || dynamics->potential != PD_NO_NODE)
        return PD_OK;
    for (int i = 0; i < dynamics->count; i++) {
        pd_node inverse_mass[PD_MAX_COORDINATES];
        pd_partials(r->graph, dynamics->physical.dq[i], PD_MOMENTUM, dynamics->count, inverse_mass);
        for (int j = 0; j < dynamics->count; j++)
            if (pd_depends(r->graph, inverse_mass[j], PD_ON(PD_MOMENTUM)))
                return pd_bad_input(
                    r->error, r->model->formulation->place,
                    "with constraints or contacts, the Hamiltonian must be quadratic "
                    "in the momenta");
    }
    return PD_OK;
}

/* ---- Deriving the equations ---- */

/* Rejects a coordinate without inertia, where that is evident for all parameters and initial
 * states. */
static pd_status check_inertia(const mechanics_reader *r)
{
    const pd_model *model = r->model;
    const bool is_hamiltonian = r->mechanics.hamiltonian != PD_NO_NODE;
    for (int k = 0; k < model->coordinate_count; k++) {
        if (is_hamiltonian && model->dynamics.physical.dq[k] == PD_ZERO)
            return pd_bad_input(
                r->error, model->formulation->place,
                "the Hamiltonian does not depend on %s, so %s could never move; add "
                "its kinetic energy, or make it a parameter",
                pd_name_of(model, PD_MOMENTUM, k), pd_name_of(model, PD_COORDINATE, k));
        if (!is_hamiltonian && model->dynamics.pivot[k] == PD_ZERO)
            return pd_bad_input(r->error, model->formulation->key_place,
                                "the mass matrix is singular: %s moves no mass of its own; give it "
                                "some, or remove the coordinate",
                                pd_name_of(model, PD_COORDINATE, k));
    }
    return PD_OK;
}

/* The transformation needs a conserved H. Without one there is no symplectic structure to keep
 * either, and a step that follows the motion serves as well. */
static pd_status apply_clock(mechanics_reader *r, const pd_entry *entry, pd_node clock)
{
    pd_dynamics *dynamics = &r->model->dynamics;
    bool is_conserved = dynamics->power == PD_ZERO && dynamics->constraints.count == 0;
    for (int j = 0; j < dynamics->switches.count; j++)
        is_conserved &= !pd_depends(r->graph, dynamics->switches.function[j], PD_ON(PD_TIME));
    if (!is_conserved || pd_depends(r->graph, clock, PD_ON(PD_TIME)))
        return pd_bad_input(r->error, entry->key_place,
                            "a clock needs a model without forces, constraints, contacts or 't'; "
                            "remove it, and the steps will follow the motion where they must");
    if (pd_is(r->graph, clock, PD_NUMBER) && !(r->graph->at[clock].value > 0))
        return pd_bad_input(r->error, entry->place, "the clock is %s; it must be above 0",
                            pd_number(r->graph->at[clock].value).text);
    pd_transform_by_clock(r->graph, clock, dynamics);
    return PD_OK;
}

pd_status pd_read_dynamics(pd_model *model, const pd_entry *root, pd_error *error)
{
    mechanics_reader r = {
        model, &model->graph, {model->coordinate_count, .hamiltonian = PD_NO_NODE}, error};
    PD_TRY(find_formulation(&r, root));
    if (pd_field(root, "bodies"))
        PD_TRY(read_bodies(&r, root));
    else if (pd_field(root, "lagrangian"))
        PD_TRY(read_lagrangian(&r));
    else
        PD_TRY(read_smooth(&r, model->formulation, PD_OF_CONFIGURATION | PD_ON(PD_MOMENTUM),
                           &r.mechanics.hamiltonian));
    PD_TRY(read_forces(&r, pd_field(root, "forces")));
    PD_TRY(read_constraints(&r, root));
    pd_node clock = PD_ZERO;
    PD_TRY(read_smooth(&r, pd_field(root, "clock"), PD_OF_CONFIGURATION, &clock));

    if (r.mechanics.hamiltonian == PD_NO_NODE)
        pd_augment_mass_matrix(r.graph, &r.mechanics);
    pd_derive_dynamics(r.graph, &r.mechanics, &model->dynamics);
    if (pd_field(root, "clock"))
        PD_TRY(apply_clock(&r, pd_field(root, "clock"), clock));
    else
        pd_transform_time(r.graph, &r.mechanics,
                          pd_input(r.graph, PD_QUANTITY, pd_energy_quantity(model)),
                          &model->dynamics);
    PD_TRY(pd_check_graph(model, error));
    PD_TRY(check_quadratic_hamiltonian(&r));
    return check_inertia(&r);
}
