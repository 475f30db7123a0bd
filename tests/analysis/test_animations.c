/* Animations of made trajectories: what is drawn where, and what reaches ffmpeg. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/studies/trajectory/playback.h"
#include "api/studies.h"
#include "result/netcdf.h"
#include "support/encoder.h"
#include "support/image.h"
#include "support/made_result.h"
#include "support/run.h"

#define STILLS "coordinates.png\nrates.png\nenergy_error.png\ntrace.png\nanimation.png\n"
#define FREE "coordinates: [q1, q2]\nhamiltonian: p1^2 + p2^2\n"
#define BODIES                                                                                    \
    "coordinates: [q1, q2]\nparameters: {a: 1, b: 1, c: 1}\n"                                     \
    "bodies: {box: {mass: 1, at: [q1, 1], inertia: 1, angle: pi/2 + q2}, bob: {mass: 1, at: [b, " \
    "c]}}\n"

enum { SAMPLES = 101 };

/* q1 is the time. The trace and q2 stay at 0. */
static pd_path make_motion(const char *folder, const char *model, const char *picture)
{
    double positions[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        positions[i] = (double)i;
    return make_result((made_result){.folder = folder,
                                     .type = "trajectory",
                                     .picture = picture,
                                     .samples = SAMPLES,
                                     .values = positions,
                                     .attributes = {"model", model}});
}

/* The mean column of a frame's pixels of one colour; NaN without any. */
static double column_of(const recording *video, size_t frame, uint32_t colour)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < video->width * video->height; i++) {
        uint32_t pixel;
        memcpy(&pixel, video->bytes.data + 4 * (frame * video->width * video->height + i), 4);
        if ((pixel & 0xffffff) == colour)
            sum += (double)(i % video->width), count++;
    }
    return sum / count;
}

static void elements_are_placed_with_each_members_parameters(void **state)
{
    (void)state;
    const pd_path folder = make_result((made_result){
        .folder = "replay",
        .type = "trajectory",
        .axes = {{"a", 2, 3, 1, true}},
        .members = 1,
        .samples = 2,
        .values = (double[]){0, 0, 0, 7},
        .attributes = {"model", BODIES
                       "draw: {links: [[bob, [t, a]], {body: box, points: [[1, 0], [0, a]]}],"
                       " curves: [{at: [u, a*u^2], over: u, from: -1, to: 3}], follow: box}"}});
    static const char study[] = "animation: gif\nparameters: {b: c + 1, c: 10*a + p1}";
    pd_result result;
    pd_entry *root = NULL;
    assert_ok(pd_result_open(&result, folder.text, &error));
    assert_ok(pd_document_parse(&result.arena, "study", study, strlen(study), &root, &error));
    pd_selection selection;
    pd_playback playback;
    pd_plot_context plot = {.result = &result, .study = root};
    pd_select_members(&selection, &plot);
    assert_ok(pd_playback_open(&playback, &selection, &error));

    /* The second member has a = 4 and p1 = 1.5, and its box is at (7, 1), a quarter turn round. */
    const double expected[][4] = {{42.5, 41.5, 1, 4}, {7, 2, 3, 1}, {2, 16}};
    const pd_playback_state instant = pd_playback_at(&playback, 1, 1);
    for (size_t i = 0; i < PD_COUNT(expected); i++)
        for (size_t j = 0; j < playback.model->drawing.elements[i].count; j++)
            assert_near(pd_element_geometry(&instant, i, 0.75)[j], expected[i][j], 1e-14);
    assert_near(pd_followed_point(&playback, 1).x, 3.5, 0);
    pd_playback_close(&playback);
    pd_result_close(&result);
}

#define SLIDER FREE "draw: {links: [[[q1, 10], [q1, 30]]]"

static void frames_are_even_in_time_from_the_first_sample_to_the_last(void **state)
{
    (void)state;
    use_encoder(RECORDER);
    const pd_path folder =
        make_motion("-an odd: name", SLIDER "}", "{fps: 2.5, speed: 50, dpi: 72}");
    draw_pictures(folder.text, "animation=mp4", STILLS "animation.mp4\n");
    expect_clear_borders(folder.text, "animation.png\n");
    assert_contains(read_text(scratch_path("ffmpeg.arguments").text), "-framerate 2.5 ");
    recording video = read_recording(folder.text, "animation.mp4");
    assert_int_equal(video.count, 5);
    /* The view is 320 points wide, of which the margins take a sixth. */
    for (size_t frame = 1; frame < video.count; frame++)
        assert_near(column_of(&video, frame, BLUE) - column_of(&video, 0, BLUE),
                    320 / 1.2 * (double)frame / 4, 1);
    pd_text_free(&video.bytes);
}

