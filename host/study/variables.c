/* Names the result's variables, and reads and prints `keep`. */
#include "study/variables.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "input/encoding.h"
#include "input/fields.h"

const char *const pd_member_status_names[] = {
    "ok", "time_reached", "cannot_flip", "no_initial_state", "failed", "unfinished"};

const char *const pd_failure_names[] = {"none",
                                        "singularity",
                                        "step_too_long",
                                        "copies_parted",
                                        "sticking",
                                        "energy_jump",
                                        "jammed",
                                        "no_tangent_map",
                                        "overflow",
                                        "escape_to_infinity",
                                        "too_many_steps",
                                        "chatter",
                                        "undefined_condition",
                                        "needs_varying_step",
                                        "painleve"};

static const char *name_of_stepping(const pd_model *model)
{
    for (size_t i = 0; i < model->at_start.count; i++)
        if (strcmp(model->at_start.names[i], PD_STEPPING_NAME) == 0)
            return PD_OTHER_STEPPING_NAME;
    return PD_STEPPING_NAME;
}

pd_common_plans pd_common_variables(const pd_study *study)
{
    static const char *const steppings[PD_STEPPING_COUNT] = {"constant", "shortened", "varying"};
    return (pd_common_plans){{
        {"status", "how the member ended", .at = PD_ROW_STATUS, .storage = PD_AS_BYTE,
         .code_names = pd_member_status_names, .code_count = PD_STATUS_COUNT},
        {"failure", "why the member failed", .at = PD_ROW_FAILURE, .storage = PD_AS_BYTE,
         .code_names = pd_failure_names, .code_count = PD_FAILURE_COUNT},
        {"energy_error", "largest |H - H(0) - work|", .at = PD_ROW_ENERGY_ERROR},
        {"energy_scale", "scale of the energy", .at = PD_ROW_ENERGY_SCALE},
        {"mean_step", "mean step", study->model->time_unit, .at = PD_ROW_MEAN_STEP},
        {"attempts", "steps tried", .at = PD_ROW_ATTEMPTS, .storage = PD_AS_BYTE},
        {name_of_stepping(study->model), "how the step size went", .at = PD_ROW_STEPPING,
         .storage = PD_AS_BYTE, .code_names = steppings, .code_count = PD_STEPPING_COUNT},
    }};
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

/* Whether a variable, dimension or statistic of the result already has this name. */
static bool is_taken(const pd_study *study, const char *name)
{
    for (size_t i = 0; i < study->variable_count; i++) {
        const pd_variable_plan *variable = &study->variables[i];
        if (strcmp(variable->name, name) == 0 ||
            (variable->outer.name && strcmp(variable->outer.name, name) == 0) ||
            (variable->inner.name && strcmp(variable->inner.name, name) == 0))
            return true;
    }
    if (study->type->finds_orbits &&
        pd_scope_find(&study->model->at_start, name) >= study->model->parameter_count)
        return true;
    return is_among(name, study->type->statistics);
}

bool pd_is_name_in_use(const pd_study *study, const char *name)
{
    static const char *const usual[] = {"member",  "time",       "crossing", "impact",
                                        "release", "integrator", "recorded", NULL};
    const pd_common_plans common = pd_common_variables(study);
    for (size_t i = 0; i < PD_COUNT(common.at); i++)
        if (strcmp(common.at[i].name, name) == 0)
            return true;
    return is_taken(study, name) || is_among(name, usual) ||
           strncmp(name, PD_INITIAL_PREFIX, strlen(PD_INITIAL_PREFIX)) == 0;
}

pd_variable_name pd_name_of_varied(const pd_study *study, size_t which)
{
    const char *plain = study->model->at_start.names[study->ensemble.varied[which].quantity];
    const bool prefixed = which >= study->ensemble.axis_count || is_taken(study, plain);
    pd_variable_name name;
    snprintf(name.text, sizeof name.text, "%s%s", prefixed ? PD_INITIAL_PREFIX : "", plain);
    return name;
}

/* With enough digits to tell it from its neighbours on the axis. */
static pd_digits axis_value(const pd_ensemble *ensemble, const pd_varied *axis, uint64_t index)
{
    enum { LEAST_DIGITS = 4 };
    const double value = pd_varied_value(ensemble, axis, index);
    double digits = LEAST_DIGITS;
    for (uint64_t i = index > 0 ? index - 1 : 0; i <= index + 1 && i < axis->count; i++) {
        const double gap = value - pd_varied_value(ensemble, axis, i);
        if (gap != 0)
            digits = fmax(digits, log10(fabs(value / gap)) + 2);
    }
    return pd_rounded(value, (int)fmin(digits, DBL_DECIMAL_DIG));
}

pd_member_name pd_name_of_member(const pd_study *study, uint64_t member)
{
    const pd_ensemble *ensemble = &study->ensemble;
    pd_text text = {0};
    uint64_t cell = member / ensemble->per_cell;
    for (size_t i = 0; i < ensemble->axis_count; cell /= ensemble->varied[i++].count) {
        const pd_varied *axis = &ensemble->varied[i];
        pd_text_print(&text, "%s%s = %s", i ? ", " : "",
                      study->model->at_start.names[axis->quantity],
                      axis_value(ensemble, axis, cell % axis->count).text);
    }
    if (ensemble->filling != PD_NO_FILLING || ensemble->axis_count == 0)
        pd_text_print(&text, "%smember %" PRIu64, ensemble->axis_count ? ", " : "",
                      member % ensemble->per_cell);
    pd_member_name name;
    snprintf(name.text, sizeof name.text, "%s", pd_text_string(&text));
    pd_text_free(&text);
    return name;
}

/* ---- keep ---- */

/* All the names that `keep` accepts, up to a NULL. Among them are the axes and the statistics,
 * although those are always stored. */
static const char **list_variables(pd_study *study, size_t *count)
{
    const pd_common_plans common = pd_common_variables(study);
    const size_t room = study->variable_count + PD_COUNT(common.at) + study->ensemble.varied_count +
                        PD_COUNT(study->type->statistics) + study->recorded_on_orbits + 1;
    const char **names = (const char **)pd_arena_take(&study->arena, room, sizeof *names);
    if (!names)
        return NULL;
    for (size_t i = 0; i < study->variable_count; i++)
        names[(*count)++] = study->variables[i].name;
    for (size_t i = 0; i < PD_COUNT(common.at); i++)
        names[(*count)++] = common.at[i].name;
    for (size_t which = 0; which < study->ensemble.varied_count; which++) {
        const pd_variable_name name = pd_name_of_varied(study, which);
        if (!(names[(*count)++] = pd_arena_copy(&study->arena, name.text, strlen(name.text))))
            return NULL;
    }
    for (const char *const *statistic = study->type->statistics; *statistic; statistic++)
        names[(*count)++] = *statistic;
    for (size_t i = 0; i < study->recorded_on_orbits; i++)
        names[(*count)++] = study->recorded[i].entry->key;
    if (study->sample_dimension && study->has_sample_times)
        names[(*count)++] = "time";
    return names;
}

pd_status pd_read_keep(pd_study *study, pd_error *error)
{
    const pd_entry *keep = pd_field(study->root, "keep");
    if (!keep)
        return PD_OK;
    pd_variable_name example;
    snprintf(example.text, sizeof example.text, "[%s]", study->variables[0].name);
    PD_TRY(pd_expect(keep, PD_SEQUENCE, example.text, error));
    size_t count = 0;
    const char **known = list_variables(study, &count);
    const char **kept = (const char **)pd_arena_take(&study->arena, keep->count + 1, sizeof *kept);
    if (!known || !kept)
        return pd_out_of_memory(error);
    for (size_t i = 0; i < keep->count; i++) {
        const pd_entry *entry = keep->children[i];
        PD_TRY(pd_expect(entry, PD_SCALAR, known[0], error));
        if (!is_among(entry->text, known))
            return pd_bad_input(error, entry->place, "this study's result has no variable '%s'; %s",
                                pd_shortened(entry->text).text,
                                pd_suggest(entry->text, known, count).text);
        kept[i] = entry->text;
    }
    study->kept = kept;
    return PD_OK;
}

void pd_print_keep(const pd_study *study, pd_text *text)
{
    if (!study->kept)
        return;
    pd_text_add(text, "keep: [");
    for (const char *const *name = study->kept; *name; name++) {
        pd_text_add(text, name > study->kept ? ", " : "");
        pd_scalar_print(*name, text);
    }
    pd_text_add(text, "]\n");
}

pd_retention pd_retention_of(const pd_study *study, const char *variable)
{
    static const char *const of_energy[] = {"energy_error", "energy_scale", "energy_error_history",
                                            NULL};
    if (study->model->dynamics.is_first_order && is_among(variable, of_energy))
        return PD_DISCARDED;
    if (!study->kept || strcmp(variable, "status") == 0 || is_among(variable, study->kept))
        return PD_STORED;
    return is_among(variable, study->type->statistics_need) ? PD_FOR_STATISTICS : PD_DISCARDED;
}
