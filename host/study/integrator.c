/* The table of methods; reading and printing an integrator; and the bounds of the step control. */
#include "study/integrator.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "input/fields.h"
#include "symbolic/constant.h"
#include "symbolic/operations.h"

#define MOST_STEPS 1e15
/* The adaptive method's error in a step, as a share of the tolerance. With this share it is about
 * as accurate as the Gauss method, on the flip times in tests/reference. */
#define ADAPTIVE_SHARE 0x1p-5
/* A member fails when Tao's two copies of its state are further apart than this. */
#define MAX_COPY_DISTANCE 0.1

/* To add a method, write its file in kernels/integrators/ and give it a row here.
 *
 *   gauss      Gauss collocation: Hairer, Lubich and Wanner, Geometric Numerical Integration, II.1
 *   lobatto    the same, with constraints enforced at the Lobatto nodes. These cost much the same
 *              at any order, so a higher order pays sooner.
 *   tao        Tao, Phys. Rev. E 94, 043303 (2016). `omega` couples the two copies of the state.
 *   splitting  leapfrog, composed as by Yoshida, Phys. Lett. A 150, 262 (1990)
 *   rk4        the classical Runge-Kutta method
 *   adaptive   Dormand and Prince's pair 8(5,3), with a step that follows the motion */
const pd_method pd_methods[] = {
    {"gauss", "GAUSS", 2, 2 * PD_MAX_STAGES, 12, PD_DRIFTS_OFF_CONSTRAINTS, .collocates = true,
     .order_12_below = 3e-11},
    {"lobatto", "GAUSS", 2, 2 * PD_MAX_STAGES, 12, .collocates = true, .order_12_below = 1e-8},
    {"tao", "TAO", 2, 6, 4, PD_NEEDS_UNCONSTRAINED | PD_NEEDS_POSITIONAL_FORCES, .option = "omega",
     .usual_option = 100},
    {"splitting", "SPLITTING", 2, 6, 4,
     .restrictions = PD_NEEDS_UNCONSTRAINED | PD_NEEDS_SEPARABLE},
    {"rk4", "RK4", 4, 4, .order_with_given_step = 4},
    [PD_ADAPTIVE_METHOD] = {"adaptive", "ADAPTIVE", 8, 8, .is_adaptive = true},
};
enum { METHOD_COUNT = PD_COUNT(pd_methods), COMMON_KEYS = 5 };

/* The keys that all methods have, and then the methods' own options, up to a NULL. */
typedef struct {
    const char *at[COMMON_KEYS + METHOD_COUNT + 1];
} integrator_keys;

static integrator_keys list_keys(void)
{
    integrator_keys keys = {{"method", "order", "step", "tolerance", "max_steps"}};
    for (int i = 0, count = COMMON_KEYS; i < METHOD_COUNT; i++)
        if (pd_methods[i].option)
            keys.at[count++] = pd_methods[i].option;
    return keys;
}

bool pd_is_integrator_key(const char *key)
{
    return pd_keyword_among(key, list_keys().at);
}

/* The default tolerances of one precision, and the least that it can hold. */
typedef struct {
    double usual, usual_if_sensitive, usual_with_constraints, least;
    double exact; /* below this tolerance, each step is solved to round-off */
} precision_tolerances;

static const precision_tolerances doubles = {1e-9, 1e-10, 1e-12, 1e-15, 1e-13},
                                  singles = {1e-6, 1e-6, 1e-6, 1e-7, 3e-7};

/* Our own pow, whose bits do not depend on the C library. */
static double power(double base, double exponent)
{
    return pd_operate(PD_POW, base, exponent, 0);
}

static const precision_tolerances *tolerances_of(const pd_integrator *integrator)
{
    return integrator->single ? &singles : &doubles;
}

static double clamped_tolerance(const pd_integrator *integrator)
{
    return fmax(integrator->tolerance, tolerances_of(integrator)->least);
}

/* The cheapest order at each tolerance, as measured on the double pendulum and the four-bar
 * linkage. The neighbouring orders cost little more. */
static int usual_order(const pd_integrator *integrator)
{
    const double tolerance = clamped_tolerance(integrator);
    const pd_method *method = integrator->method;
    if (integrator->step > 0)
        return method->order_with_given_step;
    const int order = tolerance > 3e-4                     ? 6
                      : tolerance > 3e-7                   ? 8
                      : tolerance > method->order_12_below ? 10
                      : tolerance >= doubles.exact         ? 12
                                                           : 16;
    return order < method->most_order && !method->is_adaptive ? order : method->most_order;
}

