#include "analysis/studies/growth.h"

#include <math.h>
#include <stdbool.h>

/* The late part of a run is made of stretches that each multiply the time by at least the first of
 * these, and together by the second: about a quarter of a decade, and a decade and a half. */
static const double STRETCH = 1.75, LATE_PART = 25;
enum { LEAST_STRETCHES = 3 };
/* An error that has stopped at this part of the energy's scale may have no energy left to lose. */
static const double SATURATION = 0.1;

static double size_at(const pd_error_record *record, size_t sample)
{
    const double mean = record->means[sample], deviation = record->deviations[sample];
    return sqrt(mean * mean + deviation * deviation);
}

static double spread_at(const pd_error_record *record, size_t sample)
{
    return record->deviations[sample];
}

typedef double measure(const pd_error_record *record, size_t sample);

/* Following the greatest value so far keeps an oscillation's zeros out of the logarithms. */
static double greatest_by(const pd_error_record *record, measure *size, size_t sample)
{
    double greatest = 0;
    for (size_t i = 0; i <= sample; i++)
        greatest = fmax(greatest, size(record, i));
    return greatest;
}

static pd_fit fit_from(const pd_error_record *record, measure *size, size_t first, size_t last)
{
    pd_fit fit = {0};
    double greatest = greatest_by(record, size, first);
    for (size_t i = first; i <= last; i++) {
        greatest = fmax(greatest, size(record, i));
        pd_fit_add_logarithms(&fit, record->times[i], greatest);
    }
    return fit;
}

/* Neighbouring samples are far from independent, so the fit's own error would be much too small.
 * The scatter of the stretches' slopes takes its place, and also shows a curve that bends. */
static pd_estimate late_exponent(const pd_error_record *record, measure *size)
{
    const double *times = record->times;
    const size_t last = record->count - 1;
    pd_fit slopes = {0};
    size_t first = last;
    while (slopes.count < LEAST_STRETCHES || times[first] * LATE_PART > times[last]) {
        const size_t end = first;
        while (first > 0 && times[first] * STRETCH > times[end])
            first--;
        if (!(times[first] > 0 && times[first] * STRETCH <= times[end]))
            return (pd_estimate){NAN, NAN};
        const pd_fit stretch = fit_from(record, size, first, end);
        pd_fit_add(&slopes, 0, pd_fit_slope(&stretch).value);
    }
    const pd_fit whole = fit_from(record, size, first, last);
    return (pd_estimate){pd_fit_slope(&whole).value, pd_fit_mean(&slopes).error};
}

/* The nearest of 0, 1/2 and 1, if it stays the nearest within two standard errors. */
static pd_growth_kind classify(pd_estimate exponent)
{
    const double low = exponent.value - 2 * exponent.error;
    const double high = exponent.value + 2 * exponent.error;
    return high < 0.25                 ? PD_GROWTH_BOUNDED
           : low > 0.25 && high < 0.75 ? PD_GROWTH_RANDOM_WALK
           : low > 0.75                ? PD_GROWTH_DRIFT
                                       : PD_GROWTH_UNDETERMINED;
}

pd_growth pd_measure_growth(const pd_error_record *record)
{
    const size_t last = record->count - 1;
    if (!isfinite(size_at(record, last)))
        return (pd_growth){{NAN, NAN}, PD_GROWTH_UNDETERMINED};
    const double greatest = greatest_by(record, size_at, last);
    if (greatest == 0)
        return (pd_growth){{0, 0}, PD_GROWTH_BOUNDED};

    /* A bounded error that all members share flattens the size's curve, but not the spread's. */
    const pd_estimate size = late_exponent(record, size_at);
    const pd_estimate spread = late_exponent(record, spread_at);
    const bool ends_as_spread = record->deviations[last] > fabs(record->means[last]);
    if (size.value > 0.25 && ends_as_spread && classify(spread) == PD_GROWTH_RANDOM_WALK)
        return (pd_growth){spread, PD_GROWTH_RANDOM_WALK};

    const pd_growth_kind kind = classify(size);
    const bool is_saturated = greatest > SATURATION * record->energy_scale;
    return (pd_growth){size,
                       is_saturated && kind != PD_GROWTH_DRIFT ? PD_GROWTH_UNDETERMINED : kind};
}
