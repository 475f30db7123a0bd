#include "model/operations.h"

#define PD_LANES 1
#define PD_SINGLE 0
#include "kernels/functions/exponential.h"
#include "kernels/functions/inverse_trig.h"
#include "kernels/functions/trig.h"

const pd_operation_info pd_operations[PD_OPERATION_COUNT] = {
    [PD_NUMBER] = {"number", 0}, [PD_INPUT] = {"input", 0}, [PD_ADD] = {"+", 2},
    [PD_SUB] = {"-", 2},         [PD_MUL] = {"*", 2},       [PD_DIV] = {"/", 2},
    [PD_NEG] = {"-", 1},         [PD_POW] = {"pow", 2},     [PD_SIN] = {"sin", 1},
    [PD_COS] = {"cos", 1},       [PD_TAN] = {"tan", 1},     [PD_ASIN] = {"asin", 1},
    [PD_ACOS] = {"acos", 1},     [PD_ATAN] = {"atan", 1},   [PD_ATAN2] = {"atan2", 2},
    [PD_EXP] = {"exp", 1},       [PD_LOG] = {"log", 1},     [PD_SQRT] = {"sqrt", 1},
    [PD_TANH] = {"tanh", 1},     [PD_ABS] = {"abs", 1},     [PD_MIN] = {"min", 2},
    [PD_MAX] = {"max", 2},       [PD_IF] = {"if", 3},
};

static double sine_or_cosine(pd_operation operation, double x)
{
    double sine, cosine;
    pd_sincos_any(x, &sine, &cosine);
    return operation == PD_SIN ? sine : cosine;
}

double pd_operate(pd_operation operation, double a, double b, double c)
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
    case PD_COS:
        return sine_or_cosine(operation, a);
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
    case PD_TANH:
        return pd_tanh(a);
    case PD_ABS:
        return pd_abs(a);
    case PD_MIN:
        return pd_min(a, b);
    case PD_MAX:
        return pd_max(a, b);
    case PD_IF:
        return a > 0 ? b : c;
    default:
        return PD_NAN;
    }
}
