/* A growing string, and conversions between numbers and text that ignore the locale. */
#ifndef PD_BASE_TEXT_H
#define PD_BASE_TEXT_H

#include <stdarg.h>

#include "base/arena.h"
#include "base/error.h"

/* Initialise as {0}. Once memory runs out, `failed` stays set and further additions do nothing, so
 * a writer need check only once, at the end. */
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} pd_text;

void pd_text_add(pd_text *text, const char *string);
void pd_text_add_bytes(pd_text *text, const void *bytes, size_t count);
/* Sets the length, for the caller to fill in the bytes. Returns false when memory runs out. */
bool pd_text_resize(pd_text *text, size_t length);
/* Appends as printf does. Format floating-point numbers with pd_number: %g follows the locale. */
void pd_text_print(pd_text *text, const char *format, ...) PD_PRINTF(2, 3);
void pd_text_print_list(pd_text *text, const char *format, va_list arguments) PD_PRINTF(2, 0);
/* Appends `word`, after a space unless the text is empty. */
void pd_text_add_word(pd_text *text, const char *word);
/* Adds `string` in double quotes, escaped so that it is valid in both JSON and YAML. */
void pd_text_add_quoted(pd_text *text, const char *string);
const char *pd_text_string(const pd_text *text); /* never NULL */
void pd_text_free(pd_text *text);
/* Moves the text into `arena`. Returns NULL if memory ran out, now or earlier. */
const char *pd_text_keep(pd_text *text, pd_arena *arena);

typedef struct {
    char text[40];
} pd_digits;

/* The shortest decimal form that reads back as exactly `value`; or inf, -inf or nan. */
pd_digits pd_number(double value);
/* `value` to `digits` significant digits, as %g writes it. */
pd_digits pd_rounded(double value, int digits);
/* `value` as a hexadecimal floating constant. */
pd_digits pd_hexadecimal(double value);
/* Such as "1.5 GB". */
pd_digits pd_byte_count(double bytes);
/* strtod in the C locale. */
double pd_read_number(const char *text, const char **end);

/* Appends `word`, quoted for a POSIX shell if necessary. */
void pd_add_shell_word(pd_text *text, const char *word);
/* Ends an API call that returns text. If `status` is PD_OK, `*report` takes over the text's memory.
 * Otherwise the text is freed and `*report` is NULL. */
pd_status pd_hand_over(pd_status status, pd_text *text, char **report, pd_error *error);

#endif
