/* Looks labels up, and derives those of rates and initial values. */
#include "analysis/labels.h"

#include <string.h>

#include "base/embedded.h"
#include "input/fields.h"
#include "model/labels.h"
#include "result/result.h"
#include "symbolic/letters.h"

#define RATE_ENDING "_dot"

/* A shipped model's labels are this release's, since a result may be older than they are. */
static const char *text_with_labels(const pd_entry *study, const char *stored)
{
    const pd_entry *name = pd_field(study, "model");
    for (const pd_shipped *at = pd_embedded_models; name && name->text && at->name; at++)
        if (strcmp(at->name, name->text) == 0)
            return at->text;
    return stored;
}

pd_status pd_stored_labels(pd_arena *arena, const pd_entry *study, const char *model,
                           pd_labels *labels, pd_error *error)
{
    const char *text = text_with_labels(study, model);
    pd_entry *root = NULL;
    pd_error unread;
    if (pd_document_parse(arena, "the result's model", text, strlen(text), &root, &unread) != PD_OK)
        root = NULL; /* most figures can do without the model */
    *labels = (pd_labels){pd_field(pd_field(study, "picture"), "labels"), pd_field(root, "labels")};
    PD_TRY(pd_expect_labels(labels->of_picture, error));
    return pd_expect_labels(labels->of_model, error);
}

/* ---- One name ---- */

static pd_label differential(const char *label)
{
    return strchr(label, ' ') ? pd_label_print("d(%s)", label) : pd_label_print("d%s", label);
}

/* Leibniz's form. A dot above θ is lost at the size of print, and needs a text shaper. */
static pd_label rate_of(pd_labels labels, const char *label)
{
    return pd_label_join(differential(label).text, "/",
                         differential(pd_label_or(labels, "t", "t").text).text);
}

/* Empty if the mapping, one of the two in `labels`, gives the name no label. */
static pd_label label_in(pd_labels labels, const pd_entry *mapping, const char *name)
{
    const pd_entry *own = pd_entry_of_name(mapping, name);
    if (own)
        return pd_label_print("%s", own->text);
    if (strncmp(name, PD_INITIAL_PREFIX, strlen(PD_INITIAL_PREFIX)) == 0) {
        const pd_label plain = label_in(labels, mapping, name + strlen(PD_INITIAL_PREFIX));
        return plain.text[0] ? pd_label_print("initial %s", plain.text) : plain;
    }
    const int stem = (int)strlen(name) - (int)strlen(RATE_ENDING);
    const pd_entry *coordinate =
        stem > 0 && strcmp(name + stem, RATE_ENDING) == 0
            ? pd_entry_of_name(mapping, pd_label_print("%.*s", stem, name).text)
            : NULL;
    return coordinate ? rate_of(labels, coordinate->text) : (pd_label){""};
}

pd_label pd_label_or(pd_labels labels, const char *name, const char *usual)
{
    pd_label label = label_in(labels, labels.of_picture, name);
    if (!label.text[0])
        label = label_in(labels, labels.of_model, name);
    return label.text[0] ? label : pd_label_print("%s", usual);
}

pd_label pd_label_of(const pd_model *model, const pd_picture_options *picture, const char *name)
{
    return pd_label_or((pd_labels){picture->labels, model->labels}, name, name);
}

/* ---- Formulas ---- */

/* The bytes of the letter or digit of a name that `at` starts with, or 0. */
static size_t character_length(const char *at)
{
    size_t length = 0;
    return pd_is_word_character(*at) ? 1 : *at != '\\' && pd_letter_at(at, &length) ? length : 0;
}

/* A number such as 1e5 is one word, so that its letter is not taken for a name. */
static size_t word_length(const char *word)
{
    const char *end = word;
    while (character_length(end) > 0)
        end += character_length(end);
    return (size_t)(end - word);
}

void pd_add_labelled_formula(pd_labels labels, const char *formula, pd_text *text)
{
    for (size_t length; *formula; formula += length ? length : 1) {
        length = word_length(formula);
        const pd_label word = pd_label_print("%.*s", length ? (int)length : 1, formula);
        if (length > 0)
            pd_text_add(text, pd_label_or(labels, word.text, word.text).text);
        else
            pd_text_add(text, *formula == '-' ? "−" : word.text);
    }
}
