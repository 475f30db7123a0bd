/* The sizes of a start, a report and a record. Each sum follows the order in kernels/protocol.h. */
#include "study/layout.h"

size_t pd_start_size(const pd_pass *pass)
{
    const pd_study *study = pass->study;
    const pd_dynamics *dynamics = &study->model->dynamics;
    return PD_START_HEAD + 2 * (size_t)dynamics->count * (1 + study->vectors.count) +
           2 * study->event_count + (size_t)dynamics->switches.count + pass->code.constant_count;
}

size_t pd_report_size(const pd_study *study)
{
    const pd_dynamics *dynamics = &study->model->dynamics;
    const size_t raw = PD_RAW_SIZE((size_t)dynamics->count, (size_t)dynamics->switches.count);
    const size_t log = PD_LOG_SIZE((size_t)dynamics->count, (size_t)dynamics->constraints.count);
    return PD_REPORT_HEAD + study->output_count + (study->wants_raw_point ? raw : 0) +
           (study->logs_constraints ? log : 0) + pd_jacobian_size(study) +
           pd_observables_before(&study->observables, PD_STATISTIC_COUNT) +
           PD_QR_SIZE(study->vectors.count, (size_t)study->vectors.keeps_triangle);
}

size_t pd_record_size(const pd_pass *pass)
{
    const pd_study *study = pass->study;
    const pd_dynamics *dynamics = &study->model->dynamics;
    const size_t event_functions =
        study->event_count +
        (size_t)(dynamics->switches.count + pd_contact_count(&dynamics->constraints));
    const size_t node_values = pass->code.node_value_count;
    return pd_report_size(study) + pd_start_size(pass) +
           (node_values ? PD_OBSERVER_SIZE(node_values, (size_t)pass->integrator.stages) : 0) +
           PD_RECORD_REST((size_t)dynamics->count, study->vectors.count,
                          (size_t)pass->integrator.stages, event_functions,
                          (size_t)dynamics->constraints.count, pass->code.constant_count);
}
