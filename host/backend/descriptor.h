/* The descriptor that each back end fills in, and helpers that the back ends share.
 *
 * To add a back end, define a pd_backend in a folder of its own and list it in registry.c. */
#ifndef PD_BACKEND_DESCRIPTOR_H
#define PD_BACKEND_DESCRIPTOR_H

#include <sys/types.h>

#include "backend/backend.h"
#include "base/text.h"

/* ---- Listing devices ---- */

/* A device that a driver offers, with what is needed to choose it and to open it. */
typedef struct {
    pd_device description;
    bool integrated; /* shares the host's memory */
    unsigned megahertz;
    /* These identify one card across drivers. Each is 0 if the driver does not report it. */
    unsigned char uuid[16];
    uint64_t pci_address;
    void *platform; /* differs between drivers */

    /* For the back end's own use. */
    void *handle;
    int ordinal;
    bool is_unregistered; /* the OpenCL driver has no .icd file */
} pd_found_device;

/* What loading a back end's drivers showed. A message is empty if nothing failed. */
typedef struct {
    bool is_installed;
    unsigned device_count;
    pd_error error;          /* the latest failure to load a driver or to list a device */
    pd_error compiler_error; /* why the devices cannot compile kernels */
} pd_driver_status;

enum { PD_MAX_BACKENDS = 8 };

/* The devices that the drivers offer on this machine. Initialise with {0}. */
typedef struct {
    size_t count;
    pd_found_device devices[128];
    pd_driver_status drivers[PD_MAX_BACKENDS]; /* in the order of pd_backends */
} pd_inventory;

/* Never 0, which stands for an unknown address. */
static inline uint64_t pd_pci_address(unsigned domain, unsigned bus, unsigned device)
{
    return UINT64_C(1) << 63 | (uint64_t)domain << 16 | bus << 8 | device;
}

/* Appends a device of `driver`, if there is room. */
void pd_inventory_add(pd_inventory *inventory, pd_driver_status *driver,
                      const pd_found_device *device);
/* The device with this id, or NULL. */
const pd_found_device *pd_inventory_find(const pd_inventory *inventory, const char *id);

/* ---- The descriptor ---- */

/* Each launch that may be in flight has its own timer. */
enum { PD_MAX_TIMERS = PD_MAX_BATCHES * PD_MAX_LAUNCHES };

typedef struct {
    size_t kernel;
    pd_launch arguments;
    unsigned items; /* work-items to run */
    unsigned timer;
} pd_kernel_call;

/* module.c and queue.c check the arguments of each call before they pass it on. */
typedef struct {
    const char *name; /* in --device, and the prefix of its devices' ids: "cuda" */

    /* Choosing a device. The CPU's back end has one device and no driver, and omits this group. */
    const char *title;     /* in messages: "CUDA" */
    int preference;        /* from 1. A card that several back ends offer goes to the highest. */
    bool is_single_vendor; /* if so, auto does not mention that its driver is not installed */
    /* Loads the drivers and appends their devices. A failing driver hides only its own devices. */
    void (*list_devices)(pd_inventory *, pd_driver_status *);
    /* NULL if the compiler comes with the driver. Called only after devices were found. */
    pd_status (*load_compiler)(pd_error *);
    /* A clause that says why no GPU was listed, and a remedy that --device gpu appends to it. */
    const char *(*why_no_gpu)(const pd_driver_status *);
    const char *no_gpu_remedy;
    /* The failure of "--device `name`", when the back end listed no device at all. */
    pd_status (*explain_no_device)(const pd_driver_status *, const char *name, pd_error *);

    /* Sizes of the back end's own structs, which begin with a pd_module and a pd_queue. */
    size_t module_size, queue_size;

    /* Opens the device, builds the programs, and sets the module's `info` and `kernel_count`. */
    pd_status (*open)(pd_module *, const pd_build_request *, pd_error *);
    /* Readies a module that was kept for another run, on any thread. May be NULL. */
    pd_status (*reuse)(pd_module *, const pd_build_request *, pd_error *);
    /* Caches whatever else a machine without a compiler would need. May be NULL. */
    pd_status (*precompile)(pd_module *, const pd_build_request *, pd_error *);
    /* Both must also cope with a module or queue that was only partly opened. */
    void (*close)(pd_module *);
    void (*close_queue)(pd_queue *);

    /* The counterparts of the pd_queue functions in backend.h. A back end that executes each
     * command at once may omit open_queue, submit and wait. */
    pd_status (*open_queue)(pd_queue *, pd_error *);
    pd_status (*allocate)(pd_queue *, pd_buffer, size_t bytes, pd_error *);
    pd_status (*allocate_staging)(pd_queue *, size_t bytes, pd_error *);
    pd_status (*write)(pd_queue *, pd_region, const void *from, pd_error *);
    pd_status (*read)(pd_queue *, pd_region, void *to, bool concurrently, pd_error *);
    pd_status (*fill)(pd_queue *, pd_region, unsigned char byte, pd_error *);
    pd_status (*launch)(pd_queue *, pd_kernel_call, pd_error *);
    pd_status (*submit)(pd_queue *, unsigned batch, pd_error *);
    pd_status (*wait)(pd_queue *, unsigned batch, pd_error *);
    /* Called once for each launch, after its batch has ended. Fails if the kernel failed. */
    pd_status (*time)(pd_queue *, unsigned timer, double *seconds, pd_error *);
} pd_backend;

