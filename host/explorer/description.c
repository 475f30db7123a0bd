#include "explorer/description.h"

#include <float.h>
#include <string.h>

#include "analysis/labels.h"
#include "analysis/studies/event_time/events.h"
#include "base/json.h"
#include "input/fields.h"
#include "study/variables.h"

static json_object *list_of_texts(const char *const *texts, size_t count)
{
    json_object *list = json_object_new_array();
    for (size_t i = 0; list && i < count; i++)
        json_object_array_add(list, json_object_new_string(texts[i]));
    return list;
}

static json_object *list_of_colours(const pd_colour *colours, size_t count)
{
    json_object *list = json_object_new_array();
    for (size_t i = 0; list && i < count; i++)
        json_object_array_add(list, json_object_new_int64(colours[i]));
    return list;
}

/* ---- Axes and sliders ---- */

static json_object *describe_axes(const pd_map *map, const pd_picture_options *picture)
{
    json_object *list = json_object_new_array();
    for (size_t k = 0; k < 2; k++) {
        const pd_lattice_axis *axis = &map->subject->axes[k];
        const char *name = pd_axis_name(map->subject->study, k);
        const pd_variable *starts =
            pd_result_find(&map->overview, pd_label_print(PD_INITIAL_PREFIX "%s", name).text);
        json_object *entry = pd_json_append(list);
        pd_json_set_text(entry, "name", name);
        pd_json_set_text(entry, "label",
                         pd_label_of(map->subject->study->model, picture, name).text);
        pd_json_set_text(entry, "unit", starts ? starts->units : "");
        pd_json_set_number(entry, "exponent", axis->exponent);
        pd_json_set_flag(entry, "isLog", axis->is_logarithmic);
        pd_json_set_number(entry, "from", axis->from);
        pd_json_set_number(entry, "to", axis->to);
    }
    return list;
}

static json_object *describe_sliders(const pd_subject *subject, const pd_picture_options *picture)
{
    json_object *list = json_object_new_array();
    for (const pd_slider *at = subject->sliders; at < subject->sliders + subject->slider_count;
         at++) {
        json_object *entry = pd_json_append(list);
        pd_json_set_text(entry, "name", at->name);
        pd_json_set_text(entry, "label",
                         pd_label_of(subject->study->model, picture, at->name).text);
        pd_json_set_number(entry, "value", at->value);
        pd_json_set_number(entry, "from", at->from);
        pd_json_set_number(entry, "to", at->to);
        pd_json_set_flag(entry, "isLog", at->is_logarithmic);
    }
    return list;
}

/* ---- Layers ---- */

/* Whether the variable holds values of t, which are coloured by the time since the start. */
static bool is_time(const pd_study *study, const char *name)
{
    for (size_t i = 0; i < study->variable_count; i++)
        if (strcmp(study->variables[i].name, name) == 0)
            return study->variables[i].is_time;
    return false;
}

static const char *kind_of(const pd_study *study, const pd_variable *variable)
{
    static const char *const spanning_decades[] = {"settling_time",
                                                   "sali",
                                                   "gali",
                                                   "largest_multiplier",
                                                   "energy_error",
                                                   "flip_time_error",
                                                   "escape_time_error",
                                                   "largest_energy_error",
                                                   "mean_step",
                                                   NULL};
    if (variable->code_count > 0)
        return "code";
    if (study->type->finds_attractors && strcmp(variable->name, "attractor") == 0)
        return "attractor";
    if (is_time(study, variable->name))
        return "time";
    return pd_keyword_among(variable->name, spanning_decades) ? "size" : "number";
}

/* A layer's name is its variable's, and then that of any part, such as "spectrum 2". */
static pd_label label_of_layer(const pd_model *model, const pd_picture_options *picture,
                               const pd_layer *layer)
{
    const char *name = layer->variable->name;
    pd_label label = pd_label_of(model, picture, name);
    if (strcmp(label.text, name) == 0)
        for (char *at = label.text; (at = strchr(at, '_'));)
            *at = ' ';
    return pd_label_print("%s%s", label.text, layer->name.text + strlen(name));
}

