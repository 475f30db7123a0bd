#include "store/earlier.h"

#include <math.h>
#include <string.h>

#include "store/schema.h"
#include "study/types/events.h"

static bool add_columns(pd_earlier *earlier, const pd_variable_plan *plans, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pd_variable *variable = pd_result_find(&earlier->result, plans[i].name);
        if (!variable || variable->count != earlier->study->ensemble.count ||
            earlier->count == PD_COUNT(earlier->columns))
            return false;
        earlier->columns[earlier->count].variable = variable;
        earlier->columns[earlier->count++].at = plans[i].at;
    }
    return true;
}

void pd_earlier_open(pd_earlier *earlier, const pd_study *study, const char *folder,
                     const pd_stamp *stamp)
{
    pd_error ignored;
    pd_result *result = &earlier->result;
    const pd_common_plans common = pd_common_variables(study);
    *earlier = (pd_earlier){.study = study};
    if (pd_result_open(result, folder, &ignored) != PD_OK ||
        strcmp(pd_result_text(result, "numerics"), pd_stamp_numerics(stamp).text) != 0 ||
        !add_columns(earlier, common.at, PD_COUNT(common.at)) ||
        !add_columns(earlier, study->variables, study->variable_count))
        pd_earlier_close(earlier);
}

void pd_earlier_close(pd_earlier *earlier)
{
    if (earlier->study)
        pd_result_close(&earlier->result);
    earlier->study = NULL;
}

/* An infinite error means that the second run had not ended as the first did. */
static bool had_ended(const pd_study *study, const double *row)
{
    return row[PD_ROW_STATUS] != PD_FATE_TIME_REACHED &&
           !(study->pass_count > 1 && isinf(row[PD_ROW_TIME_ERROR]));
}

pd_status pd_earlier_fill(pd_earlier *earlier, uint64_t first, size_t count, double *rows,
                          pd_error *error)
{
    if (!earlier->study)
        return PD_OK;
    const size_t size = pd_row_size(earlier->study);
    for (size_t i = 0; i < count; i++, rows += size) {
        for (size_t c = 0; c < earlier->count; c++)
            rows[earlier->columns[c].at] = pd_value(earlier->columns[c].variable, first + i);
        if (!had_ended(earlier->study, rows))
            rows[PD_ROW_STATUS] = NAN;
    }
    return pd_result_check(&earlier->result, error);
}
