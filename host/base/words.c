#include "base/words.h"

#include <string.h>

#include "base/integer.h"

static int fold_case(char byte)
{
    if (byte >= 'A' && byte <= 'Z')
        return byte - 'A' + 'a';
    return byte == '_' ? '-' : byte;
}

bool pd_keyword_is(const char *text, const char *keyword)
{
    while (*text && fold_case(*text) == fold_case(*keyword))
        text++, keyword++;
    return !*text && !*keyword;
}

int pd_keyword_index(const char *text, const char *const *keywords)
{
    for (int i = 0; keywords[i]; i++)
        if (pd_keyword_is(text, keywords[i]))
            return i;
    return -1;
}

bool pd_keyword_among(const char *text, const char *const *keywords)
{
    return pd_keyword_index(text, keywords) >= 0;
}

enum { LONGEST_COMPARED = 64, MOST_LISTED = 20 };

/* The least number of insertions, deletions, replacements and swaps of adjacent characters that
 * turn `a` into `b` (optimal string alignment distance). Only three rows of the table are kept. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t replace = above[j - 1] + (fold_case(a[i - 1]) != fold_case(b[j - 1]));
            row[j] = pd_least(replace, pd_least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && fold_case(a[i - 1]) == fold_case(b[j - 2]) &&
                fold_case(a[i - 2]) == fold_case(b[j - 1]))
                row[j] = pd_least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static size_t count_characters(const char *text, size_t bytes)
{
    size_t count = 0;
    for (size_t i = 0; i < bytes; i++)
        count += !pd_continues_character(text[i]);
    return count;
}

const char *pd_nearest(const char *word, const char *const *known, size_t count)
{
    const size_t length = strnlen(word, LONGEST_COMPARED);
    const char *nearest = NULL;
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        const size_t other = strnlen(known[i], LONGEST_COMPARED);
        /* Allow about one edit per three characters, and none between single letters. */
        const size_t allowed =
            (count_characters(length > other ? word : known[i], length > other ? length : other) +
             1) /
            3;
        const size_t distance = edit_distance(word, length, known[i], other);
        if (distance <= allowed && distance < best) {
            nearest = known[i];
            best = distance;
        }
    }
    return nearest;
}

pd_hint pd_list_words(const char *const *words, size_t count)
{
    pd_hint list = {""};
    const size_t room = sizeof list.text - 2 * sizeof(pd_excerpt);
    size_t used = 0, listed = 0;
    for (size_t shown = 0; listed < count && shown < MOST_LISTED && used < room; listed++)
        if (words[listed][0]) /* a scope has an empty name for what its model lacks */
            used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%s",
                                     shown++ ? ", " : "", pd_shortened(words[listed]).text);
    if (listed < count)
        snprintf(list.text + used, sizeof list.text - used, " and %zu more", count - listed);
    return list;
}

pd_hint pd_suggest(const char *word, const char *const *known, size_t count)
{
    pd_hint hint = {"there is none to choose from"};
    const char *nearest = pd_nearest(word, known, count);
    if (nearest)
        snprintf(hint.text, sizeof hint.text, "did you mean '%s'?", pd_shortened(nearest).text);
    else if (count > 0)
        snprintf(hint.text, sizeof hint.text, "choose from %.480s",
                 pd_list_words(known, count).text);
    return hint;
}
