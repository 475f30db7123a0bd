/* The path of a zoom's film, and the blending of its scales. */
#include <stdlib.h>

#include "analysis/zoom/blend.h"
#include "support/check.h"

enum { CELLS = 24, PIXELS = 96, AREA = PIXELS * PIXELS };

/* The point lies at these fractions of the map. */
static pd_dive dive_to(double across, double up, double by)
{
    return (pd_dive){.by = by, .range = {{{-across, 1 - across}, {-up, 1 - up}}}};
}

static void check_path(const pd_dive *dive, size_t axis)
{
    enum { FRAMES = 500 };
    pd_extent before = dive->range.along[axis];
    for (int i = 0; i <= FRAMES; i++) {
        const double share = (double)i / FRAMES, width = pow(dive->by, -share);
        const pd_extent view = pd_dive_view(dive, share * (double)pd_dive_steps(dive)).along[axis];
        assert_near((view.to - view.from) / width, 1, 1e-12);
        assert_true(view.from >= before.from - 1e-12 * width);
        assert_true(view.to <= before.to + 1e-12 * width);
        before = view;
    }
    assert_near((before.from + before.to) * dive->by, 0, 1e-12);
}

static void views_shrink_steadily_within_each_other_and_end_centred(void **state)
{
    (void)state;
    const pd_dive dives[] = {dive_to(0.5, 0.3, 1e12), dive_to(0.01, 0.9, 100),
                             dive_to(0.125, 0.7, 4), dive_to(0.5, 0.55, 1.2)};
    for (size_t i = 0; i < 2 * PD_COUNT(dives); i++)
        check_path(&dives[i / 2], i % 2);
}

static pd_bitmap make_scale(uint64_t *seed, double darkest, double lightest)
{
    const pd_bitmap scale = {CELLS, CELLS, calloc((size_t)CELLS * CELLS, sizeof(pd_shade))};
    for (size_t i = 0; i < (size_t)CELLS * CELLS; i++)
        scale.shades[i].channels[0] =
            (uint16_t)(UINT16_MAX * random_between(seed, darkest, lightest));
    return scale;
}

/* Gives each pixel's red, from 0 to 1. */
static void blend(const pd_dive *dive, const pd_bitmap *scales, size_t scale, double depth,
                  double *reds)
{
    static pd_shade shades[AREA];
    const pd_blend view = {dive, scale, &scales[scale], &scales[scale + 1], depth, PIXELS, PIXELS};
    const pd_raster raster = pd_blend_raster(&view);
    assert_ok(raster.fill(raster.context, 0, PIXELS, shades, &error));
    for (size_t i = 0; i < AREA; i++)
        reds[i] = (double)shades[i].channels[0] / UINT16_MAX;
}

/* The scales are unrelated noise, as in a chaotic part of a map. */
static void nothing_jumps_when_the_next_scales_take_over(void **state)
{
    (void)state;
    static double before[AREA], after[AREA];
    uint64_t seed = 1;
    const pd_dive dive = dive_to(0.1, 0.6, 50);
    pd_bitmap scales[3];
    for (size_t i = 0; i < PD_COUNT(scales); i++)
        scales[i] = make_scale(&seed, 0, 1);
    blend(&dive, scales, 0, 1 - 1e-5, before);
    blend(&dive, scales, 1, 1 + 1e-5, after);
    for (size_t i = 0; i < AREA; i++)
        assert_near(after[i], before[i], 1e-3);
    for (size_t i = 0; i < PD_COUNT(scales); i++)
        free(scales[i].shades);
}

/* Halfway, a white scale covers 71% of the width of a black one, and is half opaque. It fades out
 * over half of the margin, which is 7 pixels. */
static void the_fine_scale_has_no_visible_edge(void **state)
{
    (void)state;
    static double reds[AREA];
    uint64_t seed = 1;
    const pd_dive dive = dive_to(0.5, 0.5, 2);
    const pd_bitmap scales[] = {make_scale(&seed, 0, 0), make_scale(&seed, 1, 1)};
    blend(&dive, scales, 0, 0.5, reds);
    assert_near(reds[0], 0, 1e-4);
    assert_near(reds[AREA / 2 + PIXELS / 2], 0.5, 1e-4);
    for (size_t i = PIXELS; i < AREA; i++) {
        assert_near(reds[i], reds[i - 1], 0.5 / 7);
        assert_near(reds[i], reds[i - PIXELS], 0.5 / 7);
    }
    free(scales[0].shades);
    free(scales[1].shades);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_shrink_steadily_within_each_other_and_end_centred),
        cmocka_unit_test(nothing_jumps_when_the_next_scales_take_over),
        cmocka_unit_test(the_fine_scale_has_no_visible_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
