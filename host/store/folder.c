#include "store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "engine/schema.h"
#include "input/fields.h"
#include "study/list_copy.h"
#include "study/variables.h"

#define LIST_NAME ".pendula-files"
#define LIST_HEADING "pendula files, format 1\n"
/* Listed from just before a new result appears until its summary and pictures are written. */
#define UNFINISHED_MARK ".pendula-unfinished"

static pd_path inside(const pd_folder *folder, const char *name)
{
    return pd_path_join(folder->path.text, name);
}

static bool holds(const pd_folder *folder, const char *name)
{
    struct stat found;
    return lstat(inside(folder, name).text, &found) == 0;
}

/* ---- The list of our files ---- */

/* Copies the line at `*next` and moves past it. False at the end. */
static bool next_name(const char **next, pd_path *name)
{
    const size_t length = strcspn(*next, "\n");
    snprintf(name->text, sizeof name->text, "%.*s", (int)length, *next);
    *next += length + ((*next)[length] != '\0');
    return length > 0;
}

static bool owns(const pd_folder *folder, const char *name)
{
    const size_t length = strlen(name);
    const char *list = pd_text_string(&folder->owned);
    for (const char *at = list; length > 0 && (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == '\n') && at[length] == '\n')
            return true;
    return false;
}

static void read_list(pd_folder *folder)
{
    pd_text text = {0};
    pd_error ignored; /* without a list, no file counts as pendula's */
    pd_text_free(&folder->owned);
    if (pd_file_read(inside(folder, LIST_NAME).text, 1 << 26, &text, &ignored) == PD_OK &&
        strncmp(pd_text_string(&text), LIST_HEADING, strlen(LIST_HEADING)) == 0)
        pd_text_add(&folder->owned, pd_text_string(&text) + strlen(LIST_HEADING));
    pd_text_free(&text);
}

static pd_status write_list(const pd_folder *folder, pd_error *error)
{
    pd_text list = {0};
    pd_text_print(&list, LIST_HEADING "%s", pd_text_string(&folder->owned));
    const pd_status status =
        list.failed || folder->owned.failed
            ? pd_out_of_memory(error)
            : pd_file_write(inside(folder, LIST_NAME).text, list.data, list.length, error);
    pd_text_free(&list);
    return status;
}

