/* Reads the variables of a periodic-orbit result, which are over its orbits and not its members. */
#ifndef PD_ANALYSIS_STUDIES_PERIODIC_ORBITS_TABLES_H
#define PD_ANALYSIS_STUDIES_PERIODIC_ORBITS_TABLES_H

#include "analysis/plot/context.h"

/* With more orbits, a legend or a summary names only the first. */
enum { PD_MOST_NAMED_ORBITS = 12 };

/* The variable PREFIX NAME. The result is refused unless that is over the `dimensions`, which may
 * be empty. */
pd_status pd_orbit_variable(pd_result *result, const char *prefix, const char *name,
                            const char *dimensions, pd_variable **variable, pd_error *error);

/* What all figures need. */
typedef struct {
    pd_plot_context *plot;
    size_t count;
    pd_variable *period, *stable;
    const char *axes[2]; /* of the section */
} pd_orbit_table;

pd_status pd_find_orbit_table(pd_result *result, pd_orbit_table *orbits, pd_error *error);

pd_colour pd_orbit_colour(const pd_orbit_table *orbits, size_t orbit);
/* Writes an entry for each orbit unless they are too many, and returns their number. */
size_t pd_orbit_legend(const pd_orbit_table *orbits, pd_legend_shape shape,
                       pd_legend_entry *legend);

#endif
