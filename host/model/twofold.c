#include "model/twofold.h"

#include <math.h>
#include <stdbool.h>

static const pd_twofold one = {1, 0};
static const pd_twofold half_pi = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54};
static const pd_twofold log_of_two = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

/* ---- Arithmetic ---- */

static pd_twofold widened(double x)
{
    return (pd_twofold){x, 0};
}

static pd_twofold exact_sum(double a, double b)
{
    const double sum = a + b, part = sum - a;
    return (pd_twofold){sum, (a - (sum - part)) + (b - part)};
}

static pd_twofold negated(pd_twofold a)
{
    return (pd_twofold){-a.high, -a.low};
}

static pd_twofold added(pd_twofold a, pd_twofold b)
{
    const pd_twofold high = exact_sum(a.high, b.high), low = exact_sum(a.low, b.low);
    const pd_twofold sum = exact_sum(high.high, high.low + low.high);
    return exact_sum(sum.high, sum.low + low.low);
}

pd_twofold pd_twofold_sub(pd_twofold a, pd_twofold b)
{
    return added(a, negated(b));
}

static pd_twofold product(pd_twofold a, pd_twofold b)
{
    const double high = a.high * b.high;
    return exact_sum(high, fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high));
}

static pd_twofold quotient(pd_twofold a, pd_twofold b)
{
    const double high = a.high / b.high;
    return exact_sum(high, pd_twofold_sub(a, product(widened(high), b)).high / b.high);
}

static pd_twofold root(pd_twofold a)
{
    const pd_twofold guess = widened(sqrt(a.high));
    return exact_sum(guess.high, pd_twofold_sub(a, product(guess, guess)).high / (2 * guess.high));
}

/* ---- Functions: by Taylor series, or by one Newton step from the double's value ---- */

static pd_twofold exponential(pd_twofold x)
{
    const double doublings = nearbyint(fmin(fmax(x.high / log_of_two.high, -2000), 2000));
    const pd_twofold rest = pd_twofold_sub(x, product(widened(doublings), log_of_two));
    pd_twofold sum = one;
    for (int n = 24; n > 0; n--)
        sum = added(one, quotient(product(rest, sum), widened(n)));
    return (pd_twofold){ldexp(sum.high, (int)doublings), ldexp(sum.low, (int)doublings)};
}

static pd_twofold logarithm(pd_twofold x)
{
    const pd_twofold guess = widened(pd_operate(PD_LOG, x.high, 0, 0));
    return added(guess, pd_twofold_sub(quotient(x, exponential(guess)), one));
}

/* sin(x + quarters pi / 2) */
static pd_twofold shifted_sine(pd_twofold x, int quarters)
{
    const double turned = nearbyint(x.high / half_pi.high);
    const pd_twofold rest = pd_twofold_sub(x, product(widened(turned), half_pi));
    const pd_twofold square = product(rest, rest);
    const int quadrant = ((int)fmod(turned, 4) + 4 + quarters) % 4;
    const bool is_cosine = quadrant % 2;
    pd_twofold sum = one;
    for (int n = 29 - is_cosine; n > 1; n -= 2)
        sum = pd_twofold_sub(one, quotient(product(square, sum), widened(n * (n - 1))));
    sum = is_cosine ? sum : product(rest, sum);
    return quadrant < 2 ? sum : negated(sum);
}

static pd_twofold polar_angle(pd_twofold y, pd_twofold x)
{
    const pd_twofold guess = widened(pd_operate(PD_ATAN2, y.high, x.high, 0));
    const pd_twofold sine = shifted_sine(guess, 0), cosine = shifted_sine(guess, 1);
    const double across = pd_twofold_sub(product(y, cosine), product(x, sine)).high;
    return exact_sum(guess.high, across / (x.high * cosine.high + y.high * sine.high));
}

static pd_twofold other_leg(pd_twofold leg)
{
    return root(product(pd_twofold_sub(one, leg), added(one, leg)));
}

static pd_twofold magnitude(pd_twofold a)
{
    return a.high < 0 ? negated(a) : a;
}

static pd_twofold with_sign_of(double sign, pd_twofold a)
{
    return sign < 0 ? negated(a) : a;
}

static pd_twofold hyperbolic_tangent(pd_twofold a)
{
    const pd_twofold decay = exponential(product(widened(-2), magnitude(a)));
    return with_sign_of(a.high, quotient(pd_twofold_sub(one, decay), added(one, decay)));
}

static pd_twofold refined(pd_operation operation, pd_twofold a, pd_twofold b, pd_twofold c,
                          double rough)
{
    switch (operation) {
    case PD_ADD:
        return added(a, b);
    case PD_SUB:
        return pd_twofold_sub(a, b);
    case PD_MUL:
        return product(a, b);
    case PD_DIV:
        return quotient(a, b);
    case PD_NEG:
        return negated(a);
    case PD_POW:
        return with_sign_of(rough, exponential(product(b, logarithm(magnitude(a)))));
    case PD_SIN:
    case PD_COS:
        return shifted_sine(a, operation == PD_COS);
    case PD_TAN:
        return quotient(shifted_sine(a, 0), shifted_sine(a, 1));
    case PD_ASIN:
        return polar_angle(a, other_leg(a));
    case PD_ACOS:
        return polar_angle(other_leg(a), a);
    case PD_ATAN:
        return polar_angle(a, one);
    case PD_ATAN2:
        return polar_angle(a, b);
    case PD_EXP:
        return exponential(a);
    case PD_LOG:
        return logarithm(a);
    case PD_SQRT:
        return root(a);
    case PD_TANH:
        return hyperbolic_tangent(a);
    case PD_ABS:
        return magnitude(a);
    case PD_MIN:
    case PD_MAX:
        return (pd_twofold_sub(a, b).high < 0) == (operation == PD_MIN) ? a : b;
    default:
        return a.high > 0 ? b : c;
    }
}

/* The refinements break down at the edges of a domain, such as sqrt(0), where a double is exact. */
pd_twofold pd_operate_twofold(pd_operation operation, pd_twofold a, pd_twofold b, pd_twofold c)
{
    const double rough = pd_operate(operation, a.high, b.high, c.high);
    if (!isfinite(rough))
        return widened(rough);
    const pd_twofold fine = refined(operation, a, b, c, rough);
    return isfinite(fine.high + fine.low) ? fine : widened(rough);
}
