/* The pictures of a periodic-orbit study. */
#ifndef PD_ANALYSIS_STUDIES_PERIODIC_ORBITS_FIGURES_H
#define PD_ANALYSIS_STUDIES_PERIODIC_ORBITS_FIGURES_H

#include "analysis/studies/periodic_orbits/tables.h"

/* In planes.c: the crossings and any manifolds on the section, and the orbits' paths. */
pd_status pd_draw_orbit_section(const pd_orbit_table *orbits, pd_error *error);
pd_status pd_draw_orbit_paths(const pd_orbit_table *orbits, pd_error *error);
/* In branches.c: the orbits against the `followed` quantity. */
pd_status pd_draw_branches(const pd_orbit_table *orbits, const char *followed, pd_error *error);

#endif
