#include "study/shell_plan.h"

#include "input/fields.h"
#include "study/variables.h"

enum { MOST_SURVEYS = 64, DIGITS = 6 };

pd_status pd_plan_shell(pd_study *study, pd_error *error)
{
    const pd_model *model = study->model;
    for (int v = 0; study->ensemble.shell && v < 2 * model->coordinate_count; v++) {
        pd_text text = {0};
        pd_text_print(&text, PD_INITIAL_PREFIX "%s",
                      model->at_start.names[model->parameter_count + v]);
        const char *name = pd_text_keep(&text, &study->arena);
        if (!name)
            return pd_out_of_memory(error);
        const bool is_angle = v < model->coordinate_count && model->angles >> v & 1;
        pd_plan_variable(study, (pd_variable_plan){name, "starting value", is_angle ? "rad" : NULL,
                                                   .at = pd_initial_state_at(study) + (size_t)v});
    }
    return PD_OK;
}

static pd_status refuse_unbounded(const pd_study *study, const pd_shell_survey *survey,
                                  pd_location place, pd_error *error)
{
    const char *name = pd_name_of(study->model, PD_COORDINATE, survey->unbounded);
    return pd_bad_input(error, place,
                        "the shell of energy %s is unbounded in %s; give that a range under "
                        "'random', as in '%s: {from: -1, to: 1}'",
                        pd_rounded(survey->key[study->model->parameter_count], DIGITS).text, name,
                        name);
}

static void describe_empty(const pd_study *study, const pd_shell_survey *survey, pd_error *cause)
{
    const pd_digits energy = pd_rounded(survey->key[study->model->parameter_count], DIGITS);
    if (isfinite(survey->plan.start.potential))
        pd_error_set(cause,
                     "the shell of energy %s is empty, since the least energy that was found "
                     "within the ranges is %s",
                     energy.text, pd_rounded(survey->plan.start.potential, DIGITS).text);
    else
        pd_error_set(cause,
                     "the shell of energy %s is empty, since no state within the ranges has a "
                     "finite energy and a positive mass",
                     energy.text);
}

static pd_status survey_sample(const pd_study *study, pd_initialiser *initialiser,
                               pd_location place, const pd_listener *listener, pd_error *error)
{
    pd_error empty = {""};
    bool has_states = false;
    for (uint64_t i = 0; i < MOST_SURVEYS; i++) {
        const pd_shell_survey *survey =
            pd_shell_of(initialiser, (study->ensemble.count - 1) * i / (MOST_SURVEYS - 1));
        if (!survey)
            continue;
        if (survey->kind == PD_UNBOUNDED_SHELL)
            return refuse_unbounded(study, survey, place, error);
        if (survey->kind == PD_THIN_SHELL)
            return pd_bad_input(
                error, place,
                "the shell of energy %s is too thin and curved to be sampled evenly; use "
                "coordinates that follow it, such as a stiff spring's length and angle",
                pd_rounded(survey->key[study->model->parameter_count], DIGITS).text);
        if (survey->kind == PD_EMPTY_SHELL)
            describe_empty(study, survey, &empty);
        has_states |= survey->kind == PD_BOUNDED_SHELL;
    }
    if (empty.message[0] && !has_states)
        return pd_bad_input(error, place, "%s; raise the energy, or widen the ranges",
                            empty.message);
    if (empty.message[0])
        pd_notify(listener, PD_WARNING, "%s: %s; the members of empty shells have no initial state",
                  place.source, empty.message);
    return PD_OK;
}

pd_status pd_check_shells(pd_study *study, pd_model *model, const pd_listener *listener,
                          pd_error *error)
{
    if (!study->ensemble.shell)
        return PD_OK;
    const pd_location place = pd_field(study->root, "random")->key_place;
    if (model->dynamics.constraints.bilateral > 0)
        return pd_bad_input(error, place,
                            "starts on a shell need independent coordinates, and this model has "
                            "constraints; draw some values at random, and use 'solve_for'");
    if (!pd_derive_shell_equations(&model->graph, &model->dynamics, &study->start_equations))
        return pd_bad_input(
            error, place,
            "starts on a shell need a Hamiltonian that is quadratic in the momenta; "
            "draw some values at random, and use 'solve_for'");
    PD_TRY(pd_check_graph(model, error));
    pd_initialiser *initialiser = NULL;
    PD_TRY(pd_initialiser_create(study->passes, &initialiser, error));
    const pd_status status = survey_sample(study, initialiser, place, listener, error);
    pd_initialiser_free(initialiser);
    return status;
}
