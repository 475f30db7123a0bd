/* Tells the page about the study, as the JSON that page/types.d.ts calls a Description. */
#ifndef PD_EXPLORER_DESCRIPTION_H
#define PD_EXPLORER_DESCRIPTION_H

#include "explorer/map.h"

pd_status pd_describe_map(const pd_map *map, pd_text *json, pd_error *error);

#endif
