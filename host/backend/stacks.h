/* The stacks of the threads that OpenMP and OpenCL's drivers start. */
#ifndef PD_BACKEND_STACKS_H
#define PD_BACKEND_STACKS_H

/* Raises the process's default, if that is too small for the kernels. Neither has a call
 * that would do so for its own threads alone. */
void pd_enlarge_thread_stacks(void);

#endif
