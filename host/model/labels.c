/* Checks labels, and takes a model's out of the text that identifies it. */
#include "model/labels.h"

#include <string.h>

#include "input/encoding.h"
#include "input/fields.h"

pd_status pd_expect_labels(const pd_entry *labels, pd_error *error)
{
    PD_TRY(pd_expect(labels, PD_MAPPING, "{q1: θ₁}", error));
    for (size_t i = 0; labels && i < labels->count; i++) {
        const pd_entry *label = labels->children[i];
        PD_TRY(pd_expect(label, PD_SCALAR, "θ₁, or a text in quotes", error));
        const size_t length = strlen(label->text);
        if (length == 0 || length > PD_MAX_LABEL_BYTES)
            return pd_bad_input(error, label->place,
                                "the label of '%s' has %zu bytes; give a text of 1 to %d",
                                pd_shortened(label->key).text, length, PD_MAX_LABEL_BYTES);
    }
    return PD_OK;
}

/* ---- Names ---- */

void pd_list_model_names(const pd_model *model, pd_text *names)
{
    for (size_t i = 0; i < model->in_motion.count; i++)
        pd_text_add_word(names, model->in_motion.names[i]);
    pd_text_add_word(names, model->at_start.names[pd_energy_quantity(model)]);
    pd_text_add_word(names, "time");
    if (model->has_trace || model->drawing.count > 0)
        pd_text_add_word(names, "trace_x trace_y");
    for (size_t i = 0; i < model->arm_count; i++)
        pd_text_add_word(names, model->arms[i].name);
    for (int i = 0; i < model->dynamics.constraints.count; i++)
        pd_text_add_word(names, model->constraints[i]->key);
}

static bool is_among(const char *name, const char *const *known, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(known[i], name) == 0)
            return true;
    return false;
}

/* The different words of a text, in `arena`; NULL if memory runs out. */
static const char **split(const pd_text *text, pd_arena *arena, size_t *count)
{
    char *rest = text->failed ? NULL : pd_arena_copy(arena, pd_text_string(text), text->length);
    const char **words = (const char **)pd_arena_take(arena, text->length / 2 + 1, sizeof *words);
    if (!rest || !words)
        return NULL;
    for (const char *word; (word = strsep(&rest, " "));)
        if (word[0] && !is_among(word, words, *count))
            words[(*count)++] = word;
    return words;
}

pd_status pd_expect_names(const pd_entry *mapping, const pd_text *names, pd_error *error)
{
    if (!mapping)
        return PD_OK;
    pd_arena arena = {0};
    size_t count = 0;
    const char **known = split(names, &arena, &count);
    pd_status status = known ? PD_OK : pd_out_of_memory(error);
    for (size_t i = 0; status == PD_OK && i < mapping->count; i++) {
        const pd_entry *entry = mapping->children[i];
        /* A key that --set added has no place but its value's. */
        const pd_location place = entry->key_place.source ? entry->key_place : entry->place;
        if (!is_among(entry->key, known, count))
            status = pd_bad_input(error, place, "unknown name '%s' in '%s'; %s",
                                  pd_shortened(entry->key).text, mapping->key,
                                  pd_suggest(entry->key, known, count).text);
    }
    pd_arena_free(&arena);
    return status;
}

/* ---- The text without the labels ---- */

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

/* Appends the text without the line of key number `index`, and the lines that its value goes on in.
 * Blank lines and comments before the next key stay. */
static void cut_lines(const char *text, const pd_entry *root, size_t index, pd_text *rest)
{
    const int first = root->children[index]->key_place.line;
    const int next = index + 1 < root->count ? root->children[index + 1]->key_place.line : 0;
    const char *start = text, *end = text;
    int number = 1;
    for (const char *line = text; *line && number != next; line = next_line(line), number++) {
        if (number == first)
            start = line;
        if (number >= first && !strchr("#\r\n", line[strspn(line, " \t")]))
            end = next_line(line);
    }
    pd_text_add_bytes(rest, text, (size_t)(start - text));
    pd_text_add(rest, end);
}

/* Whether the text parses to the keys that pd_keys_print gave as `wanted`. */
static bool holds_keys(pd_arena *arena, const char *text, const pd_text *wanted)
{
    pd_entry *parsed = NULL;
    pd_error ignored;
    pd_text found = {0};
    if (pd_document_parse(arena, "", text, strlen(text), &parsed, &ignored) == PD_OK)
        pd_keys_print(parsed, NULL, &found);
    const bool is_same = strcmp(pd_text_string(&found), pd_text_string(wanted)) == 0;
    pd_text_free(&found);
    return is_same;
}

/* Cutting lines leaves the very text that the model had before it got labels. That fails if they
 * share a line or an anchor with other keys, which are then printed anew. */
static pd_status remove_labels(pd_model *model, pd_error *error)
{
    pd_entry *root = NULL; /* parsed again, since a study's model has the study's line numbers */
    PD_TRY(pd_document_parse(&model->arena, model->labels->place.source, model->text,
                             strlen(model->text), &root, error));
    size_t index = 0;
    while (root->children[index] != pd_field(root, "labels"))
        index++;
    pd_text cut = {0}, printed = {0};
    cut_lines(model->text, root, index, &cut);
    pd_keys_print(root, root->children[index], &printed);
    const bool is_clean = holds_keys(&model->arena, pd_text_string(&cut), &printed);
    const bool is_whole = !cut.failed && !printed.failed;
    model->unlabelled_text = pd_text_keep(is_clean ? &cut : &printed, &model->arena);
    pd_text_free(is_clean ? &printed : &cut);
    return is_whole && model->unlabelled_text ? PD_OK : pd_out_of_memory(error);
}

pd_status pd_read_labels(pd_model *model, const pd_entry *root, pd_error *error)
{
    model->labels = pd_field(root, "labels");
    model->unlabelled_text = model->text;
    if (!model->labels)
        return PD_OK;
    PD_TRY(pd_expect_labels(model->labels, error));
    pd_text names = {0};
    pd_list_model_names(model, &names);
    const pd_status status = pd_expect_names(model->labels, &names, error);
    pd_text_free(&names);
    return status == PD_OK ? remove_labels(model, error) : status;
}
