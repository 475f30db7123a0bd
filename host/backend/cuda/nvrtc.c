#include "backend/cuda/nvrtc.h"

#include <dlfcn.h>
#include <pthread.h>

#include "backend/cuda/api.h"
#include "base/environment.h"
#include "base/files.h"

/* No contraction, and correctly rounded division and square roots in single precision too.
 * Functions without an execution space specifier are device functions. */
static const char *const options[] = {"--std=c++17",       "--fmad=false", "--prec-div=true",
                                      "--prec-sqrt=true",  "--ftz=false",  "-default-device",
                                      "--disable-warnings"};

static struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): this declares a member */
#define MEMBER(name, symbol, parameters) nvrtcResult(*name) parameters;
    PD_NVRTC_FUNCTIONS(MEMBER)
#undef MEMBER
} nvrtc;

/* ---- Loading ---- */

static pthread_mutex_t loading_lock = PTHREAD_MUTEX_INITIALIZER;
static pd_path added_folders[8];
static size_t added_count;

void pd_add_nvrtc_folder(const char *folder)
{
    pthread_mutex_lock(&loading_lock);
    if (added_count < PD_COUNT(added_folders))
        added_folders[added_count++] = pd_path_join("", folder);
    pthread_mutex_unlock(&loading_lock);
}

static void *open_in(const char *root, const char *folder, const char *name)
{
    return root ? dlopen(pd_path_join(pd_path_join(root, folder).text, name).text, RTLD_NOW) : NULL;
}

