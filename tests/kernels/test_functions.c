/* The elementary functions as kernels run them, against libm's long doubles.
 * An optional argument multiplies the number of samples. */
#include "support/kernel.h"

#include <dlfcn.h>
#include <float.h>
#include <stdlib.h>

#include "backend/devices.h"
#include "base/embedded.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
    const char *name;
    bool single;
    double epsilon, least, smallest_normal, largest, trig_limit;
} precision;

static const precision precisions[] = {
    {"double", false, DBL_EPSILON, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, 0x1p40},
    {"single", true, FLT_EPSILON, FLT_TRUE_MIN, FLT_MIN, FLT_MAX, 0x1p17},
};

/* C makes two exceptions to the spread of NaN. */
static long double strict_pow(long double x, long double y)
{
    return isnan(x) || isnan(y) ? NAN : powl(x, y);
}

static long double sign_of(long double x)
{
    return x == 0 || isnan(x) ? x : copysignl(1, x);
}

/* The last two leave out the arguments for which a part of the formula overflows or underflows. */
typedef enum { EVERYWHERE, ANY_ANGLE, REDUCED_ANGLE, FINITE_DIVISOR, NORMAL_SQUARE } domain;
typedef enum { NEITHER = 0, EVEN = 1, ODD = -1 } parity;
enum {
    SIN,
    COS,
    SIN_ANY,
    COS_ANY,
    TAN,
    EXP,
    LOG,
    POW,
    TANH,
    ASIN,
    ACOS,
    ATAN,
    ATAN2,
    SINH,
    COSH,
    ASINH,
    ACOSH,
    ATANH,
    ERF,
    LOG2,
    LOG10,
    CBRT,
    RSQRT,
    SIGN,
    FLOOR,
    COT,
    SEC,
    CSC,
    COTH,
    SECH,
    CSCH,
    HYPOT,
    FUNCTIONS
};

static const struct {
    const char *call;
    double bound; /* in ulps */
    parity parity;
    domain domain;
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
    bool is_reciprocal; /* of `unary` */
} functions[FUNCTIONS] = {
    [SIN] = {"sine", 1, ODD, REDUCED_ANGLE, .unary = sinl},
    [COS] = {"cosine", 1, EVEN, REDUCED_ANGLE, .unary = cosl},
    [SIN_ANY] = {"any_sine", 1, ODD, ANY_ANGLE, .unary = sinl},
    [COS_ANY] = {"any_cosine", 1, EVEN, ANY_ANGLE, .unary = cosl},
    [TAN] = {"pd_tan(x)", 2.5, ODD, ANY_ANGLE, .unary = tanl},
    [EXP] = {"pd_exp(x)", 1, .unary = expl},
    [LOG] = {"pd_log(x)", 0.51, .unary = logl},
    [POW] = {"pd_pow(x, y)", 1.5, .binary = strict_pow},
    [TANH] = {"pd_tanh(x)", 3, ODD, .unary = tanhl},
    [ASIN] = {"pd_asin(x)", 3, ODD, .unary = asinl},
    [ACOS] = {"pd_acos(x)", 3, .unary = acosl},
    [ATAN] = {"pd_atan(x)", 2, ODD, .unary = atanl},
    [ATAN2] = {"pd_atan2(x, y)", 2, ODD, .binary = atan2l},
    [SINH] = {"pd_sinh(x)", 1.5, ODD, .unary = sinhl},
    [COSH] = {"pd_cosh(x)", 1.5, EVEN, .unary = coshl},
    [ASINH] = {"pd_asinh(x)", 2, ODD, .unary = asinhl},
    [ACOSH] = {"pd_acosh(x)", 2.5, .unary = acoshl},
    [ATANH] = {"pd_atanh(x)", 2, ODD, .unary = atanhl},
    [ERF] = {"pd_erf(x)", 1.5, ODD, .unary = erfl},
    [LOG2] = {"pd_log2(x)", 0.51, .unary = log2l},
    [LOG10] = {"pd_log10(x)", 0.51, .unary = log10l},
    [CBRT] = {"pd_cbrt(x)", 1, ODD, .unary = cbrtl},
    [RSQRT] = {"pd_rsqrt(x)", 1.5, .unary = sqrtl, .is_reciprocal = true},
    [SIGN] = {"pd_sign(x)", DBL_MIN, ODD, .unary = sign_of},
    [FLOOR] = {"pd_round_down(x)", DBL_MIN, .unary = floorl},
    /* As symbolic/functions.c expands them. */
    [COT] = {"any_cosine / any_sine", 2.5, ODD, ANY_ANGLE, tanl, .is_reciprocal = true},
    [SEC] = {"1 / any_cosine", 2, EVEN, ANY_ANGLE, cosl, .is_reciprocal = true},
    [CSC] = {"1 / any_sine", 2, ODD, ANY_ANGLE, sinl, .is_reciprocal = true},
    [COTH] = {"1 / pd_tanh(x)", 4, ODD, EVERYWHERE, tanhl, .is_reciprocal = true},
    [SECH] = {"1 / pd_cosh(x)", 3, EVEN, FINITE_DIVISOR, coshl, .is_reciprocal = true},
    [CSCH] = {"1 / pd_sinh(x)", 3, ODD, FINITE_DIVISOR, sinhl, .is_reciprocal = true},
    [HYPOT] = {"pd_sqrt(x * x + y * y)", 1.5, EVEN, NORMAL_SQUARE, .binary = hypotl},
};

