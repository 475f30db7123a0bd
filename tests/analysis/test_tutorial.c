/* The tutorial's zoom shows what its text says. manual.sh only checks that its commands run. */
#include "support/tool.h"

static void the_zoom_is_mostly_noise(void **state)
{
    (void)state;
    static const char command[] = "pendula zoom results/map";
    const char *options = strstr(read_text(PD_SOURCE_DIR "/docs/tutorial.md"), command);
    assert_non_null(options);
    options += strlen(command);
    const pd_path map = scratch_file("map.yaml", read_text(PD_SOURCE_DIR "/configs/flip-map.yaml"));
    const char *line = text_of("zoom %s%.*s", map.text, (int)strcspn(options, ">") - 1, options);
    /* Columns as far apart as the tutorial's own, in a few rows from its bottom to its top. */
    const job study = {run_tool_well((invocation){.line = line}).out,
                       .settings = {"grid.q1.count=200", "grid.q2.count=5", "picture=none"}};
    const series times = read_variable(run_job(study).folder, "flip_time");
    size_t jumps = 0;
    for (size_t i = 1; i < times.count; i++)
        jumps += fabs(log(times.at[i] / times.at[i - 1])) > 0.05;
    assert_true(2 * jumps > times.count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_zoom_is_mostly_noise)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
