/* The bits of every shipped study are those that its numerics version stands for. Equal hashes show
 * only that nothing moved; the other suites show that the numbers are right.
 *
 * After a change that is meant to move bits, raise PD_NUMERICS_VERSION, run this suite in
 * build/tests, and copy the numerics-N.txt that it leaves there to tests/released. To record
 * another build's bits, name its tool in PENDULA_UNDER_TEST; to check another device's, name that
 * in DEVICE_UNDER_TEST. */
#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#include "kernels/version.h"
#include "result/netcdf.h"
#include "support/work.h"

#define RELEASED PD_SOURCE_DIR "/tests/released/"

static void add_hashes(const char *name, pd_text *hashes)
{
    pd_result result;
    const char *folder = folder_named(name);
    assert_ok(pd_result_open(&result, folder, &error));
    /* Checkpoints are matched by the study's identity, so that must not change either. */
    pd_text_print(hashes, "%s identity %s\n", name, result.identity);
    for (size_t v = 0; v < result.variable_count; v++) {
        const pd_variable *variable = &result.variables[v];
        /* From here on, a search for periodic orbits has gone through the machine's LAPACK. */
        if (strcmp(variable->name, "guess_outcome") == 0)
            break;
        if (variable->type == PD_AS_TEXT)
            continue;
        const series values = read_variable(folder, variable->name);
        pd_text_print(hashes, "%s %s %016" PRIx64 "\n", name, variable->name,
                      XXH3_64bits(values.at, values.count * sizeof *values.at));
    }
    pd_result_close(&result);
}

/* `line` is one of small-studies.txt. */
static void run_small_study(char *line, pd_text *hashes)
{
    const char *name = strtok_r(line, " ", &line), *example = strtok_r(line, " ", &line);
    pd_text settings = {0};
    for (const char *setting; (setting = strtok_r(line, " ", &line));)
        pd_text_print(&settings, " --set '%s'", setting);
    shell("\"${PENDULA_UNDER_TEST:-$PENDULA}\" run '%s/configs/%s.yaml' -o %s --device "
          "\"${DEVICE_UNDER_TEST:-cpu}\" "
          "--set picture.dpi=30 --set animation=none%s",
          PD_SOURCE_DIR, example, name, pd_text_string(&settings));
    pd_text_free(&settings);
    add_hashes(name, hashes);
}

static void every_shipped_study_has_a_small_size(void **state)
{
    (void)state;
    const char *studies = read_text(RELEASED "small-studies.txt");
    for (const pd_shipped *example = pd_shipped_list(PD_EXAMPLES); example->name; example++)
        assert_contains(studies, text_of("\n%s %s ", example->name, example->name));
}

static void bits_move_only_with_the_numerics_version(void **state)
{
    (void)state;
    setenv("PENDULA_QUICK_BUILD", "0", 1); /* these studies are small, but stand for large ones */
    pd_text hashes = {0};
    char *rest = (char *)read_text(RELEASED "small-studies.txt");
    for (char *line; (line = strtok_r(rest, "\n", &rest));)
        if (line[0] != '#')
            run_small_study(line, &hashes);
    const char *name = text_of("numerics-%d.txt", PD_NUMERICS_VERSION);
    assert_ok(pd_file_write(name, hashes.data, hashes.length, &error));
    scratch_file(name, hashes.data);
    pd_text_free(&hashes);

    const tool_exit compared = try_shell("diff '" RELEASED "%s' %s", name, name);
    if (compared.status != 0)
        fail_msg("bits have moved within numerics version %d; if that is meant, see the top of "
                 "test_numerics.c\n%.2000s",
                 PD_NUMERICS_VERSION, compared.out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shipped_study_has_a_small_size),
        cmocka_unit_test(bits_move_only_with_the_numerics_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
