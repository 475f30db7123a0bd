/* Lists the devices of every OpenCL platform. */
#include "backend/opencl/opencl.h"

#include <CL/cl_ext.h>
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <string.h>

#include "backend/opencl/driver_guard.h"
#include "base/environment.h"

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, LONGEST_NAME = 1024 };

/* Device properties from cl_khr_device_uuid, cl_khr_pci_bus_info and vendor extensions. Older
 * headers do not define them. */
enum {
    DEVICE_UUID = 0x106A,
    PCI_BUS_INFO = 0x410F,
    NVIDIA_PCI_BUS = 0x4008,
    NVIDIA_PCI_SLOT = 0x4009,
    NVIDIA_PCI_DOMAIN = 0x400A,
    AMD_TOPOLOGY = 0x4037
};

/* A platform's own dispatch table. The ICD loader rejects a platform that it did not find itself,
 * so calls to such a platform go through this table. */
static const cl_icd_dispatch *functions_of(cl_platform_id platform)
{
    return *(const cl_icd_dispatch *const *)platform;
}

/* Drivers pad their names with spaces. */
static void copy_trimmed(char *to, size_t size, const char *from)
{
    from += strspn(from, " ");
    size_t length = strlen(from);
    while (length > 0 && from[length - 1] == ' ')
        length--;
    snprintf(to, size, "%.*s", (int)length, from);
}

static pd_status read_names(pd_found_device *device, pd_error *error)
{
    pd_device *description = &device->description;
    char name[LONGEST_NAME];
    PD_TRY(PD_OPENCL_ASK(error, device->handle, CL_DEVICE_NAME, name));
    copy_trimmed(description->name, sizeof description->name, name);
    PD_TRY(PD_OPENCL_ASK(error, device->handle, CL_DRIVER_VERSION, name));
    copy_trimmed(description->driver, sizeof description->driver, name);
    __typeof__(clGetPlatformInfo) *ask = device->is_unregistered
                                             ? functions_of(device->platform)->clGetPlatformInfo
                                             : clGetPlatformInfo;
    PD_TRY(pd_opencl_check(ask(device->platform, CL_PLATFORM_NAME, sizeof name, name, NULL),
                           "clGetPlatformInfo", error));
    copy_trimmed(description->platform, sizeof description->platform, name);
    return PD_OK;
}

static const char *type_name(cl_device_type type)
{
    if (type & CL_DEVICE_TYPE_GPU) /* first, since Oclgrind claims every type */
        return "gpu";
    return type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
}

static bool query(cl_device_id device, cl_device_info property, void *to, size_t size)
{
    return clGetDeviceInfo(device, property, size, to, NULL) == CL_SUCCESS;
}

/* Reads the UUID and the PCI address, through whichever extension the driver supports. */
static void identify_card(pd_found_device *device)
{
    cl_device_id handle = device->handle;
    cl_uint pci[4] = {0};             /* the domain, bus, device and function */
    unsigned char topology[24] = {0}; /* ends in the bus, device and function */
    if (!query(handle, DEVICE_UUID, device->uuid, sizeof device->uuid))
        memset(device->uuid, 0, sizeof device->uuid);
    if (query(handle, PCI_BUS_INFO, pci, sizeof pci)) {
        device->pci_address = pd_pci_address(pci[0], pci[1], pci[2]);
    } else if (query(handle, NVIDIA_PCI_BUS, &pci[1], sizeof *pci) &&
               query(handle, NVIDIA_PCI_SLOT, &pci[2], sizeof *pci)) {
        (void)query(handle, NVIDIA_PCI_DOMAIN, &pci[0], sizeof *pci);
        device->pci_address = pd_pci_address(pci[0], pci[1], pci[2] >> 3);
    } else if (query(handle, AMD_TOPOLOGY, topology, sizeof topology)) {
        device->pci_address = pd_pci_address(0, topology[21], topology[22]);
    }
}