/* The table of back ends, in registry.c. The CPU's comes first. */
extern const pd_backend *const pd_backends[];
extern const size_t pd_backend_count;
enum { PD_CPU_BACKEND = 0 };

/* The index of the back end whose name begins `id`, or pd_backend_count if there is none. */
size_t pd_backend_index(const char *id);
/* The back end's list_devices, unless this process was forked after that had found a driver. */
void pd_list_devices_of(size_t backend, pd_inventory *inventory, pd_driver_status *driver);

/* ---- What every module and queue holds ---- */

struct pd_module {
    const pd_backend *backend;
    pd_device device;
    pd_found_device found; /* the driver's handles for `device`; unset on the CPU back end */
    pd_module_info info;
    /* Numbers in one of the device's vectors. 0 allows one lane only, despite PENDULA_LANES. */
    unsigned double_lanes, single_lanes;
    size_t kernel_count;
    atomic_bool compiled_later; /* while its kernels ran */
    uint64_t key;               /* by which a kept module is found */
    pid_t process;              /* that built it */
};

struct pd_queue {
    pd_module *module;
    size_t buffer_bytes[PD_BUFFER_COUNT];
    void *staging;
    uint64_t submitted, completed; /* counts of batches */
    struct {
        unsigned launches;
        double *seconds[PD_MAX_LAUNCHES]; /* where each launch's time goes, or NULL */
    } batches[PD_MAX_BATCHES];
    pd_status status; /* of the first command that failed */
    pd_error failure;
};

/* ---- Helpers ---- */

#define PD_NO_SUCH_KERNEL "internal error: the program has no kernel named %s"
#define PD_MEMORY_REMEDY "end what else is using it, or choose another --device. Saved work is kept"

/* Appends the text to compile for program `index`: its expanded source, after the definitions of
 * PD_LANES, PD_SINGLE and PD_NO_DOUBLES. The lane count is PENDULA_LANES, or else the module's
 * native one. */
pd_status pd_specialise(pd_module *module, const pd_build_request *request, size_t index,
                        pd_text *source, pd_error *error);

/* Some of a program's kernels: bit i stands for its kernel i. */
typedef unsigned pd_kernel_set;

static inline bool pd_has_kernel(pd_kernel_set set, size_t kernel)
{
    return set >> kernel & 1;
}

pd_kernel_set pd_kernels_in(const pd_program *program, pd_program_part part);
/* Appends the text that compiles only these `kernels` of the program's specialised `source`. */
void pd_write_part(const pd_program *program, const pd_text *source, pd_kernel_set kernels,
                   pd_text *part);

/* A GPU reserves the largest kernel's stack frame for every thread that could be resident. Limits
 * the module's buffers to `free_bytes` minus those frames, and fails if nothing is left. */
pd_status pd_reserve_frames(pd_module *module, size_t free_bytes, size_t frame_bytes,
                            size_t resident_threads, pd_error *error);

enum {
    PD_GPU_GROUP_SIZE = 64,      /* two NVIDIA warps, or one AMD wavefront */
    PD_GPU_ITEMS_PER_UNIT = 512, /* resident at 128 registers each; our kernels use more */
};

#endif
