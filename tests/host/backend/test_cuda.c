/* The CUDA back end, on the stand-in driver in gpu/stand_in. These tests show that the host follows
 * the driver's rules, and that the CUDA source is correct as C++. They show nothing about NVIDIA's
 * compiler or hardware. */
#include <dlfcn.h>
#include <stdlib.h>

#include "support/work.h"

#define WITH_DRIVER "LD_LIBRARY_PATH='" PD_STAND_IN "' "
#define RUN "\"$PENDULA\" run map.yaml --set time=20 "

/* `settings` are environment variables, such as those of stand_in.h. */
static tool_exit try_on_cuda(const char *settings, const char *folder, const char *options)
{
    return try_shell(WITH_DRIVER "%s " RUN "-o %s --device cuda %s", settings, folder, options);
}

static const char *expect_same_bits(const char *settings, const char *options)
{
    shell("rm -rf found");
    const char *out = check_shell(try_on_cuda(settings, "found", options));
    assert_same_result("found", "plain");
    return out;
}

static void assert_failed(tool_exit ended, const char *cause, const char *remedy)
{
    assert_contains(ended.out, cause);
    assert_contains(ended.out, remedy);
    assert_int_equal(ended.status, PD_FAILED);
}

/* ---- Bits ---- */

static void every_kind_of_study_has_the_same_bits(void **state)
{
    (void)state;
    assert_contains(shell(WITH_DRIVER "\"$PENDULA\" selftest --device cuda"),
                    "17 of 17 checks passed");
}

static void a_map_has_the_same_bits_on_one_device_or_two(void **state)
{
    (void)state;
    assert_contains(expect_same_bits("", ""), "on cuda:0 (Stand-in)");
    assert_contains(expect_same_bits("", "--device auto"),
                    "on cuda:0 (Stand-in), with cached kernels");
    assert_contains(expect_same_bits("STAND_IN_DEVICES=2", "--device gpu"),
                    "(Stand-in) and cuda:1");
    assert_contains(expect_same_bits("STAND_IN_DEVICES=2", "--device cuda:1"),
                    "on cuda:1 (Stand-in),");
}

static void auto_leaves_a_few_members_to_the_processor(void **state)
{
    (void)state;
    const char *few =
        "--device auto --threads 2 --dry-run --set grid.q1.count=8 --set grid.q2.count=";
    static const struct {
        const char *settings, *ending, *device;
    } cases[] = {{"", "8", "cpu ("},
                 {"", "9", "cuda:0 ("},
                 {"", "8 --set precision=single", "cuda:0 ("},
                 {"PENDULA_CC=/none", "8", "cuda:0 ("}};
    for (size_t i = 0; i < PD_COUNT(cases); i++)
        assert_contains(check_shell(try_on_cuda(cases[i].settings, "few",
                                                text_of("%s%s", few, cases[i].ending))),
                        cases[i].device);
}

static void a_driver_that_contracts_is_not_trusted(void **state)
{
    (void)state;
    assert_failed(
        try_on_cuda("STAND_IN_CONTRACT=1 PENDULA_CACHE_DIR=\"$PWD/new\"", "untrusted", ""),
        "fails the check \"no contraction\"", "choose another --device");
    assert_int_equal(count_paths("untrusted/result.nc", NULL), 0);
}

/* ---- Limits ---- */

/* The stack frames leave 400 kB free. A pool that ignored them would take 12 MB. */
static void a_pool_leaves_room_for_stack_frames(void **state)
{
    (void)state;
    expect_same_bits("STAND_IN_MEMORY=65936000 STAND_IN_FRAME=64000", "");
    assert_failed(try_on_cuda("STAND_IN_MEMORY=6e7 STAND_IN_FRAME=64000", "small", ""),
                  "stack frames need 65.5 MB", "another --device");
}

/* The times are made up by the stand-in, so this does not depend on the machine. A full pool is 8
 * waves, and a launch usually has 64 steps. */
static void launches_stay_within_a_watchdog(void **state)
{
    (void)state;
    expect_same_bits("STAND_IN_STEP=0.02 STAND_IN_WATCHDOG=0.1", "");
    expect_same_bits("STAND_IN_STEP=0.0005 STAND_IN_WATCHDOG=0.1", "");
    assert_failed(try_on_cuda("STAND_IN_STEP=1 STAND_IN_WATCHDOG=0.1", "slow", ""),
                  "CUDA_ERROR_LAUNCH_TIMEOUT", "nvidia-smi");
}

/* ---- Failures ---- */

/* A checkpoint takes a launch for each open tile, and the first is complete after some 300. */
static void a_lost_device_loses_no_saved_work(void **state)
{
    (void)state;
    assert_failed(try_on_cuda("STAND_IN_LOSE=600", "lost", "--checkpoint-every 0.001"),
                  "CUDA_ERROR_LAUNCH_FAILED", "nvidia-smi");
    assert_int_equal(count_paths("lost/pendula-work/*.state", NULL), 1);
    shell("cp -r lost before");
    static const char *const shortages[] = {"cuMemAlloc_v2:1:2", "cuMemAlloc_v2:8:2",
                                            "cuMemAllocHost_v2:1:2", "cuLaunchKernel:2:2"};
    for (size_t i = 0; i < PD_COUNT(shortages); i++)
        assert_failed(try_on_cuda(text_of("STAND_IN_FAIL=%s", shortages[i]), "lost", ""),
                      "memory has run out", "another --device");
    shell("cmp before/pendula-work/*.state lost/pendula-work/*.state");
    assert_contains(shell(RUN "-o before --device cpu"), "Resumed with ");
    assert_same_result("before", "plain");
    assert_contains(check_shell(try_on_cuda("", "lost", "")), "Resumed with ");
    assert_same_result("lost", "plain");
}

