/* Least-squares fits that take one point at a time. */
#include "analysis/stats/fit.h"

#include <math.h>
#include <string.h>

#include "symbolic/operations.h"

pd_digits pd_estimate_value(pd_estimate estimate)
{
    enum { MOST_DIGITS = 4 };
    const double wanted =
        floor(log10(fabs(estimate.value))) - floor(log10(estimate.error)) + PD_ERROR_DIGITS;
    const size_t digits = (size_t)fmax(1, fmin(wanted, MOST_DIGITS));
    pd_digits value = pd_rounded(estimate.value, (int)digits);
    if (!(estimate.error > 0) || !isnormal(estimate.value) || strchr(value.text, 'e'))
        return value;

    /* Trailing zeros are significant here. */
    const char *first = value.text + strspn(value.text, "-0.");
    size_t length = strlen(value.text);
    for (size_t shown = strlen(first) - (strchr(first, '.') != NULL); shown < digits; shown++) {
        if (!memchr(value.text, '.', length))
            value.text[length++] = '.';
        value.text[length++] = '0';
    }
    value.text[length] = '\0';
    return value;
}

/* Welford's update (Technometrics 4, 1962), which avoids the cancellation between large sums. */
void pd_fit_add(pd_fit *fit, double x, double y)
{
    const double count = (double)++fit->count, dx = x - fit->x, dy = y - fit->y;
    fit->x += dx / count;
    fit->y += dy / count;
    fit->xx += dx * (x - fit->x);
    fit->xy += dx * (y - fit->y);
    fit->yy += dy * (y - fit->y);
}

void pd_fit_add_logarithms(pd_fit *fit, double x, double y)
{
    pd_fit_add(fit, pd_operate(PD_LOG, x, 0, 0), pd_operate(PD_LOG, y, 0, 0));
}

/* slope = Sxy / Sxx, with the standard error sqrt((Syy - slope Sxy) / ((n - 2) Sxx)). */
pd_estimate pd_fit_slope(const pd_fit *fit)
{
    const double slope = fit->count > 1 ? fit->xy / fit->xx : NAN;
    if (fit->count < 3 || !isfinite(slope))
        return (pd_estimate){isfinite(slope) ? slope : NAN, NAN};
    const double residual = fmax(fit->yy - slope * fit->xy, 0);
    return (pd_estimate){slope, sqrt(residual / (double)(fit->count - 2) / fit->xx)};
}

pd_estimate pd_fit_mean(const pd_fit *fit)
{
    const double count = (double)fit->count;
    return (pd_estimate){count > 0 ? fit->y : NAN,
                         count > 1 ? sqrt(fit->yy / (count - 1) / count) : NAN};
}

pd_estimate pd_binomial_share(double k, double n)
{
    if (n == 0)
        return (pd_estimate){NAN, NAN};
    return (pd_estimate){k / n, sqrt((k + 1) * (n - k + 1) / (n + 3)) / (n + 2)};
}
