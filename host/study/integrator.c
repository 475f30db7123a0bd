#include "study/integrator.h"

#include <float.h>
#include <math.h>

#include "input/fields.h"
#include "model/constant.h"
#include "model/operations.h"

#define MOST_STEPS 1e15
enum { STAGES_OF_GIVEN_STEP = 6 };

typedef struct {
    double usual, least; /* tolerances */
    double exact;        /* below this tolerance, each step is solved to round-off */
} precision;

static const precision doubles = {1e-9, 1e-15, 1e-13}, singles = {1e-6, 1e-7, 3e-7};

static double power(double base, double exponent)
{
    return pd_operate(PD_POW, base, exponent, 0);
}

/* The cheapest at each tolerance, on the double pendulum. Neighbours cost little more. */
static int stages_for(double tolerance)
{
    return tolerance > 3e-4             ? 3
           : tolerance > 3e-7           ? 4
           : tolerance > 3e-11          ? 5
           : tolerance >= doubles.exact ? 6
                                        : 8;
}

/* With s stages, a step of x natural times errs by about x^(2s + 1), and its predictor by x^(s +
 * 1). The factors are fitted to the reference flips in tests/reference: see docs/methods.md. */
static void tune(pd_integrator *integrator, const precision *numbers)
{
    const double s = integrator->stages, tolerance = fmax(integrator->tolerance, numbers->least);
    const double epsilon = integrator->single ? FLT_EPSILON : DBL_EPSILON;
    const double x = fmin(power(tolerance, 1 / (2 * s)), 0.4);
    const double longest_rotation = power(30 * tolerance, 0.2); /* by a polynomial of degree 4 */
    integrator->sweeps = tolerance < numbers->exact ? 0 : integrator->stages + 1;
    integrator->pace = 1.35 * x;
    integrator->roughness_limit = fmin(power(3.3 * x, s + 1), longest_rotation);
    integrator->residual_limit = 10 * tolerance + 8 * epsilon;
    integrator->kick_limit = 4 * tolerance * x + 32 * epsilon;
}

static pd_status read_order(const pd_entry *entry, int *stages, pd_error *error)
{
    uint64_t order = 2 * (uint64_t)*stages;
    PD_TRY(pd_read_whole(entry, 2, 2 * (uint64_t)PD_MAX_STAGES, &order, error));
    if (order % 2)
        return pd_refuse(error, entry->place, "Gauss methods have even orders; give %d or %d",
                         (int)order - 1, (int)order + 1);
    *stages = (int)order / 2;
    return PD_OK;
}

static pd_status read_tolerance(const pd_entry *entry, const precision *numbers,
                                const pd_listener *listener, double *tolerance, pd_error *error)
{
    *tolerance = numbers->usual;
    PD_TRY(pd_read_positive(entry, tolerance, error));
    if (*tolerance > 0.1)
        return pd_refuse(error, entry->place,
                         "a tolerance of %s would give meaningless results; give at most 0.1, such "
                         "as 1e-9",
                         pd_number(*tolerance).text);
    if (*tolerance < numbers->least)
        pd_tell(listener, PD_WARNING, "this precision cannot hold a tolerance of %s; it acts as %s",
                pd_number(*tolerance).text, pd_number(numbers->least).text);
    return PD_OK;
}

pd_status pd_integrator_read(const pd_entry *root, double time, const pd_listener *listener,
                             pd_integrator *integrator, pd_error *error)
{
    static const char *const keys[] = {"method", "order", "step", "tolerance", NULL};
    static const char *const methods[] = {"gauss", NULL};
    static const char *const precisions[] = {"double", "single", NULL};
    const pd_entry *section = pd_field(root, "integrator"), *step = pd_field(section, "step");
    int method = 0, single = 0;
    PD_TRY(pd_expect(section, PD_MAPPING, "{tolerance: 1e-9}", error));
    PD_TRY(pd_expect_keys(section, keys, error));
    PD_TRY(pd_read_choice(pd_field(section, "method"), methods, &method, error));
    PD_TRY(pd_read_choice(pd_field(root, "precision"), precisions, &single, error));
    *integrator = (pd_integrator){.method = methods[method], .single = single};

    const precision *numbers = single ? &singles : &doubles;
    PD_TRY(read_tolerance(pd_field(section, "tolerance"), numbers, listener, &integrator->tolerance,
                          error));
    PD_TRY(pd_read_positive(step, &integrator->step, error));
    integrator->stages =
        step ? STAGES_OF_GIVEN_STEP : stages_for(fmax(integrator->tolerance, numbers->least));
    PD_TRY(read_order(pd_field(section, "order"), &integrator->stages, error));
    if (!step) {
        tune(integrator, numbers);
        return PD_OK;
    }
    if (time / integrator->step > MOST_STEPS)
        return pd_refuse(error, step->place, "this step would be taken %s times; give a longer one",
                         pd_rounded(time / integrator->step, 2).text);
    if (pd_field(section, "tolerance"))
        pd_tell(listener, PD_WARNING, "the tolerance is not used, because a step is given");
    return PD_OK;
}

void pd_integrator_print(const pd_integrator *integrator, pd_text *text)
{
    const bool given = integrator->step > 0;
    pd_text_print(text, "integrator: {method: %s, order: %d, %s: %s}\nprecision: %s\n",
                  integrator->method, 2 * integrator->stages, given ? "step" : "tolerance",
                  pd_number(given ? integrator->step : integrator->tolerance).text,
                  integrator->single ? "single" : "double");
}