static pd_status describe(pd_found_device *device, pd_error *error)
{
    pd_device *description = &device->description;
    cl_device_id handle = device->handle;
    cl_device_type type = 0;
    cl_bool available = CL_FALSE, has_compiler = CL_FALSE, integrated = CL_FALSE;
    PD_TRY(read_names(device, error));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_AVAILABLE, available));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_COMPILER_AVAILABLE, has_compiler));
    if (!available || !has_compiler)
        return pd_fail(error, PD_FAILED, "%s %s", description->name,
                       available ? "has no compiler" : "is not available");
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_TYPE, type));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_HOST_UNIFIED_MEMORY, integrated));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_MAX_COMPUTE_UNITS, description->compute_units));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_GLOBAL_MEM_SIZE, description->memory_bytes));
    description->type = type_name(type);
    device->integrated = integrated;
    /* CPUs are compared by their cores alone: PoCL prints a warning if it is asked for a clock rate
     * that it cannot tell, as on Arm. */
    device->megahertz = 1;
    if (!(type & CL_DEVICE_TYPE_CPU)) {
        PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_MAX_CLOCK_FREQUENCY, device->megahertz));
        identify_card(device);
    }

    /* Before OpenCL 1.2, this query fails on a device without doubles. */
    cl_device_fp_config doubles = 0;
    pd_error ignored;
    description->has_double =
        PD_OPENCL_ASK(&ignored, handle, CL_DEVICE_DOUBLE_FP_CONFIG, doubles) == PD_OK && doubles;
    return PD_OK;
}

/* Appends the usable devices of one platform. */
static void add_devices(pd_inventory *inventory, pd_driver_status *driver, cl_platform_id platform,
                        bool is_unregistered)
{
    __typeof__(clGetDeviceIDs) *list =
        is_unregistered ? functions_of(platform)->clGetDeviceIDs : clGetDeviceIDs;
    cl_device_id handles[MAX_DEVICES];
    cl_uint count = 0;
    const cl_int code = list(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, handles, &count);
    driver->is_installed = true;
    if (code == CL_DEVICE_NOT_FOUND ||
        pd_opencl_check(code, "clGetDeviceIDs", &driver->error) != PD_OK)
        return;
    for (size_t i = 0; i < count && i < MAX_DEVICES; i++) {
        pd_found_device device = {
            .platform = platform, .handle = handles[i], .is_unregistered = is_unregistered};
        snprintf(device.description.id, sizeof device.description.id, "opencl:%u",
                 driver->device_count);
        if (describe(&device, &driver->error) == PD_OK)
            pd_inventory_add(inventory, driver, &device);
    }
}

/* NVIDIA's platform, or NULL. Containers usually get NVIDIA's driver without the .icd file that
 * registers it with the ICD loader. The library is never unloaded. */
static cl_platform_id find_nvidia_platform(void)
{
    void *driver = dlopen("libnvidia-opencl.so.1", RTLD_NOW | RTLD_LOCAL);
    void *(*find)(const char *) =
        driver ? (void *(*)(const char *))dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
    __typeof__(clGetPlatformIDs) *list =
        find ? (__typeof__(clGetPlatformIDs) *)find("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platform = NULL;
    return list && list(1, &platform, &(cl_uint){0}) == CL_SUCCESS ? platform : NULL;
}

static void add_platforms(pd_inventory *inventory, pd_driver_status *driver)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    const cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    if (code != CL_SUCCESS)
        count = 0;
    if (code != CL_PLATFORM_NOT_FOUND_KHR) /* any other failure is that of an installed driver */
        driver->is_installed = pd_opencl_check(code, "clGetPlatformIDs", &driver->error) != PD_OK;
    /* If the user names the drivers, look for no others. */
    cl_platform_id unregistered = pd_environment("OCL_ICD_VENDORS") ? NULL : find_nvidia_platform();
    for (size_t i = 0; i < count && i < MAX_PLATFORMS; i++) {
        add_devices(inventory, driver, platforms[i], false);
        unregistered = platforms[i] == unregistered ? NULL : unregistered;
    }
    if (unregistered)
        add_devices(inventory, driver, unregistered, true);
}

void pd_opencl_list_devices(pd_inventory *inventory, pd_driver_status *driver)
{
    pd_driver_guard_begin();
    add_platforms(inventory, driver);
    pd_driver_guard_end();
}
