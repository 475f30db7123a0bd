#include "run/program.h"

#include "backend/source.h"
#include "kernels/protocol.h"
#include "study/starter.h"

size_t pd_report_size(const pd_study *study)
{
    return PD_REPORT_HEAD + study->output_count;
}

size_t pd_record_size(const pd_study *study)
{
    const pd_dynamics *dynamics = &study->model->dynamics;
    const size_t watches = study->event_count + (size_t)dynamics->switches.count;
    return pd_report_size(study) + pd_start_size(study) +
           PD_RECORD_REST((size_t)dynamics->count, (size_t)study->integrator.stages, watches,
                          study->code.constant_count);
}

void pd_program_source(const pd_study *study, pd_text *source)
{
    const pd_integrator *integrator = &study->integrator;
    pd_text_add(source, pd_text_string(&study->code.definitions));
    pd_text_print(source,
                  "#define PD_STAGES %d\n#define PD_SWEEPS %d\n#define PD_AUTOMATIC %d\n"
                  "#define PD_RECORD_SIZE %zu\n",
                  integrator->stages, integrator->sweeps, integrator->step == 0,
                  pd_record_size(study));
    pd_source_expand("#include \"entry.h\"", source);
    pd_text_add(source, pd_text_string(&study->code.functions));
}
