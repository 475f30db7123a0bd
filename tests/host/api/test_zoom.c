/* The film of a study's `zoom`: its frames against closed forms, its cost, and its refusals. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/drawing/colour.h"
#include "support/encoder.h"
#include "support/image.h"
#include "support/work.h"

/* x and y decay as exp(-t), so that at t = 1 the members' starts are e x and e y. The quantity is
 * a logarithmic spiral about the start (0.6, 2), and so has structure at every scale. */
#define SPIRAL                                                                        \
    "study: measure\ntime: 1\n"                                                       \
    "model: {variables: [x, y], equations: {x: -x, y: -y}, let: {u: exp(1)*x - 0.6, " \
    "v: log(exp(1)*y/2), r: sqrt(u^2 + v^2)}}\n"                                      \
    "record: {spiral: {final: (u*cos(log(r)) - v*sin(log(r)))/r}}\n"                  \
    "picture: {colormap: gray, range: [-1.5, 1.5], dpi: 50}\n"                        \
    "grid: {x: {from: -1, to: 1, count: 128}, y: {from: 1, to: exp(3), count: 96, scale: log}}\n"
#define SHORT_ZOOM "zoom: {at: [0.6, 2], by: 5, frames: 3}\n"

/* A member comes to rest at x = -1 or 1. */
#define WELLS                                                                                 \
    "study: basins\ntime: 100\npicture: {dpi: 50}\n"                                          \
    "model: {coordinates: [x], parameters: {k: 1}, lagrangian: x_dot^2/2 + k*x^2/2 - x^4/4, " \
    "forces: {x: -2*x_dot}}\n"
#define WELLS_GRID                                                                             \
    "grid: {x: {from: -0.8, to: 3.2, count: 41, ends: true}, x_dot: {from: -1, to: 1, count: " \
    "41}}\n"

/* ---- Reading frames ---- */

typedef struct {
    recording video;
    size_t left, top, width, height; /* of the map, inside its black frame */
} film;

static film read_film(const char *folder, const char *name)
{
    film found = {.video = read_recording(folder, name)};
    for (size_t y = 0; y < found.video.height; y++) {
        size_t left = found.video.width / 2, right = left;
        while (recorded_pixel(&found.video, 0, left, y) == PD_BLACK)
            left--;
        while (recorded_pixel(&found.video, 0, right, y) == PD_BLACK)
            right++;
        if (right - left < found.video.width / 2)
            continue;
        found.top = found.top ? found.top : y + 1;
        found.height = y - found.top;
        found.left = left + 2;
        found.width = right - left - 3;
    }
    assert_true(found.width > 100 && found.height > 100);
    return found;
}

static uint32_t map_pixel(const film *shown, size_t frame, size_t x, size_t y)
{
    return recorded_pixel(&shown->video, frame, shown->left + x, shown->top + y);
}

static void assert_similar(uint32_t colour, uint32_t expected, double codes)
{
    for (int c = 0; c < 3; c++)
        assert_near(pd_channel(colour, c), pd_channel(expected, c), codes);
}

static bool holds(const char *folder, const char *name)
{
    return access(pd_path_join(folder, name).text, F_OK) == 0;
}

/* ---- What the frames show ---- */

/* A view, in the spiral's u and v. */
typedef struct {
    double left, bottom, width, height;
} spiral_view;

static pd_colour gray_of(double value)
{
    const pd_colormap *map = pd_colormaps;
    while (strcmp(map->name, "gray") != 0)
        map++;
    return pd_gradient_colour((pd_gradient){.map = map}, (value + 1.5) / 3);
}

/* Leaves out the label's corner, the outermost half cell, and the spiral's unresolved middle. The
 * cells' colours and the expected one are each rounded to a code. */
static void check_spiral(const film *shown, size_t frame, spiral_view view)
{
    for (size_t y = shown->height / 12; y + 2 < shown->height; y++)
        for (size_t x = 2; x + 2 < shown->width; x++) {
            const double u = view.left + view.width * ((double)x + 0.5) / (double)shown->width;
            const double v =
                view.bottom + view.height * (1 - ((double)y + 0.5) / (double)shown->height);
            if (hypot(u, v) > view.height / 6)
                assert_similar(map_pixel(shown, frame, x, y),
                               gray_of(cos(atan2(v, u) + log(hypot(u, v)))), 2);
        }
}

