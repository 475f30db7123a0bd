/* Helpers for writing JSON with json-c, with numbers formatted by pd_number. */
#ifndef PD_BASE_JSON_H
#define PD_BASE_JSON_H

#include <json.h>

#include "base/text.h"

/* `value` in its shortest exact form, so an integer has no point. JSON's null if it is not finite.
 */
json_object *pd_json_number(double value);

/* These add a key to `object`, which then owns the value. pd_json_set returns `value`; on failure
 * it frees `value` and returns NULL. */
json_object *pd_json_set(json_object *object, const char *key, json_object *value);
void pd_json_set_number(json_object *object, const char *key, double value);
void pd_json_set_text(json_object *object, const char *key, const char *text);
void pd_json_set_flag(json_object *object, const char *key, bool flag);

/* Adds an empty object to the `array`, and returns it; or NULL on failure. */
json_object *pd_json_append(json_object *array);

/* Appends the document, indented and with a final newline, and frees it. */
void pd_json_finish(json_object *document, pd_text *text);

#endif
