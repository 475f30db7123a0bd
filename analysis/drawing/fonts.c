/* Shapes, measures and draws one line of text at a time. */
#include "analysis/drawing/fonts.h"

#include <pango/pangocairo.h>
#include <string.h>

#include "base/utf8.h"
#include "symbolic/letters.h"

#define FAMILY "DejaVu Sans"
/* Text is shaped at one size and then scaled, since each size would need its own set of fonts. */
static const double SHAPING_SIZE = 64;

/* ---- The fonts ---- */

/* Hinting is off, so that text has the width at which it was measured at any scale. */
static cairo_font_options_t *create_font_options(void)
{
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    return options;
}

/* The font map is our own. Pango's default one may be in use by the calling program, and would
 * keep its fonts and its thread after the call. */
static PangoLayout *create_layout(const cairo_font_options_t *options)
{
    PangoFontMap *map = pango_cairo_font_map_new();
    PangoContext *context = pango_font_map_create_context(map);
    pango_cairo_context_set_font_options(context, options);
    pango_context_set_round_glyph_positions(context, FALSE);
    PangoFontDescription *font = pango_font_description_from_string(FAMILY);
    pango_font_description_set_absolute_size(font, SHAPING_SIZE * PANGO_SCALE);

    PangoLayout *layout = pango_layout_new(context);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_font_description_free(font);
    g_object_unref(context);
    g_object_unref(map);
    return layout;
}

/* Compute nodes and containers often have no font at all. Pango would then print warnings, and draw
 * nothing legible. */
void pd_fonts_init(pd_fonts *fonts)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
    cairo_font_options_t *options = create_font_options();
    *fonts = (pd_fonts){.ruler = cairo_create(surface)};
    cairo_set_font_options(fonts->ruler, options);
    cairo_select_font_face(fonts->ruler, FAMILY, CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(fonts->ruler, SHAPING_SIZE);
    if (cairo_scaled_font_get_type(cairo_get_scaled_font(fonts->ruler)) != CAIRO_FONT_TYPE_USER)
        fonts->layout = create_layout(options);
    cairo_font_options_destroy(options);
    cairo_surface_destroy(surface);
}

void pd_fonts_free(pd_fonts *fonts)
{
    g_clear_object(&fonts->layout);
    cairo_destroy(fonts->ruler);
    pd_text_free(&fonts->displayed);
}

/* ---- Characters that no font has ---- */

typedef struct {
    const char *character, *ascii;
    bool raised;
} ascii_fallback;

/* The letters that a name may hold are spelled as in formulas, unless they are listed here. */
static const ascii_fallback fallbacks[] = {
    {"−", "-", false},    {"×", "x", false},   {"·", "*", false},  {"≤", "<=", false},
    {"°", " deg", false}, {"±", "+/-", false}, {"∝", "~", false},  {"√", "sqrt ", false},
    {"⁻", "-", true},     {"⁰", "0", true},    {"¹", "1", true},   {"²", "2", true},
    {"³", "3", true},     {"⁴", "4", true},    {"⁵", "5", true},   {"⁶", "6", true},
    {"⁷", "7", true},     {"⁸", "8", true},    {"⁹", "9", true},   {"é", "e", false},
    {"“", "\"", false},   {"”", "\"", false},  {"ε", "eps", false}};

static ascii_fallback fallback_of(const char *at)
{
    for (size_t i = 0; i < PD_COUNT(fallbacks); i++)
        if (strncmp(at, fallbacks[i].character, strlen(fallbacks[i].character)) == 0)
            return fallbacks[i];
    size_t length = 0;
    const pd_letter *letter = pd_letter_at(at, &length);
    return letter ? (ascii_fallback){letter->text, letter->spelled, false} : (ascii_fallback){0};
}

static bool can_show(const pd_fonts *fonts, const char *text, size_t length)
{
    if (!fonts->layout)
        return false;
    pango_layout_set_text(fonts->layout, text, (int)length);
    return pango_layout_get_unknown_glyphs_count(fonts->layout) == 0;
}

static void remember_missing(pd_fonts *fonts, uint32_t character)
{
    for (size_t i = 0; i < fonts->missing_count; i++)
        if (fonts->missing[i] == character)
            return;
    if (fonts->missing_count < PD_COUNT(fonts->missing))
        fonts->missing[fonts->missing_count++] = character;
}

