/* `study: trajectory`: the state at set times. A sample holds the outputs, the energy's error, and
 * the values and forces of the constraints and contacts. A model with contacts also gets lists of
 * its impacts and releases. */
#include <inttypes.h>
#include <math.h>

#include "input/fields.h"
#include "study/record.h"
#include "study/types/samples.h"
#include "symbolic/constant.h"

enum { USUAL_SAMPLES = 1001 };

/* By default the lists of the whole ensemble share SHARED_ROOM numbers, but each list holds from
 * USUAL_LEAST to USUAL_MOST entries. No member's lists may exceed MOST_NUMBERS. */
enum { SHARED_ROOM = 1 << 24, USUAL_LEAST = 256, USUAL_MOST = 1 << 17, MOST_NUMBERS = 1 << 26 };

/* ---- The state in a sample ---- */

/* Plans a variable for the next number in a sample. */
static void plan_next(pd_study *study, const char *name, const char *description)
{
    pd_plan_variable(study, (pd_variable_plan){name, description,
                                               .at = pd_sample_at(study, 0) + study->output_count,
                                               .per_sample = true});
}

static void add_output(pd_study *study, const char *name, const char *description, pd_node value)
{
    plan_next(study, name, description);
    study->outputs[study->output_count++] = value;
}

static void plan_samples(pd_study *study, pd_model *model)
{
    for (pd_input_kind kind = PD_COORDINATE; kind <= PD_RATE; kind++)
        pd_sample_state(study, model, kind, 0);
    add_output(study, model->at_start.names[pd_energy_quantity(model)], "energy",
               model->dynamics.energy);
    if (model->has_trace) {
        add_output(study, "trace_x", "x of the traced point", model->trace[0]);
        add_output(study, "trace_y", "y of the traced point", model->trace[1]);
    }
    plan_next(study, "energy_error_history", "H - H(0) - work");
    study->sample_size = study->output_count + 1;
    study->sample_dimension = "time";
    study->has_sample_times = true;
}

/* ---- Constraints and contacts in a sample ---- */

/* "none", and then the name of each constraint or contact from `first` up to `end`. */
static const char **names_of(pd_study *study, int first, int end)
{
    const char **names = pd_arena_take(&study->arena, (size_t)(1 + end - first), sizeof *names);
    for (int r = first - 1; names && r < end; r++)
        names[1 + r - first] = r < first ? "none" : study->model->constraints[r]->key;
    return names;
}

/* Plans the value and the force of the constraints or contacts from `first` on. */
static pd_status plan_pair(pd_study *study, pd_numbering numbering, int first,
                           const pd_variable_plan pair[2], pd_error *error)
{
    const char **names = names_of(study, first, first + (int)numbering.count);
    if (!names)
        return pd_out_of_memory(error);
    numbering.labels = names + 1;
    for (int part = PD_LOG_VALUE; part <= PD_LOG_FORCE && numbering.count > 0; part++) {
        pd_variable_plan variable = pair[part];
        variable.at = pd_sample_at(study, 0) + study->sample_size +
                      (size_t)(part * study->model->dynamics.constraints.count + first);
        variable.per_sample = true;
        variable.inner = numbering;
        pd_plan_variable(study, variable);
    }
    return PD_OK;
}

/* Extends a sample by the values of all constraints and contacts, and then by their forces. */
static pd_status plan_constraint_samples(pd_study *study, pd_error *error)
{
    static const pd_variable_plan of_constraints[] = {
        {.name = "constraint_residual", "value of the constraint"},
        {.name = "constraint_force", "force along the constraint's gradient"}};
    static const pd_variable_plan of_contacts[] = {
        {.name = "contact_gap", "gap"},
        {.name = "contact_force", "force along the gap's gradient"}};
    const pd_constraints *constraints = &study->model->dynamics.constraints;
    const pd_numbering bilateral = {"constraint", "constraint",
                                    .count = (size_t)constraints->bilateral},
                       contacts = {"contact", "contact",
                                   .count = (size_t)pd_contact_count(constraints)};
    PD_TRY(plan_pair(study, bilateral, 0, of_constraints, error));
    PD_TRY(plan_pair(study, contacts, constraints->bilateral, of_contacts, error));
    study->logs_constraints = constraints->count > 0;
    study->sample_size += 2 * (size_t)constraints->count;
    return PD_OK;
}

