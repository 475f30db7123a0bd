/* pd_document_set: applies a --set option, DOTTED.KEY=VALUE, to a document. */
#include <string.h>

#include "input/document.h"
#include "input/encoding.h"

typedef struct {
    pd_location place;
    const char *keys[PD_DOCUMENT_MAX_DEPTH];
    int key_count;
    pd_entry *value;
} parsed_setting;

static pd_status add_key(pd_arena *arena, const char *start, const char *end, parsed_setting *edit,
                         pd_error *error)
{
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    if (start == end)
        return pd_bad_input(error, edit->place,
                            "a key is empty; write names with one dot between them, as in "
                            "grid.q1.count=256");
    if (edit->key_count == PD_DOCUMENT_MAX_DEPTH)
        return pd_bad_input(error, edit->place, "the key has more than %d parts; shorten it",
                            PD_DOCUMENT_MAX_DEPTH);
    const char *key = pd_arena_copy(arena, start, (size_t)(end - start));
    if (!key)
        return pd_out_of_memory(error);
    edit->keys[edit->key_count++] = key;
    return pd_check_key(key, edit->place, error);
}

static pd_status read_value(pd_arena *arena, const char *written, parsed_setting *edit,
                            pd_error *error)
{
    written += strspn(written, " \t");
    /* The shell has removed the quotes from "run #3", so YAML would silently drop #3 as a comment.
     */
    if (!strchr("\"'[{", *written) && (*written == '#' || strstr(written, " #")))
        return pd_bad_input(error, edit->place,
                            "'#' starts a comment; put the value in two kinds of quotes: '\"%s\"'",
                            pd_shortened(written).text);
    pd_text text = {0};
    pd_text_add(&text, written);
    const pd_status status = text.failed ? pd_out_of_memory(error)
                                         : pd_entry_parse(arena, edit->place, &text,
                                                          edit->key_count, &edit->value, error);
    pd_text_free(&text);
    if (status == PD_OK && !edit->value)
        return pd_bad_input(error, edit->place,
                            "no value follows the '='; give one, or null to remove the key");
    return status;
}

/* Reads the dotted keys up to `last`, which is an '=' or the text's end. */
static pd_status add_keys(pd_arena *arena, const char *first, const char *last,
                          parsed_setting *edit, pd_error *error)
{
    for (const char *at = first; at <= last;) {
        const char *end = at + strcspn(at, ".=");
        PD_TRY(add_key(arena, at, end, edit, error));
        at = end + 1;
    }
    return PD_OK;
}

static pd_status parse_setting(pd_arena *arena, const char *setting, parsed_setting *edit,
                               pd_error *error)
{
    if (strstr(setting, PD_UNREADABLE))
        return pd_bad_input(
            error, edit->place,
            "this holds a byte that is not UTF-8, or a control character; retype it");
    const char *equals = strchr(setting, '=');
    if (!equals)
        return pd_bad_input(error, edit->place,
                            "there is no '='; write KEY=VALUE without spaces, as in "
                            "grid.q1.count=256");
    PD_TRY(add_keys(arena, setting, equals, edit, error));
    return read_value(arena, equals + 1, edit, error);
}

/* Whether the keys at `level` of the setting's path are all keywords, which ignore letter case.
 * Other keys may be a model's names, where M and m differ. */
static bool holds_only_keywords(const parsed_setting *edit, int level)
{
    static const char *const options[] = {"integrator", "picture", "model", NULL};
    static const char *const ensembles[] = {"grid", "random", NULL};
    return level == 0 || (level == 1 && pd_keyword_among(edit->keys[0], options)) ||
           (level == 2 && pd_keyword_among(edit->keys[0], ensembles));
}

/* The index of the child that the key at `level` names, or mapping->count if there is none. */
static size_t find_child(const pd_entry *mapping, const parsed_setting *edit, int level)
{
    for (size_t i = 0; i < mapping->count; i++)
        if (strcmp(mapping->children[i]->key, edit->keys[level]) == 0)
            return i;
    if (holds_only_keywords(edit, level))
        for (size_t i = 0; i < mapping->count; i++)
            if (pd_keyword_is(mapping->children[i]->key, edit->keys[level]))
                return i;
    return mapping->count;
}