/* Opens the NVRTC of one major version. All releases of CUDA 11 since 11.2 use the suffix .11.2. */
static void *open_version(int major)
{
    char name[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d%s", major, major == 11 ? ".2" : "");
    const char *const places[][2] = {{"", ""}, /* wherever the dynamic loader looks */
                                     {pd_environment("CUDA_HOME"), "lib64"},
                                     {pd_environment("CUDA_PATH"), "lib64"},
                                     {pd_environment("CONDA_PREFIX"), "lib"},
                                     {"/usr/local/cuda", "lib64"}};
    void *library = NULL;
    for (size_t i = 0; i < added_count && !library; i++)
        library = open_in(added_folders[i].text, ".", name);
    for (size_t i = 0; i < PD_COUNT(places) && !library; i++)
        library = open_in(places[i][0], places[i][1], name);
    return library;
}

/* NVRTC opens libnvrtc-builtins by name, which works only if that library is on the search path or
 * already loaded. So load it from NVRTC's own folder. */
static void load_builtins(void)
{
    Dl_info self;
    int major = 0, minor = 0;
    char name[64];
    if (!dladdr((void *)nvrtc.get_version, &self) || nvrtc.get_version(&major, &minor) != 0)
        return;
    snprintf(name, sizeof name, "libnvrtc-builtins.so.%d.%d", major, minor);
    (void)dlopen(pd_path_beside(self.dli_fname, name).text, RTLD_NOW);
}

static pd_status load(int driver_major, pd_error *error)
{
    const char *given = pd_environment("PENDULA_NVRTC");
    void *library = given ? dlopen(given, RTLD_NOW) : NULL;
    if (given && !library)
        return pd_fail(error, PD_FAILED,
                       "cannot load NVRTC, which compiles for CUDA, from PENDULA_NVRTC (%s); set "
                       "that to the path of libnvrtc.so, or unset it",
                       dlerror());
    for (int major = driver_major; major >= 11 && !library; major--)
        library = open_version(major);
    if (!library)
        return pd_fail(error, PD_FAILED,
                       "NVRTC, which compiles for CUDA, is not installed; install the CUDA %d "
                       "toolkit or conda-forge's cuda-nvrtc, or set PENDULA_NVRTC to the path of a "
                       "libnvrtc.so.%d",
                       driver_major, driver_major);
#define FIND(name, symbol, parameters)                                   \
    if (!(nvrtc.name = (__typeof__(nvrtc.name))dlsym(library, #symbol))) \
        return pd_fail(error, PD_FAILED,                                 \
                       "NVRTC lacks " #symbol "; install that of CUDA 11.2 or later");
    PD_NVRTC_FUNCTIONS(FIND)
#undef FIND
    load_builtins();
    return PD_OK;
}

pd_status pd_nvrtc_load(int driver_version, pd_error *error)
{
    static bool has_searched;
    static pd_status outcome;
    static pd_error loading_error;
    pthread_mutex_lock(&loading_lock);
    if (!has_searched)
        outcome = load(driver_version / 1000, &loading_error);
    has_searched = true;
    pthread_mutex_unlock(&loading_lock);
    if (outcome != PD_OK)
        *error = loading_error;
    return outcome;
}

/* ---- Compiling ---- */

void pd_nvrtc_identify(pd_text *toolchain)
{
    for (size_t i = 0; i < PD_COUNT(options); i++)
        pd_text_add_word(toolchain, options[i]);
}

/* The newest architecture up to `wanted` that NVRTC supports, or 0. */
static int nearest_architecture(int wanted)
{
    int known[256], count = 0, nearest = 0;
    if (nvrtc.count_architectures(&count) != 0 || count > (int)PD_COUNT(known) ||
        nvrtc.get_architectures(known) != 0)
        return 0;
    for (int i = 0; i < count; i++)
        nearest = known[i] <= wanted && known[i] > nearest ? known[i] : nearest;
    return nearest;
}

static bool fetch(nvrtcProgram program, nvrtcResult get_size(nvrtcProgram, size_t *),
                  nvrtcResult get(nvrtcProgram, char *), pd_text *to)
{
    size_t size = 0;
    return get_size(program, &size) == 0 && pd_text_resize(to, size) && get(program, to->data) == 0;
}

static pd_status explain_failure(nvrtcProgram program, const char *target, nvrtcResult code,
                                 pd_error *error)
{
    pd_text log = {0}, command = {0};
    pd_nvrtc_identify(&command);
    const bool has_log = fetch(program, nvrtc.get_log_size, nvrtc.get_log, &log);
    pd_error_set(error, "the kernels did not compile:\nnvrtcCompileProgram %s %s gave %d\n%s",
                 pd_text_string(&command), target, code, has_log ? log.data : "and no log");
    pd_text_free(&log);
    pd_text_free(&command);
    return PD_FAILED;
}

static pd_status compile(nvrtcProgram program, int architecture, pd_text *binary,
                         pd_text *resources, pd_error *error)
{
    const int nearest = nearest_architecture(architecture);
    if (nearest == 0)
        return pd_fail(error, PD_FAILED,
                       "this NVRTC no longer compiles for GPUs of compute capability %d.%d; set "
                       "PENDULA_NVRTC to an older one, or use --device opencl",
                       architecture / 10, architecture % 10);
    const bool is_exact = nearest == architecture;
    char target[64];
    snprintf(target, sizeof target, "--gpu-architecture=%s_%d", is_exact ? "sm" : "compute",
             nearest);
    const char *all[PD_COUNT(options) + 2] = {target, "--ptxas-options=--verbose"};
    for (size_t i = 0; i < PD_COUNT(options); i++)
        all[i + 2] = options[i];
    const nvrtcResult code = nvrtc.compile(program, PD_COUNT(all), all);
    if (code != 0)
        return explain_failure(program, target, code, error);
    if (resources && !fetch(program, nvrtc.get_log_size, nvrtc.get_log, resources))
        return pd_out_of_memory(error);
    return (is_exact ? fetch(program, nvrtc.get_cubin_size, nvrtc.get_cubin, binary)
                     : fetch(program, nvrtc.get_ptx_size, nvrtc.get_ptx, binary))
               ? PD_OK
               : pd_out_of_memory(error);
}

pd_status pd_nvrtc_compile(const pd_text *source, int architecture, pd_text *binary,
                           pd_text *resources, pd_error *error)
{
    nvrtcProgram program = NULL;
    if (nvrtc.create(&program, source->data, "pendula.cu", 0, NULL, NULL) != 0)
        return pd_out_of_memory(error);
    const pd_status status = compile(program, architecture, binary, resources, error);
    nvrtc.destroy(&program);
    return status;
}