/* From a magnification of 1000 on, the point is at the centre to a fraction of a pixel. No frame
 * but the first and the last lies on a scale. */
static void frames_show_the_closed_form_at_a_steady_speed(void **state)
{
    (void)state;
    const finished_job run =
        run_job((job){.study = SPIRAL "zoom: {at: [3/5, sqrt(4)], by: 1e6, frames: 14}"});
    film shown = read_film(run.folder, "zoom.mp4");
    assert_int_equal(shown.video.count, 14);
    check_spiral(&shown, 0, (spiral_view){-1.6, -log(2), 2, 3});
    for (size_t frame = 7; frame < 14; frame++) {
        const double share = pow(1e6, -(double)frame / 13);
        check_spiral(&shown, frame, (spiral_view){-share, -1.5 * share, 2 * share, 3 * share});
    }
    pd_text_free(&shown.video.bytes);
}

/* Each film ends on a cell of its map, and by then shows only that cell's colour. */
static void check_last_frame(const char *study, const char *raw_map, size_t column, size_t row)
{
    const finished_job run = run_job((job){.study = study});
    film shown = read_film(run.folder, "zoom.mp4");
    const image map = read_image(run.folder, raw_map);
    for (size_t x = 0; x < shown.width; x++)
        assert_similar(map_pixel(&shown, shown.video.count - 1, x, shown.height / 2),
                       pixel_at(&map, column, row), 2);
    free(map.bytes);
    pd_text_free(&shown.video.bytes);
}

static void closer_scales_keep_the_maps_colour_scale(void **state)
{
    (void)state;
    check_last_frame(
        "study: measure\ntime: 1\nmodel: {variables: [x, y], equations: {x: -x, y: -y}}\n"
        "record: {sum: {final: x + y}}\npicture: {dpi: 50}\n"
        "grid: {x: {from: 0, to: 8, count: 8}, y: {from: 0, to: 4, count: 4}}\n"
        "zoom: {at: [1.5, 2.5], by: 1000, frames: 2}",
        "sum.raw.png", 1, 1);
}

/* The closer scales reach only the second attractor, which by themselves they would call the first.
 */
static void closer_scales_keep_the_attractors_colours(void **state)
{
    (void)state;
    check_last_frame(WELLS WELLS_GRID "zoom: {at: [1.5, 0], by: 4000, frames: 2}", "basins.raw.png",
                     23, 20);
}

/* ---- The cost ---- */

static void the_cost_depends_on_the_magnification_and_not_on_the_frames(void **state)
{
    (void)state;
    const struct {
        const char *by, *frames;
        int scales;
    } cases[] = {{"by=4", "frames=2", 2}, {"by=4", "frames=40", 2}, {"by=33", "frames=2", 6}};
    for (size_t i = 0; i < PD_COUNT(cases); i++) {
        job given = {SPIRAL SHORT_ZOOM,
                     .settings = {text_of("zoom.%s", cases[i].by),
                                  text_of("zoom.%s", cases[i].frames), "zoom.at=[0, 5]"}};
        const int scales = cases[i].scales, members = scales * 128 * 96;
        assert_contains(run_job(given).report,
                        text_of("integrated %d more members, in %d scales", members, scales));
        given.dry = true;
        assert_contains(run_job(given).report,
                        text_of("%d more scales of 128 x 96 cells: %d more", scales, members));
    }
    assert_contains(
        run_job((job){SPIRAL SHORT_ZOOM, .settings = {"grid.x.count=5000"}, .dry = true}).report,
        "of 2048 x 96 cells");
}

/* ---- Folders ---- */

static void adding_a_zoom_keeps_the_result(void **state)
{
    (void)state;
    const char *folder = run_job((job){.study = SPIRAL}).folder;
    assert_false(holds(folder, "zoom.png"));
    const finished_job again = run_job((job){SPIRAL SHORT_ZOOM "animation: gif", .folder = folder});
    assert_contains(again.report, "already there");
    assert_true(holds(folder, "zoom.gif") && holds(folder, "zoom.png"));
    assert_false(holds(folder, "zoom.mp4") || holds(folder, "spiral.gif"));
}