static void remove_child(pd_entry *mapping, size_t index)
{
    mapping->count--;
    for (size_t i = index; i < mapping->count; i++)
        mapping->children[i] = mapping->children[i + 1];
}

/* Follows the setting's keys from `level` on, and replaces, adds or removes the last one's entry.
 * On failure the tree is unchanged. */
static pd_status apply(pd_arena *arena, pd_entry *mapping, const parsed_setting *edit, int level,
                       pd_error *error)
{
    const size_t index = find_child(mapping, edit, level);
    pd_entry *old = index < mapping->count ? mapping->children[index] : NULL;
    const bool is_last = level + 1 == edit->key_count;
    if (!is_last && old && old->kind == PD_MAPPING)
        return apply(arena, old, edit, level + 1, error);
    if (!is_last && old && old->kind != PD_EMPTY)
        return pd_bad_input(error, edit->place,
                            "'%s' is %s, so it has no key '%s'; set the whole of it, as in %s=%s",
                            old->key, old->kind == PD_SCALAR ? "a single value" : "a list",
                            edit->keys[level + 1], old->key,
                            old->kind == PD_SCALAR ? "VALUE" : "'[FIRST, SECOND]'");
    if (edit->value->kind == PD_EMPTY) {
        if (is_last && old)
            remove_child(mapping, index);
        return PD_OK;
    }
    pd_entry *fresh = is_last ? edit->value : pd_entry_create(arena, PD_MAPPING, edit->place);
    if (!fresh)
        return pd_out_of_memory(error);
    fresh->key = old ? old->key : edit->keys[level];
    if (!is_last)
        PD_TRY(apply(arena, fresh, edit, level + 1, error));
    if (!old)
        return pd_entry_append(arena, mapping, fresh, error);
    mapping->children[index] = fresh;
    return PD_OK;
}

/* How messages name a setting. A long one is cut short, or it would leave no room for the cause. */
static const char *name_of(pd_arena *arena, const char *setting)
{
    enum { LONGEST = 200 };
    size_t length = strnlen(setting, LONGEST);
    while ((setting[length] & 0xc0) == 0x80) /* within a character */
        length--;
    pd_text name = {0};
    pd_text_print(&name, "--set %.*s%s", (int)length, setting, setting[length] ? "..." : "");
    return pd_text_keep(&name, arena);
}

pd_status pd_document_set(pd_arena *arena, pd_entry *root, const char *setting, pd_error *error)
{
    pd_text text = {0};
    pd_add_readable(&text, setting, strlen(setting));
    const char *readable = pd_text_keep(&text, arena);
    parsed_setting edit = {.place.source = readable ? name_of(arena, readable) : NULL};
    if (!edit.place.source)
        return pd_out_of_memory(error);
    PD_TRY(parse_setting(arena, readable, &edit, error));
    return apply(arena, root, &edit, 0, error);
}

pd_status pd_document_set_array(pd_arena *arena, pd_entry *root, const pd_study_array *array,
                                pd_error *error)
{
    static const char *const sections[] = {"grid", "list", NULL};
    const char *key = pd_arena_copy(arena, array->key, strlen(array->key));
    parsed_setting edit = {.place.source = key};
    if (!key || !(edit.value = pd_entry_create(arena, PD_SCALAR, edit.place)))
        return pd_out_of_memory(error);
    PD_TRY(add_keys(arena, key, key + strlen(key), &edit, error));
    if (edit.key_count != 2 || !pd_keyword_among(edit.keys[0], sections))
        return pd_bad_input(error, edit.place, "an array's key must be grid.NAME or list.NAME");
    edit.value->text = "an array";
    edit.value->array = array;
    return apply(arena, root, &edit, 0, error);
}
