/* `study: energy`: the energy's error at logarithmically spaced times, with a pass for each
 * integrator. A sample is that error. */
#include <inttypes.h>
#include <math.h>

#include "input/fields.h"
#include "model/model.h"
#include "study/record.h"
#include "study/variables.h"
#include "symbolic/constant.h"
#include "symbolic/walk.h"

enum { DECADES = 4, USUAL_SAMPLES = 10 * DECADES + 1, MOST_SAMPLES = 1 << 16 };
enum { ROW_EVALUATIONS = PD_ROW_HEAD };

static pd_status read_integrators(pd_study *study, const pd_entry *list,
                                  const pd_listener *listener, pd_error *error)
{
    static const char example[] = "{fine: {method: gauss, step: 2^-7}, plain: {method: rk4}}";
    const pd_entry *single = pd_field(study->root, "integrator");
    if (single)
        return pd_bad_input(error, single->key_place,
                            "the study has both 'integrator' and 'integrators'; keep one");
    PD_TRY(pd_expect(list, PD_MAPPING, example, error));
    if (list->count == 0 || list->count > PD_MAX_PASSES)
        return pd_bad_input(error, list->key_place, "list from 1 to %d integrators, as in %s",
                            PD_MAX_PASSES, example);
    const pd_requirements requirements = pd_requirements_of(study, listener);
    for (study->pass_count = 0; study->pass_count < list->count; study->pass_count++) {
        const pd_entry *entry = list->children[study->pass_count];
        pd_pass *pass = &study->passes[study->pass_count];
        *pass = (pd_pass){study, .label = entry->key};
        PD_TRY(pd_check_label(entry->key, entry->key_place, error));
        PD_TRY(pd_integrator_read(entry, &requirements, &pass->integrator, error));
    }
    return PD_OK;
}

static void plan_variables(pd_study *study)
{
    pd_variable_plan variables[] = {
        {"energy_error_history", "H - H(0) - work", .at = pd_sample_at(study, 0),
         .per_sample = true},
        {"final_energy_error", "H - H(0) - work at the end", .at = pd_final_sample_at(study)},
        {"largest_energy_error", "largest |H - H(0) - work|", .at = PD_ROW_ENERGY_ERROR},
        {"integrator_step", "mean step", study->model->time_unit, .at = PD_ROW_MEAN_STEP},
        {"evaluations", "evaluations of the forces", .at = ROW_EVALUATIONS},
        {"integrator_status", "how the member ended", .at = PD_ROW_STATUS, .storage = PD_AS_BYTE,
         .code_names = pd_member_status_names, .code_count = PD_STATUS_COUNT},
    };
    for (size_t i = 0; i < PD_COUNT(variables); i++) {
        variables[i].per_pass = true;
        pd_plan_variable(study, variables[i]);
    }
}

/* H as a function of the elapsed time, which is what a raw point holds. */
static pd_node energy_by_elapsed_time(const pd_study *study, pd_model *model)
{
    pd_graph *graph = &model->graph;
    pd_node energy = model->dynamics.energy;
    if (study->start_time == 0 && !study->is_backward)
        return energy;
    const pd_node t = (study->is_backward ? pd_sub : pd_add)(
        graph, pd_literal(graph, study->start_time), pd_input(graph, PD_TIME, 0));
    pd_substitute(graph, &energy, 1, PD_TIME, &t);
    return energy;
}

static pd_status read_energy(pd_study *study, pd_model *model, const pd_listener *listener,
                             pd_error *error)
{
    const pd_entry *list = pd_field(study->root, "integrators");
    if (model->dynamics.is_first_order)
        return pd_bad_input(error, pd_field(study->root, "study")->place,
                            "a model of 'equations' has no energy; to follow a quantity that it "
                            "should keep, use 'record' in a trajectory");
    if (list)
        PD_TRY(read_integrators(study, list, listener, error));
    for (size_t i = 0; i < study->pass_count; i++)
        pd_solve_to_round_off(&study->passes[i].integrator);
    study->wants_raw_point = true;
    study->formula = energy_by_elapsed_time(study, model);
    study->own_size = study->sample_size = 1;
    study->sample_count = USUAL_SAMPLES;
    study->sample_dimension = "time";
    study->has_sample_times = true;
    study->sample_span = pd_operate(PD_POW, 10, DECADES, 0);
    PD_TRY(pd_read_whole(pd_field(study->root, "samples"), 1, MOST_SAMPLES, &study->sample_count,
                         error));
    pd_record_in_samples(study);
    plan_variables(study);
    return PD_OK;
}

