/* Text on a machine with no fonts. */
#include <stdlib.h>

#include "analysis/drawing/text.h"
#include "api/studies.h"
#include "support/made_result.h"

static int remove_fonts(void **state)
{
    (void)state;
    return setenv("FONTCONFIG_FILE", scratch_file("fonts.conf", "<fontconfig/>").text, 1);
}

static void symbols_are_spelled_in_ascii(void **state)
{
    (void)state;
    const char *const cases[][2] = {{"−3π/4", "-3pi/4"},
                                    {"2×10⁻¹²", "2x10^-12"},
                                    {"≤ 5°", "<= 5 deg"},
                                    {"dθ₁/dt, ω", "dtheta1/dt, omega"},
                                    {"日\xff\tx\xc3", "[65E5][FFFD] x[FFFD]"}};
    pd_fonts fonts;
    pd_canvas canvas;
    pd_fonts_init(&fonts);
    pd_canvas_init(&canvas, &fonts);
    for (size_t i = 0; i < PD_COUNT(cases); i++) {
        assert_true(pd_measure_text(&canvas, cases[i][0], 10) > 10);
        assert_string_equal(pd_text_string(&fonts.displayed), cases[i][1]);
    }
    pd_canvas_free(&canvas);
    pd_fonts_free(&fonts);
}

static void keep_remark(void *remark, pd_severity severity, const char *message)
{
    assert_int_equal(severity, PD_NOTE);
    pd_text_add(remark, message);
}

static void figures_are_drawn_with_a_note(void **state)
{
    (void)state;
    const pd_path folder =
        make_result((made_result){.folder = "plain", .axes = {{"q1", 7, 0, 1, false}}});
    pd_text remark = {0}, written = {0};
    assert_ok(pd_draw_result(folder.text, NULL, 0, &(pd_listener){keep_remark, &remark}, &written,
                             &error));
    assert_string_equal(pd_text_string(&written), "flip_time.png\nsurvival.png\n");
    assert_contains(pd_text_string(&remark), "DejaVu");
    pd_text_free(&remark);
    pd_text_free(&written);
}

static void a_word_that_fits_a_line_is_not_broken(void **state)
{
    (void)state;
    pd_fonts fonts;
    pd_canvas canvas;
    pd_fonts_init(&fonts);
    pd_canvas_init(&canvas, &fonts);
    const pd_text_style type = {.size = 10,
                                .max_width = pd_measure_text(&canvas, "flip_time_of_a_map v", 10)};
    assert_ok(pd_canvas_start(&canvas, (pd_paper){PD_PNG, 200, 50, 72, 1}, 0, &error));
    pd_draw_paragraph(&canvas, "flip_time_of_a_map v2", type, 0, 0);
    assert_string_equal(pd_text_string(&fonts.displayed), "v2"); /* the last line */
    pd_canvas_free(&canvas);
    pd_fonts_free(&fonts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_are_spelled_in_ascii),
        cmocka_unit_test(figures_are_drawn_with_a_note),
        cmocka_unit_test(a_word_that_fits_a_line_is_not_broken),
    };
    return cmocka_run_group_tests(tests, remove_fonts, NULL);
}