/* The bob moves to the left, backwards in time. Its samples are at x = 0, -0.4 and -10. This test
 * compiles a kernel, and so precedes those that replace the PATH. */
static void uneven_samples_are_held_to_keep_the_speed(void **state)
{
    (void)state;
    const char *folder =
        run_job((job){.study = "study: trajectory\nmodel: model.yaml\ninitial: {x_dot: 1}\n"
                               "times: [0, -0.4, -10]\npicture: none",
                      .model = "coordinates: [x]\nbodies: {bob: {mass: 1, at: [x, 0]}}"})
            .folder;
    use_encoder(RECORDER);
    pd_text written = {0};
    assert_ok(pd_draw_result(folder,
                             (const char *[]){"animation=gif", "picture={fps: 1.1, dpi: 60}"}, 2,
                             NULL, &written, &error));
    pd_text_free(&written);
    recording video = read_recording(folder, "animation.gif");
    assert_int_equal(video.count, 11);
    const double first = column_of(&video, 0, BLUE), last = column_of(&video, 10, BLUE);
    assert_true(last < first - 20);
    for (size_t frame = 1; frame < 10; frame++)
        assert_near(column_of(&video, frame, BLUE),
                    frame <= 5 ? first + 0.04 * (last - first) : last, 1);
    pd_text_free(&video.bytes);
}

static void a_view_keeps_what_it_follows_still(void **state)
{
    (void)state;
    use_encoder(RECORDER);
    const pd_path folder = make_motion(
        "follow", SLIDER ", follow: [q1, 0], walls: [{through: [0, 20], normal: [1, 0]}]}",
        "{speed: 1000, dpi: 100}");
    draw_pictures(folder.text, "animation=gif", STILLS "animation.gif\n");
    recording video = read_recording(folder.text, "animation.gif");
    assert_int_equal(video.count, 3);
    assert_near(column_of(&video, 2, BLUE), column_of(&video, 0, BLUE), 0.5);
    pd_text_free(&video.bytes);
}

static void a_sweeps_frames_are_joined(void **state)
{
    (void)state;
    use_encoder(RECORDER);
    const pd_path folder = make_result((made_result){
        .folder = "sweep",
        .picture = "{dpi: 50, format: svg, bands: [1, 2, 3, 4]}",
        .axes = {{"q1", 2, 0, 1, false}, {"q2", 1, 0, 1, false}, {"m2", 2, 1, 1, true}},
        .values = (double[]){1, 2, 2, 1}});
    draw_pictures(folder.text, "animation=gif",
                  "flip_time.000.svg\nflip_time.000.raw.png\nflip_time.001.svg\nflip_time.001.raw."
                  "png\nflip_time.gif\nsurvival.svg\n");
    recording video = read_recording(folder.text, "flip_time.gif");
    assert_int_equal(video.count, 2);
    assert_true(column_of(&video, 0, 0x00a000) + 100 < column_of(&video, 1, 0x00a000));
    pd_text_free(&video.bytes);
}

static void keep_warning(void *warnings, pd_severity severity, const char *message)
{
    if (severity == PD_WARNING)
        pd_text_add(warnings, message);
}

static void without_ffmpeg_there_are_stills_and_advice(void **state)
{
    (void)state;
    use_encoder(NULL);
    const pd_path folder = make_motion("stills", SLIDER "}", "{dpi: 50}");
    pd_text warnings = {0}, written = {0};
    assert_ok(pd_draw_result(folder.text, (const char *[]){"animation=mp4"}, 1,
                             &(pd_listener){keep_warning, &warnings}, &written, &error));
    assert_string_equal(pd_text_string(&written), STILLS);
    assert_contains(pd_text_string(&warnings), "ffmpeg is not installed");
    pd_text_free(&warnings);
    pd_text_free(&written);
}

/* One encoder exits at once, which must not raise SIGPIPE, and the other fails after the last
 * frame. */
