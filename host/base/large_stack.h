/* Threads with large stacks. Kernels keep whole records on the stack: over 2 MB for a Lyapunov
 * spectrum of 16 coordinates with AVX-512. A new thread gets only 2 MiB under `ulimit -s
 * unlimited`, and OpenMP has no call that gives its threads more. */
#ifndef PD_BASE_LARGE_STACK_H
#define PD_BASE_LARGE_STACK_H

#include <pthread.h>

#include "base/error.h"

enum { PD_LARGE_STACK_BYTES = 16 << 20 };

pd_status pd_start_with_large_stack(pthread_t *thread, void *(*function)(void *), void *context,
                                    pd_error *error);
/* Waits for such a thread too. It inherits the cores that OpenMP may have bound the caller to. */
pd_status pd_call_with_large_stack(void *(*function)(void *), void *context, pd_error *error);

#endif
