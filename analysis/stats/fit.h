/* Least-squares lines and power laws, with the same bits on every machine. */
#ifndef PD_ANALYSIS_STATS_FIT_H
#define PD_ANALYSIS_STATS_FIT_H

#include "base/text.h"

typedef struct {
    double value, error;
} pd_estimate;

enum { PD_ERROR_DIGITS = 2 };

/* The value, with as many digits as its error warrants. */
pd_digits pd_estimate_value(pd_estimate estimate);

/* Running means of x and y, and sums of products of the deviations from those means. Starts as
 * {0}. */
typedef struct {
    size_t count;
    double x, y, xx, xy, yy;
} pd_fit;

void pd_fit_add(pd_fit *fit, double x, double y);
/* Adds (log x, log y), so that the slope is a power law's exponent. */
void pd_fit_add_logarithms(pd_fit *fit, double x, double y);

/* The least-squares slope, which is NaN with under two points, and its standard error, which is NaN
 * with under three. */
pd_estimate pd_fit_slope(const pd_fit *fit);
/* The mean of y, with its standard error. */
pd_estimate pd_fit_mean(const pd_fit *fit);

/* The share k / n. Its error is the standard deviation of the posterior under a uniform prior,
 * Beta(k + 1, n - k + 1), which unlike sqrt(f (1 - f) / n) does not vanish when all agree. */
pd_estimate pd_binomial_share(double k, double n);

#endif
