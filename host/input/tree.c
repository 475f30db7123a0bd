#include "input/tree.h"

#include <string.h>

#include "base/words.h"

pd_entry *pd_entry_create(pd_arena *arena, pd_entry_kind kind, pd_location place)
{
    pd_entry *entry = pd_arena_take(arena, 1, sizeof *entry);
    if (entry)
        *entry = (pd_entry){.kind = kind, .place = place, .key_place = place, .text = ""};
    return entry;
}

/* The array of children doubles whenever their count reaches a power of two, so no capacity need be
 * stored. */
pd_status pd_entry_append(pd_arena *arena, pd_entry *parent, pd_entry *child, pd_error *error)
{
    const size_t count = parent->count;
    if ((count & (count - 1)) == 0) {
        pd_entry **grown = pd_arena_take(arena, count ? 2 * count : 1, sizeof(pd_entry *));
        if (!grown)
            return pd_out_of_memory(error);
        for (size_t i = 0; i < count; i++)
            grown[i] = parent->children[i];
        parent->children = grown;
    }
    parent->children[parent->count++] = child;
    return PD_OK;
}

pd_status pd_check_key(const char *key, pd_location place, pd_error *error)
{
    if (!*key)
        return pd_bad_input(error, place, "a key is empty; give it a name");
    if (strpbrk(key, "\t\n"))
        return pd_bad_input(error, place, "the key '%s' holds a tab or a line break; remove it",
                            pd_shortened(key).text);
    if (strlen(key) > PD_DOCUMENT_MAX_KEY_BYTES)
        return pd_bad_input(error, place, "the key '%s' is longer than %d bytes; shorten it",
                            pd_shortened(key).text, PD_DOCUMENT_MAX_KEY_BYTES);
    return PD_OK;
}

pd_status pd_refuse_repeated(const pd_entry *first, const pd_entry *second, pd_error *error)
{
    const pd_location one = first->key_place, other = second->key_place;
    if (one.line && other.line && one.line != other.line)
        return pd_bad_input(error, other,
                            "'%s' is given twice, on lines %d and %d; keep one of them",
                            second->key, one.line, other.line);
    if (strcmp(first->key, second->key) != 0)
        return pd_bad_input(error, other, "'%s' is given twice, once as '%s'; keep one spelling",
                            second->key, first->key);
    return pd_bad_input(error, other, "'%s' is given twice; keep one of them", second->key);
}

bool pd_means_null(const char *text)
{
    static const char *const words[] = {"", "~", "null", "Null", "NULL"};
    for (size_t i = 0; i < PD_COUNT(words); i++)
        if (strcmp(text, words[i]) == 0)
            return true;
    return false;
}

/* Words such as `yes` are quoted because other YAML readers would take them for booleans. */
static bool needs_quotes(const char *string)
{
    static const char *const truths[] = {"true", "false", "yes", "no", "on", "off", NULL};
    if (pd_means_null(string) || pd_keyword_among(string, truths) ||
        !pd_is_word_character(string[string[0] == '-']))
        return true;
    for (const char *at = string; *at; at++)
        if (!pd_is_word_character(*at) && !strchr(".+-*/^", *at) && !(*at == ' ' && at[1]))
            return true;
    return false;
}

void pd_scalar_print(const char *string, pd_text *text)
{
    if (needs_quotes(string))
        pd_text_add_quoted(text, string);
    else
        pd_text_add(text, string);
}

void pd_document_print(const pd_entry *entry, pd_text *text)
{
    if (entry->kind == PD_EMPTY) {
        pd_text_add(text, "null");
        return;
    }
    if (entry->kind == PD_SCALAR) {
        pd_scalar_print(entry->text, text);
        return;
    }
    const bool is_mapping = entry->kind == PD_MAPPING;
    pd_text_add(text, is_mapping ? "{" : "[");
    for (size_t i = 0; i < entry->count; i++) {
        pd_text_add(text, i ? ", " : "");
        if (is_mapping) {
            pd_scalar_print(entry->children[i]->key, text);
            pd_text_add(text, ": ");
        }
        pd_document_print(entry->children[i], text);
    }
    pd_text_add(text, is_mapping ? "}" : "]");
}

void pd_keys_print(const pd_entry *mapping, const pd_entry *skipped, pd_text *text)
{
    for (size_t i = 0; i < mapping->count; i++) {
        if (mapping->children[i] == skipped)
            continue;
        pd_scalar_print(mapping->children[i]->key, text);
        pd_text_add(text, ": ");
        pd_document_print(mapping->children[i], text);
        pd_text_add(text, "\n");
    }
}
