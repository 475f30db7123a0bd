/* write_kernels FOLDER STUDY.yaml...: each different program that a GPU would be given for these
 * studies, as FOLDER/NAME.cl and FOLDER/NAME.starts.cl, and the probe. The first study is also
 * written in single precision, and for a device that has no doubles. OpenCL and CUDA get the same
 * text. */
#include <stdlib.h>
#include <xxhash.h>

#include "base/embedded.h"
#include "base/files.h"
#include "study/kernel_source.h"
#include "study/start_program.h"

enum { MOST_PROGRAMS = 256 };

typedef struct {
    const char *ending, *definitions;
    bool single;
} variant;

static const variant usual = {"", "#define PD_SINGLE 0\n", false},
                     single = {".single", "#define PD_SINGLE 1\n", true},
                     no_doubles = {".no-doubles", "#define PD_SINGLE 1\n#define PD_NO_DOUBLES\n",
                                   true};

static bool is_new(const pd_text *source)
{
    static uint64_t seen[MOST_PROGRAMS];
    static size_t count;
    const uint64_t hash = XXH3_64bits(source->data, source->length);
    for (size_t i = 0; i < count; i++)
        if (seen[i] == hash)
            return false;
    if (count < MOST_PROGRAMS)
        seen[count++] = hash;
    return true;
}

/* Frees the body, and writes nothing if that is empty. */
static pd_status write_program(const char *stem, variant how, pd_text *body, pd_error *error)
{
    pd_text source = {0}, path = {0};
    pd_status status = PD_OK;
    pd_text_print(&source, "#define PD_LANES 1\n%s", how.definitions);
    pd_source_expand(pd_text_string(body), &source);
    pd_text_print(&path, "%s%s.cl", stem, how.ending);
    if (source.failed || path.failed || body->failed)
        status = pd_out_of_memory(error);
    else if (body->length > 0 && is_new(&source))
        status = pd_file_write(path.data, source.data, source.length, error);
    pd_text_free(&source);
    pd_text_free(&path);
    pd_text_free(body);
    return status;
}

static pd_status write_pass(const char *stem, const pd_pass *pass, variant how, pd_error *error)
{
    pd_text body = {0};
    pd_program_source(pass, &body);
    PD_TRY(write_program(stem, how, &body, error));
    PD_TRY(pd_start_source_write(pass, &body, error));
    return write_program(stem, (variant){".starts", usual.definitions, false}, &body, error);
}

static pd_status write_study(const char *folder, const char *path, variant how, pd_error *error)
{
    pd_study *study = NULL;
    PD_TRY(pd_study_load(path, (const char *[]){"precision=single"}, how.single, &(pd_listener){0},
                         &study, error));
    pd_status status = PD_OK;
    for (size_t i = 0; i < study->pass_count && status == PD_OK; i++) {
        char stem[3 * sizeof(pd_path)];
        snprintf(stem, sizeof stem, "%s/%s%s%s", folder, pd_path_stem(path).text, i ? "." : "",
                 i ? study->passes[i].label : "");
        status = write_pass(stem, &study->passes[i], how, error);
    }
    pd_study_free(study);
    return status;
}

static pd_status write_all(const char *folder, char **studies, pd_error *error)
{
    pd_text probe = {0};
    pd_text_add(&probe, "#include \"probe/kernels.h\"");
    PD_TRY(write_program(pd_path_join(folder, "probe").text, usual, &probe, error));
    for (char **study = studies; *study; study++)
        PD_TRY(write_study(folder, *study, usual, error));
    PD_TRY(write_study(folder, studies[0], single, error));
    return write_study(folder, studies[0], no_doubles, error);
}

int main(int argc, char **argv)
{
    pd_error error = {"give a folder, and then studies"};
    const pd_status status = argc > 2 ? write_all(argv[1], argv + 2, &error) : PD_BAD_INPUT;
    if (status != PD_OK)
        fprintf(stderr, "write_kernels: %s\n", error.message);
    return (int)status;
}
