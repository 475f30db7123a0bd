/* Helpers that the back ends share. */
#include "backend/descriptor.h"

#include <string.h>

#include "base/embedded.h"
#include "base/environment.h"
#include "base/integer.h"

void pd_inventory_add(pd_inventory *inventory, pd_driver_status *driver,
                      const pd_found_device *device)
{
    if (inventory->count == PD_COUNT(inventory->devices))
        return;
    inventory->devices[inventory->count++] = *device;
    driver->device_count++;
}

const pd_found_device *pd_inventory_find(const pd_inventory *inventory, const char *id)
{
    for (size_t i = 0; i < inventory->count; i++)
        if (strcmp(inventory->devices[i].description.id, id) == 0)
            return &inventory->devices[i];
    return NULL;
}

/* PENDULA_LANES, or else the largest power of two up to `native` and 16. */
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

pd_status pd_specialise(pd_module *module, const pd_build_request *request, size_t index,
                        pd_text *source, pd_error *error)
{
    const pd_program *program = &request->programs[index];
    const unsigned native_lanes = program->single ? module->single_lanes : module->double_lanes;
    unsigned lanes = 1;
    if (!program->has_one_lane && native_lanes > 0)
        PD_TRY(choose_lanes(native_lanes, &lanes, error));
    if (index == 0)
        module->info.lanes = lanes;
    pd_text_print(source, "#define PD_LANES %u\n#define PD_SINGLE %d\n%s", lanes, program->single,
                  module->device.has_double ? "" : "#define PD_NO_DOUBLES\n");
    pd_source_expand(program->source, source);
    return source->failed ? pd_out_of_memory(error) : PD_OK;
}

pd_kernel_set pd_kernels_in(const pd_program *program, pd_program_part part)
{
    pd_kernel_set kernels = 0;
    for (size_t i = 0; i < program->kernel_count; i++)
        if ((program->parts ? program->parts[i] : PD_MAIN_PART) == part)
            kernels |= 1U << i;
    return kernels;
}

/* Under PD_IN_PARTS the kernels are static functions, which the compiler drops unless they are
 * exported. */
void pd_write_part(const pd_program *program, const pd_text *source, pd_kernel_set kernels,
                   pd_text *part)
{
    pd_text_add(part, program->parts ? "#define PD_IN_PARTS\n" : "");
    pd_text_add(part, pd_text_string(source));
    for (size_t i = 0; program->parts && i < program->kernel_count; i++)
        if (pd_has_kernel(kernels, i))
            pd_text_print(part, "PD_EXPORT(%s);\n", program->kernel_names[i]);
}

pd_status pd_reserve_frames(pd_module *module, size_t free_bytes, size_t frame_bytes,
                            size_t resident_threads, pd_error *error)
{
    const size_t frames = frame_bytes * resident_threads;
    if (frames >= free_bytes)
        return pd_fail(error, PD_FAILED,
                       "the kernels' stack frames need %s of memory on %s, where %s is "
                       "free; " PD_MEMORY_REMEDY,
                       pd_byte_count((double)frames).text, module->device.name,
                       pd_byte_count((double)free_bytes).text);
    module->info.memory_bytes = pd_least(module->info.memory_bytes, free_bytes - frames);
    return PD_OK;
}
