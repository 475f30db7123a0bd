#include "study/shipped.h"

#include "base/embedded.h"
#include "input/encoding.h"

const pd_shipped *pd_shipped_list(pd_shelf shelf)
{
    return shelf == PD_MODELS ? pd_embedded_models : pd_embedded_examples;
}

const pd_shipped *pd_find_shipped(pd_shelf shelf, const char *name)
{
    for (const pd_shipped *file = pd_shipped_list(shelf); file->name; file++)
        if (pd_keyword_is(name, file->name))
            return file;
    return NULL;
}

pd_hint pd_suggest_shipped(pd_shelf shelf, const char *name)
{
    const char *names[128];
    size_t count = 0;
    for (const pd_shipped *file = pd_shipped_list(shelf); file->name && count < PD_COUNT(names);
         file++)
        names[count++] = file->name;
    return pd_suggest(name, names, count);
}

pd_status pd_shipped_text(pd_shelf shelf, const char *name, const char **text, pd_error *error)
{
    const pd_shipped *file = pd_find_shipped(shelf, name);
    if (!file)
        return pd_fail(error, PD_BAD_INPUT, "unknown %s '%s'; %s",
                       shelf == PD_MODELS ? "model" : "example", pd_shortened(name).text,
                       pd_suggest_shipped(shelf, name).text);
    *text = file->text;
    return PD_OK;
}