static void a_failed_encoder_is_quoted_and_leaves_the_old_video(void **state)
{
    (void)state;
    static const char *const scripts[] = {"echo no such codec >&2",
                                          RECORDER "; echo no such codec >&2; exit 1"};
    const pd_path folder = make_motion("failed", SLIDER "}", "{dpi: 50, speed: 500}");
    const pd_path old = scratch_file("failed/animation.mp4", "old");
    for (size_t i = 0; i < PD_COUNT(scripts); i++) {
        use_encoder(scripts[i]);
        pd_text written = {0};
        assert_int_equal(pd_draw_result(folder.text, (const char *[]){"animation=mp4"}, 1, NULL,
                                        &written, &error),
                         PD_FAILED);
        assert_contains(error.message, "animation.mp4: no such codec");
        assert_string_equal(pd_text_string(&written), STILLS);
        assert_string_equal(read_text(old.text), "old");
        pd_text_free(&written);
    }
}

static void ffmpeg_itself_writes_both_formats(void **state)
{
    assert_int_equal(setenv("PATH", *state, 1), 0);
    const pd_path folder = make_motion("real", SLIDER "}", "{size: [301, 201], speed: 500}");
    pd_text written = {0};
    assert_ok(
        pd_draw_result(folder.text, (const char *[]){"animation=mp4"}, 1, NULL, &written, &error));
    const bool is_installed = strstr(pd_text_string(&written), "animation.mp4");
    pd_text_free(&written);
    if (!is_installed) {
        print_message("ffmpeg is not installed\n");
        skip();
    }
    draw_pictures(folder.text, "animation=gif", STILLS "animation.gif\n");
    assert_memory_equal(read_text(pd_path_join(folder.text, "animation.mp4").text) + 4, "ftyp", 4);
    assert_memory_equal(read_text(pd_path_join(folder.text, "animation.gif").text),
                        "GIF89a\x2e\x01\xca\x00", 10);
}

#define STUDY "study: trajectory\nmodel: model.yaml\ntime: 1\nanimation: mp4\n"

static void what_cannot_be_drawn_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {FREE, "job.yaml:4:", "does not say how to draw itself"},
        {FREE "draw: {links: [[[0, 0], bob]]}", "model.yaml:3:", "has no bodies"},
        {FREE "draw: {links: [[[0, 0]]]}", "model.yaml:3:", "from 2 to"},
        {FREE "draw: {polygons: [[[0, 0], [1, 1], [p1, 0]]]}", "model.yaml:3:", "momentum"},
        {FREE "draw: {curves: [{at: [s, 0], from: 0}]}", "model.yaml:3:", "needs 'to'"},
        {FREE "draw: {curves: [{at: [q1, 0], over: q1, from: 0, to: 1}]}",
         "model.yaml:3:", "over: u"},
        {FREE "draw: {curves: [{at: [s, 0], from: 0, to: 1}], trace: [s, 0]}",
         "model.yaml:3:", "'s'"},
        {FREE "draw: {walls: [{through: [0, 0], normal: [0, 0]}]}",
         "model.yaml:3:", "normal is zero"},
        {BODIES "draw: {links: [{body: bx, points: []}]}", "model.yaml:4:", "'box'"},
        {BODIES "draw: {folow: box}", "model.yaml:4:", "'follow'"}};
    for (size_t i = 0; i < PD_COUNT(cases); i++)
        assert_refused(((job){.study = STUDY, .model = cases[i][0]}), cases[i][1], cases[i][2]);
    assert_refused(((job){.study = STUDY, .model = BODIES, .settings = {"animation=avi"}}),
                   "mp4, gif");
    assert_refused(((job){.study = STUDY, .model = BODIES, .settings = {"study=lyapunov"}}),
                   "job.yaml:4:", "a third axis");
}

int main(void)
{
    const char *usual = getenv("PATH");
    char *path = strdup(usual ? usual : "");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uneven_samples_are_held_to_keep_the_speed),
        cmocka_unit_test(elements_are_placed_with_each_members_parameters),
        cmocka_unit_test(what_cannot_be_drawn_is_refused),
        cmocka_unit_test(frames_are_even_in_time_from_the_first_sample_to_the_last),
        cmocka_unit_test(a_view_keeps_what_it_follows_still),
        cmocka_unit_test(a_sweeps_frames_are_joined),
        cmocka_unit_test(without_ffmpeg_there_are_stills_and_advice),
        cmocka_unit_test(a_failed_encoder_is_quoted_and_leaves_the_old_video),
        cmocka_unit_test_prestate(ffmpeg_itself_writes_both_formats, path),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(path);
    return failures;
}
