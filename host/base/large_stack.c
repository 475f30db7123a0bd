#include "base/large_stack.h"

#include <string.h>

pd_status pd_start_with_large_stack(pthread_t *thread, void *(*function)(void *), void *context,
                                    pd_error *error)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PD_LARGE_STACK_BYTES);
    const int problem = pthread_create(thread, &attributes, function, context);
    pthread_attr_destroy(&attributes);
    return problem ? pd_fail(error, PD_FAILED, "cannot start a thread: %s", strerror(problem))
                   : PD_OK;
}

pd_status pd_call_with_large_stack(void *(*function)(void *), void *context, pd_error *error)
{
    pthread_t thread;
    PD_TRY(pd_start_with_large_stack(&thread, function, context, error));
    pthread_join(thread, NULL);
    return PD_OK;
}
