#include "run/dealer.h"

#include "base/whole.h"

void pd_dealer_init(pd_dealer *dealer, const pd_work *work, unsigned devices)
{
    *dealer = (pd_dealer){work, .devices = devices};
    for (size_t pass = 0; pass < work->study->pass_count; pass++) {
        const pd_turns turns = pd_turns_of(&work->tiling, pass, work->shard);
        uint64_t left = 0;
        for (uint64_t turn = turns.first; turn < turns.end; turn++)
            left += !pd_work_is_finished(work, pd_tile_in_turn(&work->tiling, pass, turn));
        dealer->passes[pass].turn = turns.first;
        dealer->passes[pass].left = left;
        dealer->passes[pass].share = (left + devices - 1) / devices;
    }
}

/* A pool may have room for a whole ensemble of long members, so the first to ask must not get all.
 * Past its even share, a device gets more only when it has less in hand than is left for each.
 * Deals shrink towards the end, so that all finish together. */
static uint64_t allowance(const pd_dealer *dealer, size_t pass, const pd_request *request)
{
    const uint64_t left = dealer->passes[pass].left, share = dealer->passes[pass].share;
    const uint64_t most = pd_least(left / dealer->devices / 2 + 1, left);
    if (request->taken < share)
        return pd_least(most, share - request->taken);
    return request->busy * dealer->devices < left * dealer->work->tiling.size ? most : 0;
}

void pd_dealer_deal(pd_dealer *dealer, const pd_request *request, pd_deal *deal)
{
    const pd_work *work = dealer->work;
    size_t pass = request->pass;
    if (pass == PD_ANY_PASS)
        for (pass = 0; pass + 1 < work->study->pass_count && dealer->passes[pass].left == 0;)
            pass++;
    const uint64_t count =
        pd_least(allowance(dealer, pass, request), pd_least(request->wanted, PD_MOST_GRANTS));
    for (deal->count = 0; deal->count < count;) {
        const uint64_t tile = pd_tile_in_turn(&work->tiling, pass, dealer->passes[pass].turn++);
        if (!pd_work_is_finished(work, tile))
            deal->grants[deal->count++] = pd_work_grant(work, tile);
    }
    dealer->passes[pass].left -= count;
    deal->has_more = dealer->passes[pass].left > 0;
}
