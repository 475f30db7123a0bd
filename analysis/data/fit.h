/* Straight lines and power laws through points, with the same bits on every machine. */
#ifndef PD_ANALYSIS_FIT_H
#define PD_ANALYSIS_FIT_H

#include "base/text.h"

typedef struct {
    double value, error;
} pd_estimate;

enum { PD_ERROR_DIGITS = 2 };

/* The value, with as many digits as its error warrants. */
pd_digits pd_estimate_value(pd_estimate estimate);

/* Running means of x and y, and sums of products of the distances from them. Starts as {0}. */
typedef struct {
    size_t count;
    double x, y, xx, xy, yy;
} pd_fit;

void pd_fit_add(pd_fit *fit, double x, double y);
/* Adds their logarithms, so that the slope is a power law's exponent. */
void pd_fit_add_logarithms(pd_fit *fit, double x, double y);

/* By least squares, with its standard error. They are NaN without two and three points. */
pd_estimate pd_fit_slope(const pd_fit *fit);
/* Of y, with its standard error. */
pd_estimate pd_fit_mean(const pd_fit *fit);

#endif
