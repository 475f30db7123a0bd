#include "api/warnings.h"

#include <inttypes.h>

#include "engine/accuracy.h"
#include "study/variables.h"

static const char *explain(const pd_study *study, pd_failure failure)
{
    switch (failure) {
    case PD_STEP_TOO_LONG:
        return "the step is too long for them, or they reached a singularity";
    case PD_COPIES_DIVERGED:
        return "the two copies of Tao's method drifted apart; raise omega, and shorten the step";
    case PD_STICKING:
        return "they stick to a switch, which only the adaptive method follows, and not with "
               "tangent "
               "vectors or where two switches coincide; leave out `method` and `step`, or smooth "
               "the switch with tanh";
    case PD_PAINLEVE:
        return "they met Painlevé's paradox, where sliding friction leaves no finite contact "
               "force; lower the friction, or make the contact a stiff spring";
    case PD_ENERGY_JUMP:
        return "the energy jumps at a switch, which would need an impulse; smooth it with tanh";
    case PD_JAMMED:
        return "they are jammed between contacts, or a wall jumped over them";
    case PD_NO_TANGENT_MAP:
        return "they have no tangent map: they met a grazing or simultaneous impact, or `tangent` "
               "lies right across the constraints";
    case PD_OVERFLOW:
        return study->single ? "their numbers outgrew single precision; end them sooner with "
                               "`exits` or a shorter `time`, or use double precision"
                             : "their numbers outgrew double precision; end them sooner with "
                               "`exits` or a shorter `time`";
    case PD_ESCAPE_TO_INFINITY:
        return "they escape to infinity in a finite time; add `exits` that end them on the way";
    case PD_TOO_MANY_STEPS:
        return "they need more steps than `integrator.max_steps`, or by default far more than "
               "their pace at the start predicts; to let them go on, give a larger max_steps";
    case PD_CHATTER:
        return "their switches come ever more often, as when the motion settles onto a kink; "
               "smooth the kink, or add an exit that ends them there";
    case PD_UNDEFINED_CONDITION:
        return "an exit's condition or the section's surface is NaN on their way; write it so "
               "that it has a value wherever they go";
    case PD_NEEDS_VARYING_STEP:
        return study->type->keeps_method
                   ? "one step size cannot serve them, as at a close encounter or a singularity; "
                     "use `method: adaptive`, or give the model a `clock`"
                   : "one step size cannot serve them, as at a close encounter or a singularity; "
                     "leave out `method`, or use `method: adaptive`, or give the model a `clock`";
    default:
        if (study->model->dynamics.transformed.is_clock)
            return "they reached a singularity, or a place where the model's clock is not above 0";
        return study->single ? "they reached a singularity, or need double precision"
                             : "they reached a singularity, where no step is short enough";
    }
}

static const char *explain_no_start(const pd_study *study)
{
    const bool has_energy = study->definitions.has_energy;
    if (study->definitions.is_on_shell)
        return "their shells are empty or unbounded, or the model does not allow their values";
    if (study->model->dynamics.constraints.count > 0)
        return has_energy
                   ? "they cannot reach the energy, or do not fit the constraints and contacts"
                   : "they cannot be assembled, lie inside a contact, or have values that the "
                     "model does not allow";
    return has_energy ? "they cannot reach the energy"
                      : "their values are outside what the model allows";
}

static void warn_of_failure(const pd_study *study, pd_failure failure, pd_member_group failed,
                            const pd_listener *listener)
{
    pd_notify(listener, PD_WARNING,
              "%" PRIu64 " of %" PRIu64 " members failed: %s (failure: %s; the first: %s)",
              failed.count, study->ensemble.count, explain(study, failure),
              pd_failure_names[failure], pd_name_of_member(study, failed.member).text);
}

static const char *remedy_for_errors(const pd_study *study)
{
    if (study->type->compares)
        return "the summary shows which integrator wrecked them; shorten its step, or lower its "
               "tolerance";
    if (study->passes[0].integrator.step > 0)
        return "the step has wrecked them; shorten it, or leave out `step` for an automatic one";
    return study->single ? "do not trust them; use double precision, or lower the tolerance"
                         : "do not trust them; lower the tolerance, and check that the model has "
                           "no singularity or jump on their way";
}

static void warn_of_errors(const pd_study *study, pd_member_group inaccurate,
                           const pd_listener *listener)
{
    const pd_error_limits limits = pd_error_limits_of(study);
    const bool is_fixed = limits.per_step == 0;
    pd_notify(
        listener, PD_WARNING,
        "%" PRIu64 " of %" PRIu64 " members have a relative energy error %s %s, and the worst "
        "has %s (%s): %s",
        inaccurate.count, study->ensemble.count, is_fixed ? "above" : "far beyond the tolerance of",
        pd_number(is_fixed ? limits.most : study->passes[0].integrator.tolerance).text,
        pd_rounded(inaccurate.measure, 2).text, pd_name_of_member(study, inaccurate.member).text,
        remedy_for_errors(study));
}

void pd_warn_of_members(const pd_study *study, const pd_member_counts *counts,
                        const pd_listener *listener)
{
    const uint64_t without_start = counts->without_start;
    const bool is_expected =
        study->definitions.solved >= 0 || study->model->dynamics.constraints.count > 0;
    for (pd_failure failure = PD_SINGULARITY; failure < PD_FAILURE_COUNT; failure++)
        if (counts->failed[failure].count)
            warn_of_failure(study, failure, counts->failed[failure], listener);
    if (counts->inaccurate.count)
        warn_of_errors(study, counts->inaccurate, listener);
    if (without_start)
        pd_notify(listener,
                  is_expected && without_start < study->ensemble.count ? PD_NOTE : PD_WARNING,
                  "%" PRIu64 " of %" PRIu64 " members have no initial state: %s", without_start,
                  study->ensemble.count, explain_no_start(study));
    for (size_t i = 0; i < study->list_count; i++)
        if (counts->longest[i] > study->lists[i].capacity)
            pd_notify(listener, PD_WARNING,
                      "only the first %zu of up to %" PRIu64 " %ss are listed; raise '%s' for more",
                      study->lists[i].capacity, counts->longest[i], study->lists[i].name,
                      study->lists[i].key);
}
