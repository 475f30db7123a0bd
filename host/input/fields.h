/* Checked access to a document: each failure names the place, the cause and what to write.
 *
 * Keywords match whatever their letter case, with `_` and `-` alike. Users' names match exactly.
 * Lists of words end with NULL. */
#ifndef PD_INPUT_FIELDS_H
#define PD_INPUT_FIELDS_H

#include "input/document.h"

bool pd_keyword_is(const char *text, const char *keyword);

/* Whether `text` is one of `keywords`. */
bool pd_keyword_among(const char *text, const char *const *keywords);

/* The entry under `keyword`. NULL if there is none, or if `mapping` is NULL or no mapping. */
const pd_entry *pd_field(const pd_entry *mapping, const char *keyword);

/* Refuses an entry of another kind, showing `example` of a right one. A NULL entry passes, and so
 * does an empty one where a mapping is expected. */
pd_status pd_expect(const pd_entry *entry, pd_entry_kind kind, const char *example,
                    pd_error *error);

/* Refuses a key that is not among `keywords`, or one given twice. A NULL mapping passes. */
pd_status pd_expect_keys(const pd_entry *mapping, const char *const *keywords, pd_error *error);

/* These leave the output as it was when `entry` is NULL, so that it can hold the default. */
pd_status pd_read_flag(const pd_entry *entry, bool *flag, pd_error *error);
pd_status pd_read_choice(const pd_entry *entry, const char *const *choices, int *index,
                         pd_error *error);

typedef struct {
    char text[512];
} pd_hint;

/* "did you mean 'x'?" if one of the `count` known words is close to `word`, and otherwise
 * "choose from a, b, c" (shortened if they are many). */
pd_hint pd_suggest(const char *word, const char *const *known, size_t count);
/* Its two parts: the closest word, or NULL if none is close; and "a, b, c". */
const char *pd_nearest(const char *word, const char *const *known, size_t count);
pd_hint pd_list_words(const char *const *words, size_t count);

#endif
