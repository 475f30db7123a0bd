/* Text on a canvas. There is no markup, and any bytes may be given: what is no character, or is not
 * in the font, is spelled in ASCII or shown as a question mark. */
#ifndef PD_ANALYSIS_LETTERING_H
#define PD_ANALYSIS_LETTERING_H

#include "analysis/drawing/canvas.h"

typedef struct {
    double size;
    pd_colour colour;
    double anchor; /* the point of the line that is placed: 0 is its start and 1 its end */
    bool upwards;  /* reading from the bottom up */
    double room;   /* if not 0, a line that would be longer is made smaller */
} pd_type;

double pd_letter_width(pd_canvas *canvas, const char *text, double size);

/* Draws one line through (x, y), which lies half way up its digits. */
void pd_letter(pd_canvas *canvas, const char *text, pd_type type, double x, double y);

/* Draws lines that are at most `type.room` wide, from `top` down, and returns their height. */
double pd_letter_paragraph(pd_canvas *canvas, const char *text, pd_type type, double x, double top);

/* False if Cairo found no font and uses its own, which has only ASCII. */
bool pd_has_font(pd_canvas *canvas);

#endif
