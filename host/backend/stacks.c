#include "backend/stacks.h"

#include <pthread.h>

/* Kernels keep whole records on the stack: over 2 MB for a spectrum of 16 coordinates with AVX-512.
 * That is all that a thread gets under `ulimit -s unlimited`. */
enum { LEAST_STACK_BYTES = 16 << 20 };

void pd_enlarge_thread_stacks(void)
{
    pthread_attr_t attributes;
    size_t bytes = 0;
    if (pthread_getattr_default_np(&attributes) != 0)
        return;
    if (pthread_attr_getstacksize(&attributes, &bytes) == 0 && bytes < LEAST_STACK_BYTES &&
        pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES) == 0)
        (void)pthread_setattr_default_np(&attributes); /* most kernels fit without */
    pthread_attr_destroy(&attributes);
}