static void merge_and_render_leave_the_film_to_a_run(void **state)
{
    (void)state;
    const char *folder = folder_named("shards");
    for (unsigned i = 0; i < 2; i++)
        run_job((job){SPIRAL SHORT_ZOOM "animation: gif", .folder = folder, .shard = {i, 2}});
    const char *advice = "`pendula run shards/study.yaml -o shards`";
    assert_contains(run_tool_well((invocation){.line = "merge shards"}).err, advice);
    assert_contains(run_tool_well((invocation){.line = "render shards"}).err, advice);
    assert_false(holds(folder, "zoom.gif") || holds(folder, "spiral.gif"));
    run_tool_well((invocation){.line = "run shards/study.yaml -o shards --device cpu"});
    recording video = read_recording(folder, "zoom.gif");
    assert_int_equal(video.count, 3);
    pd_text_free(&video.bytes);
    assert_null(strstr(run_tool_well((invocation){.line = "zoom shards --at 0,5"}).out, "zoom:"));
}

static void a_list_from_the_callers_arrays_fills_every_scale(void **state)
{
    (void)state;
    const pd_study_array list = {"list.k", (double[]){1, 2, 3}, 3};
    const pd_study_source source = {
        "arrays.yaml",
        "study: measure\ntime: 1\nrecord: {sum: {final: x + y}}\npicture: {dpi: 50}\n"
        "model: {variables: [x, y], parameters: {k: 1}, equations: {x: -k*x, y: -y}}\n"
        "grid: {x: {from: 0, to: 1, count: 4}, y: {from: 0, to: 4, count: 4}}\n" SHORT_ZOOM,
        .arrays = &list, .array_count = 1};
    pd_run_options options = pd_run_defaults();
    options.folder = folder_named("arrays");
    options.device = "cpu";
    pd_study *study = NULL;
    char *report = NULL;
    assert_ok(pd_study_create(&source, &study, &error));
    assert_ok(pd_run(study, &options, &report, &error));
    assert_contains(report, "integrated 144 more members, in 3 scales");
    free(report);
    pd_study_free(study);
}

static void there_is_no_film_without_pictures_or_without_a_map(void **state)
{
    (void)state;
    finished_job run = run_job((job){SPIRAL SHORT_ZOOM, .settings = {"picture=none"}});
    assert_false(holds(run.folder, "zoom.png"));
    assert_string_equal(run.remarks, "");
    run = run_job((job){SPIRAL SHORT_ZOOM, .settings = {"keep=[status]"}});
    assert_false(holds(run.folder, "zoom.png"));
    assert_contains(run.remarks, "the zoom has no map to dive into");
}

static void without_ffmpeg_there_are_the_stills(void **state)
{
    (void)state;
    use_encoder(NULL);
    const finished_job run = try_job((job){.study = SPIRAL SHORT_ZOOM});
    use_encoder(RECORDER);
    assert_ok(run.status);
    assert_contains(run.remarks, "ffmpeg is not installed");
    assert_false(holds(run.folder, "zoom.mp4"));
    expect_clear_borders(run.folder, "zoom.png\n");
}

static bool stop_at_second_frame(void *context, const pd_progress *progress)
{
    (void)context;
    return !progress->drawing || strcmp(progress->drawing, "zoom, frame 2 of 3") != 0;
}

static void a_stop_leaves_the_map_and_no_part_of_the_film(void **state)
{
    (void)state;
    const finished_job run = try_job((job){SPIRAL SHORT_ZOOM, .on_progress = stop_at_second_frame});
    assert_int_equal(run.status, PD_STOPPED);
    assert_contains(error.message, "the same command begins the film again");
    assert_true(holds(run.folder, "spiral.png"));
    assert_int_equal(count_paths(text_of("%s/*zoom*", run.folder), NULL), 0);
    assert_int_equal(count_paths(text_of("%s/.*zoom*", run.folder), NULL), 0);
}