/* Appending, unlike replacing, loses no name that another process lists at the same time. */
static bool append_to_list(const pd_folder *folder, const char *lines)
{
    const int file = open(inside(folder, LIST_NAME).text, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool is_written =
        write(file, lines, strlen(lines)) == (ssize_t)strlen(lines) && fdatasync(file) == 0;
    return close(file) == 0 && is_written;
}

static pd_status add_to_list(pd_folder *folder, const char *names, pd_error *error)
{
    const size_t before = folder->owned.length;
    for (pd_path name; next_name(&names, &name);)
        if (!owns(folder, name.text))
            pd_text_print(&folder->owned, "%s\n", name.text);
    if (folder->owned.failed)
        return pd_out_of_memory(error);
    if (folder->owned.length == before ||
        (before > 0 && append_to_list(folder, folder->owned.data + before)))
        return PD_OK;
    return write_list(folder, error);
}

/* The list is read afresh, since one process may draw while another runs. */
pd_status pd_folder_adopt(pd_folder *folder, const char *names, pd_error *error)
{
    read_list(folder);
    return add_to_list(folder, names, error);
}

pd_status pd_folder_forget(pd_folder *folder, const char *name, pd_error *error)
{
    read_list(folder);
    if (!owns(folder, name) || holds(folder, name))
        return PD_OK;
    pd_text rest = {0};
    pd_path listed;
    for (const char *next = pd_text_string(&folder->owned); next_name(&next, &listed);)
        if (strcmp(listed.text, name) != 0)
            pd_text_print(&rest, "%s\n", listed.text);
    pd_text_free(&folder->owned);
    folder->owned = rest;
    return write_list(folder, error);
}

pd_status pd_folder_write(pd_folder *folder, const char *name, const char *bytes, size_t count,
                          pd_error *error)
{
    PD_TRY(pd_folder_adopt(folder, name, error));
    return pd_file_write(inside(folder, name).text, bytes, count, error);
}

/* ---- Opening ---- */

/* A copied folder may have lost its hidden list, but study.yaml still says who wrote it. */
static bool has_lost_its_list(const pd_folder *folder)
{
    pd_text text = {0};
    pd_error ignored;
    const bool lost =
        !owns(folder, PD_STUDY_NAME) &&
        pd_file_read(inside(folder, PD_STUDY_NAME).text, 1 << 30, &text, &ignored) == PD_OK &&
        strncmp(pd_text_string(&text), PD_STUDY_HEADING, strlen(PD_STUDY_HEADING)) == 0;
    pd_text_free(&text);
    return lost;
}

void pd_folder_open(pd_folder *folder, const char *path)
{
    *folder = (pd_folder){.path = pd_path_join("", path)};
    read_list(folder);
    folder->had_lost_its_list = has_lost_its_list(folder);
}

void pd_folder_close(pd_folder *folder)
{
    pd_lock_release(&folder->lock);
    pd_text_free(&folder->owned);
}

static pd_status refuse_writing(const pd_folder *folder, int problem, pd_error *error)
{
    return pd_fail(error, PD_BAD_INPUT, "cannot write in %s: %s; choose another folder with -o",
                   folder->path.text, strerror(problem));
}

static pd_status refuse_sharing(const pd_folder *folder, pd_shard shard, pd_error *error)
{
    return pd_fail(error, PD_BAD_INPUT,
                   "another run is writing %sin %s; wait for it, or choose another folder with -o",
                   shard.count ? "this shard " : "", folder->path.text);
}

pd_status pd_folder_check_idle(const pd_folder *folder, pd_error *error)
{
    return pd_lock_is_taken(folder->path.text) ? refuse_sharing(folder, (pd_shard){0}, error)
                                               : PD_OK;
}

static void remove_partial_files(const pd_folder *folder)
{
    DIR *listing = opendir(folder->path.text);
    if (!listing)
        return;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (pd_path_is_partial(entry->d_name))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

pd_status pd_folder_claim(pd_folder *folder, pd_shard shard, pd_error *error)
{
    int problem = pd_folder_create(folder->path.text, 0777);
    if (!problem)
        problem = pd_lock_take(&folder->lock, folder->path.text, shard);
    if (problem == EWOULDBLOCK)
        return refuse_sharing(folder, shard, error);
    if (problem)
        return refuse_writing(folder, problem, error);
    if (shard.count == 0)
        remove_partial_files(folder);
    read_list(folder);
    return PD_OK;
}

/* ---- Assessing ---- */

/* Checks the folder itself or, if it does not exist yet, its nearest parent. */
pd_status pd_folder_check_room(const pd_folder *folder, double bytes, pd_location size_place,
                               pd_error *error)
{
    pd_path nearest = folder->path;
    struct stat found;
    while (stat(nearest.text, &found) != 0) {
        char *slash = strrchr(nearest.text, '/');
        if (errno != ENOENT || strcmp(nearest.text, ".") == 0)
            return refuse_writing(folder, errno, error);
        if (slash)
            slash[slash == nearest.text] = '\0';
        else
            nearest = pd_path_join("", ".");
    }
    if (!S_ISDIR(found.st_mode) || access(nearest.text, W_OK | X_OK) != 0)
        return refuse_writing(folder, S_ISDIR(found.st_mode) ? errno : ENOTDIR, error);

    struct statvfs disk;
    if (statvfs(nearest.text, &disk) != 0 || disk.f_blocks == 0)
        return PD_OK;
    const double room = (double)disk.f_bavail * (double)disk.f_frsize;
    if (bytes > room)
        return pd_bad_input(
            error, size_place,
            "the run needs %s in %s, where %s is free; make room, make the ensemble smaller, or "
            "choose another folder with -o",
            pd_byte_count(bytes).text, folder->path.text, pd_byte_count(room).text);
    return PD_OK;
}

/* What the folder's result.nc shows. */
typedef struct {
    bool is_ours, has_same_type;
    pd_result_match match;
    pd_variable_name lacking; /* a variable that `keep` left out, if only that differs */
} existing_result;

static pd_variable_name first_lacking(pd_result *result, const pd_study *study)
{
    pd_variable_name lacking = {""};
    size_t count = 0;
    const char **omitted = pd_result_words(result, pd_result_text(result, "omitted"), &count);
    for (size_t i = 0; i < count && !lacking.text[0]; i++)
        if (pd_retention_of(study, omitted[i]) == PD_STORED)
            snprintf(lacking.text, sizeof lacking.text, "%s", omitted[i]);
    return lacking;
}

bool pd_identify_result(const pd_study *study, pd_numerics_set numerics, pd_digits *identity)
{
    return numerics == PD_FIRST_NUMERICS ? pd_study_identify_as_version_1(study, identity)
                                         : pd_study_identify(study, identity);
}

static existing_result examine_result(const pd_folder *folder, const pd_study *study)
{
    if (!holds(folder, PD_RESULT_NAME))
        return (existing_result){.match = PD_NO_RESULT};
    pd_result result;
    pd_error ignored;
    pd_digits identity;
    existing_result found = {.match = PD_OTHER_RESULT};
    found.is_ours = pd_result_open(&result, folder->path.text, &ignored) == PD_OK;
    found.has_same_type = found.is_ours && strcmp(result.study_type, study->type->name) == 0;
    if (found.is_ours && pd_identify_result(study, pd_numerics_of(&result), &identity) &&
        strcmp(identity.text, result.identity) == 0) {
        if (result.time_limit == study->time) {
            found.lacking = first_lacking(&result, study);
            found.match = found.lacking.text[0] ? PD_OTHER_RESULT : PD_SAME_RESULT;
        } else if (result.time_limit < study->time && study->type->extends && !pd_observes(study) &&
                   !study->ensemble.shell) {
            found.match = PD_SHORTER_RESULT;
        }
    }
    pd_result_close(&result);
    return found;
}

static pd_status check_ours(const pd_folder *folder, const char *name, pd_error *error)
{
    if (!holds(folder, name) || owns(folder, name))
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "%s was not written by pendula, and the run would replace it; move it, or "
                   "choose another folder with -o",
                   inside(folder, name).text);
}

static pd_status check_companions(const pd_folder *folder, const pd_study *study, pd_error *error)
{
    PD_TRY(check_ours(folder, PD_STUDY_NAME, error));
    PD_TRY(check_ours(folder, PD_SUMMARY_NAME, error));
    PD_TRY(check_ours(folder, pd_model_copy_name(study).text, error));
    return pd_has_list_copy(&study->ensemble) ? check_ours(folder, PD_LIST_COPY, error) : PD_OK;
}

static bool ends_as_picture(const char *rest)
{
    static const char *const endings[] = {"png", "raw.png", "pdf", "svg", "mp4", "gif", NULL};
    return *rest == '.' && pd_keyword_among(rest + strspn(rest, ".0123456789"), endings);
}

/* Whether `name` is the first `length` bytes of `stem`, then perhaps a label or frame numbers, and
 * then a picture's extension. */
static bool is_picture_of(const char *stem, size_t length, const char *name)
{
    const bool has_label = stem[length - 1] == '*';
    length -= has_label;
    return strncmp(name, stem, length) == 0 && name[length] == '.' &&
           ends_as_picture(has_label ? strrchr(name, '.') : name + length);
}

bool pd_is_picture_name(const char *stems, const char *name)
{
    for (size_t length = 0; *stems; stems += length + strspn(stems + length, " ")) {
        length = strcspn(stems, " ");
        if (is_picture_of(stems, length, name))
            return true;
    }
    return false;
}

static pd_status check_pictures(const pd_folder *folder, const pd_study *study, pd_error *error)
{
    DIR *listing = opendir(folder->path.text);
    if (!listing)
        return PD_OK;
    pd_status status = PD_OK;
    for (const struct dirent *entry; status == PD_OK && (entry = readdir(listing));)
        if (pd_is_picture_name(study->pictures.stems, entry->d_name))
            status = check_ours(folder, entry->d_name, error);
    closedir(listing);
    return status;
}

pd_status pd_folder_assess(const pd_folder *folder, const pd_study *study, bool overwrite,
                           pd_result_match *match, pd_error *error)
{
    const existing_result found = examine_result(folder, study);
    *match = found.match;
    if (!found.is_ours)
        PD_TRY(check_ours(folder, PD_RESULT_NAME, error));
    if (!found.is_ours || !folder->had_lost_its_list)
        PD_TRY(check_companions(folder, study, error));
    /* Beside a result of this type the user may keep pictures in other formats. Those are left to
     * pd_folder_reserve_picture, which knows the exact names. */
    if (!found.has_same_type)
        PD_TRY(check_pictures(folder, study, error));
    if (*match != PD_NO_RESULT && overwrite)
        *match = PD_OTHER_RESULT;
    return PD_OK;
}

/* Without the list, only study.yaml tells which formats pendula drew. */
static bool is_in_drawn_format(const pd_folder *folder, const char *name)
{
    const char *dot = strrchr(name, '.');
    pd_text study = {0};
    pd_error ignored;
    (void)pd_file_read(inside(folder, PD_STUDY_NAME).text, 1 << 30, &study, &ignored);
    const char *options = strstr(pd_text_string(&study), "\npicture:");
    const bool is_drawn =
        dot && (strcmp(dot, ".png") == 0 || (options && strstr(options, dot + 1)));
    pd_text_free(&study);
    return is_drawn;
}

pd_status pd_folder_reserve_picture(pd_folder *folder, const char *name, pd_error *error)
{
    read_list(folder);
    if (holds(folder, name) && !owns(folder, name) &&
        !(folder->had_lost_its_list && is_in_drawn_format(folder, name)))
        return pd_fail(error, PD_BAD_INPUT,
                       "%s was not written by pendula, and a picture would replace it; move it, "
                       "and give the same command again",
                       inside(folder, name).text);
    return add_to_list(folder, name, error);
}

pd_result_match pd_folder_match(const pd_folder *folder, const pd_study *study)
{
    return examine_result(folder, study).match;
}

pd_status pd_folder_refuse_other(const pd_folder *folder, const pd_study *study,
                                 bool could_overwrite, pd_error *error)
{
    const existing_result found = examine_result(folder, study);
    const char *remedy = could_overwrite ? " with -o, or replace it with --overwrite"
                                         : ", or move " PD_RESULT_NAME " away";
    if (found.lacking.text[0])
        return pd_fail(
            error, PD_BAD_INPUT,
            "%s holds this study's result without '%s', which its 'keep' left out; choose "
            "another folder%s",
            folder->path.text, found.lacking.text, remedy);
    return pd_fail(error, PD_BAD_INPUT, "%s holds %s; choose another folder%s", folder->path.text,
                   found.is_ours ? "the result of another study" : "a result that cannot be read",
                   remedy);
}

/* ---- Finishing ---- */

pd_status pd_folder_publish(pd_folder *folder, const char *partial, pd_error *error)
{
    const pd_status status = pd_folder_adopt(folder, PD_RESULT_NAME "\n" UNFINISHED_MARK, error);
    if (status != PD_OK) {
        unlink(partial);
        return status;
    }
    PD_TRY(pd_file_publish(partial, inside(folder, PD_RESULT_NAME).text, error));
    const bool owns_study = owns(folder, PD_STUDY_NAME);
    pd_path name;
    for (const char *next = pd_text_string(&folder->owned); next_name(&next, &name);)
        if (!strchr(name.text, '/') && strcmp(name.text, PD_RESULT_NAME) != 0 &&
            strcmp(name.text, PD_STUDY_NAME) != 0)
            unlink(inside(folder, name.text).text);
    pd_text_free(&folder->owned);
    return add_to_list(folder,
                       owns_study ? PD_RESULT_NAME "\n" UNFINISHED_MARK "\n" PD_STUDY_NAME
                                  : PD_RESULT_NAME "\n" UNFINISHED_MARK,
                       error);
}

bool pd_folder_is_finished(const pd_folder *folder)
{
    return !owns(folder, UNFINISHED_MARK);
}

pd_status pd_folder_note_finished(pd_folder *folder, pd_error *error)
{
    return holds(folder, PD_SUMMARY_NAME) ? pd_folder_forget(folder, UNFINISHED_MARK, error)
                                          : PD_OK;
}

/* ---- Copies of the study ---- */

static pd_status write_unless_equal(const char *folder, const char *name, const char *bytes,
                                    size_t count, pd_error *error)
{
    const pd_path path = pd_path_join(folder, name);
    pd_text found = {0};
    const bool is_right = pd_file_read(path.text, count, &found, error) == PD_OK &&
                          found.length == count && memcmp(found.data, bytes, count) == 0;
    pd_text_free(&found);
    return is_right ? PD_OK : pd_file_write(path.text, bytes, count, error);
}

static pd_status copy_list(const pd_study *study, const char *folder, pd_error *error)
{
    pd_text printed = {0};
    const pd_text *list = &study->ensemble.list_file;
    if (study->ensemble.has_list_arrays) {
        pd_print_list_arrays(&study->ensemble, study->model, &printed);
        list = &printed;
    }
    const pd_status status =
        list->failed ? pd_out_of_memory(error)
                     : write_unless_equal(folder, PD_LIST_COPY, list->data, list->length, error);
    pd_text_free(&printed);
    return status;
}

pd_status pd_copy_inputs(const pd_study *study, const char *folder, pd_error *error)
{
    const char *model = study->model->text;
    const int problem = pd_folder_create(folder, 0777);
    if (problem)
        return pd_fail(error, PD_FAILED, "cannot create %s: %s", folder, strerror(problem));
    if (!study->model_is_shipped)
        PD_TRY(write_unless_equal(folder, pd_model_copy_name(study).text, model, strlen(model),
                                  error));
    return pd_has_list_copy(&study->ensemble) ? copy_list(study, folder, error) : PD_OK;
}

pd_status pd_write_study(const pd_study *study, const char *folder, const char *name,
                         pd_error *error)
{
    pd_text text = {0};
    pd_study_print(study, &text);
    const pd_status status = text.failed
                                 ? pd_out_of_memory(error)
                                 : write_unless_equal(folder, name, text.data, text.length, error);
    pd_text_free(&text);
    return status;
}

pd_status pd_copy_study(const pd_study *study, const char *folder, pd_error *error)
{
    PD_TRY(pd_copy_inputs(study, folder, error));
    return pd_write_study(study, folder, PD_STUDY_NAME, error);
}