/* Rewrites the current line, in which some characters may have no glyph. */
static void replace_missing(pd_fonts *fonts)
{
    pd_text given = fonts->displayed, *shown = &fonts->displayed;
    *shown = (pd_text){.failed = given.failed};
    bool raised = false;
    for (const char *at = pd_text_string(&given); *at; at += pd_utf8_length(at)) {
        const size_t length = pd_utf8_length(at);
        const bool is_missing = length > 1 && !can_show(fonts, at, length);
        const ascii_fallback fallback = is_missing ? fallback_of(at) : (ascii_fallback){0};
        if (fallback.ascii)
            pd_text_print(shown, "%s%s", fallback.raised && !raised ? "^" : "", fallback.ascii);
        else if (is_missing && !fonts->layout)
            pd_text_print(shown, "[%04X]", g_utf8_get_char(at));
        else
            pd_text_add_bytes(shown, at, length);
        if (is_missing && !fallback.ascii)
            remember_missing(fonts, g_utf8_get_char(at));
        raised = fallback.raised;
    }
    pd_text_free(&given);
}

void pd_fonts_report(const pd_fonts *fonts, const pd_listener *listener)
{
    if (!fonts->layout)
        pd_notify(listener, PD_NOTE,
                  "no font is installed, so the figures are lettered in plain ASCII; for better "
                  "ones, install " FAMILY " (fonts-dejavu-core) and use `pendula render`");
    if (fonts->missing_count == 0)
        return;
    pd_text names = {0};
    for (size_t i = 0; i < fonts->missing_count && i < PD_MOST_MISSING_NAMED; i++) {
        char bytes[8] = "";
        if (g_unichar_isprint(fonts->missing[i]))
            bytes[g_unichar_to_utf8(fonts->missing[i], bytes)] = ' ';
        pd_text_print(&names, "%s%s(U+%04X)", i ? ", " : "", bytes, fonts->missing[i]);
    }
    pd_notify(listener, PD_WARNING,
              "no installed font has %s%s, so the figures show the code in place of the character; "
              "install a font that has it, such as one of Noto's (fonts-noto-core, "
              "fonts-noto-cjk), and use `pendula render`",
              pd_text_string(&names),
              fonts->missing_count > PD_MOST_MISSING_NAMED ? " and more" : "");
    pd_text_free(&names);
}

/* ---- Lines ---- */

/* Control characters become spaces, and invalid bytes Unicode's replacement character. */
static void copy_valid(const char *text, const char *end, pd_text *line)
{
    line->length = 0;
    pd_text_add(line, "");
    for (size_t length = 0; text < end; text += length ? length : 1) {
        length = pd_utf8_length(text);
        if (length == 0)
            pd_text_add(line, "\xef\xbf\xbd");
        else if (g_unichar_iscntrl(g_utf8_get_char(text)))
            pd_text_add(line, " ");
        else
            pd_text_add_bytes(line, text, length);
    }
}

double pd_fonts_set_line(pd_fonts *fonts, const char *text, const char *end)
{
    const pd_text *line = &fonts->displayed;
    copy_valid(text, end, &fonts->displayed);
    const bool is_shaped = can_show(fonts, pd_text_string(line), line->length);
    if (!is_shaped)
        replace_missing(fonts);
    if (!fonts->layout) {
        cairo_text_extents_t extents;
        cairo_text_extents(fonts->ruler, pd_text_string(line), &extents);
        return extents.x_advance / SHAPING_SIZE;
    }
    if (!is_shaped)
        pango_layout_set_text(fonts->layout, pd_text_string(line), -1);
    int width = 0;
    pango_layout_get_size(fonts->layout, &width, NULL);
    return pango_units_to_double(width) / SHAPING_SIZE;
}

void pd_fonts_show_line(const pd_fonts *fonts, cairo_t *cairo, double size)
{
    cairo_scale(cairo, size / SHAPING_SIZE, size / SHAPING_SIZE);
    cairo_move_to(cairo, 0, 0);
    if (fonts->layout) {
        pango_cairo_show_layout_line(cairo, pango_layout_get_line_readonly(fonts->layout, 0));
    } else {
        cairo_set_scaled_font(cairo, cairo_get_scaled_font(fonts->ruler));
        cairo_show_text(cairo, pd_text_string(&fonts->displayed));
    }
    cairo_new_path(cairo);
}
