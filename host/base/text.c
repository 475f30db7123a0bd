#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(pd_text *text, size_t extra)
{
    if (text->failed)
        return false;
    const size_t needed = text->length + extra + 1;
    if (text->data && needed <= text->capacity)
        return true;
    char *grown = realloc(text->data, 2 * needed);
    if (!grown) {
        text->failed = true;
        return false;
    }
    text->data = grown;
    text->capacity = 2 * needed;
    return true;
}

void pd_text_add_bytes(pd_text *text, const void *bytes, size_t count)
{
    if (!make_room(text, count))
        return;
    memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

bool pd_text_resize(pd_text *text, size_t length)
{
    text->length = 0;
    if (!make_room(text, length))
        return false;
    text->length = length;
    text->data[length] = '\0';
    return true;
}

void pd_text_add(pd_text *text, const char *string)
{
    pd_text_add_bytes(text, string, strlen(string));
}

void pd_text_print_list(pd_text *text, const char *format, va_list arguments)
{
    char line[256]; /* most pieces fit, and are then formatted only once */
    va_list copy;
    va_copy(copy, arguments);
    const size_t count = (size_t)vsnprintf(line, sizeof line, format, copy);
    va_end(copy);
    if (count < sizeof line) {
        pd_text_add_bytes(text, line, count);
    } else if (make_room(text, count)) {
        vsnprintf(text->data + text->length, count + 1, format, arguments);
        text->length += count;
    }
}

void pd_text_print(pd_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pd_text_print_list(text, format, arguments);
    va_end(arguments);
}

void pd_text_add_word(pd_text *text, const char *word)
{
    pd_text_print(text, "%s%s", text->length ? " " : "", word);
}

const char *pd_text_keep(pd_text *text, pd_arena *arena)
{
    const char *kept =
        text->failed ? NULL : pd_arena_copy(arena, pd_text_string(text), text->length);
    pd_text_free(text);
    return kept;
}

void pd_text_add_quoted(pd_text *text, const char *string)
{
    pd_text_add(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (*at == '"' || *at == '\\')
            pd_text_print(text, "\\%c", *at);
        else if (*at == '\n')
            pd_text_add(text, "\\n");
        else if (*at < ' ' || *at == 0x7f)
            pd_text_print(text, "\\u%04x", *at);
        else
            pd_text_add_bytes(text, at, 1);
    }
    pd_text_add(text, "\"");
}

const char *pd_text_string(const pd_text *text)
{
    return text->data ? text->data : "";
}

void pd_text_free(pd_text *text)
{
    free(text->data);
    *text = (pd_text){0};
}

static locale_t c_locale;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Switches the calling thread to the C locale, and returns its previous locale. */
static locale_t enter_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return uselocale(c_locale);
}

pd_digits pd_rounded(double value, int digits)
{
    pd_digits result = {"nan"};
    if (isnan(value))
        return result;
    locale_t previous = enter_c_locale();
    snprintf(result.text, sizeof result.text, "%.*g", digits, value);
    uselocale(previous);
    return result;
}

pd_digits pd_number(double value)
{
    for (int digits = 15; digits < 17; digits++) {
        const pd_digits attempt = pd_rounded(value, digits);
        if (pd_read_number(attempt.text, NULL) == value)
            return attempt;
    }
    return pd_rounded(value, 17);
}

pd_digits pd_hexadecimal(double value)
{
    pd_digits result;
    locale_t previous = enter_c_locale();
    snprintf(result.text, sizeof result.text, "%a", value);
    uselocale(previous);
    return result;
}

pd_digits pd_byte_count(double bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < PD_COUNT(units); unit++)
        bytes /= 1000;
    pd_digits result;
    snprintf(result.text, sizeof result.text, "%.16s %s", pd_rounded(bytes, 3).text, units[unit]);
    return result;
}

double pd_read_number(const char *text, const char **end)
{
    char *stop = NULL;
    locale_t previous = enter_c_locale();
    const double value = strtod(text, &stop);
    uselocale(previous);
    if (end)
        *end = stop;
    return value;
}

void pd_add_shell_word(pd_text *text, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    if (*word && !word[strspn(word, plain)]) {
        pd_text_add(text, word);
        return;
    }
    pd_text_add(text, "'");
    for (; *word; word++)
        if (*word == '\'')
            pd_text_add(text, "'\\''");
        else
            pd_text_add_bytes(text, word, 1);
    pd_text_add(text, "'");
}

pd_status pd_hand_over(pd_status status, pd_text *text, char **report, pd_error *error)
{
    pd_text_add(text, "");
    if (status == PD_OK && text->failed)
        status = pd_out_of_memory(error);
    if (status != PD_OK)
        pd_text_free(text);
    *report = text->data;
    return status;
}