/* ---------------------------------------------------------------------------- the kernel */

/* The records hold every x and then every y, and the argument selects the function. */
static void add_kernel(pd_text *source)
{
    pd_source_expand("#include \"math/trig.h\"\n#include \"math/hyperbolic.h\"\n"
                     "#include \"math/error_function.h\"\n#include \"math/jumps.h\"\n"
                     "#include \"math/inverse_root.h\"\n",
                     source);
    pd_text_add(source, "PD_INLINE real call(unsigned which, real x, real y) {\n"
                        "  real sine, cosine, any_sine, any_cosine;\n"
                        "  pd_sincos(pd_select(pd_abs(x) > PD_TRIG_LIMIT, PD_NAN, x),\n"
                        "            &sine, &cosine);\n"
                        "  pd_sincos_any(x, &any_sine, &any_cosine);\n");
    for (int f = 0; f < FUNCTIONS; f++)
        pd_text_print(source, "  if (which == %d) return %s;\n", f, functions[f].call);
    pd_text_add(source, "  return x;\n"
                        "}\n"
                        "PD_KERNEL(evaluate) {\n"
                        "  const unsigned first = PD_ITEM * PD_LANES;\n"
                        "  if (first >= count) return;\n"
                        "  union { real all; scalar lane[PD_LANES]; } x, y;\n"
                        "  PD_EACH(i, PD_LANES) x.lane[i] = records[first + i];\n"
                        "  PD_EACH(i, PD_LANES) y.lane[i] = records[count + first + i];\n"
                        "  x.all = call(argument, x.all, y.all);\n"
                        "  PD_EACH(i, PD_LANES) exchange[first + i] = x.lane[i];\n"
                        "}\n");
}

/* A multiple of every lane count. */
static size_t samples = 1 << 16;

typedef struct {
    const precision *format;
    device_program backend;
    double *x, *y, *result; /* in one block, which has room for as many floats after them */
    uint64_t seed;
} rig;

static rig rig_create(const precision *format, const char *device_name)
{
    rig self = {format, .x = calloc(4 * samples, sizeof(double)), .seed = 1};
    assert_non_null(self.x);
    self.y = self.x + samples;
    self.result = self.y + samples;

    pd_text source = {0};
    add_kernel(&source);
    const pd_program program = {source.data, (const char *[]){"evaluate"}, 1,
                                .single = format->single};
    pd_device device;
    assert_ok(pd_device_choose(device_name, !format->single, &(pd_listener){0}, &device, &error));
    assert_ok(open_program(&device, program, 0, &self.backend));
    pd_text_free(&source);
    for (pd_buffer buffer = 0; buffer < PD_BUFFER_COUNT; buffer++)
        assert_ok(
            pd_queue_allocate(self.backend.queue, buffer, 2 * samples * sizeof(double), &error));
    return self;
}