/* ---- Lists of impacts and releases ---- */

static const pd_list_plan *plan_list(pd_study *study, const char *name, size_t entry_size,
                                     size_t capacity)
{
    pd_list_plan *list = &study->lists[study->list_count++];
    *list = (pd_list_plan){name, "impacts", PD_ROW_HEAD + study->own_size, entry_size, capacity};
    study->own_size += 1 + capacity * entry_size;
    return list;
}

static void plan_entry(pd_study *study, const pd_list_plan *list, size_t at,
                       pd_variable_plan variable)
{
    variable.list = list;
    variable.at = list->count_at + 1 + at;
    pd_plan_variable(study, variable);
}

static bool plan_impact_states(pd_study *study, const pd_list_plan *impacts)
{
    static const char *const endings[] = {"", "_before", "_after"},
                             *const descriptions[] = {"coordinate at the impact",
                                                      "rate just before the impact",
                                                      "rate just after the impact"};
    const int n = study->model->coordinate_count;
    for (int i = 0; i < 3 * n; i++) {
        pd_text text = {0};
        pd_text_print(&text, "impact_%s%s",
                      pd_name_of(study->model, i < n ? PD_COORDINATE : PD_RATE, i % n),
                      endings[i / n]);
        const char *name = pd_text_keep(&text, &study->arena);
        if (!name)
            return false;
        const bool is_angle = i < n && study->model->angles >> i & 1;
        /* A backward run meets the rates after the impact first. */
        const int at = study->is_backward && i >= n ? n + i % (2 * n) : i;
        plan_entry(study, impacts, PD_IMPACT_STATE + (size_t)at,
                   (pd_variable_plan){name, descriptions[i / n], .units = is_angle ? "rad" : NULL});
    }
    return true;
}

static pd_status read_capacity(const pd_study *study, size_t entry_size, uint64_t *capacity,
                               pd_error *error)
{
    const uint64_t share = SHARED_ROOM / entry_size / study->ensemble.count;
    *capacity = share < USUAL_LEAST ? USUAL_LEAST : share > USUAL_MOST ? USUAL_MOST : share;
    return pd_read_whole(pd_field(study->root, "impacts"), 1, MOST_NUMBERS / entry_size, capacity,
                         error);
}

/* Reads `impacts`, and plans the lists of impacts and releases as the row's own numbers. */
static pd_status plan_contact_lists(pd_study *study, pd_error *error)
{
    const pd_constraints *constraints = &study->model->dynamics.constraints;
    const pd_entry *entry = pd_field(study->root, "impacts");
    if (pd_contact_count(constraints) == 0)
        return entry ? pd_bad_input(error, entry->key_place,
                                    "the model has no contacts, and so no impacts; remove this")
                     : PD_OK;
    const size_t impact_size = PD_IMPACT_STATE + 3 * (size_t)study->model->coordinate_count;
    uint64_t capacity = 0;
    PD_TRY(read_capacity(study, impact_size + PD_RELEASE_SIZE, &capacity, error));
    const pd_list_plan *impacts = plan_list(study, "impact", impact_size, capacity);
    const pd_list_plan *releases = plan_list(study, "release", PD_RELEASE_SIZE, capacity);

    const char *unit = study->model->time_unit;
    pd_variable_plan contact = {"impact_contact", "contact that is struck", .storage = PD_AS_SHORT,
                                .code_names =
                                    names_of(study, constraints->bilateral, constraints->count),
                                .code_count = 1 + (size_t)pd_contact_count(constraints)};
    pd_plan_variable(study, (pd_variable_plan){"impact_count", "impacts", .at = impacts->count_at});
    plan_entry(
        study, impacts, PD_LISTED_TIME,
        (pd_variable_plan){"impact_time", "time of the impact", .units = unit, .is_time = true});
    plan_entry(study, impacts, PD_LISTED_CONTACT, contact);
    plan_entry(
        study, impacts, PD_IMPACT_IMPULSE,
        (pd_variable_plan){"impact_impulse", .description = "impulse along the gap's gradient"});
    const bool is_whole = plan_impact_states(study, impacts) && contact.code_names;
    contact.name = "release_contact";
    contact.description = "lasting contact that lets go";
    plan_entry(
        study, releases, PD_LISTED_TIME,
        (pd_variable_plan){"release_time", "time of the release", .units = unit, .is_time = true});
    plan_entry(study, releases, PD_LISTED_CONTACT, contact);
    return is_whole ? PD_OK : pd_out_of_memory(error);
}

