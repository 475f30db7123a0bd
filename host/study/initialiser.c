/* Supplies kernels/starts/search.h with the host's way to evaluate a study's equations, adds
 * assembly for models with constraints or contacts, and checks a study's initial states. */
#include "study/initialiser.h"

#include <stdlib.h>
#include <string.h>

#include "input/fields.h"
#include "kernels/starts/search.h"

_Static_assert(PD_MAX_QUANTITIES == PD_MAX_PARAMETERS + 3 * PD_MAX_COORDINATES + 1,
               "kernels/starts/plan.h has room for every quantity");

struct pd_initialiser {
    pd_arena arena;
    const pd_pass *pass;
    pd_start_rules rules;
    pd_tape *definitions, *derived, *sample_period;
    pd_momenta momenta;
    pd_assembler assembler;
    pd_shell_sampler shell;
    uint64_t member;                  /* whose quantities were defined last */
    pd_assembly_error failure;        /* of the latest start */
    double varied[PD_MAX_QUANTITIES]; /* the member's varied quantities, by quantity number */
    double quantities[PD_MAX_QUANTITIES], opposite[PD_MAX_QUANTITIES]; /* room for `search` */
    double *entry;
    pd_state state;
    pd_search search;
};

/* Whether the quantity's definition alone proves that the mirrored cell has exactly the negated
 * value; or for a parameter, the same value. An evenly divided range from -a to a is exactly
 * symmetric. */
static bool is_exactly_mirrored(const pd_study *study, size_t quantity)
{
    const pd_ensemble *ensemble = &study->ensemble;
    const pd_vertex *value = &study->model->graph.at[study->definitions.values[quantity]];
    const bool is_parameter = quantity < (size_t)study->model->parameter_count;
    if (value->operation == PD_NUMBER)
        return is_parameter ? !isnan(value->value) : value->value == 0;
    for (const pd_varied *axis = ensemble->varied; axis < ensemble->varied + ensemble->axis_count;
         axis++)
        if (value->operation == PD_INPUT && value->index == axis->quantity &&
            axis->spread != PD_VALUES)
            return pd_is_reflected(axis, study->model)
                       ? !is_parameter && axis->from == -axis->to && axis->count > 1
                       : is_parameter;
    return false;
}

pd_mirroring pd_mirroring_of(const pd_study *study)
{
    if (!study->mirrors)
        return PD_NO_MIRRORS;
    for (size_t quantity = 0; quantity < study->model->at_start.count; quantity++)
        if (!is_exactly_mirrored(study, quantity))
            return PD_SOME_MIRRORS;
    return PD_ALL_MIRRORS;
}

pd_start_rules pd_start_rules_of(const pd_pass *pass)
{
    const pd_study *study = pass->study;
    const pd_integrator *integrator = &pass->integrator;
    pd_start_rules rules = {
        {[PD_START_STEP] = integrator->step > 0 ? integrator->step : integrator->initial_step,
         [PD_START_PREDICTOR_TOLERANCE] = integrator->max_predictor_error,
         [PD_START_RESIDUAL_TOLERANCE] = integrator->max_residual,
         [PD_START_ENERGY_TOLERANCE] = integrator->max_energy_change,
         [PD_START_ADAPTIVE_TOLERANCE] = integrator->adaptive_tolerance,
         [PD_START_MAX_STEPS] = (double)integrator->max_steps,
         [PD_START_TRANSIENT] = study->transient,
         [PD_START_COUPLING] = integrator->option},
        .start_time = study->start_time,
        .event_period = study->event_period,
        .by_rate = study->definitions.by_rate,
        .solved = study->definitions.solved,
        .mirroring = (int)pd_mirroring_of(study),
        .is_perturbed = pass->is_perturbed,
        .single = study->single,
        .keeps_starts = study->ensemble.shell != NULL,
        .starts_all = pd_observes(study)};
    for (size_t j = 0; j < study->event_count; j++)
        rules.event_types[j] = (int)study->events[j].kind;
    for (size_t i = 0; i < study->model->at_start.count; i++)
        rules.must_be_positive[i] = study->model->quantities[i].must_be_positive;
    return rules;
}

