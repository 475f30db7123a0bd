#include "explorer/layers.h"

#include <math.h>
#include <string.h>

#include "base/words.h"

/* The place of `member` among the variable's dimensions. It is -1 if the variable has no such
 * dimension, or has one of samples. */
static int place_of_members(const pd_variable *variable)
{
    int place = -1;
    for (int d = 0; d < variable->rank; d++) {
        if (strcmp(variable->dimension_names[d], "time") == 0)
            return -1;
        if (strcmp(variable->dimension_names[d], "member") == 0)
            place = d;
    }
    return place;
}

/* The parts are numbered through all dimensions but that of the members. */
static pd_label name_of_part(pd_variable *variable, int members_at, size_t part)
{
    pd_label suffix = {""};
    for (int d = variable->rank; d-- > 0;) {
        if (d == members_at)
            continue;
        const size_t i = part % variable->lengths[d];
        pd_variable *along = pd_result_find(variable->result, variable->dimension_names[d]);
        const char **texts = along && along->type == PD_AS_TEXT ? pd_variable_texts(along) : NULL;
        const double number = along && along->type != PD_AS_TEXT ? pd_value(along, i) : (double)i;
        if (variable->lengths[d] > 1)
            suffix = pd_label_join(texts ? texts[i] : pd_number(number).text, " ", suffix.text);
        part /= variable->lengths[d];
    }
    return pd_label_join(variable->name, " ", suffix.text);
}

/* Adds the variable's parts, until there are `room` layers. */
static void add_variable(pd_variable *variable, size_t room, pd_layers *layers)
{
    const int members_at = variable ? place_of_members(variable) : -1;
    if (members_at < 0 || variable->is_temporary || pd_variable_is_initial(variable))
        return;
    size_t inner_count = 1;
    for (int d = members_at + 1; d < variable->rank; d++)
        inner_count *= variable->lengths[d];
    const size_t parts = variable->count / variable->lengths[members_at];
    for (size_t part = 0; part < parts && layers->count < room; part++)
        layers->at[layers->count++] =
            (pd_layer){variable, name_of_part(variable, members_at, part), part / inner_count,
                       part % inner_count, inner_count};
}

void pd_find_layers(pd_result *result, pd_layers *layers)
{
    /* These come first or last, or are shown in other ways. */
    static const char *const placed[] = {"attractor",
                                         "largest_energy_error",
                                         "energy_error",
                                         "mean_step",
                                         "status",
                                         "failure",
                                         "attempts",
                                         "energy_scale",
                                         PD_STEPPING_NAME,
                                         PD_OTHER_STEPPING_NAME,
                                         NULL};
    const size_t own_room = PD_MOST_LAYERS - 2;
    layers->count = 0;
    add_variable(pd_result_find(result, "attractor"), own_room, layers);
    add_variable(pd_result_find(result, "largest_energy_error"), own_room, layers);
    for (size_t i = 0; i < result->variable_count; i++)
        if (!pd_keyword_among(result->variables[i].name, placed))
            add_variable(&result->variables[i], own_room, layers);
    add_variable(pd_result_find(result, "energy_error"), PD_MOST_LAYERS, layers);
    add_variable(pd_result_find(result, "mean_step"), PD_MOST_LAYERS, layers);
}

void pd_read_layer(const pd_layer *layer, const pd_result *result, size_t first, size_t count,
                   double *values)
{
    pd_variable *variable = pd_result_find(result, layer->variable->name);
    const size_t start = layer->outer * result->member_count + first;
    const size_t end = (start + count) * layer->inner_count;
    for (size_t i = 0; i < count; i++)
        values[i] = variable && end <= variable->count
                        ? pd_value(variable, (start + i) * layer->inner_count + layer->inner)
                        : NAN;
}
