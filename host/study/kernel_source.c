/* Turns a pass's settings into the macros that kernels/ is compiled with. */
#include "study/kernel_source.h"

#include <math.h>

#include "study/type.h"

void pd_program_definitions(const pd_pass *pass, pd_text *source)
{
    const pd_study *study = pass->study;
    const pd_integrator *integrator = &pass->integrator;
    const pd_mixed_iterations mixed =
        pass->code.has_single_model ? pd_mixed_iterations_of(integrator) : (pd_mixed_iterations){0};
    pd_text_add(source, pd_text_string(&pass->code.definitions));
    pd_define(source, integrator->method->macro, 1);
    pd_define(source, "MAY_VARY", pd_may_vary(integrator));
    pd_define(source, "ORDER", (size_t)integrator->order);
    pd_define(source, "STAGES", (size_t)integrator->stages);
    pd_define(source, "ITERATIONS", (size_t)integrator->iterations);
    pd_define(source, "SINGLE_ITERATIONS", (size_t)mixed.approximations);
    pd_define(source, "CORRECTIONS", (size_t)mixed.corrections);
    pd_define(source, "AUTOMATIC", integrator->step == 0);
    pd_define(source, "SEEKS_ATTRACTORS", study->type->finds_attractors);
    pd_define(source, "HAS_WELLS", study->settling.wells != NULL);
    pd_define(source, "VECTORS", study->vectors.count);
    pd_define(source, "WHOLE_JACOBIAN", study->has_jacobian);
    pd_define(source, "NATURAL_TANGENT", study->vectors.is_natural);
    pd_define(source, "TRIANGLE", study->vectors.keeps_triangle);
    pd_define(source, "MEGNO", study->vectors.keeps_megno);
    pd_define(source, "RAW", study->wants_raw_point);
    pd_define(source, "LOGS", study->logs_constraints);
    pd_define(source, "RECURRING", study->event_count > 0 && study->events[0].kind == PD_SURFACE);
    pd_define(source, "RECORDING", study->type->recording);
    pd_define(source, "RECORD_SIZE", pd_record_size(pass));
    if (isfinite(study->event_period))
        pd_text_print(source, "#define PD_EVENT_PERIOD PD_REAL(%s)\n",
                      pd_hexadecimal(study->event_period).text);
    else
        pd_text_add(source, "#define PD_EVENT_PERIOD PD_INFINITY\n");
}

void pd_program_source(const pd_pass *pass, pd_text *source)
{
    pd_program_definitions(pass, source);
    pd_text_add(source, "#include \"entry.h\"\n");
    pd_text_add(source, pd_text_string(&pass->code.functions));
}
