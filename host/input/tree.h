/* The tree of entries that a YAML file is parsed into, and its printing. Values stay text, and each
 * entry records where it was written. */
#ifndef PD_INPUT_TREE_H
#define PD_INPUT_TREE_H

#include "base/text.h"

typedef enum { PD_EMPTY, PD_SCALAR, PD_SEQUENCE, PD_MAPPING } pd_entry_kind;

typedef struct pd_entry pd_entry;
struct pd_entry {
    pd_entry_kind kind;
    pd_location place; /* of the value; for a scalar, of the first character inside any quotes */
    const char *key;   /* NULL unless the entry belongs to a mapping */
    pd_location key_place;
    const char *text; /* the value of a scalar, in UTF-8 */
    size_t count;     /* of the children, which are in the file's order */
    pd_entry **children;
    /* An array from the library's caller is a scalar to all but those who can use it. It lives only
     * while the study is being read. */
    const pd_study_array *array;
};

enum { PD_DOCUMENT_MAX_BYTES = 16 << 20, PD_DOCUMENT_MAX_DEPTH = 64 };
/* The limits on bytes, depth and entries count an alias as a copy of its anchor's entry. */
enum { PD_DOCUMENT_MAX_ENTRIES = 1 << 20, PD_DOCUMENT_MAX_KEY_BYTES = 256 };
/* The limit on the keys of one mapping, and on the anchors of a file. It bounds the time that
 * looking up names can take. */
enum { PD_DOCUMENT_MAX_NAMES = 1 << 14 };

/* An entry without text or children, or NULL when memory runs out. */
pd_entry *pd_entry_create(pd_arena *arena, pd_entry_kind kind, pd_location place);
pd_status pd_entry_append(pd_arena *arena, pd_entry *parent, pd_entry *child, pd_error *error);

/* Refuses a key that is empty, too long or not one line. */
pd_status pd_check_key(const char *key, pd_location place, pd_error *error);
/* Refuses `second`, whose key repeats that of `first`. */
pd_status pd_refuse_repeated(const pd_entry *first, const pd_entry *second, pd_error *error);

/* Whether YAML reads `text` as null when it is not in quotes. */
bool pd_means_null(const char *text);

/* Appends `string` as a YAML key or value, in quotes if it needs them. */
void pd_scalar_print(const char *string, pd_text *text);
/* Appends `entry` as YAML in flow style, on one line, so that it parses to the same tree. */
void pd_document_print(const pd_entry *entry, pd_text *text);
/* Appends a line for each entry of the mapping but `skipped`, which may be NULL. */
void pd_keys_print(const pd_entry *mapping, const pd_entry *skipped, pd_text *text);

#endif
