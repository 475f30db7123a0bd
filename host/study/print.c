/* Prints a loaded study as a study file, and hashes that text to identify it. */
#include <inttypes.h>
#include <xxhash.h>

#include "study/exits.h"
#include "study/list_copy.h"
#include "study/record.h"
#include "study/span.h"
#include "study/variables.h"
#include "study/zoom.h"

/* The keys that decide the numbers, other than `study`, `model` and `time`. This text is hashed:
 * changing it makes existing run folders look like those of another study. `as_version_1` fills in
 * the defaults of numerics version 1. */
static void print_numerics(const pd_study *study, bool as_version_1, pd_text *text)
{
    if (study->start_time != 0)
        pd_text_print(text, "start_time: %s\n", pd_number(study->start_time).text);
    pd_definitions_print(&study->definitions, study->model, text);
    pd_ensemble_print(&study->ensemble, study->model, text);
    pd_print_exits(study, text);
    pd_print_record(study, text);
    if (as_version_1 && study->type->print_as_version_1)
        study->type->print_as_version_1(study, text);
    else
        study->type->print(study, text);
    if (!study->type->compares) {
        pd_integrator integrator = study->passes[0].integrator;
        if (as_version_1)
            integrator = pd_integrator_as_version_1(&integrator, study->model);
        pd_text_add(text, "integrator: ");
        pd_integrator_print(&integrator, text);
        pd_text_add(text, "\n");
    }
    pd_text_print(text, "precision: %s\n", study->single ? "single" : "double");
}

void pd_study_print(const pd_study *study, pd_text *text)
{
    pd_text_print(text, PD_STUDY_HEADING "%s, with every default filled in.\nstudy: %s\nmodel: ",
                  pd_version(), study->type->name);
    if (study->model_is_shipped)
        pd_text_add(text, study->model_name);
    else
        pd_text_add_quoted(text, pd_model_copy_name(study).text);
    pd_text_print(text, "\ntime: %s\n", pd_number(pd_signed_duration(study)).text);
    print_numerics(study, false, text);
    pd_print_keep(study, text);
    pd_text_print(text, "picture: %s\nanimation: %s\n", study->pictures.options,
                  study->pictures.animation);
    pd_print_zoom(study, text);
}

pd_path pd_model_copy_name(const pd_study *study)
{
    pd_path name;
    snprintf(name.text, sizeof name.text, "%s" PD_MODEL_COPY_ENDING, study->model_name);
    return name;
}

static bool identify(const pd_study *study, bool as_version_1, pd_digits *identity)
{
    pd_text text = {0};
    pd_text_print(&text, "%s\n%s\n%016" PRIx64 "\n", study->type->name,
                  study->model->unlabelled_text, pd_hash_list(&study->ensemble, study->model));
    pd_text_add(&text, study->is_backward ? "backward\n" : "");
    print_numerics(study, as_version_1, &text);
    const XXH128_hash_t hash = XXH3_128bits(pd_text_string(&text), text.length);
    snprintf(identity->text, sizeof identity->text, "%016" PRIx64 "%016" PRIx64, hash.high64,
             hash.low64);
    const bool whole = !text.failed;
    pd_text_free(&text);
    return whole;
}

bool pd_study_identify(const pd_study *study, pd_digits *identity)
{
    return identify(study, false, identity);
}

bool pd_study_identify_as_version_1(const pd_study *study, pd_digits *identity)
{
    return identify(study, true, identity);
}

const char *pd_version(void)
{
    return PD_VERSION;
}