/* Sets pass->derived. An event without an energy barrier gets one of -infinity. */
static bool list_derived(pd_study *study, pd_graph *graph, pd_pass *pass)
{
    pass->derived_count = 2 * study->event_count + pass->code.constant_count;
    pd_node *root = pd_arena_take(&study->arena, pass->derived_count, sizeof *root);
    if (!(pass->derived = root))
        return false;
    for (const pd_event_plan *e = study->events; e < study->events + study->event_count; e++) {
        *root++ = e->value;
        *root++ =
            e->energy_barrier == PD_NO_NODE ? pd_literal(graph, -INFINITY) : e->energy_barrier;
    }
    for (size_t i = 0; i < pass->code.constant_count; i++)
        *root++ = pass->code.constants[i];
    return true;
}

pd_status pd_derive_start_equations(pd_study *study, pd_model *model, pd_error *error)
{
    for (size_t i = 0; i < study->pass_count; i++)
        if (!list_derived(study, &model->graph, &study->passes[i]))
            return pd_out_of_memory(error);
    pd_derive_momenta_equations(&model->graph, &model->dynamics, &study->start_equations);
    pd_derive_assembly_equations(&model->graph, &model->dynamics, &study->start_equations);
    return pd_check_graph(model, error);
}

static bool set_up(pd_initialiser *initialiser, const pd_pass *pass)
{
    const pd_study *study = pass->study;
    const pd_graph *graph = &study->model->graph;
    initialiser->pass = pass;
    initialiser->rules = pd_start_rules_of(pass);
    initialiser->definitions =
        pd_tape_create(graph, study->definitions.values, study->model->at_start.count);
    initialiser->derived = pd_tape_create(graph, pass->derived, pass->derived_count);
    initialiser->sample_period = pd_tape_create(graph, &study->sample_period, 1);
    initialiser->entry =
        pd_arena_take(&initialiser->arena, PD_ENTRY_HEAD + pd_start_size(pass), sizeof(double));
    double *derived = pd_arena_take(&initialiser->arena, pass->derived_count, sizeof *derived);
    initialiser->search = (pd_search){initialiser,
                                      &initialiser->momenta,
                                      &initialiser->rules,
                                      study->vectors.start,
                                      initialiser->quantities,
                                      initialiser->opposite,
                                      derived,
                                      &initialiser->state};
    return initialiser->definitions && initialiser->derived && initialiser->sample_period &&
           initialiser->entry && derived && pd_momenta_init(&initialiser->momenta, study) &&
           (!study->ensemble.shell ||
            pd_density_init(&initialiser->shell.density, study, &initialiser->momenta)) &&
           pd_assembler_init(&initialiser->assembler, study, &initialiser->momenta,
                             &initialiser->state);
}

pd_status pd_initialiser_create(const pd_pass *pass, pd_initialiser **initialiser, pd_error *error)
{
    *initialiser = calloc(1, sizeof **initialiser);
    if (*initialiser && set_up(*initialiser, pass))
        return PD_OK;
    pd_initialiser_free(*initialiser);
    *initialiser = NULL;
    return pd_out_of_memory(error);
}

void pd_initialiser_free(pd_initialiser *initialiser)
{
    if (!initialiser)
        return;
    pd_tape_free(initialiser->definitions);
    pd_tape_free(initialiser->derived);
    pd_tape_free(initialiser->sample_period);
    pd_assembler_free(&initialiser->assembler);
    pd_density_free(&initialiser->shell.density);
    pd_momenta_free(&initialiser->momenta);
    pd_arena_free(&initialiser->arena);
    free(initialiser);
}

/* ---- The functions that search.h declares ---- */

static inline pd_start_sizes pd_sizes_of(const pd_initialiser *initialiser)
{
    const pd_study *study = initialiser->pass->study;
    const pd_model *model = study->model;
    return (pd_start_sizes){model->parameter_count,
                            model->coordinate_count,
                            model->dynamics.switches.count,
                            (int)study->event_count,
                            (int)initialiser->pass->code.constant_count,
                            (int)study->vectors.count};
}

