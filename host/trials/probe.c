#include "trials/probe.h"

#include <math.h>
#include <stdlib.h>

#include "backend/source.h"
#include "base/clock.h"

enum { ARITHMETIC, PEAK };
enum { ITEMS_PER_WORKER = 8, PEAK_TRIES = 8 };
/* Long enough to time, and short enough for a display's watchdog. */
#define PEAK_SECONDS 0.02

typedef double probe_case[PD_PROBE_SIZE];

static pd_status open_probe(const pd_device *device, bool single, unsigned threads,
                            pd_backend **backend, pd_error *error)
{
    static const char *const names[] = {"pd_arithmetic", "pd_peak"};
    pd_text source = {0};
    pd_source_expand("#include \"probe.h\"", &source);
    const pd_program program = {source.data, names, PD_COUNT(names), single, .threads = threads};
    const pd_status status = source.failed ? pd_out_of_memory(error)
                                           : pd_backend_create(device, &program, backend, error);
    pd_text_free(&source);
    PD_TRY(status);
    const size_t items = (size_t)pd_backend_describe(*backend).workers * ITEMS_PER_WORKER;
    for (pd_buffer buffer = 0; buffer < PD_BUFFER_COUNT; buffer++)
        PD_TRY(pd_backend_allocate(*backend, buffer,
                                   PD_PROBE_CASES * sizeof(probe_case) + items * sizeof(int32_t),
                                   error));
    return PD_OK;
}

/* Full mantissas of either sign. Every fourth product is subnormal, and c nearly cancels each. */
static void make_case(size_t number, probe_case row)
{
    const double n = (double)number + 1, scale = number % 4 ? 1 : 0x1p-530;
    const double a = row[PD_PROBE_A] = scale * ldexp(sqrt(n + 0.3), (int)(number % 7) - 3);
    const double b = row[PD_PROBE_B] = scale * (number % 3 ? 1 : -1) / sqrt(n + 0.7) * M_PI;
    const double c = row[PD_PROBE_C] = -(a * b) * (1 + 0x1p-30 * (double)(number % 5));
    row[PD_PROBE_SUM] = a + b;
    row[PD_PROBE_PRODUCT] = a * b;
    row[PD_PROBE_QUOTIENT] = a / b;
    row[PD_PROBE_ROOT] = sqrt(a);
    row[PD_PROBE_FUSED] = fma(a, b, c);
    row[PD_PROBE_UNFUSED] = a * b + c;
    row[PD_PROBE_UNSORTED] = (a + b) - a;
}

static pd_status compare_cases(pd_backend *backend, probe_case *rows, size_t *wrong,
                               pd_error *error)
{
    for (size_t number = 0; number < PD_PROBE_CASES; number++) {
        make_case(number, rows[number]);
        for (int i = PD_PROBE_SUM; i < PD_PROBE_SIZE; i++)
            rows[number][i] = NAN;
    }
    const size_t bytes = PD_PROBE_CASES * sizeof *rows;
    PD_TRY(pd_backend_write(backend, PD_EXCHANGE, rows, bytes, error));
    PD_TRY(pd_backend_launch(backend, ARITHMETIC, (pd_launch){.count = PD_PROBE_CASES, .share = 1},
                             error));
    PD_TRY(pd_backend_read(backend, PD_EXCHANGE, rows, bytes, error));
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
    pd_backend *backend = NULL;
    probe_case *rows = malloc(PD_PROBE_CASES * sizeof *rows);
    pd_status status =
        rows ? open_probe(device, false, 0, &backend, error) : pd_out_of_memory(error);
    if (status == PD_OK)
        status = compare_cases(backend, rows, wrong, error);
    pd_backend_free(backend);
    free(rows);
    return status;
}

static pd_status time_peak(pd_backend *backend, double *rate, pd_error *error)
{
    const pd_backend_shape shape = pd_backend_describe(backend);
    pd_launch launch = {.count = shape.workers * ITEMS_PER_WORKER, .share = 1, .budget = 64};
    *rate = 0;
    for (int tries = 0; tries < PEAK_TRIES;) {
        const double began = pd_seconds();
        PD_TRY(pd_backend_launch(backend, PEAK, launch, error));
        const double seconds = pd_seconds() - began;
        const double lanes = (double)launch.count * shape.lanes;
        *rate = fmax(*rate, lanes * launch.budget * PD_PEAK_CHAINS / seconds);
        if (seconds < PEAK_SECONDS && launch.budget < UINT32_MAX / 2)
            launch.budget *= 2;
        else
            tries++;
    }
    return PD_OK;
}

pd_status pd_probe_peak(const pd_device *device, bool single, unsigned threads, double *rate,
                        pd_error *error)
{
    pd_backend *backend = NULL;
    pd_status status = open_probe(device, single, threads, &backend, error);
    if (status == PD_OK)
        status = time_peak(backend, rate, error);
    pd_backend_free(backend);
    return status;
}
