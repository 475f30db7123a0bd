/* Decides which device gets which tiles. */
#ifndef PD_RUN_DEALER_H
#define PD_RUN_DEALER_H

#include "store/work.h"

enum { PD_MOST_GRANTS = 128, PD_ANY_PASS = PD_MAX_PASSES };

typedef struct {
    uint32_t pass;
    uint32_t wanted; /* tiles */
    uint64_t taken;  /* tiles of this pass, so far */
    uint64_t busy;   /* members in flight */
} pd_request;

typedef struct {
    uint32_t count;
    bool has_more; /* in this pass */
    pd_grant grants[PD_MOST_GRANTS];
} pd_deal;

typedef struct {
    const pd_work *work;
    unsigned devices;
    struct {
        uint64_t turn, left, share;
    } passes[PD_MAX_PASSES];
} pd_dealer;

/* Deals the unfinished tiles of the surveyed work's shard, each once. */
void pd_dealer_init(pd_dealer *dealer, const pd_work *work, unsigned devices);
/* An idle device is never refused while there are tiles. */
void pd_dealer_deal(pd_dealer *dealer, const pd_request *request, pd_deal *deal);

#endif