static void pd_define_quantities(pd_initialiser *initialiser, uint64_t member, double *quantities)
{
    const pd_study *study = initialiser->pass->study;
    const pd_ensemble *ensemble = &study->ensemble;
    initialiser->member = member;
    for (size_t which = 0; which < ensemble->varied_count; which++)
        initialiser->varied[ensemble->varied[which].quantity] =
            pd_member_value(ensemble, which, member);
    const double *values =
        pd_tape_run(initialiser->definitions, &(pd_inputs){{[PD_QUANTITY] = initialiser->varied}});
    memcpy(quantities, values, study->model->at_start.count * sizeof *values);
}

static uint64_t pd_opposite_member(const pd_initialiser *initialiser, uint64_t member)
{
    const pd_study *study = initialiser->pass->study;
    return pd_opposite_members(&study->ensemble, study->model, member).first;
}

static bool draw_state(pd_initialiser *initialiser, double *quantities)
{
    const pd_study *study = initialiser->pass->study;
    if (!pd_draw_on_shell(&initialiser->shell, initialiser->member % study->ensemble.per_cell,
                          quantities))
        return false;
    memcpy(initialiser->state.p, quantities + pd_quantity_of(study->model, PD_MOMENTUM, 0),
           (size_t)study->model->coordinate_count * sizeof *quantities);
    return true;
}

/* A mechanism with constraints or contacts is assembled first. */
static pd_start_class pd_solve_state(const pd_search *search)
{
    pd_initialiser *initialiser = search->initialiser;
    const pd_model *model = initialiser->pass->study->model;
    double *quantities = search->quantities;
    if (initialiser->pass->study->ensemble.shell && !draw_state(initialiser, quantities))
        return PD_UNREACHABLE;
    if (model->dynamics.constraints.count > 0)
        initialiser->failure =
            pd_assemble_coordinates(&initialiser->assembler, quantities + model->parameter_count);
    if (initialiser->failure.kind != PD_ASSEMBLED)
        return initialiser->failure.kind == PD_REDUNDANT ? PD_SINGULAR : PD_UNREACHABLE;
    if (model->dynamics.constraints.bilateral == 0)
        return pd_accept_momenta(search, pd_find_momenta(search));

    const int velocities =
        pd_quantity_of(model, initialiser->rules.by_rate ? PD_RATE : PD_MOMENTUM, 0);
    initialiser->failure = pd_assemble_velocities(&initialiser->assembler, quantities + velocities,
                                                  quantities[pd_energy_quantity(model)]);
    return pd_accept_momenta(search, initialiser->failure.kind == PD_ASSEMBLED);
}

static double pd_derive_from_state(const pd_search *search)
{
    const pd_initialiser *initialiser = search->initialiser;
    memcpy(search->derived, pd_run_at_state(initialiser->derived, &initialiser->state),
           initialiser->pass->derived_count * sizeof(double));
    return *pd_run_at_state(initialiser->sample_period, &initialiser->state);
}

pd_start pd_start_of(pd_initialiser *initialiser, uint64_t member)
{
    initialiser->failure.kind = PD_ASSEMBLED;
    return (pd_start){pd_write_entry(&initialiser->search, member, initialiser->entry),
                      &initialiser->state, initialiser->entry};
}

const double *pd_given_quantities(pd_initialiser *initialiser, uint64_t member)
{
    pd_define_quantities(initialiser, member, initialiser->quantities);
    return initialiser->quantities;
}

const pd_shell_survey *pd_shell_of(pd_initialiser *initialiser, uint64_t member)
{
    const double *quantities = pd_given_quantities(initialiser, member);
    return pd_first_disallowed(&initialiser->search) < 0
               ? pd_survey_shell(&initialiser->shell, quantities)
               : NULL;
}

/* ---- Checking a sample of the starts, when a study is loaded ---- */

/* A prime, so that the sample does not follow one column of a grid. */
enum { CHECKED_INTERVALS = 61 };

static uint64_t sampled_member(const pd_study *study, uint64_t i)
{
    return (study->ensemble.count - 1) * i / CHECKED_INTERVALS;
}

