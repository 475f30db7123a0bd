/* Short texts by value, and numbers as figures print them. */
#ifndef PD_ANALYSIS_LABEL_H
#define PD_ANALYSIS_LABEL_H

#include "analysis/data/fit.h"
#include "base/error.h"

typedef struct {
    char text[256];
} pd_label;

typedef enum { PD_RADIANS, PD_MULTIPLES_OF_PI, PD_DEGREES } pd_angle_unit;

/* What does not fit is cut off. Not for floating-point numbers, which would follow the locale. */
pd_label pd_label_print(const char *format, ...) PD_PRINTF(1, 2);

/* Such as −0.25, 10⁻⁹ or 2.5×10⁷. */
pd_label pd_label_number(double value, int digits);
/* Such as 10⁻⁹. */
pd_label pd_label_power(int exponent);
/* Such as λ₂. */
pd_label pd_label_subscript(const char *symbol, size_t number);
/* Such as 0.503 ± 0.012, or just the value if the error is unknown. */
pd_label pd_label_estimate(pd_estimate estimate);
/* Such as −3π/4: the fraction is reduced. */
pd_label pd_label_pi_fraction(long long numerator, long long denominator);
/* An angle that is no simple fraction of π stays in radians. Degrees get no sign. */
pd_label pd_label_angle(double radians, pd_angle_unit unit, int digits);
/* Leaves out the `joint` if either side is empty. */
pd_label pd_label_join(const char *first, const char *joint, const char *second);
/* Joins them with a space. */
pd_label pd_label_with_unit(const char *amount, const char *unit);

#endif
