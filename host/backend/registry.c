/* The table of back ends, and the list of all their devices. */
#include <string.h>
#include <unistd.h>

#include "backend/cpu/processor.h"
#include "backend/descriptor.h"

extern const pd_backend pd_cpu_backend, pd_opencl_backend, pd_cuda_backend;
const pd_backend *const pd_backends[] = {&pd_cpu_backend, &pd_opencl_backend, &pd_cuda_backend};

const size_t pd_backend_count = PD_COUNT(pd_backends);
_Static_assert(PD_COUNT(pd_backends) <= PD_MAX_BACKENDS, "a pd_inventory has room for each");

size_t pd_backend_index(const char *id)
{
    size_t i = 0;
    while (i < pd_backend_count &&
           strncmp(id, pd_backends[i]->name, strlen(pd_backends[i]->name)) != 0)
        i++;
    return i;
}

/* A fork leaves a driver without its threads and its connection to the device, and a call to it
 * could then wait for ever. */
void pd_list_devices_of(size_t backend, pd_inventory *inventory, pd_driver_status *driver)
{
    static _Atomic pid_t users[PD_MAX_BACKENDS];
    if (users[backend] != 0 && users[backend] != getpid()) {
        driver->is_installed = true;
        pd_error_set(&driver->error,
                     "%s does not work in a process that was forked after it started; start the "
                     "process afresh, as Python's multiprocessing does with \"spawn\"",
                     pd_backends[backend]->title);
        return;
    }
    users[backend] = getpid();
    pd_backends[backend]->list_devices(inventory, driver);
    if (!driver->is_installed)
        users[backend] = 0;
}

size_t pd_devices_list(pd_device *devices, size_t capacity)
{
    if (capacity == 0)
        return 0;
    pd_inventory inventory = {.count = 1, .devices[0].description = pd_processor_describe()};
    for (size_t i = PD_CPU_BACKEND + 1; i < pd_backend_count; i++)
        pd_list_devices_of(i, &inventory, &inventory.drivers[i]);
    size_t count = 0;
    for (; count < inventory.count && count < capacity; count++)
        devices[count] = inventory.devices[count].description;
    return count;
}