static void rig_free(rig *self)
{
    close_program(self->backend);
    free(self->x);
}

/* Rounds the arguments to the precision, and fills in the results. */
static void evaluate(rig *self, int function)
{
    const bool single = self->format->single;
    float *narrow = (float *)(self->result + samples);
    for (size_t i = 0; single && i < 2 * samples; i++)
        self->x[i] = narrow[i] = (float)self->x[i];

    const size_t bytes = samples * (single ? sizeof(float) : sizeof(double));
    const pd_launch launch = {.count = (uint32_t)samples,
                              .chunk_size = pd_module_describe(self->backend.module).lanes,
                              .argument = (uint32_t)function};
    assert_ok(
        write_buffer(self->backend, PD_RECORDS, single ? (void *)narrow : self->x, 2 * bytes));
    assert_ok(launch_kernel(self->backend, 0, launch));
    assert_ok(
        read_buffer(self->backend, PD_EXCHANGE, single ? (void *)narrow : self->result, bytes));
    for (size_t i = 0; single && i < samples; i++)
        self->result[i] = narrow[i];
}

/* ------------------------------------------------------------------------- the arguments */

static double uniform(rig *self, double size)
{
    return random_between(&self->seed, -size, size);
}

/* Of either sign, and as likely to be in one binade as in another. */
static double scattered(rig *self, double least, double largest)
{
    const double size = exp2(random_between(&self->seed, log2(least), log2(largest)));
    return copysign(size, uniform(self, 1));
}

static double draw_x(rig *self, size_t kind)
{
    const precision *format = self->format;
    switch (kind) {
    case 0:
        return uniform(self, 1);
    case 1:
        return uniform(self, 4);
    case 2:
        return uniform(self, -1.01 * log(format->least));
    case 3:
        return scattered(self, format->least, format->largest);
    case 4:
        return scattered(self, format->epsilon, 2 * format->trig_limit);
    case 5:
        return 1 + scattered(self, format->epsilon, 0.5);
    default: /* beside a zero of the sine or the cosine */
        return (double)(M_PI_2l * round(scattered(self, 1, format->trig_limit)));
    }
}

static double draw_y(rig *self, size_t kind, double x)
{
    switch (kind) {
    case 0:
        return x * uniform(self, 3);
    case 1:
        return round(uniform(self, 40));
    case 2:
        return scattered(self, self->format->least, self->format->largest);
    default: /* pow(x, y) may be anywhere in the range */
        return uniform(self, log(self->format->least)) / log(fabs(x));
    }
}

/* Every pair of edge cases with every pair of signs, and then seeded samples. */
static void draw_arguments(rig *self)
{
    const precision *format = self->format;
    const double small = format->least, large = format->largest, epsilon = format->epsilon;
    const double edges[] = {0,
                            small,
                            3 * small,
                            format->smallest_normal,
                            epsilon,
                            0.5,
                            1 - epsilon / 2,
                            1,
                            1 + epsilon,
                            2,
                            3,
                            M_PI_4,
                            M_PI_2,
                            M_PI,
                            log(large),
                            log(small),
                            format->trig_limit,
                            1 / epsilon - 0.5,
                            1 / epsilon + 1,
                            2 / epsilon,
                            0.75 * large,
                            large,
                            INFINITY,
                            NAN};
    const size_t n = COUNT(edges);
    self->seed = 1;
    for (size_t i = 0; i < samples; i++) {
        const bool edge = i / 4 < n * n;
        self->x[i] = edge ? edges[i / 4 / n] * (i & 1 ? -1 : 1) : draw_x(self, i % 7);
        self->y[i] = edge ? edges[i / 4 % n] * (i & 2 ? -1 : 1) : draw_y(self, i % 4, self->x[i]);
    }
}

/* ----------------------------------------------------------------------------- the truth */

