/* Surrounds the calls in which an OpenCL driver may start threads or install signal handlers.
 * PoCL's LLVM installs its own: on x86 when the devices are listed, and on Arm in the first build.
 */
#ifndef PD_BACKEND_OPENCL_DRIVER_GUARD_H
#define PD_BACKEND_OPENCL_DRIVER_GUARD_H

/* In between, new threads get large stacks, since PoCL runs the kernels on them. The calling thread
 * blocks signals, so that they never receive one. The end restores the default stack size and the
 * signal handlers. Other threads wait their turn. */
void pd_driver_guard_begin(void);
void pd_driver_guard_end(void);

#endif