static void print_energy(const pd_study *study, pd_text *text)
{
    pd_text_print(text, "samples: %" PRIu64 "\nintegrators:\n", study->sample_count);
    for (size_t i = 0; i < study->pass_count; i++) {
        pd_text_add(text, "  ");
        pd_text_add_quoted(text, study->passes[i].label);
        pd_text_add(text, ": ");
        pd_integrator_print(&study->passes[i].integrator, text);
        pd_text_add(text, "\n");
    }
}

/* H at a raw point, which holds q, p and t, each as a value followed by its low-order part. */
static pd_dd_number energy_at(const pd_sampler *sampler, const double *quantities,
                              const double *raw, const double *modes)
{
    const int n = sampler->study->model->coordinate_count;
    double parts[2][2 * PD_MAX_COORDINATES + 1];
    pd_inputs inputs[2];
    for (int part = 0; part < 2; part++) {
        for (int v = 0; v <= 2 * n; v++)
            parts[part][v] = raw[2 * v + part];
        inputs[part] = (pd_inputs){{[PD_COORDINATE] = parts[part],
                                    [PD_MOMENTUM] = parts[part] + n,
                                    [PD_TIME] = parts[part] + n + n}};
    }
    inputs[0].of[PD_QUANTITY] = quantities;
    inputs[0].of[PD_MODE] = modes;
    return pd_tape_run_dd(sampler->formula, &inputs[0], &inputs[1]);
}

/* H - H(0) - work. Rounding H to a double would hide the error that is sought, so H is evaluated in
 * double-double arithmetic. */
static double energy_error(const pd_sampler *sampler, uint64_t member, const double *raw)
{
    const size_t n = (size_t)sampler->study->model->coordinate_count;
    const pd_state *start = pd_start_of(sampler->initialiser, member).state;
    double raw_start[PD_RAW_SIZE(PD_MAX_COORDINATES, 0)] = {0};
    for (size_t v = 0; v < 2 * n; v++) {
        const double value = v < n ? start->q[v] : start->p[v - n];
        raw_start[2 * v] = sampler->study->single ? (float)value : value;
    }
    const double *modes = raw + PD_RAW_SIZE(n, 0);
    const pd_dd_number work = {modes[-2], modes[-1]};
    const pd_dd_number change =
        pd_dd_subtract(energy_at(sampler, start->quantities, raw, modes),
                       energy_at(sampler, start->quantities, raw_start, start->modes));
    return pd_dd_subtract(change, work).high;
}

static void make_sample(const pd_sampler *sampler, pd_reported_sample reported)
{
    const pd_study *study = sampler->study;
    double *row = reported.row;
    *reported.sample = energy_error(sampler, reported.member, reported.report + PD_REPORT_HEAD);
    row[ROW_EVALUATIONS] = reported.report[PD_REPORT_EVALUATIONS];
    if (!reported.is_final)
        return;
    double largest = fmax(row[PD_ROW_ENERGY_ERROR], fabs(*reported.sample));
    for (uint64_t i = 0; i < study->sample_count; i++)
        largest = fmax(largest, fabs(row[pd_sample_at(study, i)]));
    row[PD_ROW_ENERGY_ERROR] = largest;
}

/* The variables that every study has, and the exit, come from the integrator that did worst. The
 * energy's scale is the least of all passes, since a run that blows up would inflate it. */
static void conclude(const pd_study *study, const double *const *rows, double *row)
{
    const double *worst = rows[0];
    for (size_t i = 1; i < study->pass_count; i++)
        if (rows[i][PD_ROW_STATUS] > worst[PD_ROW_STATUS] ||
            rows[i][PD_ROW_ENERGY_ERROR] > worst[PD_ROW_ENERGY_ERROR])
            worst = rows[i];
    for (int at = 0; at < PD_ROW_HEAD; at++)
        row[at] = worst[at];
    for (size_t at = pd_exit_at(study); at < pd_observables_at(study); at++)
        row[at] = worst[at];
    for (size_t i = 0; i < study->pass_count; i++)
        row[PD_ROW_ENERGY_SCALE] = fmin(row[PD_ROW_ENERGY_SCALE], rows[i][PD_ROW_ENERGY_SCALE]);
}

const pd_study_type pd_energy = {
    .name = "energy",
    .keys = {"integrators", "samples"},
    .statistics = {"quantile", "growth", "growth_exponent", "growth_exponent_error",
                   "energy_error_mean", "energy_error_std", "energy_error_max",
                   "energy_error_quantile", "energy_error_count", "typical_energy_scale",
                   "integrator_description"},
    .statistics_need = {"energy_error_history", "integrator_status", "energy_scale"},
    .compares = true,
    .refuses_jacobian = true,
    .keeps_method = true,
    .read = read_energy,
    .print = print_energy,
    .recording = PD_RECORD_REPORTS,
    .sample = make_sample,
    .conclude = conclude,
};
