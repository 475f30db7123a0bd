#include "explorer/subject.h"

#include <math.h>
#include <string.h>

#include "input/fields.h"
#include "study/span.h"
#include "study/type.h"
#include "study/variables.h"
#include "symbolic/constant.h"
#include "symbolic/walk.h"

/* ---- Which studies have a map ---- */

/* Whether any parameter changes along the map's axes. */
static bool axes_vary_parameters(const pd_study *study)
{
    const pd_model *model = study->model;
    pd_graph graph = model->graph;
    pd_walk walk = pd_walk_from(&graph, study->definitions.values, (size_t)model->parameter_count);
    bool varies = false;
    for (size_t k = 0; k < 2 && walk.uses; k++)
        varies |= walk.uses[model->at_start.nodes[study->ensemble.varied[k].quantity]] > 0;
    pd_walk_free(&walk);
    return varies;
}

static pd_status check_study(const pd_study *study, pd_error *error)
{
    static const char *const without_maps[] = {"trajectory", "poincare", "periodic-orbits", NULL};
    const pd_ensemble *ensemble = &study->ensemble;
    const pd_entry *grid = pd_field(study->root, "grid");
    if (pd_keyword_among(study->type->name, without_maps))
        return pd_bad_input(error, pd_field(study->root, "study")->place,
                            "a %s study has no map to explore; use flip-time, escape-time, "
                            "lyapunov, energy, measure or basins",
                            study->type->name);
    if (ensemble->axis_count < 2)
        return pd_bad_input(error, grid ? grid->key_place : study->root->place,
                            "the explorer shows a map of two axes, and the study has %s; give two "
                            "under 'grid'",
                            grid ? "one" : "none");
    if (ensemble->filling != PD_NO_FILLING) {
        const char *key = ensemble->filling == PD_LIST_FILLING ? "list" : "random";
        return pd_bad_input(error, pd_field(study->root, key)->key_place,
                            "the explorer shows one member in each cell; remove '%s', or add --set "
                            "%s=null",
                            key, key);
    }
    if (study->type->finds_attractors && axes_vary_parameters(study))
        return pd_bad_input(error, grid->key_place,
                            "the attractors change from cell to cell along a parameter's axis, so "
                            "tiles could not agree on them; make the first two axes initial "
                            "values, and the parameter gets a slider");
    return PD_OK;
}

/* ---- Sliders ---- */

static pd_slider slider_about(int quantity, const char *name, double value, bool keeps_sign)
{
    const double reach = value == 0 ? 1 : fabs(value);
    if (keeps_sign)
        return (pd_slider){quantity, name, value, value / 10, value * 10, true};
    return (pd_slider){quantity, name, value, value - reach, value + reach, false};
}

static void add_further_axis(pd_subject *subject, size_t index)
{
    const pd_ensemble *ensemble = &subject->study->ensemble;
    const pd_varied *axis = &ensemble->varied[index];
    pd_slider slider = slider_about(axis->quantity, pd_axis_name(subject->study, index),
                                    pd_varied_value(ensemble, axis, 0), false);
    pd_lattice_axis range;
    if (pd_lattice_axis_of(axis, &range)) {
        slider.from = pd_lattice_value_at(&range, range.from);
        slider.to = pd_lattice_value_at(&range, range.to);
        slider.is_logarithmic = range.is_logarithmic;
    }
    subject->sliders[subject->slider_count++] = slider;
}

/* A quantity that is defined by others follows them, and has no slider. Nor has an initial value
 * that the study leaves to the model, since giving it could change which values assembly holds. */
static void add_quantity(pd_subject *subject, int quantity)
{
    const pd_model *model = subject->study->model;
    const pd_origin *origin = &subject->study->definitions.origins[quantity];
    const char *name = model->at_start.names[quantity];
    const bool is_offered =
        quantity < model->parameter_count ||
        (origin->from_study && pd_field(pd_field(subject->study->root, "initial"), name));
    double value = 0;
    pd_error ignored;
    if (is_offered && origin->entry && subject->slider_count < PD_MOST_SLIDERS &&
        pd_constant_evaluate(origin->entry->text, origin->entry->place, &value, &ignored) == PD_OK)
        subject->sliders[subject->slider_count++] =
            slider_about(quantity, name, value, model->quantities[quantity].must_be_positive);
}

