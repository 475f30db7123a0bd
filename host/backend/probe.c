#include "backend/probe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cache.h"
#include "backend/cpu/processor.h"
#include "base/clock.h"
#include "base/embedded.h"
#include "base/parallel.h"

enum { ARITHMETIC, PEAK };
enum { PEAK_WAVES = 8, PEAK_TRIES = 8 };
/* The length of a timed launch: enough to measure, and too short to trip a display's watchdog. */
#define PEAK_SECONDS 0.02

typedef double probe_case[PD_PROBE_SIZE];

const char *const pd_probe_names[PD_PROBE_SIZE] = {
    [PD_PROBE_SUM] = "addition", "multiplication", "division",         "square root",
    "fused multiply-add",        "no contraction", "no reassociation", "subnormal floats"};

#define PROBE_SOURCE "#include \"probe/kernels.h\""

static pd_status build_probe(const pd_device *device, bool single, unsigned threads,
                             pd_module **module, pd_error *error)
{
    static const char *const names[] = {"pd_arithmetic", "pd_peak"};
    const pd_build_request request = {{{PROBE_SOURCE, names, PD_COUNT(names), .single = single}},
                                      .threads = threads};
    return pd_module_build(device, &request, module, error);
}

/* ---- Correct rounding ---- */

/* Fills in the operands of one case and the expected results. The operands have full mantissas, and
 * b has either sign. In every fourth case a b is subnormal. c nearly cancels a b, so that fused and
 * unfused a b + c differ. */
static void make_case(size_t number, probe_case row)
{
    const double n = (double)number + 1, scale = number % 4 ? 1 : 0x1p-530;
    const double a = row[PD_PROBE_A] = scale * ldexp(sqrt(n + 0.3), (int)(number % 7) - 3);
    const double b = row[PD_PROBE_B] = scale * (number % 3 ? 1 : -1) / sqrt(n + 0.7) * M_PI;
    const double c = row[PD_PROBE_C] = -(a * b) * (1 + 0x1p-30 * (double)(number % 5));
    row[PD_PROBE_B_AGAIN] = b;
    row[PD_PROBE_SUM] = a + b;
    row[PD_PROBE_PRODUCT] = a * b;
    row[PD_PROBE_QUOTIENT] = a / b;
    row[PD_PROBE_ROOT] = sqrt(a);
    row[PD_PROBE_FUSED] = fma(a, b, c);
    row[PD_PROBE_UNFUSED] = a * b + c;
    row[PD_PROBE_UNSORTED] = (a + b) - a;
    const float x = (float)(a * PD_PROBE_SINGLE_SCALE), y = (float)(b * PD_PROBE_SINGLE_SCALE);
    row[PD_PROBE_SINGLE] = fmaf(x, y, x * y);
}

static pd_status compare_cases(pd_queue *queue, size_t *wrong, pd_error *error)
{
    const pd_region all = {PD_EXCHANGE, 0, PD_PROBE_CASES * sizeof(probe_case)};
    probe_case *rows = NULL;
    PD_TRY(pd_queue_allocate(queue, PD_EXCHANGE, all.bytes, error));
    PD_TRY(pd_queue_allocate_staging(queue, all.bytes, (void **)&rows, error));
    for (size_t number = 0; number < PD_PROBE_CASES; number++) {
        make_case(number, rows[number]);
        for (int i = PD_PROBE_SUM; i < PD_PROBE_SIZE; i++)
            rows[number][i] = NAN;
    }
    pd_queue_write(queue, all, rows);
    pd_queue_launch(queue, ARITHMETIC, (pd_launch){.count = PD_PROBE_CASES, .chunk_size = 1}, NULL);
    pd_queue_read(queue, all, rows);
    PD_TRY(pd_queue_finish(queue, error));
    for (size_t number = 0; number < PD_PROBE_CASES; number++) {
        probe_case expected;
        make_case(number, expected);
        for (int i = 0; i < PD_PROBE_SIZE; i++)
            wrong[i] += rows[number][i] != expected[i];
    }
    return PD_OK;
}

pd_status pd_probe_arithmetic(const pd_device *device, size_t wrong[PD_PROBE_SIZE], pd_error *error)
{
    pd_module *module = NULL;
    pd_queue *queue = NULL;
    PD_TRY(build_probe(device, false, 0, &module, error));
    pd_status status = pd_queue_create(module, &queue, error);
    if (status == PD_OK)
        status = compare_cases(queue, wrong, error);
    pd_queue_free(queue);
    pd_module_free(module);
    return status;
}