/* A step h = x / frequency has a local error of about x^(order + 1), so x = tolerance^(1 / order).
 * With s stages, the error of the collocation predictor is about x^(s + 1). The constant factors
 * are fitted to the flip times in tests/reference: see docs/methods.md. */
void pd_tune_step_control(pd_integrator *integrator, bool has_kinetic_factor)
{
    if (integrator->step > 0)
        return;
    const double tolerance = integrator->working_tolerance;
    const double s = integrator->stages, epsilon = integrator->single ? FLT_EPSILON : DBL_EPSILON;
    const double x = fmin(power(tolerance, 1.0 / integrator->order), 0.4);
    /* The kernels update sines and cosines by a Taylor polynomial of degree 4. */
    const double rotation_bound = power((has_kinetic_factor ? 100 : 30) * tolerance, 0.2);
    integrator->max_energy_change = 4 * tolerance * x + 32 * epsilon;
    integrator->adaptive_tolerance = ADAPTIVE_SHARE * tolerance;
    if (!integrator->method->collocates) {
        integrator->initial_step = x;
        integrator->max_predictor_error = x * x * x / 4;
        return;
    }
    integrator->initial_step = (has_kinetic_factor ? 4 : 1.35) * x;
    integrator->max_predictor_error =
        fmin(power((has_kinetic_factor ? 4 : 3.3) * x, s + 1), rotation_bound);
    integrator->max_residual = 10 * tolerance + 8 * epsilon;
}

bool pd_may_transform(const pd_integrator *integrator, const pd_model *model)
{
    return integrator->method->collocates &&
           (integrator->step == 0 || model->dynamics.transformed.is_clock);
}

/* The defect is never far below the rounding of single precision, and each correction reduces its
 * effect some 12 times. What no correction removes is about 1e-15 in a step, which would show at
 * tolerances below 1e-11, and in the long runs that high orders are for. */
pd_mixed_iterations pd_mixed_iterations_of(const pd_integrator *integrator)
{
    const double tolerance = integrator->working_tolerance;
    const int stages = integrator->stages;
    if (integrator->single || integrator->iterations == 0 || stages < 4 || stages > 6 ||
        tolerance < 1e-11)
        return (pd_mixed_iterations){0};
    const int needed = tolerance > 3e-7 ? 2 : tolerance > 3e-9 ? 3 : tolerance > 3e-11 ? 4 : 5;
    return (pd_mixed_iterations){stages < 6 ? 2 : 3, needed > stages - 2 ? needed : stages - 2};
}

pd_integrator pd_with_half_the_step(const pd_integrator *integrator)
{
    pd_integrator finer = *integrator;
    finer.step /= 2;
    finer.working_tolerance =
        ldexp(fmin(finer.working_tolerance, power(0.4, finer.order)), -finer.order);
    return finer;
}

void pd_solve_to_round_off(pd_integrator *integrator)
{
    if (integrator->method->collocates)
        integrator->iterations = 0;
}

static pd_status read_order(const pd_entry *entry, pd_integrator *integrator, pd_error *error)
{
    const int least = integrator->method->least_order, most = integrator->method->most_order;
    const char *name = integrator->method->name;
    uint64_t order = (uint64_t)usual_order(integrator);
    double given = least;
    PD_TRY(pd_read_real(entry, &given, error));
    if (least == most && given != least)
        return pd_bad_input(error, entry->place, "%s has order %d only; remove 'order'", name,
                            least);
    PD_TRY(pd_read_whole(entry, (uint64_t)least, (uint64_t)most, &order, error));
    if (order % 2)
        return pd_bad_input(error, entry->place, "%s has even orders; give %d or %d", name,
                            (int)order - 1, (int)order + 1);
    integrator->order = (int)order;
    integrator->stages = integrator->method->collocates    ? integrator->order / 2
                         : integrator->method->is_adaptive ? 3
                                                           : 2;
    return PD_OK;
}

static pd_status read_tolerance(const pd_entry *entry, const precision_tolerances *tolerances,
                                const pd_requirements *requirements, double *tolerance,
                                pd_error *error)
{
    *tolerance = requirements->is_sensitive ? tolerances->usual_if_sensitive : tolerances->usual;
    /* An impact turns the error of that moment into a lasting one. */
    if (requirements->model->dynamics.constraints.count > 0)
        *tolerance = tolerances->usual_with_constraints;
    if (requirements->wants_round_off)
        *tolerance = 10 * tolerances->least;
    PD_TRY(pd_read_positive(entry, tolerance, error));
    if (*tolerance > 0.1)
        return pd_bad_input(
            error, entry->place,
            "a tolerance of %s would give meaningless results; give at most 0.1, such as 1e-9",
            pd_number(*tolerance).text);
    if (*tolerance < tolerances->least)
        pd_notify(requirements->listener, PD_WARNING,
                  "this precision cannot hold a tolerance of %s; it acts as %s",
                  pd_number(*tolerance).text, pd_number(tolerances->least).text);
    return PD_OK;
}

