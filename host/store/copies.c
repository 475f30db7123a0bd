#include "store/copies.h"

#include <string.h>

static pd_status ensure(const char *folder, const char *name, const char *bytes, size_t count,
                        pd_error *error)
{
    const pd_path path = pd_path_join(folder, name);
    pd_text found = {0};
    const bool is_right = pd_file_read(path.text, count, &found, error) == PD_OK &&
                          found.length == count && memcmp(found.data, bytes, count) == 0;
    pd_text_free(&found);
    return is_right ? PD_OK : pd_file_write(path.text, bytes, count, error);
}

pd_status pd_copy_study(const pd_study *study, const char *folder, pd_error *error)
{
    const pd_text *list = &study->ensemble.list_file;
    const char *model = study->model->text;
    const int problem = pd_folder_create(folder, 0777);
    if (problem)
        return pd_fail(error, PD_FAILED, "cannot create %s: %s", folder, strerror(problem));
    if (!study->model_is_shipped)
        PD_TRY(ensure(folder, pd_model_copy_name(study).text, model, strlen(model), error));
    if (list->data)
        PD_TRY(ensure(folder, PD_LIST_COPY, list->data, list->length, error));
    pd_text text = {0};
    pd_study_print(study, &text);
    const pd_status status = text.failed
                                 ? pd_out_of_memory(error)
                                 : ensure(folder, PD_STUDY_NAME, text.data, text.length, error);
    pd_text_free(&text);
    return status;
}
