/* The statistics that a result holds beside its members' values. */
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/studies/energy.h"
#include "analysis/studies/lyapunov.h"

pd_status pd_complete_result(const char *path, pd_error *error)
{
    pd_result result;
    pd_status status = pd_result_open_to_add(&result, path, error);
    if (status == PD_OK && strcmp(result.study_type, "lyapunov") == 0)
        status = pd_complete_lyapunov(&result, error);
    if (status == PD_OK && strcmp(result.study_type, "energy") == 0)
        status = pd_complete_energy(&result, error);
    pd_result_close(&result);
    return status == PD_OK ? pd_result_check(&result, error) : status;
}
