/* Whether a device gives this release's bits. */
#include <inttypes.h>

#include "api/diagnostics.h"
#include "backend/probe.h"

#define PENDULUMS                                                                             \
    "model: double-pendulum\ngrid: {q1: {from: 1.5, to: 3, count: 9}, q2: {from: -3, to: 3, " \
    "count: 9}}\n"

/* Each study is chaotic enough to show one changed bit. The hashes are those of `--device cpu`.
 * They show agreement, not truth, and change with the numerics version. */
static const struct {
    const char *name, *study, *variable;
    uint64_t hash;
} runs[] = {
    {"flip-time", "study: flip-time\ntime: 50\n" PENDULUMS, "flip_time", 0x29627ea095e7973e},
    {"escape-time",
     "study: escape-time\nmodel: henon-heiles\ntime: 500\nexits: {top: q2 > 2}\nsolve_for: p1\n"
     "initial: {energy: 0.17}\ngrid: {q2: {from: -0.4, to: 0.4, count: 33}}",
     "escape_time", 0x8eb4934d5fb25996},
    {"lyapunov", "study: lyapunov\nindicators: [lyapunov, ftle, spectrum]\ntime: 30\n" PENDULUMS,
     "spectrum", 0xe3cf2d4ff69db177},
    {"energy",
     "study: energy\nmodel: double-pendulum-relative\nintegrator: {order: 12, step: 2^-7}\n"
     "time: 30\ngrid: {q1: {from: 2, to: 3, count: 9}}",
     "energy_error_history", 0x5549cf75d515ac3d},
    {"poincare",
     "study: poincare\nsection: {surface: q1, count: 10}\nintegrator: {tolerance: 1e-15}\n"
     "time: 30\n" PENDULUMS,
     "p2", 0x81c2d4a1d647e80e},
    {"trajectory",
     "study: trajectory\nmodel: driven-pendulum\ntime: 300\nsamples: 5\n"
     "grid: {theta: {from: 0, to: 1, count: 9}}",
     "theta", 0x90a2e4e2b935c35b},
    {"starts", /* enough of them for the device to find them, with the kernel of the first run */
     "study: flip-time\nmodel: double-pendulum\ntime: 1\nsolve_for: p1\ninitial: {energy: 20}\n"
     "grid: {q1: {from: 0.1, to: 3, count: 8, scale: log}}\n"
     "random: {count: 513, q2: {from: -3, to: 3}, q2_dot: {mean: 0, sigma: 4}}",
     "flip_time", 0x72b2ed850abb51f7},
    {"encounters", /* constant, shortened and varying steps */
     "study: escape-time\nmodel: restricted-three-body\ntime: 30\ninitial: {x_dot: 0}\n"
     "exits: {escape: x^2 + y^2 > 100, one: r1 < 1e-4, two: r2 < 1e-4}\n"
     "grid: {x: {from: -1.5, to: 1.5, count: 8}, y: {from: 0, to: 1, count: 5}}",
     "energy_error", 0x8486ed09a41cfaea},
    {"contacts",
     "study: flip-time\nmodel: triple-pendulum-wall\ntime: 8\ninitial: {q1: 2.5, q3: 0}\n"
     "grid: {q2: {from: -1.5, to: 0.5, count: 7}, e: {values: [0, 0.3, 1]}}",
     "flip_time", 0x94a0dbd25b2b184a},
};

typedef struct {
    pd_device_report report;
    json_object *list;
    size_t count, failures;
} checklist;

/* Frees the `finding`, which is empty if the check passed. */
static void note(checklist *checks, const char *name, pd_text *finding)
{
    const bool passed = finding->length == 0 && !finding->failed;
    json_object *check = json_object_new_object();
    pd_json_set_text(check, "name", name);
    pd_json_set(check, "passed", json_object_new_boolean(passed));
    pd_json_set_text(check, "finding", pd_text_string(finding));
    if (checks->list)
        json_object_array_add(checks->list, check);
    pd_text_print(&checks->report.text, "  %-26s %s%s\n", name,
                  passed ? "ok" : "FAILED: ", pd_text_string(finding));
    checks->count++;
    checks->failures += !passed;
    pd_text_free(finding);
}

static pd_status check_arithmetic(const pd_device *device, checklist *checks, pd_error *error)
{
    size_t wrong[PD_PROBE_SIZE] = {0};
    PD_TRY(pd_probe_arithmetic(device, wrong, error));
    for (int i = PD_PROBE_SUM; i < PD_PROBE_SIZE; i++) {
        pd_text finding = {0};
        if (wrong[i])
            pd_text_print(&finding, "%zu of %d results differ", wrong[i], PD_PROBE_CASES);
        note(checks, pd_probe_names[i], &finding);
    }
    return PD_OK;
}

/* A study that cannot be run fails its check, and the others go on. */
static void check_runs(const pd_device *device, unsigned threads, checklist *checks)
{
    for (size_t i = 0; i < PD_COUNT(runs); i++) {
        pd_diagnostic_run measured;
        pd_error error;
        pd_text finding = {0};
        if (pd_run_diagnostic(runs[i].study, runs[i].variable, device, threads, &measured,
                              &error) != PD_OK)
            pd_text_add(&finding, error.message);
        else if (measured.hash != runs[i].hash)
            pd_text_print(&finding, "the hash is 0x%016" PRIx64 ", not 0x%016" PRIx64,
                          measured.hash, runs[i].hash);
        note(checks, runs[i].name, &finding);
    }
}

pd_status pd_selftest(const pd_run_options *options, bool as_json, bool *passed, char **report,
                      pd_error *error)
{
    checklist checks = {0};
    pd_device_report *found = &checks.report;
    pd_status status = pd_device_report_begin(found, options, error);
    checks.list = pd_json_set(found->json, "checks", json_object_new_array());
    if (status == PD_OK)
        status = check_arithmetic(&found->device, &checks, error);
    if (status == PD_OK)
        check_runs(&found->device, options->threads, &checks);
    *passed = status == PD_OK && checks.failures == 0;
    pd_json_set(found->json, "passed", json_object_new_boolean(*passed));
    pd_text_print(&found->text, "%zu of %zu checks passed.\n", checks.count - checks.failures,
                  checks.count);
    return pd_device_report_end(found, status, as_json, report, error);
}
