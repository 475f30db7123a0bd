/* The table of operations. Also compiles the kernels' scalar pd_operate for the host. */
#include "symbolic/operations.h"

#define PD_LANES 1
#define PD_SINGLE 0
#include "kernels/math/operate.h"

const pd_operation_info pd_operations[PD_OPERATION_COUNT] = {
    [PD_NUMBER] = {"number", 0}, [PD_INPUT] = {"input", 0},
    [PD_ADD] = {"+", 2},         [PD_SUB] = {"-", 2},
    [PD_MUL] = {"*", 2},         [PD_DIV] = {"/", 2},
    [PD_NEG] = {"-", 1},         [PD_POW] = {"pow", 2},
    [PD_SIN] = {"sin", 1},       [PD_COS] = {"cos", 1},
    [PD_TAN] = {"tan", 1},       [PD_ASIN] = {"asin", 1},
    [PD_ACOS] = {"acos", 1},     [PD_ATAN] = {"atan", 1},
    [PD_ATAN2] = {"atan2", 2},   [PD_EXP] = {"exp", 1},
    [PD_LOG] = {"log", 1},       [PD_SQRT] = {"sqrt", 1},
    [PD_TANH] = {"tanh", 1},     [PD_ABS] = {"abs", 1},
    [PD_MIN] = {"min", 2},       [PD_MAX] = {"max", 2},
    [PD_IF] = {"if", 3},         [PD_AND] = {"and", 2},
    [PD_OR] = {"or", 2},         [PD_FALLBACK] = {"fallback", 2},
    [PD_SELECT] = {"if", 3},     [PD_SINH] = {"sinh", 1},
    [PD_COSH] = {"cosh", 1},     [PD_ASINH] = {"asinh", 1},
    [PD_ACOSH] = {"acosh", 1},   [PD_ATANH] = {"atanh", 1},
    [PD_ERF] = {"erf", 1},       [PD_LOG2] = {"log2", 1},
    [PD_LOG10] = {"log10", 1},   [PD_CBRT] = {"cbrt", 1},
    [PD_SIGN] = {"sign", 1},     [PD_FLOOR] = {"round_down", 1},
    [PD_RSQRT] = {"rsqrt", 1},
};
