/* The parts of a summary that all studies share. */
#include "analysis/summary.h"

#include <string.h>

#include "analysis/drawing/label.h"
#include "analysis/stats/elapsed.h"

enum { SUMMARY_VERSION = 1, PROSE_DIGITS = 4, COUNT_DIGITS = 12 };

static json_object *append_object(json_object *list)
{
    json_object *object = list ? json_object_new_object() : NULL;
    if (object)
        json_object_array_add(list, object);
    return object;
}

void pd_summary_add_table(pd_summary *summary, const char *key, const char *dimension,
                          const char *prefix)
{
    pd_result *result = summary->result;
    const int along = pd_result_find_dimension(result, dimension);
    json_object *list = pd_json_set(summary->json, key, json_object_new_array());
    for (size_t i = 0; along >= 0 && i < result->dimensions[along].length; i++) {
        json_object *entry = append_object(list);
        for (pd_variable *at = result->variables; at < result->variables + result->variable_count;
             at++) {
            if (at->rank != 1 || at->dimensions[0] != along || at->type == PD_AS_TEXT)
                continue;
            const char *name =
                at->name + (strncmp(at->name, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0);
            if (at->code_count > 0)
                pd_json_set_text(entry, name,
                                 pd_code(at, i) < at->code_count ? at->code_names[pd_code(at, i)]
                                                                 : "unknown");
            else
                pd_json_set_number(entry, name, pd_value(at, i));
        }
    }
}

pd_summary pd_summary_section(const pd_summary *summary, const char *key)
{
    return (pd_summary){summary->result, pd_json_set(summary->json, key, json_object_new_object()),
                        summary->prose};
}

void pd_summary_add_list(pd_summary *summary, const char *key, const double *values, size_t count)
{
    json_object *list = pd_json_set(summary->json, key, json_object_new_array());
    for (size_t i = 0; list && i < count; i++)
        json_object_array_add(list, pd_json_number(values[i]));
}

void pd_summary_add_estimate(pd_summary *summary, const char *key, pd_estimate estimate)
{
    pd_json_set_number(summary->json, key, estimate.value);
    pd_json_set_number(summary->json, pd_label_print("%s_error", key).text, estimate.error);
}

pd_status pd_summary_add_quantiles(pd_summary *summary, const char *key, pd_series series,
                                   pd_spread *spread, pd_error *error)
{
    static const char *const names[] = {"min", "p01", "p25", "median", "p75", "p99", "max"};
    static const double levels[] = {0, 0.01, 0.25, 0.5, 0.75, 0.99, 1};
    enum { COUNT = PD_COUNT(levels) };
    double values[COUNT];
    size_t present = 0;
    PD_TRY(pd_quantiles(series, levels, COUNT, values, &present, error));
    json_object *object = pd_summary_section(summary, key).json;
    pd_json_set(object, "count", json_object_new_int64((int64_t)present));
    for (size_t i = 0; i < COUNT; i++)
        pd_json_set_number(object, names[i], values[i]);
    *spread = (pd_spread){present, values[0], values[COUNT / 2], values[COUNT - 1]};
    return PD_OK;
}

void pd_summary_add_counts(pd_summary *summary, const char *key, pd_slice members, size_t first)
{
    pd_variable *codes = members.variable;
    size_t *counts = pd_result_alloc(summary->result, codes->code_count + 1, sizeof *counts);
    if (!counts)
        return;
    pd_count_codes(members, counts);

    json_object *object = pd_summary_section(summary, key).json;
    const char *separator = "";
    for (size_t code = first; code < codes->code_count; code++) {
        pd_json_set(object, codes->code_names[code], json_object_new_int64((int64_t)counts[code]));
        if (counts[code] > 0) {
            pd_text_print(summary->prose, "%s%zu %s", separator, counts[code],
                          codes->code_names[code]);
            separator = ", ";
        }
    }
}

static void say_amount(pd_summary *summary, const char *before, pd_digits amount, const char *unit)
{
    pd_text_print(summary->prose, "%s%s", before, pd_label_with_unit(amount.text, unit).text);
}

void pd_summary_say_time(pd_summary *summary, const char *before, double time)
{
    say_amount(summary, before, pd_rounded(time, PROSE_DIGITS), summary->result->time_unit);
}

static void say_spread(pd_summary *summary, pd_spread spread, const char *unit, int digits)
{
    static const char *const words[] = {"least ", ", median ", ", greatest "};
    const double values[] = {spread.least, spread.median, spread.most};
    if (spread.count == 0)
        pd_text_add(summary->prose, "none");
    else if (spread.count == 1)
        say_amount(summary, "", pd_rounded(spread.median, digits), unit);
    else
        for (size_t i = 0; i < PD_COUNT(values); i++)
            say_amount(summary, words[i], pd_rounded(values[i], digits), unit);
}

void pd_summary_say_spread(pd_summary *summary, pd_spread spread, const char *unit)
{
    say_spread(summary, spread, unit, PROSE_DIGITS);
}

pd_status pd_summary_add_per_member(pd_summary *summary, const char *key, pd_series counts,
                                    pd_error *error)
{
    pd_spread spread;
    PD_TRY(pd_summary_add_quantiles(summary, key, counts, &spread, error));
    pd_text_print(summary->prose, "%s%s: ", key, counts.count > 1 ? " for each member" : "");
    say_spread(summary, spread, "", COUNT_DIGITS);
    pd_text_add(summary->prose, "\n");
    return PD_OK;
}

void pd_summary_say_estimate(pd_summary *summary, const char *before, pd_estimate estimate)
{
    pd_text_print(summary->prose, "%s%s", before, pd_estimate_value(estimate).text);
    if (isfinite(estimate.error))
        pd_text_print(summary->prose, " +/- %s", pd_rounded(estimate.error, PD_ERROR_DIGITS).text);
}

void pd_summary_begin(pd_summary *summary)
{
    pd_result *result = summary->result;
    const double end = pd_result_time_after(result, result->time_limit);
    pd_json_set_number(summary->json, "format_version", SUMMARY_VERSION);
    pd_json_set_text(summary->json, "study", result->study_type);
    pd_json_set_text(summary->json, "model", result->model_name);
    pd_json_set_text(summary->json, "precision", result->precision);
    if (result->method[0]) {
        json_object *integrator = pd_summary_section(summary, "integrator").json;
        pd_json_set_text(integrator, "method", result->method);
        pd_json_set_number(integrator, "order", result->order);
        pd_json_set_number(integrator, "tolerance", result->tolerance);
        pd_json_set_number(integrator, "step", result->given_step);
    }
    pd_json_set_number(summary->json, "time_limit", result->time_limit);
    if (!pd_elapsed_is_t(result)) {
        pd_json_set_number(summary->json, "start_time", pd_result_time_after(result, 0));
        pd_json_set_number(summary->json, "end_time", end);
    }
    pd_json_set_text(summary->json, "time_unit", result->time_unit);
    pd_json_set_number(summary->json, "members", (double)result->member_count);

    pd_text_print(summary->prose, "%s of %s", result->study_type, result->model_name);
    if (!pd_elapsed_is_t(result))
        pd_summary_say_time(summary, " from t = ", pd_result_time_after(result, 0));
    pd_summary_say_time(summary, pd_runs_backward(result) ? " back to t = " : " up to t = ", end);
    pd_text_print(summary->prose, ", in %s precision\n%zu member%s: ", result->precision,
                  result->member_count, result->member_count == 1 ? "" : "s");
    pd_summary_add_counts(summary, "status", pd_slice_of(result->status), 0);
    pd_text_add(summary->prose, "\n");
}

/* Adds the quantiles of a variable, or of its ratio to `divisor`, over the members that were
 * integrated to their end. */
static pd_status add_measure(pd_summary *summary, const char *key, const char *name,
                             const char *divisor, pd_spread *spread, pd_error *error)
{
    pd_variable *values = NULL;
    PD_TRY(pd_result_require(summary->result, name, PD_PER_MEMBER, &values, error));
    pd_slice measure = pd_slice_of_integrated(values);
    if (divisor)
        PD_TRY(
            pd_result_require(summary->result, divisor, PD_PER_MEMBER, &measure.divisors, error));
    return pd_summary_add_quantiles(summary, key, pd_slice_series(&measure), spread, error);
}

static void say_accuracy(pd_summary *summary, pd_spread errors, pd_spread steps)
{
    if (errors.count == 0)
        pd_text_add(summary->prose, "no member was integrated to its end");
    else
        pd_text_print(summary->prose, "relative energy error: median %s, largest %s",
                      pd_rounded(errors.median, PD_ERROR_DIGITS).text,
                      pd_rounded(errors.most, PD_ERROR_DIGITS).text);
    if (steps.count > 0)
        pd_summary_say_time(summary, "; median step ", steps.median);
    pd_text_add(summary->prose, "\n");
}

/* Copies a count of members from the result's attributes, and begins a line of prose with it unless
 * it is 0. A result of numerics version 1 may lack it. */
static bool add_member_count(pd_summary *summary, const char *key)
{
    const double count = pd_result_number(summary->result, key);
    if (!isnan(count))
        pd_json_set_number(summary->json, key, count);
    if (count > 0)
        pd_text_print(summary->prose, "%s member%s ", pd_rounded(count, COUNT_DIGITS).text,
                      count == 1 ? "" : "s");
    return count > 0;
}

static void add_member_counts(pd_summary *summary)
{
    if (add_member_count(summary, "inaccurate_members"))
        pd_text_add(summary->prose, "had too large an energy error to be trusted\n");
    if (add_member_count(summary, "shortened_members"))
        pd_text_add(summary->prose, "went on with a shortened step\n");
    const bool is_adaptive = strcmp(summary->result->method, "adaptive") == 0;
    const double varying = pd_result_number(summary->result, "varying_members");
    if (is_adaptive && pd_result_omits(summary->result, "energy_error") && varying >= 0)
        pd_json_set_number(summary->json, "varying_members",
                           varying); /* it may have no energy to keep */
    else if (add_member_count(summary, "varying_members"))
        pd_text_add(summary->prose,
                    is_adaptive
                        ? "had a varying step, which is not symplectic\n"
                        : "went on with a varying step, and from then on the integration was not "
                          "symplectic\n");
}

pd_status pd_summary_end(pd_summary *summary, pd_error *error)
{
    pd_spread errors = {0}, steps = {0}, attempts = {0};
    const pd_status of_errors = add_measure(summary, "relative_energy_error", "energy_error",
                                            "energy_scale", &errors, error);
    PD_TRY(pd_if_kept(of_errors));
    PD_TRY(pd_if_kept(add_measure(summary, "mean_step", "mean_step", NULL, &steps, error)));
    PD_TRY(pd_if_kept(add_measure(summary, "attempts", "attempts", NULL, &attempts, error)));

    /* The energy study has no single method, and has already reported on each integrator. */
    if (summary->result->method[0] && of_errors == PD_OK)
        say_accuracy(summary, errors, steps);
    add_member_counts(summary);
    return pd_result_check(summary->result, error);
}