/* ---- The study's keys ---- */

static pd_status count_listed_times(pd_study *study, const pd_entry *times, pd_error *error)
{
    study->sample_count = times->count;
    if (times->count <= pd_most_samples(study))
        return PD_OK;
    return pd_bad_input(error, times->place,
                        "%zu times are listed, and the limit is %" PRIu64 "; list fewer",
                        times->count, pd_most_samples(study));
}

static pd_status read_samples(pd_study *study, pd_model *model, const pd_listener *listener,
                              pd_error *error)
{
    (void)listener;
    const pd_entry *every = pd_field(study->root, "every"),
                   *samples = pd_field(study->root, "samples"),
                   *times = pd_field(study->root, "times");
    if (times && (every || samples))
        return pd_bad_input(error, times->key_place,
                            "'times' and '%s' both say when to sample; keep one",
                            every ? "every" : "samples");
    if (every && samples)
        return pd_bad_input(error, samples->key_place,
                            "'every' and 'samples' say the same; keep one");
    PD_TRY(plan_contact_lists(study, error));
    plan_samples(study, model);
    PD_TRY(plan_constraint_samples(study, error));
    pd_record_in_samples(study);
    if (times)
        return count_listed_times(study, times, error);
    const uint64_t most = pd_most_samples(study);
    study->sample_count = USUAL_SAMPLES;
    PD_TRY(pd_read_whole(samples, 2, most, &study->sample_count, error));
    PD_TRY(pd_read_positive(every, &study->sample_interval, error));
    if (!every)
        return PD_OK;

    /* A sample time that is below the end only by rounding counts as the end. */
    const double intervals = fmax(1, ceil(study->time / study->sample_interval * (1 - 0x1p-50)));
    if (intervals >= (double)most)
        return pd_bad_input(error, every->place,
                            "that makes %s samples, and the limit is %" PRIu64
                            "; sample less often",
                            pd_rounded(intervals + 1, 3).text, most);
    study->sample_count = (uint64_t)intervals + 1;
    return PD_OK;
}

static void print_listed_times(const pd_study *study, pd_text *text)
{
    for (uint64_t i = 0; i < study->sample_count; i++)
        pd_text_print(text, "%s%s", i ? ", " : "times: [", pd_number(study->listed_times[i]).text);
    pd_text_add(text, "]\n");
}

static void print_samples(const pd_study *study, pd_text *text)
{
    if (study->listed_times)
        print_listed_times(study, text);
    else if (study->sample_interval > 0)
        pd_text_print(text, "every: %s\n", pd_number(study->sample_interval).text);
    else
        pd_text_print(text, "samples: %" PRIu64 "\n", study->sample_count);
    if (study->list_count)
        pd_text_print(text, "impacts: %zu\n", study->lists[PD_IMPACTS].capacity);
}

const pd_study_type pd_trajectory = {
    .name = "trajectory",
    .keys = {"every", "samples", "times", "impacts"},
    .read = read_samples,
    .print = print_samples,
    .recording = PD_RECORD_STATES,
};
