/* The result that an unfinished run has so far. It is made from the working files, and is never
 * saved. */
#ifndef PD_API_PARTIAL_RESULT_H
#define PD_API_PARTIAL_RESULT_H

#include "api/inspection.h"

/* Opens the folder's result.nc. But if the result `may_be_partial` and the folder holds an
 * unfinished run, `result` gets what the run has saved, and is_partial is set. `found` starts as
 * {0}. It is to be freed, and the result closed, even after a failure. */
pd_status pd_open_result_in(const char *folder, bool may_be_partial, pd_inspection *found,
                            pd_result *result, pd_error *error);

#endif
