/* The operations that expressions are made of. The host includes this too. */
#ifndef PD_KERNELS_MATH_OPERATION_H
#define PD_KERNELS_MATH_OPERATION_H

typedef enum {
    PD_NUMBER,
    PD_INPUT,
    PD_ADD,
    PD_SUB,
    PD_MUL,
    PD_DIV,
    PD_NEG,
    PD_POW,
    PD_SIN, /* from here on they are written as calls */
    PD_COS,
    PD_TAN,
    PD_ASIN,
    PD_ACOS,
    PD_ATAN,
    PD_ATAN2,
    PD_EXP,
    PD_LOG,
    PD_SQRT,
    PD_RSQRT, /* 1 / sqrt, which only the generated code has */
    PD_SINH,  /* from here to PD_CBRT they are rare; see operate.h */
    PD_COSH,
    PD_ASINH,
    PD_ACOSH,
    PD_ATANH,
    PD_ERF,
    PD_LOG2,
    PD_LOG10,
    PD_CBRT,
    PD_TANH,
    PD_SIGN,
    PD_FLOOR,
    PD_ABS,
    PD_MIN,
    PD_MAX,
    PD_IF,  /* a > 0 ? b : c; the last that a user can call */
    PD_AND, /* these three are in conditions.h */
    PD_OR,
    PD_FALLBACK,
    PD_SELECT, /* as PD_IF, but never a switch: it only chooses how a function is evaluated */
    PD_OPERATION_COUNT
} pd_operation;

/* The operation's value, by the kernels' own functions, so that it does not depend on the C
 * library. operate.h defines it. */
double pd_operate(pd_operation operation, double a, double b, double c);

#endif
