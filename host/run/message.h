/* What the processes of a team say to each other. Only tiles' numbers travel: the tiles themselves
 * go to the shared folder.
 *
 *     rank 0:  START      DEAL ...  [STOP]         START again, or END
 *     others:        ASK, PROGRESS ...       BACK */
#ifndef PD_RUN_MESSAGE_H
#define PD_RUN_MESSAGE_H

#include "run/shift.h"

typedef struct {
    enum { PD_START, PD_DEAL, PD_STOP, PD_END, PD_ASK, PD_PROGRESS, PD_BACK } kind;
    uint32_t seat; /* of ASK and DEAL */
    union {
        struct {
            pd_stamp stamp;
            bool extends;
        } start;
        pd_deal deal;
        pd_status end;
        pd_request request;
        pd_shift_record progress;
        struct {
            pd_shift_record record;
            pd_status status;
            char cause[1024];
        } back;
    };
} pd_message;

_Static_assert(sizeof(pd_message) <= PD_LONGEST_MESSAGE, "pendula.h promises this");

static inline void pd_send(const pd_team *team, unsigned to, const pd_message *message)
{
    const size_t bytes =
        message->kind == PD_DEAL
            ? offsetof(pd_message, deal.grants) + message->deal.count * sizeof *message->deal.grants
            : offsetof(pd_message, back) + sizeof message->back;
    team->send(team->context, to, message, bytes);
}

static inline bool pd_receive(const pd_team *team, unsigned *from, pd_message *message)
{
    return team->receive(team->context, from, message, sizeof *message);
}

#endif