static pd_status check_values(const pd_study *study, pd_initialiser *initialiser, pd_error *error)
{
    int quantity = 0;
    for (uint64_t i = 0; i <= CHECKED_INTERVALS && quantity >= 0; i++) {
        pd_define_quantities(initialiser, sampled_member(study, i), initialiser->quantities);
        quantity = pd_first_disallowed(&initialiser->search);
    }
    if (quantity < 0)
        return PD_OK;
    const double value = initialiser->quantities[quantity];
    const pd_origin *origin = &study->definitions.origins[quantity];
    return pd_bad_input(
        error, origin->varied ? origin->varied->place : origin->entry->place,
        "%s comes to %s, and no member that was tried has allowed values; make it %s",
        study->model->at_start.names[quantity], pd_number(value).text,
        isfinite(value) ? "positive" : "finite");
}

/* Where a message about a singular start points: at the model's equations, or at the study if the
 * model is shipped, and so known to be regular. */
static pd_location place_of_singularity(const pd_study *study)
{
    const pd_entry *parameters = pd_field(study->root, "parameters");
    if (!study->model_is_shipped)
        return study->model->formulation->key_place;
    return parameters ? parameters->key_place : study->ensemble.place;
}

/* In an ensemble, a start that violates a constraint or a contact only gets the status
 * `no_initial_state`, since the sample may have missed the starts that fit. Redundant constraints,
 * violating velocities and bad restitutions are mistakes in the input. */
static pd_status check_assembly(const pd_study *study, pd_initialiser *initialiser, pd_error *error)
{
    pd_assembly_error failure = {0};
    for (uint64_t i = 0; i <= CHECKED_INTERVALS; i++) {
        if (pd_start_of(initialiser, sampled_member(study, i)).kind == PD_MIRROR_IMAGE)
            continue;
        failure = initialiser->failure;
        const pd_assembly_error_kind kind = failure.kind;
        const bool does_not_fit = kind == PD_POSITION_VIOLATED || kind == PD_PENETRATING;
        if (kind == PD_ASSEMBLED || kind == PD_NO_MOMENTA ||
            (does_not_fit && study->ensemble.count > 1))
            return PD_OK;
    }
    const bool of_parameter = failure.kind == PD_BAD_RESTITUTION || failure.kind == PD_BAD_FRICTION;
    const pd_entry *first = pd_field(study->root, of_parameter ? "parameters" : "initial"),
                   *entry = first ? first : pd_field(study->root, "parameters");
    const pd_location otherwise = study->model_is_shipped
                                      ? study->ensemble.place
                                      : study->model->constraints[failure.constraint]->key_place;
    return pd_explain_assembly_error(study->model, failure, entry ? entry->key_place : otherwise,
                                     error);
}

static pd_status check_regularity(const pd_study *study, pd_initialiser *initialiser,
                                  pd_error *error)
{
    int singular = -1;
    for (uint64_t i = 0; i <= CHECKED_INTERVALS; i++) {
        const pd_start start = pd_start_of(initialiser, sampled_member(study, i));
        if (start.kind == PD_SINGULAR)
            singular = start.state->singular;
        else if (start.kind != PD_MIRROR_IMAGE)
            return PD_OK;
    }
    if (singular >= 0)
        return pd_bad_input(
            error, place_of_singularity(study),
            "the mass matrix is singular or negative at the start of %s: %s moves no positive mass "
            "of its own; check the masses, lengths and starting values",
            study->path, pd_name_of(study->model, PD_COORDINATE, singular));
    return pd_bad_input(error, place_of_singularity(study),
                        "the energy is not a finite number at the start of %s; check the "
                        "parameters and starting values for a division by zero or an overflow",
                        study->path);
}

pd_status pd_check_starts(const pd_study *study, pd_error *error)
{
    pd_initialiser *initialiser = NULL;
    PD_TRY(pd_initialiser_create(study->passes, &initialiser, error));
    pd_status status = check_values(study, initialiser, error);
    if (status == PD_OK)
        status = check_assembly(study, initialiser, error);
    if (status == PD_OK)
        status = check_regularity(study, initialiser, error);
    pd_initialiser_free(initialiser);
    return status;
}
