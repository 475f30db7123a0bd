#include "base/json.h"

#include <math.h>

json_object *pd_json_number(double value)
{
    return isfinite(value) ? json_object_new_double_s(value, pd_number(value).text) : NULL;
}

json_object *pd_json_set(json_object *object, const char *key, json_object *value)
{
    if (object && json_object_object_add(object, key, value) == 0)
        return value;
    json_object_put(value);
    return NULL;
}

void pd_json_set_number(json_object *object, const char *key, double value)
{
    pd_json_set(object, key, pd_json_number(value));
}

void pd_json_set_text(json_object *object, const char *key, const char *text)
{
    pd_json_set(object, key, json_object_new_string(text));
}

void pd_json_set_flag(json_object *object, const char *key, bool flag)
{
    pd_json_set(object, key, json_object_new_boolean(flag));
}

json_object *pd_json_append(json_object *array)
{
    json_object *object = json_object_new_object();
    if (array && object && json_object_array_add(array, object) == 0)
        return object;
    json_object_put(object);
    return NULL;
}

void pd_json_finish(json_object *document, pd_text *text)
{
    enum {
        STYLE = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE
    };
    const char *written = document ? json_object_to_json_string_ext(document, STYLE) : NULL;
    text->failed |= !written;
    if (written)
        pd_text_print(text, "%s\n", written);
    json_object_put(document);
}