static void another_device_takes_over_from_a_lost_one(void **state)
{
    (void)state;
    assert_contains(expect_same_bits("STAND_IN_DEVICES=2 STAND_IN_LOSE=40",
                                     "--device gpu --checkpoint-every 0.001"),
                    "cuda:0 failed, and the others take its tiles");
}

/* The stand-in aborts a process that leaks or misuses anything while it cleans up. */
static void any_call_may_fail(void **state)
{
    (void)state;
    static const char *const calls[] = {
        "cuDevicePrimaryCtxRetain:1", "cuModuleGetFunction:10", "cuFuncGetAttribute:2",
        "cuMemGetInfo_v2:1",          "cuStreamCreate:2",       "cuEventCreate:9",
        "cuMemcpyHtoDAsync_v2:2",     "cuMemcpyDtoHAsync_v2:9", "cuMemsetD8Async:30",
        "cuEventRecord:41",           "cuEventSynchronize:6",   "cuEventElapsedTime:3"};
    for (size_t i = 0; i < PD_COUNT(calls); i++)
        assert_failed(try_on_cuda(text_of("STAND_IN_FAIL=%s:719", calls[i]), "failing", ""),
                      "error: CUDA cannot ", "nvidia-smi");
    assert_contains(expect_same_bits("STAND_IN_FAIL=cuModuleLoadData:2:200", ""),
                    "newly built kernels");
}

/* ---- What is missing ---- */

static void a_missing_compiler_is_named_and_the_cache_serves_without_it(void **state)
{
    (void)state;
    const char *bare = "PENDULA_NVRTC=/none PENDULA_CACHE_DIR=\"$PWD/empty\"";
    assert_failed(try_on_cuda(bare, "bare", ""), "cannot load NVRTC",
                  "set that to the path of libnvrtc.so");
    assert_contains(check_shell(try_on_cuda(bare, "bare", "--device auto --dry-run")),
                    "using the CPU: cannot load NVRTC");
    expect_same_bits("", "");
    expect_same_bits("PENDULA_NVRTC=/none", "");
}

static void a_missing_device_is_named(void **state)
{
    (void)state;
    assert_failed(try_on_cuda("STAND_IN_DEVICES=0", "none", ""), "CUDA_ERROR_NO_DEVICE",
                  "CUDA_VISIBLE_DEVICES");
    assert_failed(try_on_cuda("STAND_IN_DEVICES=0", "none", "--device gpu"),
                  "Through CUDA: ", "Through OpenCL: OpenCL has no GPU");
    const tool_exit beyond = try_on_cuda("", "none", "--device cuda:1");
    assert_contains(beyond.out, "the last is cuda:0");
    assert_int_equal(beyond.status, PD_BAD_INPUT);
    assert_int_equal(count_paths("none", NULL), 0);
}

static void a_missing_driver_is_named(void **state)
{
    (void)state;
    if (dlopen("libcuda.so.1", RTLD_LAZY))
        skip();
    assert_failed(try_shell(RUN "-o none --device cuda"), "libcuda.so.1, is not installed",
                  "--device cpu");
    assert_failed(try_shell(RUN "-o none --device gpu"), "libcuda.so.1, is not installed",
                  "no GPU was found");
}

/* PoCL stands in for NVIDIA's OpenCL driver, in a container without an .icd file. */
static void nvidias_opencl_is_found_without_its_icd_file(void **state)
{
    (void)state;
    Dl_info pocl = {0};
    void *library = dlopen("libpocl.so.2", RTLD_LAZY);
    assert_true(library && dladdr(dlsym(library, "clGetExtensionFunctionAddress"), &pocl));
    /* PoCL seeks its own files from the name that it was loaded by. */
    shell("pocl=$(readlink -f '%s') && mkdir -p usr/lib/nvidia && cd usr && "
          "ln -s \"$pocl\" lib/nvidia/libnvidia-opencl.so.1 && ln -s \"${pocl%%/*}/pocl\" "
          "lib/nvidia && "
          "ln -s \"${pocl%%/*}/../../share\" .",
          pocl.dli_fname);
    const char *within = "unset OCL_ICD_VENDORS; LD_LIBRARY_PATH=\"$PWD/usr/lib/nvidia\"";
    assert_null(strstr(shell("%s \"$PENDULA\" devices", within), "opencl:1"));
    shell("%s OPENCL_VENDOR_PATH=\"$PWD/usr\" " RUN "-o contained --device opencl", within);
    assert_same_result("contained", "plain");
}

static int run_plainly(void **state)
{
    (void)state;
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1); /* so that a real GPU stays out of it */
    unsetenv("PENDULA_NVRTC");
    scratch_file("map.yaml", CHAOTIC_MAP);
    shell(RUN "-o plain --device cpu");
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_study_has_the_same_bits),
        cmocka_unit_test(a_map_has_the_same_bits_on_one_device_or_two),
        cmocka_unit_test(auto_leaves_a_few_members_to_the_processor),
        cmocka_unit_test(a_driver_that_contracts_is_not_trusted),
        cmocka_unit_test(a_pool_leaves_room_for_stack_frames),
        cmocka_unit_test(launches_stay_within_a_watchdog),
        cmocka_unit_test(a_lost_device_loses_no_saved_work),
        cmocka_unit_test(another_device_takes_over_from_a_lost_one),
        cmocka_unit_test(any_call_may_fail),
        cmocka_unit_test(a_missing_compiler_is_named_and_the_cache_serves_without_it),
        cmocka_unit_test(a_missing_device_is_named),
        cmocka_unit_test(a_missing_driver_is_named),
        cmocka_unit_test(nvidias_opencl_is_found_without_its_icd_file),
    };
    return cmocka_run_group_tests(tests, run_plainly, NULL);
}