/* NaNs may differ in their sign and payload. */
static bool identical(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static long double truth_of(int function, const precision *format, double x, double y)
{
    const domain kind = functions[function].domain;
    if ((kind == ANY_ANGLE || kind == REDUCED_ANGLE) && fabs(x) > format->trig_limit)
        return NAN;
    if (functions[function].is_reciprocal)
        return 1 / functions[function].unary(x);
    return functions[function].unary ? functions[function].unary(x)
                                     : functions[function].binary(x, y);
}

static bool is_left_out(domain kind, const precision *format, long double truth)
{
    const long double square = truth * truth;
    if (kind == NORMAL_SQUARE)
        return square < format->smallest_normal / format->epsilon || square > format->largest / 2;
    return kind == FINITE_DIVISOR && fabsl(truth) * format->largest < 1;
}

static long double ulp_of(long double value, const precision *format)
{
    return fmaxl(exp2l(logbl(value)) * format->epsilon, format->least);
}

/* Infinite for a wrong sign, and where a zero, an infinity or a NaN is missed or made up. */
static double error_in_ulps(const rig *self, int function, size_t i)
{
    const precision *format = self->format;
    const double x = self->x[i], result = self->result[i];
    const long double truth = truth_of(function, format, x, self->y[i]);
    const double rounded = format->single ? (float)truth : (double)truth;
    if (is_left_out(functions[function].domain, format, truth))
        return 0;
    if (truth == 0 || !isfinite(rounded) || !isfinite(result))
        return identical(result, rounded) ? 0 : INFINITY;
    if (!signbit(result) != !signbit(rounded))
        return INFINITY;
    const bool reduced = functions[function].domain == REDUCED_ANGLE && fabs(x) > M_PI_4;
    const double allowance = reduced ? fabs(x) * format->epsilon * format->epsilon / 2 : 0;
    return (double)((fabsl(result - truth) - allowance) / ulp_of(truth, format));
}

/* ----------------------------------------------------------------------------- the tests */

static void errors_are_within_their_bounds(void **state)
{
    rig *self = *state;
    draw_arguments(self);
    for (int f = 0; f < FUNCTIONS; f++) {
        evaluate(self, f);
        double worst = 0;
        size_t where = 0;
        for (size_t i = 0; i < samples; i++) {
            const double ulps = error_in_ulps(self, f, i);
            if (ulps > worst)
                worst = ulps, where = i;
        }
        print_message("%s %s: %.3f ulp at x = %a, y = %a\n", self->format->name, functions[f].call,
                      worst, self->x[where], self->y[where]);
        assert_true(worst < functions[f].bound);
    }
}

static void odd_and_even_functions_are_exactly_so(void **state)
{
    rig *self = *state;
    draw_arguments(self);
    for (size_t i = 0; i < samples; i += 2) {
        self->x[i + 1] = -self->x[i];
        self->y[i + 1] = self->y[i];
    }
    for (int f = 0; f < FUNCTIONS; f++) {
        evaluate(self, f);
        for (size_t i = 0; functions[f].parity != NEITHER && i < samples; i += 2)
            if (!identical(self->result[i + 1], functions[f].parity * self->result[i]))
                fail_msg("%s at %a and %a", functions[f].call, self->x[i], self->y[i]);
    }
}

/* A bias over any stretch of angles would act on a pendulum as a force that does not average out.
 */
static void sine_and_cosine_are_unbiased(void **state)
{
    enum { STRETCHES = 32 };
    rig *self = *state;
    for (size_t i = 0; i < samples; i++)
        self->x[i] = ((double)(i % STRETCHES) + 0.5 + uniform(self, 0.5)) * 2 * M_PI / STRETCHES;
    for (int f = SIN; f <= COS; f++) {
        evaluate(self, f);
        long double sums[STRETCHES] = {0};
        for (size_t i = 0; i < samples; i++) {
            const long double truth = functions[f].unary(self->x[i]);
            sums[i % STRETCHES] += (self->result[i] - truth) / ulp_of(truth, self->format);
        }
        for (int stretch = 0; stretch < STRETCHES; stretch++)
            assert_near((double)(sums[stretch] * STRETCHES / samples), 0, 0.1);
    }
}

static void familiar_values_are_exact(void **state)
{
    static const struct {
        int function;
        double x, y, result;
    } cases[] = {{COS, 0, 0, 1},           {COS_ANY, 0, 0, 1},   {EXP, 0, 0, 1},
                 {POW, 4, 0.5, 2},         {POW, 0.25, -1.5, 8}, {POW, 2, -7, 0x1p-7},
                 {POW, 81, 0.25, 3},       {POW, 0, 0, 1},       {TANH, 40, 0, 1},
                 {POW, 2, -149, 0x1p-149}, {COSH, 0, 0, 1},      {ERF, 7, 0, 1},
                 {LOG2, 0x1p-29, 0, -29},  {LOG10, 1000, 0, 3},  {LOG10, 1e10, 0, 10},
                 {CBRT, -27, 0, -3},       {CBRT, 0.125, 0, 0.5}};
    rig *self = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        self->x[0] = cases[i].x;
        self->y[0] = cases[i].y;
        evaluate(self, cases[i].function);
        assert_near(self->result[0], cases[i].result, 0);
    }
}