pd_status pd_subject_of(const pd_study *study, pd_subject *subject, pd_error *error)
{
    PD_TRY(check_study(study, error));
    const bool can_verify = pd_keyword_among("verify", study->type->keys);
    *subject = (pd_subject){study, .can_verify = can_verify,
                            .always_verifies = can_verify && study->pass_count > 1};
    for (size_t k = 0; k < 2; k++)
        if (!pd_lattice_axis_of(&study->ensemble.varied[k], &subject->axes[k]))
            return pd_bad_input(error, study->ensemble.varied[k].place,
                                "%s has only one value; give it 'from', 'to' and 'count'",
                                pd_axis_name(study, k));
    subject->sliders[subject->slider_count++] =
        slider_about(PD_TIME_SLIDER, "time", pd_signed_duration(study), true);
    for (size_t k = 2; k < study->ensemble.axis_count; k++)
        add_further_axis(subject, k);
    for (int quantity = 0; quantity < (int)study->model->at_start.count; quantity++)
        add_quantity(subject, quantity);
    return PD_OK;
}

/* ---- Settings ---- */

pd_settings pd_usual_settings(const pd_subject *subject)
{
    pd_settings settings = {.verifies = subject->always_verifies};
    for (size_t i = 0; i < subject->slider_count; i++)
        settings.values[i] = subject->sliders[i].value;
    return settings;
}

pd_status pd_settings_read(const pd_subject *subject, pd_query query, pd_settings *settings,
                           pd_error *error)
{
    double pairs[2 * PD_MOST_SLIDERS], verify = 0;
    size_t count = 0;
    *settings = pd_usual_settings(subject);
    PD_TRY(pd_query_numbers(query, (pd_argument){"sliders", 2, 0, subject->slider_count}, pairs,
                            &count, error));
    for (const double *pair = pairs; pair < pairs + 2 * count; pair += 2) {
        PD_TRY(pd_expect_whole("sliders", pair[0], 0, (double)subject->slider_count - 1, error));
        settings->values[(size_t)pair[0]] = pair[1];
    }
    PD_TRY(pd_query_numbers(query, (pd_argument){"verify", 1, 0, 1}, &verify, NULL, error));
    PD_TRY(pd_expect_whole("verify", verify, 0, subject->can_verify, error));
    settings->verifies |= verify > 0;
    return PD_OK;
}

bool pd_same_settings(const pd_subject *subject, const pd_settings *a, const pd_settings *b)
{
    return a->verifies == b->verifies &&
           memcmp(a->values, b->values, subject->slider_count * sizeof *a->values) == 0;
}

/* ---- Studies at some settings ---- */

/* A value that has not changed keeps the form that the user gave it, such as 1/6. */
static void apply_sliders(const pd_subject *subject, const pd_settings *settings, pd_draft *draft)
{
    for (size_t i = 0; i < subject->slider_count; i++) {
        const pd_slider *slider = &subject->sliders[i];
        const bool has_moved = settings->values[i] != slider->value;
        if (slider->quantity == PD_TIME_SLIDER && has_moved)
            pd_draft_set(draft, "time=%s", pd_number(settings->values[i]).text);
        if (slider->quantity != PD_TIME_SLIDER &&
            (has_moved || subject->study->definitions.origins[slider->quantity].varied))
            pd_draft_fix(draft, slider->quantity, settings->values[i]);
    }
}

void pd_draft_map(const pd_subject *subject, const pd_settings *settings, pd_draft *draft,
                  pd_error *error)
{
    pd_draft_begin(draft, subject->study, error);
    apply_sliders(subject, settings, draft);
    pd_draft_set(draft, "animation=null");
    pd_draft_set(draft, "keep=null");
    if (settings->verifies)
        pd_draft_set(draft, "verify=true");
}

void pd_draft_members(const pd_subject *subject, const pd_settings *settings, pd_draft *draft,
                      pd_error *error)
{
    pd_draft_begin_trajectories(draft, subject->study, error);
    apply_sliders(subject, settings, draft);
}

pd_status pd_load_as_list(pd_draft *draft, const double *const starts[2], size_t count,
                          pd_study **study)
{
    pd_variable_name keys[2];
    pd_study_array columns[2];
    for (size_t k = 0; k < 2; k++) {
        snprintf(keys[k].text, sizeof keys[k].text, "list.%s", pd_axis_name(draft->study, k));
        columns[k] = (pd_study_array){keys[k].text, starts[k], count};
    }
    pd_draft_set(draft, "grid=null");
    pd_draft_set(draft, "picture=null");
    return pd_draft_load(draft, columns, 2, study);
}