/* An empty cache entry marks a driver that has passed the probe. */
static pd_cache_entry locate_marker(const pd_device *device)
{
    pd_text source = {0}, toolchain = {0};
    pd_source_expand(PROBE_SOURCE, &source);
    pd_text_print(&toolchain, "has passed: %s\n%s\n%s", device->platform, device->driver,
                  device->name);
    toolchain.failed |= source.failed;
    const pd_cache_entry entry = pd_cache_locate(pd_cache_folder().text, &source, &toolchain);
    pd_text_free(&source);
    return entry;
}

pd_status pd_probe_new_driver(const pd_device *device, pd_error *error)
{
    if (strcmp(device->id, PD_PROCESSOR_ID) == 0)
        return PD_OK;
    const pd_cache_entry marker = locate_marker(device);
    if (pd_cache_contains(&marker))
        return PD_OK;

    size_t wrong[PD_PROBE_SIZE] = {0};
    PD_TRY(pd_probe_arithmetic(device, wrong, error));
    for (int i = PD_PROBE_SUM; i < PD_PROBE_SIZE; i++)
        if (wrong[i])
            return pd_fail(
                error, PD_FAILED,
                "%s (%s, %s) would not give the same bits as other devices: it fails the "
                "check \"%s\" in %zu of %d cases; update its driver, or choose another "
                "--device",
                device->id, device->name, device->driver, pd_probe_names[i], wrong[i],
                PD_PROBE_CASES);
    pd_cache_store(&marker, "", 0);
    return PD_OK;
}

/* ---- Peak speed ---- */

typedef struct {
    pd_queue **queues;
    pd_launch launch;
    double seconds; /* of the first queue's kernel */
} peak_run;

static pd_status run_peak(void *context, size_t index, unsigned thread, pd_error *error)
{
    (void)thread;
    peak_run *run = context;
    pd_queue_launch(run->queues[index], PEAK, run->launch, index == 0 ? &run->seconds : NULL);
    return pd_queue_finish(run->queues[index], error);
}

/* Doubles the iteration count until a launch is long enough, and then takes the best of PEAK_TRIES
 * launches. A single queue is timed by its device, and several CPU threads by the wall clock. */
static pd_status time_peak(pd_module *module, pd_queue **queues, unsigned count, double *rate,
                           pd_error *error)
{
    const pd_module_info info = pd_module_describe(module);
    peak_run run = {queues, .launch = {.count = info.items * PEAK_WAVES, .chunk_size = 1, 64}};
    for (unsigned i = 0; i < count; i++) {
        PD_TRY(pd_queue_create(module, &queues[i], error));
        PD_TRY(pd_queue_allocate(queues[i], PD_PHASES, run.launch.count * sizeof(int32_t), error));
    }
    *rate = 0;
    for (int tries = 0; tries < PEAK_TRIES;) {
        const double began = pd_seconds();
        PD_TRY(pd_parallel_for(count, run_peak, &run, error));
        const double seconds = count == 1 ? run.seconds : pd_seconds() - began;
        const double lanes = (double)count * run.launch.count * info.lanes;
        if (seconds < PEAK_SECONDS / 2 && run.launch.argument < UINT32_MAX / 2) {
            run.launch.argument *= 2;
            continue;
        }
        *rate = fmax(*rate, lanes * run.launch.argument * PD_PEAK_CHAINS / seconds);
        tries++;
    }
    return PD_OK;
}

pd_status pd_probe_peak(const pd_device *device, bool single, unsigned threads, double *rate,
                        pd_error *error)
{
    const unsigned count = pd_queue_count(device, threads);
    pd_module *module = NULL;
    PD_TRY(build_probe(device, single, threads, &module, error));
    pd_queue **queues = (pd_queue **)calloc(count, sizeof(pd_queue *));
    pd_threads helpers;
    pd_threads_begin(&helpers, count);
    const pd_status status =
        queues ? time_peak(module, queues, count, rate, error) : pd_out_of_memory(error);
    pd_threads_end(&helpers);
    for (unsigned i = 0; queues && i < count; i++)
        pd_queue_free(queues[i]);
    free((void *)queues);
    pd_module_free(module);
    return status;
}