/* What the model has that the symplectic methods cannot follow, or NULL. */
static const char *reason_to_be_adaptive(const pd_dynamics *dynamics)
{
    return dynamics->is_first_order        ? "a model of 'equations'"
           : dynamics->switches.slips      ? "friction at contacts"
           : dynamics->constraints.rolling ? "constraints on rates"
                                           : NULL;
}

static pd_status check_restrictions(const pd_method *method, const pd_dynamics *dynamics,
                                    const pd_entry *entry, pd_error *error)
{
    const unsigned restrictions = method->restrictions;
    const bool velocity_forces = dynamics->has_velocity_forces;
    const bool is_general = !method->collocates && restrictions == 0;
    if (reason_to_be_adaptive(dynamics) &&
        !(dynamics->is_first_order ? is_general : method->is_adaptive))
        return pd_bad_input(error, entry->place, "%s cannot follow %s; use adaptive%s",
                            method->name, reason_to_be_adaptive(dynamics),
                            dynamics->is_first_order ? " or rk4" : "");
    if (restrictions & PD_DRIFTS_OFF_CONSTRAINTS && dynamics->constraints.bilateral > 0)
        return pd_bad_input(error, entry->place,
                            "%s would drift off the constraints; use lobatto, which keeps to them",
                            method->name);
    if (restrictions & PD_NEEDS_UNCONSTRAINED && dynamics->constraints.count > 0)
        return pd_bad_input(
            error, entry->place,
            "%s cannot hold constraints or lasting contacts; use lobatto, or rk4 for comparison",
            method->name);
    if (restrictions & PD_NEEDS_SEPARABLE && !dynamics->is_separable)
        return pd_bad_input(
            error, entry->place,
            "%s needs a separable model, H = T(p) + V(q), and in this one the %s; use gauss%s",
            method->name,
            velocity_forces ? "applied forces depend on the velocities"
                            : "kinetic energy depends on the coordinates",
            velocity_forces ? "" : " or tao");
    if (restrictions & PD_NEEDS_POSITIONAL_FORCES && velocity_forces)
        return pd_bad_input(
            error, entry->place,
            "%s cannot follow applied forces that depend on the velocities; use gauss",
            method->name);
    return PD_OK;
}

static int symplectic_default(const pd_model *model)
{
    return model->dynamics.constraints.bilateral > 0 ? PD_LOBATTO_METHOD : PD_GAUSS_METHOD;
}

/* Reads `method`, and the method's own option. */
static pd_status read_method(const pd_entry *section, const pd_model *model,
                             pd_integrator *integrator, pd_error *error)
{
    const pd_entry *entry = pd_field(section, "method");
    const char *names[METHOD_COUNT + 1] = {NULL};
    for (int i = 0; i < METHOD_COUNT; i++)
        names[i] = pd_methods[i].name;
    int chosen =
        reason_to_be_adaptive(&model->dynamics) ? PD_ADAPTIVE_METHOD : symplectic_default(model);
    PD_TRY(pd_read_choice(entry, names, &chosen, error));
    integrator->method = &pd_methods[chosen];
    integrator->option = integrator->method->usual_option;
    PD_TRY(check_restrictions(integrator->method, &model->dynamics, entry, error));
    for (const pd_method *owner = pd_methods; owner < pd_methods + METHOD_COUNT; owner++) {
        const pd_entry *option = owner->option ? pd_field(section, owner->option) : NULL;
        if (option && owner != integrator->method)
            return pd_bad_input(error, option->key_place,
                                "'%s' belongs to 'method: %s'; remove it, or change the method",
                                owner->option, owner->name);
        PD_TRY(pd_read_positive(option, &integrator->option, error));
    }
    return PD_OK;
}

/* Whether to iterate to convergence: at tolerances near round-off; with bilateral constraints
 * at their default tolerance or below, so that they do not drift; and with a clock, whose purpose
 * is an energy that does not drift. */
static bool wants_round_off(const pd_integrator *integrator, const pd_model *model)
{
    const precision_tolerances *tolerances = tolerances_of(integrator);
    return clamped_tolerance(integrator) < tolerances->exact ||
           model->dynamics.transformed.is_clock ||
           (model->dynamics.constraints.bilateral > 0 &&
            clamped_tolerance(integrator) <= tolerances->usual_with_constraints);
}