/* ---- Refusals ---- */

static void bad_zooms_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"zoom: 4", "{at: [2, 1], by: 1e6"},
        {"zoom: {at: [0, 5], by: 4, frame: 9}", "did you mean 'frames'?"},
        {"zoom: {by: 4}", "'zoom' has no 'at'"},
        {"zoom: {at: [0, 5]}", "'zoom' has no 'by'"},
        {"zoom: {at: [0], by: 4}", "give it as [x, y]"},
        {"zoom: {at: 0, by: 4}", "give it as [x, y]"},
        {"zoom: {at: [0, five], by: 4}", "five"},
        {"zoom: {at: [1.5, 5], by: 4}", "x = 1.5 is not inside the map, which goes from -1 to 1"},
        {"zoom: {at: [0, 1], by: 4}", "y = 1 is not inside the map"},
        {"zoom: {at: [0, 5], by: 1}", "give a number above 1"},
        {"zoom: {at: [0.9, 5], by: 4}", "would reach beyond the map; zoom by at least 11"},
        {"zoom: {at: [0.5, 5], by: 1e13}",
         "double precision cannot tell the last frame's values of x"},
        {"zoom: {at: [0, 5], by: 1e13}", "values of y apart; zoom by at most 5.2e+12"},
        {"zoom: {at: [0, 5], by: 1e5}\nprecision: single", "or use 'precision: double'"},
        {"zoom: {at: [0, 5], by: 4, frames: 1}", "from 2 to 100000"},
        {"zoom: {at: [0, 5], by: 4, frames: 1e6}", "from 2 to 100000"},
    };
    assert_lines_refused(SPIRAL, cases);
    assert_contains(run_job((job){SPIRAL "zoom: {at: [0, 5], by: 5.2e12}", .dry = true}).remarks,
                    "the cells of y are too close for double precision");
}

static void studies_without_a_map_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"study=trajectory", "a trajectory study has no map to dive into"},
        {"grid.y=null", "a map of two axes, and the study has 1"},
        {"grid.y={values: [1, 2, 3]}", "y has listed values"},
        {"grid.x.count=1", "x has only one value"},
        {"record={zoom: {final: x}}", "has a picture named 'zoom' already"},
    };
    for (size_t i = 0; i < PD_COUNT(cases); i++)
        assert_refused(((job){SPIRAL SHORT_ZOOM, .settings = {cases[i][0]}}), cases[i][1]);
    assert_refused((job){.study = WELLS "grid: {x: {from: 0, to: 1, count: 4}, "
                                        "k: {from: 1, to: 3, count: 4}}\n" SHORT_ZOOM},
                   "job.yaml:6:", "vary only initial values");
}

/* The stand-ins for ffmpeg take the whole PATH, so the kernels' compiler gets a script that
 * restores it. */
static int set_up(void **state)
{
    (void)state;
    const char *compiler = getenv("PENDULA_CC");
    const pd_path script =
        scratch_file("compiler", text_of("#!/bin/sh\nexport PATH='%s'\nexec %s \"$@\"\n",
                                         getenv("PATH"), compiler ? compiler : "cc"));
    use_encoder(RECORDER);
    return chmod(script.text, 0700) || setenv("PENDULA_CC", script.text, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_show_the_closed_form_at_a_steady_speed),
        cmocka_unit_test(closer_scales_keep_the_maps_colour_scale),
        cmocka_unit_test(closer_scales_keep_the_attractors_colours),
        cmocka_unit_test(the_cost_depends_on_the_magnification_and_not_on_the_frames),
        cmocka_unit_test(adding_a_zoom_keeps_the_result),
        cmocka_unit_test(merge_and_render_leave_the_film_to_a_run),
        cmocka_unit_test(a_list_from_the_callers_arrays_fills_every_scale),
        cmocka_unit_test(there_is_no_film_without_pictures_or_without_a_map),
        cmocka_unit_test(without_ffmpeg_there_are_the_stills),
        cmocka_unit_test(a_stop_leaves_the_map_and_no_part_of_the_film),
        cmocka_unit_test(bad_zooms_are_refused),
        cmocka_unit_test(studies_without_a_map_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
