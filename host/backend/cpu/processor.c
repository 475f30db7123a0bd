#include "backend/cpu/processor.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/memory.h"

#if defined(__x86_64__)
#include <cpuid.h>

unsigned pd_processor_vector_bytes(void)
{
    if (__builtin_cpu_supports("avx512f"))
        return 64;
    return __builtin_cpu_supports("avx2") ? 32 : 16;
}

void pd_processor_identify(pd_text *identity)
{
    static const unsigned leaves[][2] = {{0, 0},   {1, 0},          {7, 0},         {7, 1},
                                         {0xd, 1}, {0x80000001, 0}, {0x80000008, 0}};
    for (size_t i = 0; i < PD_COUNT(leaves); i++) {
        unsigned a = 0, b = 0, c = 0, d = 0;
        __get_cpuid_count(leaves[i][0], leaves[i][1], &a, &b, &c, &d);
        if (leaves[i][0] == 1)
            b = 0; /* EBX holds the core's APIC id, which varies */
        pd_text_print(identity, "%x %x %x %x\n", a, b, c, d);
    }
    pd_text_print(identity, "%u\n", pd_processor_vector_bytes());
}

#else
#include <sys/auxv.h>

#include "base/files.h"

unsigned pd_processor_vector_bytes(void)
{
    return 16; /* NEON, VSX and similar */
}

void pd_processor_identify(pd_text *identity)
{
    pd_text_print(identity, "%lx %lx\n", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
    pd_error absent; /* only Arm has this register */
    (void)pd_file_read("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", 64, identity,
                       &absent);
}

#endif

/* The model's name where Linux knows one, and otherwise the architecture's. */
static char name[sizeof(pd_device){0}.name];

static void read_name(void)
{
    struct utsname machine;
    snprintf(name, sizeof name, "%s processor", uname(&machine) == 0 ? machine.machine : "unknown");
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    static const char label[] = "model name\t: ";
    char line[256];
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            const char *model = line + strlen(label);
            snprintf(name, sizeof name, "%.*s", (int)strcspn(model, "\n"), model);
            break;
        }
    }
    fclose(file);
}

pd_device pd_processor_describe(void)
{
    pd_device device = {
        .id = PD_PROCESSOR_ID,
        .platform = "OpenMP",
        .type = "cpu",
        .has_double = true,
        .compute_units = (unsigned)omp_get_max_threads(),
        .memory_bytes = pd_memory_bytes(),
    };
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_name);
    memcpy(device.name, name, sizeof name);
    snprintf(device.driver, sizeof device.driver, "%u-bit vectors",
             8 * pd_processor_vector_bytes());
    return device;
}