/* Under forces or impacts a symplectic method does not keep the energy's error bounded, and with
 * constraints or contacts an explicit one is the faster. It gets the mechanisms whose study asks
 * for speed, by a looser tolerance than the default, and every search for attractors, unless the
 * study names a method or an order. */
static bool prefers_adaptive(const pd_entry *section, const pd_requirements *requirements,
                             const pd_integrator *integrator)
{
    const pd_dynamics *dynamics = &requirements->model->dynamics;
    if (!integrator->may_change_method || pd_field(section, "order"))
        return false;
    return requirements->seeks_attractors ||
           (dynamics->constraints.count > 0 && !dynamics->is_conservative &&
            integrator->tolerance > tolerances_of(integrator)->usual_with_constraints);
}

pd_integrator pd_integrator_as_version_1(const pd_integrator *integrator, const pd_model *model)
{
    pd_integrator earlier = *integrator;
    earlier.may_change_method = false;
    if (integrator->is_adaptive_by_default) {
        earlier.method = &pd_methods[symplectic_default(model)];
        earlier.order = usual_order(&earlier);
    }
    return earlier;
}

pd_status pd_integrator_read(const pd_entry *section, const pd_requirements *requirements,
                             pd_integrator *integrator, pd_error *error)
{
    const pd_entry *step = pd_field(section, "step");
    *integrator =
        (pd_integrator){.single = requirements->single, .max_residual = MAX_COPY_DISTANCE};
    PD_TRY(pd_expect(section, PD_MAPPING, "{tolerance: 1e-9}", error));
    PD_TRY(pd_expect_keys(section, list_keys().at, error));
    PD_TRY(read_method(section, requirements->model, integrator, error));
    PD_TRY(read_tolerance(pd_field(section, "tolerance"), tolerances_of(integrator), requirements,
                          &integrator->tolerance, error));
    integrator->may_change_method = !step && !pd_field(section, "method") &&
                                    !integrator->method->is_adaptive && !requirements->keeps_method;
    if (prefers_adaptive(section, requirements, integrator)) {
        integrator->method = &pd_methods[PD_ADAPTIVE_METHOD];
        integrator->is_adaptive_by_default = true;
        integrator->may_change_method = false;
    }
    if (step && integrator->method->is_adaptive)
        return pd_bad_input(
            error, step->key_place,
            "the adaptive method chooses its own steps; give a 'tolerance' in place "
            "of 'step', or change the method");
    PD_TRY(pd_read_positive(step, &integrator->step, error));
    PD_TRY(pd_read_whole(pd_field(section, "max_steps"), 1, (uint64_t)MOST_STEPS,
                         &integrator->max_steps, error));
    PD_TRY(read_order(pd_field(section, "order"), integrator, error));
    integrator->iterations = integrator->stages + 1;
    if (step || wants_round_off(integrator, requirements->model))
        pd_solve_to_round_off(integrator);
    integrator->working_tolerance = clamped_tolerance(integrator);
    if (!step)
        return PD_OK;
    if (requirements->time / integrator->step > MOST_STEPS)
        return pd_bad_input(error, step->place,
                            "this step would be taken %s times; give a longer one",
                            pd_rounded(requirements->time / integrator->step, 2).text);
    if (pd_field(section, "tolerance"))
        pd_notify(requirements->listener, PD_WARNING,
                  "the tolerance is not used, because a step is given");
    return PD_OK;
}

void pd_integrator_print(const pd_integrator *integrator, pd_text *text)
{
    const bool given = integrator->step > 0;
    pd_text_add(text, "{");
    if (!integrator->may_change_method)
        pd_text_print(text, "method: %s, ", integrator->method->name);
    pd_text_print(text, "order: %d, %s: %s", integrator->order, given ? "step" : "tolerance",
                  pd_number(given ? integrator->step : integrator->tolerance).text);
    if (integrator->method->option)
        pd_text_print(text, ", %s: %s", integrator->method->option,
                      pd_number(integrator->option).text);
    if (integrator->max_steps)
        pd_text_print(text, ", max_steps: %" PRIu64, integrator->max_steps);
    pd_text_add(text, "}");
}

void pd_integrator_describe(const pd_integrator *integrator, pd_text *text)
{
    const bool given = integrator->step > 0;
    pd_text_print(text, "%s of order %d, ", integrator->method->name, integrator->order);
    if (integrator->method->option)
        pd_text_print(text, "%s %s, ", integrator->method->option,
                      pd_number(integrator->option).text);
    pd_text_print(text, "%s %s", given ? "step" : "automatic step for tolerance",
                  pd_number(given ? integrator->step : integrator->tolerance).text);
}
