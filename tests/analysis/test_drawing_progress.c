/* Drawing reports its progress, and can be stopped at any point without leaving anything behind. */
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/encoder.h"
#include "support/made_result.h"
#include "support/tool.h"

#define WRITE_THE_VIDEO "for last; do :; done; exec cat > \"${last#file:}\""
#define HANG "for last; do :; done; echo half > \"${last#file:}\"; exec sleep 600"

static pd_path make_frames(const char *folder)
{
    return make_result((made_result){
        .folder = folder,
        .picture = "{dpi: 40}",
        .axes = {{"q1", 2, 0, 1, false}, {"q2", 1, 0, 1, false}, {"m2", 2, 1, 1, true}}});
}

static size_t count_files(const char *folder, const char *pattern)
{
    glob_t found = {0};
    glob(pd_path_join(folder, pattern).text, GLOB_PERIOD, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

typedef struct {
    size_t calls, last_call; /* the latter asks to stop; 0 for none */
    pd_text lines;
} witness;

static bool on_progress(void *context, const pd_progress *progress)
{
    witness *seen = context;
    assert_true(progress->saved && progress->fraction == 1);
    assert_true(seen->last_call == 0 || seen->calls < seen->last_call);
    pd_text_print(&seen->lines, "%s: %d\n", progress->drawing, (int)(10 * progress->drawn));
    return ++seen->calls != seen->last_call;
}

static pd_status render(const char *folder, const char *setting, witness *seen)
{
    const pd_run_options options = {.on_progress = on_progress, .progress_context = seen};
    char *report = NULL;
    const pd_status status = pd_render_with(folder, &setting, 1, false, &options, &report, &error);
    free(report);
    return status;
}

static void expect_reports(const char *folder, const char *setting, const char *const *reports)
{
    witness seen = {0};
    assert_ok(render(folder, setting, &seen));
    for (const char *rest = pd_text_string(&seen.lines); *reports; reports++) {
        assert_contains(rest, *reports);
        rest = strstr(rest, *reports);
    }
    pd_text_free(&seen.lines);
}

static void frames_films_and_large_pictures_report_as_they_go(void **state)
{
    (void)state;
    use_encoder(WRITE_THE_VIDEO);
    expect_reports(make_frames("frames").text, "animation=gif",
                   (const char *[]){"flip_time, frame 1 of 2: 0", "flip_time, frame 2 of 2: 5",
                                    "survival.png: 0", NULL});
    const made_result motion = {
        .folder = "film",
        .type = "trajectory",
        .picture = "{dpi: 40, fps: 1, speed: 25}",
        .samples = 4,
        .attributes = {"model", "coordinates: [q1, q2]\nbodies: {a: {mass: 1, at: [q1, q2]}}"}};
    expect_reports(make_result(motion).text, "animation=gif",
                   (const char *[]){"animation.gif: 2", "animation.gif: 7", NULL});

    expect_reports(make_result((made_result){.folder = "large", MAP(2, 2)}).text,
                   "picture.size=[1000, 1000]",
                   (const char *[]){"flip_time.png: 0", "flip_time.png: 10", "flip_time.raw.png",
                                    "survival.png: 10", NULL});
}

static void a_stop_at_any_report_leaves_no_partial_file_and_no_encoder(void **state)
{
    (void)state;
    use_encoder(WRITE_THE_VIDEO);
    pd_status status = PD_STOPPED;
    size_t last_call = 0;
    while (status == PD_STOPPED) {
        witness seen = {.last_call = ++last_call};
        const pd_path folder = make_frames(text_of("stopped-%zu", last_call));
        status = render(folder.text, "animation=gif", &seen);
        assert_int_equal(status, seen.calls == last_call ? PD_STOPPED : PD_OK);
        assert_contains(error.message, "pendula render");
        assert_int_equal(count_files(folder.text, "*partial*"), 0);
        assert_int_equal(count_files(folder.text, "survival.png"), status == PD_OK);
        assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
        pd_text_free(&seen.lines);
    }
    assert_true(last_call > 10);
}

/* Cairo encodes a PDF or SVG on another thread. A curve's page reports once before that. */
static void a_vector_page_can_be_stopped_while_it_is_encoded(void **state)
{
    (void)state;
    const pd_path folder = make_result((made_result){.folder = "vector"});
    for (size_t i = 0; i < 2; i++) {
        witness seen = {.last_call = 2};
        assert_int_equal(
            render(folder.text, i ? "picture.format=svg" : "picture.format=pdf", &seen),
            PD_STOPPED);
        assert_int_equal(count_files(folder.text, "flip_time*"), 0);
        pd_text_free(&seen.lines);
    }
}

static bool until_drawing(void *context, const pd_progress *progress)
{
    (void)context;
    return !progress->drawing;
}

static void a_run_that_stops_while_drawing_keeps_its_result(void **state)
{
    (void)state;
    const finished_job run = try_job(
        (job){"study: flip-time\nmodel: double-pendulum\ngrid: {q1: {values: [2, 3]}}\ntime: 100",
              .on_progress = until_drawing});
    assert_int_equal(run.status, PD_STOPPED);
    assert_int_equal(read_variable(run.folder, "flip_time").count, 2);
    assert_int_equal(count_files(run.folder, "*.png*"), 0);
}

static void keep_note(void *notes, pd_severity severity, const char *message)
{
    assert_int_equal(severity, PD_NOTE);
    pd_text_add(notes, message);
}

static void without_a_callback_the_listener_gets_notes(void **state)
{
    (void)state;
    use_encoder("for last; do :; done; cat > \"${last#file:}\"; sleep 2.2");
    pd_text notes = {0};
    char *report = NULL;
    assert_ok(pd_render(make_frames("notes").text, (const char *[]){"animation=gif"}, 1,
                        &(pd_listener){keep_note, &notes}, &report, &error));
    assert_contains(pd_text_string(&notes), "drawing flip_time, frame ");
    pd_text_free(&notes);
    free(report);
}

static void the_tool_reports_and_stops_while_ffmpeg_hangs(void **state)
{
    (void)state;
    use_encoder(HANG);
    const pd_path folder = make_frames("hung");
    const pid_t tool = start_tool((invocation){.line = "render hung --set animation=mp4"});
    for (int i = 0; i < 1200 && !strstr(tool_errors(), "drawing flip_time, frame"); i++)
        usleep(50000);
    kill(tool, SIGTERM);
    const tool_exit ending = await_tool(tool);
    assert_int_equal(ending.status, PD_STOPPED);
    assert_contains(ending.err, "drawing flip_time, frame");
    assert_int_equal(count_files(folder.text, "*mp4*"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* This one may compile a kernel, and so precedes those that replace the PATH. */
        cmocka_unit_test(a_run_that_stops_while_drawing_keeps_its_result),
        cmocka_unit_test(frames_films_and_large_pictures_report_as_they_go),
        cmocka_unit_test(a_stop_at_any_report_leaves_no_partial_file_and_no_encoder),
        cmocka_unit_test(a_vector_page_can_be_stopped_while_it_is_encoded),
        cmocka_unit_test(without_a_callback_the_listener_gets_notes),
        cmocka_unit_test(the_tool_reports_and_stops_while_ffmpeg_hangs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