static void whole_powers_are_exact_when_they_fit(void **state)
{
    enum { BASES = 2001, EXPONENTS = 32 };
    rig *self = *state;
    for (size_t i = 0; i < samples; i++) {
        self->x[i] = (int)(i / EXPONENTS % BASES) - 1000;
        self->y[i] = (double)(i % EXPONENTS);
    }
    evaluate(self, POW);
    double power = 1;
    for (size_t i = 0; i < samples; i++) {
        power = self->y[i] == 0 ? 1 : power * self->x[i];
        if (fabs(power) < 2 / self->format->epsilon)
            assert_near(self->result[i], power, 0);
    }
}

static void expect_same_bits(rig *usual, const char *device, size_t widths)
{
    static const char *const lane_counts[] = {"1", "4", "8"};
    for (size_t l = 0; l < widths && l < COUNT(lane_counts); l++) {
        setenv("PENDULA_LANES", lane_counts[l], 1);
        rig other = rig_create(usual->format, device);
        unsetenv("PENDULA_LANES");
        draw_arguments(usual);
        draw_arguments(&other);
        for (int f = 0; f < FUNCTIONS; f++) {
            evaluate(usual, f);
            evaluate(&other, f);
            for (size_t i = 0; i < samples; i++)
                if (!identical(usual->result[i], other.result[i]))
                    fail_msg("%s at %a and %a, in %s lanes", functions[f].call, other.x[i],
                             other.y[i], lane_counts[l]);
        }
        rig_free(&other);
    }
}

static void gcc_and_clang_give_the_same_bits(void **state)
{
    setenv("PENDULA_CC", "gcc", 1);
    expect_same_bits(*state, "cpu", 3);
    setenv("PENDULA_CC", "clang", 1);
    expect_same_bits(*state, "cpu", 3);
    unsetenv("PENDULA_CC");
}

static void opencl_gives_the_same_bits(void **state)
{
    expect_same_bits(*state, "opencl", 3);
}

static void the_cuda_stand_in_gives_the_same_bits(void **state)
{
    expect_same_bits(*state, "cuda", 1);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        samples *= strtoul(argv[1], NULL, 10);
    /* The library then finds the CUDA stand-in by its name. */
    assert_non_null(dlopen(PD_STAND_IN "/libcuda.so.1", RTLD_NOW));
    setenv("PENDULA_NVRTC", PD_STAND_IN "/libnvrtc.so.13", 1);
    int failures = 0;
    for (size_t p = 0; p < COUNT(precisions); p++) {
        rig self = rig_create(&precisions[p], "cpu");
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(errors_are_within_their_bounds, &self),
            cmocka_unit_test_prestate(odd_and_even_functions_are_exactly_so, &self),
            cmocka_unit_test_prestate(sine_and_cosine_are_unbiased, &self),
            cmocka_unit_test_prestate(familiar_values_are_exact, &self),
            cmocka_unit_test_prestate(whole_powers_are_exact_when_they_fit, &self),
            cmocka_unit_test_prestate(gcc_and_clang_give_the_same_bits, &self),
            cmocka_unit_test_prestate(opencl_gives_the_same_bits, &self),
            cmocka_unit_test_prestate(the_cuda_stand_in_gives_the_same_bits, &self),
        };
        failures += cmocka_run_group_tests_name(precisions[p].name, tests, NULL, NULL);
        rig_free(&self);
    }
    return failures;
}
