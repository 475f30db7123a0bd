/* From the bytes that editors and spreadsheets save to plain UTF-8. */
#ifndef PD_INPUT_ENCODING_H
#define PD_INPUT_ENCODING_H

#include "base/text.h"

/* U+FFFD. It stands for each control character and each byte that is not UTF-8, so that a reader
 * need object only where it uses the text. */
#define PD_UNREADABLE "\xEF\xBF\xBD"

/* Appends a file in UTF-8 or UTF-16 as UTF-8, with "\n" for every kind of line end and ordinary
 * spaces for typeset ones, and without byte order marks or Markdown's fences. Refuses what is not
 * text. */
pd_status pd_decode(const char *source, const char *bytes, size_t length, pd_text *text,
                    pd_error *error);

/* Appends `length` bytes of UTF-8 in the same way, but takes only "\n" for a line end. */
void pd_add_readable(pd_text *text, const char *bytes, size_t length);

/* The start of `length` bytes of UTF-8, cut to fit in one line of a message. */
typedef struct {
    char text[128];
} pd_excerpt;
pd_excerpt pd_excerpt_of(const char *bytes, size_t length);
pd_excerpt pd_shortened(const char *string);

static inline bool pd_continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Unlike those of ctype.h, these ignore the locale. */
static inline bool pd_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool pd_is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

static inline bool pd_is_word_character(char byte)
{
    return pd_is_letter(byte) || pd_is_digit(byte) || byte == '_';
}

#endif
