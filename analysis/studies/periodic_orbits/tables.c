#include "analysis/studies/periodic_orbits/tables.h"

pd_status pd_orbit_variable(pd_result *result, const char *prefix, const char *name,
                            const char *dimensions, pd_variable **variable, pd_error *error)
{
    const pd_label whole = pd_label_print("%s%s", prefix, name);
    pd_label over = {""};
    *variable = pd_result_find(result, whole.text);
    for (int i = 0; *variable && i < (*variable)->rank; i++)
        over = pd_label_join(over.text, " ", (*variable)->dimension_names[i]);
    if (*variable && (*variable)->type != PD_AS_TEXT && strcmp(over.text, dimensions) == 0)
        return PD_OK;
    return pd_result_refuse(result, "variable", whole.text, error);
}

pd_status pd_find_orbit_table(pd_result *result, pd_orbit_table *orbits, pd_error *error)
{
    size_t count = 0;
    const char **axes = pd_result_words(result, pd_result_text(result, "section_axes"), &count);
    if (count != 2)
        return pd_result_refuse(result, "attribute", "section_axes", error);
    orbits->axes[0] = axes[0];
    orbits->axes[1] = axes[1];
    PD_TRY(pd_orbit_variable(result, "", "period", "orbit", &orbits->period, error));
    orbits->count = orbits->period->count;
    return pd_orbit_variable(result, "", "stable", "orbit", &orbits->stable, error);
}

pd_colour pd_orbit_colour(const pd_orbit_table *orbits, size_t orbit)
{
    return orbits->count <= PD_MOST_NAMED_ORBITS ? pd_distinct_colour(orbit)
                                                 : pd_numbered_colour(orbit);
}

size_t pd_orbit_legend(const pd_orbit_table *orbits, pd_legend_shape shape, pd_legend_entry *legend)
{
    const size_t count = orbits->count <= PD_MOST_NAMED_ORBITS ? orbits->count : 0;
    for (size_t i = 0; i < count; i++)
        legend[i] = (pd_legend_entry){
            pd_label_print("%zu: period %s", i + 1,
                           pd_time_label(orbits->period->result, pd_value(orbits->period, i)).text),
            pd_orbit_colour(orbits, i), shape};
    return count;
}
