#include "run/intake.h"

#include <string.h>

#include "base/whole.h"

/* Fewer starts are not worth waking the other threads for. */
enum { LEAST_SHARED = 64 };

pd_status pd_intake_init(pd_intake *intake, const pd_pass *pass, unsigned threads, pd_error *error)
{
    const bool is_shared = pass->study->ensemble.count >= LEAST_SHARED;
    *intake =
        (pd_intake){.start_size = pd_start_size(pass),
                    .threads = is_shared ? (unsigned)pd_least(threads, PD_MOST_INTAKE_THREADS) : 1};
    for (unsigned i = 0; i < intake->threads; i++)
        PD_TRY(pd_starter_create(pass, &intake->starters[i], error));
    pd_arena *arena = &intake->arena;
    intake->tickets = pd_arena_take(arena, PD_INTAKE_SIZE, sizeof *intake->tickets);
    intake->starts = pd_arena_take(arena, PD_INTAKE_SIZE, sizeof *intake->starts);
    intake->messages = pd_arena_take(arena, PD_INTAKE_SIZE * intake->start_size, sizeof(double));
    return intake->tickets && intake->starts && intake->messages ? PD_OK : pd_out_of_memory(error);
}

void pd_intake_free(pd_intake *intake)
{
    for (unsigned i = 0; i < intake->threads; i++)
        pd_starter_free(intake->starters[i]);
    pd_arena_free(&intake->arena);
}

static void start_share(pd_intake *intake, unsigned share, unsigned shares)
{
    for (uint32_t i = intake->count * share / shares; i < intake->count * (share + 1) / shares;
         i++) {
        pd_start *start = &intake->starts[i];
        *start = pd_start_of(intake->starters[share], intake->tickets[i].member);
        double *message = intake->messages + i * intake->start_size;
        if (start->prospect == PD_TO_INTEGRATE)
            memcpy(message, start->message, intake->start_size * sizeof *message);
        start->message = message;
        start->state = NULL;
    }
}

pd_status pd_intake_fill(pd_intake *intake, pd_tiles *tiles, uint32_t most, uint32_t busy,
                         pd_error *error)
{
    for (intake->count = 0; intake->count < pd_least(most, PD_INTAKE_SIZE) &&
                            pd_tiles_can_issue(tiles, busy + intake->count);
         intake->count++)
        PD_TRY(pd_tiles_issue(tiles, &intake->tickets[intake->count], error));
    const unsigned shares = intake->count < LEAST_SHARED ? 1 : intake->threads;
#pragma omp parallel for num_threads(shares) if (shares > 1)
    for (unsigned share = 0; share < shares; share++)
        start_share(intake, share, shares);
    return PD_OK;
}
