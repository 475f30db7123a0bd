/* Defines pd_operate, for one lane of doubles. A program may include this only once.
 *
 * The rare operations would double the time to compile it, so a kernel that has none of them
 * defines PD_WITHOUT_RARE_OPERATIONS. */
#ifndef PD_KERNELS_MATH_OPERATE_H
#define PD_KERNELS_MATH_OPERATE_H

#include "conditions.h"
#include "error_function.h"
#include "hyperbolic.h"
#include "inverse_root.h"
#include "jumps.h"
#include "operation.h"
#include "trig.h"

__attribute__((noinline)) double pd_operate(pd_operation operation, double a, double b, double c)
{
    switch (operation) {
    case PD_ADD:
        return a + b;
    case PD_SUB:
        return a - b;
    case PD_MUL:
        return a * b;
    case PD_DIV:
        return a / b;
    case PD_NEG:
        return -a;
    case PD_POW:
        return pd_pow(a, b);
    case PD_SIN:
        return pd_sin(a);
    case PD_COS:
        return pd_cos(a);
    case PD_TAN:
        return pd_tan(a);
    case PD_ASIN:
        return pd_asin(a);
    case PD_ACOS:
        return pd_acos(a);
    case PD_ATAN:
        return pd_atan(a);
    case PD_ATAN2:
        return pd_atan2(a, b);
    case PD_EXP:
        return pd_exp(a);
    case PD_LOG:
        return pd_log(a);
    case PD_SQRT:
        return pd_sqrt(a);
    case PD_RSQRT:
        return pd_rsqrt(a);
#ifndef PD_WITHOUT_RARE_OPERATIONS
    case PD_SINH:
        return pd_sinh(a);
    case PD_COSH:
        return pd_cosh(a);
    case PD_ASINH:
        return pd_asinh(a);
    case PD_ACOSH:
        return pd_acosh(a);
    case PD_ATANH:
        return pd_atanh(a);
    case PD_ERF:
        return pd_erf(a);
    case PD_LOG2:
        return pd_log2(a);
    case PD_LOG10:
        return pd_log10(a);
    case PD_CBRT:
        return pd_cbrt(a);
#endif
    case PD_TANH:
        return pd_tanh(a);
    case PD_SIGN:
        return pd_sign(a);
    case PD_FLOOR:
        return pd_round_down(a);
    case PD_ABS:
        return pd_abs(a);
    case PD_MIN:
        return pd_min(a, b);
    case PD_MAX:
        return pd_max(a, b);
    case PD_IF:
    case PD_SELECT:
        return a > 0 ? b : c;
    case PD_AND:
        return pd_and(a, b);
    case PD_OR:
        return pd_or(a, b);
    case PD_FALLBACK:
        return pd_fallback(a, b);
    default:
        return PD_NAN;
    }
}

#endif
