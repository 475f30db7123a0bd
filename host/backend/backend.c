#include "backend/operations.h"

#include <stdlib.h>
#include <string.h>

#include "backend/cache.h"
#include "backend/processor.h"
#include "base/environment.h"

static pd_status choose_lanes(unsigned native, unsigned *lanes, pd_error *error)
{
    static const char *const widths[] = {"1", "2", "4", "8", "16"};
    const char *wanted = pd_environment("PENDULA_LANES");
    *lanes = wanted ? 0 : 1;
    for (unsigned i = 0; i < PD_COUNT(widths); i++)
        if (wanted ? strcmp(wanted, widths[i]) == 0 : 1U << i <= native)
            *lanes = 1U << i;
    if (*lanes == 0)
        return pd_fail(error, PD_BAD_INPUT,
                       "PENDULA_LANES is \"%s\"; set it to 1, 2, 4, 8 or 16, or unset it", wanted);
    return PD_OK;
}

pd_status pd_backend_specialise(pd_backend *backend, const pd_program *program,
                                unsigned native_lanes, pd_text *source, pd_error *error)
{
    PD_TRY(choose_lanes(native_lanes, &backend->shape.lanes, error));
    pd_text_print(source, "#define PD_LANES %u\n#define PD_SINGLE %d\n%s\n", backend->shape.lanes,
                  program->single, program->source);
    return source->failed ? pd_out_of_memory(error) : PD_OK;
}

pd_status pd_backend_create(const pd_device *device, const pd_program *program,
                            pd_backend **backend, pd_error *error)
{
    const pd_operations *operations =
        strcmp(device->id, PD_PROCESSOR_ID) == 0 ? &pd_openmp_operations : &pd_opencl_operations;
    *backend = NULL;
    pd_backend *created = calloc(1, operations->size);
    if (!created)
        return pd_out_of_memory(error);
    created->operations = operations;
    created->kernel_count = program->kernel_count;

    const pd_status status = operations->start(created, device, program, error);
    if (status == PD_OK)
        *backend = created;
    else
        pd_backend_free(created);
    return status;
}

pd_status pd_backend_stock(const pd_device *device, const pd_program *program, bool *compiled,
                           pd_error *error)
{
    const pd_path cache = pd_cache_folder();
    if (!pd_cache_is_usable(cache.text))
        return pd_fail(error, PD_FAILED,
                       "cannot keep kernels in \"%s\"; set PENDULA_CACHE_DIR to a folder that you "
                       "alone can write to",
                       cache.text);
    pd_backend *backend = NULL;
    PD_TRY(pd_backend_create(device, program, &backend, error));
    const pd_status status = backend->operations->stock(backend, program, error);
    *compiled |= backend->shape.compiled;
    pd_backend_free(backend);
    return status;
}

void pd_backend_free(pd_backend *backend)
{
    if (backend)
        backend->operations->stop(backend);
    free(backend);
}

pd_backend_shape pd_backend_describe(const pd_backend *backend)
{
    return backend->shape;
}

pd_status pd_backend_allocate(pd_backend *backend, pd_buffer buffer, size_t bytes, pd_error *error)
{
    if (backend->buffer_bytes[buffer] != 0)
        return pd_fail(error, PD_FAILED, "internal error: buffer %d is allocated twice", buffer);
    if (bytes > backend->shape.max_buffer_bytes)
        return pd_fail(error, PD_FAILED,
                       "a buffer of %zu MiB is needed, but the device allows %zu MiB", bytes >> 20,
                       backend->shape.max_buffer_bytes >> 20);
    if (bytes > 0) /* OpenCL has no empty buffers; kernels get a null pointer */
        PD_TRY(backend->operations->allocate(backend, buffer, bytes, error));
    backend->buffer_bytes[buffer] = bytes;
    return PD_OK;
}

static pd_status check_copy(const pd_backend *backend, pd_buffer buffer, size_t bytes,
                            pd_error *error)
{
    if (bytes > backend->buffer_bytes[buffer])
        return pd_fail(error, PD_FAILED, "internal error: copying %zu bytes, but buffer %d has %zu",
                       bytes, buffer, backend->buffer_bytes[buffer]);
    return PD_OK;
}

pd_status pd_backend_write(pd_backend *backend, pd_buffer buffer, const void *from, size_t bytes,
                           pd_error *error)
{
    PD_TRY(check_copy(backend, buffer, bytes, error));
    return bytes ? backend->operations->write(backend, buffer, from, bytes, error) : PD_OK;
}

pd_status pd_backend_read(pd_backend *backend, pd_buffer buffer, void *to, size_t bytes,
                          pd_error *error)
{
    PD_TRY(check_copy(backend, buffer, bytes, error));
    return bytes ? backend->operations->read(backend, buffer, to, bytes, error) : PD_OK;
}

pd_status pd_backend_launch(pd_backend *backend, size_t kernel, pd_launch launch, pd_error *error)
{
    if (launch.count == 0)
        return PD_OK;
    if (kernel >= backend->kernel_count || launch.share == 0)
        return pd_fail(error, PD_FAILED, "internal error: launching kernel %zu with a share of %u",
                       kernel, launch.share);
    const unsigned items = (launch.count - 1) / launch.share + 1;
    return backend->operations->launch(backend, kernel, launch, items, error);
}