static json_object *describe_layers(const pd_map *map, const pd_picture_options *picture)
{
    json_object *list = json_object_new_array();
    for (const pd_layer *at = map->layers.at; at < map->layers.at + map->layers.count; at++) {
        json_object *entry = pd_json_append(list);
        pd_json_set_text(entry, "name", at->name.text);
        pd_json_set_text(entry, "label",
                         label_of_layer(map->subject->study->model, picture, at).text);
        pd_json_set_text(entry, "meaning", at->variable->long_name);
        pd_json_set_text(entry, "unit", at->variable->units);
        pd_json_set_text(entry, "kind", kind_of(map->subject->study, at->variable));
        pd_json_set(entry, "codes",
                    list_of_texts(at->variable->code_names, at->variable->code_count));
    }
    return list;
}

/* ---- Colours, which are those of the figures ---- */

static json_object *describe_statuses(void)
{
    json_object *list = json_object_new_array();
    for (pd_member_status status = 0; status < PD_STATUS_UNFINISHED; status++) {
        json_object *entry = pd_json_append(list);
        pd_json_set_text(entry, "name", pd_member_status_names[status]);
        pd_json_set_number(entry, "colour",
                           status == PD_STATUS_OK ? PD_FORESTALLED_COLOUR
                                                  : pd_status_legend(status).colour);
    }
    return list;
}

static void describe_colours(const pd_picture_options *picture, json_object *root)
{
    json_object *maps = pd_json_set(root, "colormaps", json_object_new_array());
    for (const pd_colormap *at = pd_colormaps; at < pd_colormaps + PD_COLORMAP_COUNT; at++) {
        json_object *entry = pd_json_append(maps);
        pd_json_set_text(entry, "name", at->name);
        pd_json_set(entry, "colours", list_of_colours(at->colours, PD_COLORMAP_LENGTH));
    }
    pd_colour distinct[PD_MOST_ATTRACTORS];
    for (size_t i = 0; i < PD_COUNT(distinct); i++)
        distinct[i] = pd_distinct_colour(i);
    pd_json_set(root, "distinctColours", list_of_colours(distinct, PD_COUNT(distinct)));

    const char *reversal = picture->colormap.reversed ? "_r" : "";
    pd_json_set_text(root, "colormap",
                     pd_label_join(picture->colormap.map->name, "", reversal).text);
    if (picture->has_scale)
        pd_json_set_flag(root, "isLog", picture->scale == PD_LOGARITHMIC);
    if (picture->has_range) {
        pd_json_set_number(root, "low", picture->range[0]);
        pd_json_set_number(root, "high", picture->range[1]);
    }
}

pd_status pd_describe_map(const pd_map *map, pd_text *json, pd_error *error)
{
    const pd_subject *subject = map->subject;
    const pd_study *study = subject->study;
    pd_picture_options picture;
    PD_TRY(pd_picture_options_read(pd_field(study->root, "picture"), &picture, error));
    json_object *root = json_object_new_object();
    pd_json_set_text(root, "title",
                     picture.has_title && picture.title[0] ? picture.title : study->model_name);
    pd_json_set_text(root, "study", study->type->name);
    pd_json_set_text(root, "device", map->devices.at[0].name);
    pd_json_set_text(root, "precision", study->single ? "single" : "double");
    pd_json_set_number(root, "epsilon", study->single ? FLT_EPSILON : DBL_EPSILON);
    pd_json_set_text(root, "timeUnit", study->model->time_unit);
    pd_json_set_number(root, "startTime", study->start_time);
    pd_json_set_flag(root, "canVerify", subject->can_verify);
    pd_json_set(root, "axes", describe_axes(map, &picture));
    pd_json_set(root, "sliders", describe_sliders(subject, &picture));
    pd_json_set(root, "layers", describe_layers(map, &picture));
    pd_json_set(root, "statuses", describe_statuses());
    pd_json_set(root, "failures", list_of_texts(pd_failure_names, PD_FAILURE_COUNT));
    describe_colours(&picture, root);
    pd_json_finish(root, json);
    return json->failed ? pd_out_of_memory(error) : PD_OK;
}
