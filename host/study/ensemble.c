/* Computes the members' values and mirror images, and prints an ensemble. */
#include "study/ensemble.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

void pd_replace_list(pd_ensemble *ensemble, const double *values, size_t count)
{
    ensemble->count = ensemble->per_cell = count;
    for (size_t j = 0; j < ensemble->varied_count; j++) {
        ensemble->varied[j].count = count;
        ensemble->varied[j].values = values + j;
        ensemble->varied[j].stride = ensemble->varied_count;
    }
}

pd_distribution pd_distribution_of(const pd_ensemble *ensemble, const pd_varied *varied)
{
    return (pd_distribution){varied->from,       varied->to,     varied->count,
                             ensemble->seed,     varied->stream, (int)varied->spread,
                             varied->logarithmic};
}

double pd_varied_value(const pd_ensemble *ensemble, const pd_varied *varied, uint64_t i)
{
    const pd_distribution distribution = pd_distribution_of(ensemble, varied);
    return varied->spread == PD_VALUES ? varied->values[i * varied->stride]
                                       : pd_sample_value(&distribution, i);
}

double pd_member_value(const pd_ensemble *ensemble, size_t which, uint64_t member)
{
    if (which < ensemble->axis_count) {
        member /= ensemble->per_cell;
        for (size_t axis = 0; axis < which; axis++)
            member /= ensemble->varied[axis].count;
    }
    const pd_varied *varied = &ensemble->varied[which];
    return pd_varied_value(ensemble, varied, member % varied->count);
}

void pd_check_resolution(const pd_ensemble *ensemble, const pd_model *model, bool single,
                         const pd_listener *listener)
{
    enum { LEAST_ULPS = 100 };
    for (const pd_varied *axis = ensemble->varied; axis < ensemble->varied + ensemble->axis_count;
         axis++) {
        if (axis->spread == PD_VALUES || axis->count < 2)
            continue;
        /* Floating-point numbers are coarsest at the end with the larger magnitude. */
        const uint64_t i = fabs(axis->from) > fabs(axis->to) ? 0 : axis->count - 2;
        const double a = pd_varied_value(ensemble, axis, i),
                     b = pd_varied_value(ensemble, axis, i + 1);
        const double ulps =
            fabs(b - a) / (fmax(fabs(a), fabs(b)) * (single ? FLT_EPSILON : DBL_EPSILON));
        if (ulps < LEAST_ULPS)
            pd_notify(
                listener, PD_WARNING,
                "the cells of %s are too close for %s precision, about %s roundings apart, so "
                "their differences may be noise; %s",
                model->at_start.names[axis->quantity], single ? "single" : "double",
                pd_rounded(ulps, 2).text, single ? "use 'precision: double'" : "zoom less");
    }
}

bool pd_is_reflected(const pd_varied *axis, const pd_model *model)
{
    return PD_ON(model->quantities[axis->quantity].kind) & PD_OF_STATE;
}

pd_member_run pd_opposite_members(const pd_ensemble *ensemble, const pd_model *model,
                                  uint64_t member)
{
    uint64_t stride = ensemble->per_cell;
    pd_member_run run = {member, stride - member % stride, 1};
    for (const pd_varied *axis = ensemble->varied; axis < ensemble->varied + ensemble->axis_count;
         stride *= axis++->count) {
        const uint64_t i = member / stride % axis->count;
        const bool is_reflected = pd_is_reflected(axis, model);
        if (is_reflected)
            run.first = run.first - i * stride + (axis->count - 1 - i) * stride;
        if (stride == 1) { /* consecutive members lie along this axis */
            run.count = axis->count - i;
            run.direction = is_reflected ? -1 : 1;
        }
    }
    return run;
}

static void print_varied(const pd_varied *varied, const pd_model *model, pd_text *text)
{
    pd_text_add(text, "  ");
    pd_scalar_print(model->at_start.names[varied->quantity], text);
    pd_text_add(text, ": {");
    if (varied->spread == PD_VALUES) {
        for (uint64_t i = 0; i < varied->count; i++)
            pd_text_print(text, "%s%s", i ? ", " : "values: [", pd_number(varied->values[i]).text);
        pd_text_add(text, "]");
    } else if (varied->spread == PD_NORMAL) {
        pd_text_print(text, "mean: %s, sigma: %s", pd_number(varied->from).text,
                      pd_number(varied->to).text);
    } else {
        pd_text_print(text, "from: %s, to: %s, ", pd_number(varied->from).text,
                      pd_number(varied->to).text);
        if (varied->spread != PD_UNIFORM)
            pd_text_print(text, "count: %" PRIu64 ", ends: %s, ", varied->count,
                          varied->spread == PD_ENDS ? "true" : "false");
        pd_text_add(text, varied->logarithmic ? "scale: log" : "scale: linear");
    }
    pd_text_add(text, "}\n");
}

static void print_list(const pd_ensemble *ensemble, const pd_model *model, pd_text *text)
{
    const bool has_copy = pd_has_list_copy(ensemble);
    pd_text_add(text, has_copy ? "list: " PD_LIST_COPY "\n" : "list:\n");
    for (uint64_t i = 0; !has_copy && i < ensemble->per_cell; i++) {
        for (size_t which = ensemble->axis_count; which < ensemble->varied_count; which++) {
            pd_text_add(text, which == ensemble->axis_count ? "  - {" : ", ");
            pd_scalar_print(model->at_start.names[ensemble->varied[which].quantity], text);
            pd_text_print(text, ": %s", pd_number(pd_member_value(ensemble, which, i)).text);
        }
        pd_text_add(text, "}\n");
    }
}

void pd_ensemble_print(const pd_ensemble *ensemble, const pd_model *model, pd_text *text)
{
    pd_text_add(text, ensemble->axis_count ? "grid:\n" : "");
    for (size_t axis = 0; axis < ensemble->axis_count; axis++)
        print_varied(&ensemble->varied[axis], model, text);
    if (ensemble->filling == PD_LIST_FILLING)
        print_list(ensemble, model, text);
    if (ensemble->filling != PD_RANDOM_FILLING)
        return;
    pd_text_print(text, "random:\n  count: %" PRIu64 "\n  seed: %" PRIu64 "\n", ensemble->per_cell,
                  ensemble->seed);
    pd_text_add(text, ensemble->shell ? "  within: shell\n" : "");
    for (int k = 0; ensemble->shell && k < model->coordinate_count; k++) {
        const pd_varied *range = &ensemble->shell[k];
        if (range->from == range->to)
            continue;
        pd_text_add(text, "  ");
        pd_scalar_print(pd_name_of(model, PD_COORDINATE, k), text);
        pd_text_print(text, ": {from: %s, to: %s}\n", pd_number(range->from).text,
                      pd_number(range->to).text);
    }
    for (size_t which = ensemble->axis_count; which < ensemble->varied_count; which++)
        print_varied(&ensemble->varied[which], model, text);
}
