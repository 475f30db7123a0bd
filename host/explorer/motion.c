#include "explorer/motion.h"

#include <math.h>

#include "base/integer.h"
#include "base/json.h"
#include "explorer/map.h"
#include "study/initialiser.h"
#include "study/span.h"

enum { MEMBERS = 2, CURVE_POINTS = 65 };
/* The samples follow the integrator's steps, which follow the motion's own time scale. A long run
 * is cut short, since sparser samples would not show the motion. */
enum { SAMPLES_PER_STEP = 3, LEAST_SAMPLES = 601, MOST_SAMPLES = 12001, MOST_NUMBERS = 1 << 20 };

typedef struct {
    const pd_subject *subject;
    const pd_run_options *options;
    pd_settings settings;
    double starts[2][MEMBERS];
    pd_study *study;
    pd_result result;
    const char *plane[2]; /* the variables that are drawn as the trace */
} motion_run;

/* ---- The drawing ---- */

static bool is_curve(const pd_element *element)
{
    return element->kind == PD_CURVE || element->kind == PD_REGION;
}

static size_t size_of(const pd_element *element)
{
    return element->count * (is_curve(element) ? CURVE_POINTS : 1);
}

static bool depends_on(const pd_model *model, const pd_element *element, unsigned kinds)
{
    bool depends = false;
    for (size_t i = 0; i < element->count; i++)
        depends |= pd_depends(&model->graph, element->values[i], kinds);
    return depends;
}

static bool moves(const pd_model *model, const pd_element *element)
{
    return depends_on(model, element, PD_ON(PD_COORDINATE) | PD_ON(PD_TIME));
}

/* A model without a traced point shows its first two coordinates, or its phase plane. */
static void choose_plane(const pd_model *model, const char *plane[2])
{
    const bool is_alone = model->coordinate_count == 1;
    plane[0] = model->has_trace ? "trace_x" : pd_name_of(model, PD_COORDINATE, 0);
    plane[1] = model->has_trace ? "trace_y"
               : is_alone       ? pd_name_of(model, PD_RATE, 0)
                                : pd_name_of(model, PD_COORDINATE, 1);
    if (!plane[1][0]) { /* a first-order system of one variable */
        plane[1] = plane[0];
        plane[0] = "time";
    }
}

/* ---- Integrating ---- */

static pd_status integrate(motion_run *run, double time, size_t samples, pd_error *error)
{
    pd_study_free(run->study);
    pd_result_close(&run->result);
    pd_draft draft;
    pd_draft_members(run->subject, &run->settings, &draft, error);
    pd_draft_set(&draft, "time=%s", pd_number(time).text);
    pd_draft_set(&draft, "samples=%zu", samples);
    PD_TRY(pd_load_as_list(&draft, (const double *[]){run->starts[0], run->starts[1]}, MEMBERS,
                           &run->study));
    pd_device_set devices;
    PD_TRY(
        pd_devices_choose((pd_device_request){run->options->device, !run->study->single,
                                              .members = MEMBERS, .threads = run->options->threads},
                          &devices, error));
    return pd_run_for_page(run->study, &devices, run->options, &run->result, error);
}

static size_t most_samples(const pd_model *model)
{
    size_t numbers = 5;
    for (size_t i = 0; i < model->drawing.count; i++)
        if (moves(model, &model->drawing.elements[i]))
            numbers += size_of(&model->drawing.elements[i]);
    return pd_least(MOST_SAMPLES, 2 + MOST_NUMBERS / numbers);
}

/* A first run finds the mean step. It need not follow a slider to a far longer time. */
static pd_status integrate_in_samples(motion_run *run, pd_error *error)
{
    const double time = run->settings.values[0];
    const double longest = 16 * fabs(run->subject->sliders[0].value);
    PD_TRY(integrate(run, copysign(fmin(fabs(time), longest), time), 2, error));
    const double step = fabs(pd_value(pd_result_find(&run->result, "mean_step"), 0));
    const double needed = step > 0 ? ceil(SAMPLES_PER_STEP * fabs(time) / step) + 1 : 0;
    const double samples =
        fmin(fmax(needed, LEAST_SAMPLES), (double)most_samples(run->study->model));
    return integrate(run, needed > samples ? time * samples / needed : time, (size_t)samples,
                     error);
}

/* ---- The reply ---- */

static void add_number(pd_text *reply, double number)
{
    pd_text_add_bytes(reply, &number, sizeof number);
}

static double sample_of(const motion_run *run, const char *name, size_t member, size_t sample)
{
    pd_variable *variable = pd_result_find(&run->result, name);
    const size_t samples = run->result.time->count;
    return variable ? pd_value(variable, (member * samples + sample) % variable->count) : NAN;
}

static json_object *describe_elements(const pd_model *model)
{
    static const char *const kinds[] = {
        [PD_WALL] = "wall",       [PD_REGION] = "polygon", [PD_CURVE] = "curve",
        [PD_POLYGON] = "polygon", [PD_LINKS] = "links",    [PD_RIGID_BODY] = "body",
        [PD_POINT_MASS] = "mass"};
    json_object *list = json_object_new_array();
    for (size_t i = 0; list && i < model->drawing.count; i++) {
        const pd_element *element = &model->drawing.elements[i];
        json_object *entry = pd_json_append(list);
        pd_json_set_text(entry, "kind", kinds[element->kind]);
        pd_json_set_number(entry, "size", (double)size_of(element));
        pd_json_set_flag(entry, "moves", moves(model, element));
        pd_json_set_flag(entry, "isScenery", !depends_on(model, element, PD_ON(PD_COORDINATE)));
    }
    return list;
}

static void write_header(const motion_run *run, pd_text *reply)
{
    json_object *header = json_object_new_object();
    pd_json_set_number(header, "samples", (double)run->result.time->count);
    pd_json_set_flag(header, "isCutShort",
                     pd_signed_duration(run->study) != run->settings.values[0]);
    pd_json_set_flag(header, "isInSpace", run->study->model->has_trace);
    pd_json_set_text(header, "across", run->plane[0]);
    pd_json_set_text(header, "up", run->plane[1]);
    pd_json_set(header, "elements", describe_elements(run->study->model));
    json_object *members = pd_json_set(header, "members", json_object_new_array());
    for (size_t m = 0; members && m < MEMBERS; m++) {
        json_object *member = pd_json_append(members);
        pd_json_set_number(member, "x", run->starts[0][m]);
        pd_json_set_number(member, "y", run->starts[1][m]);
        pd_json_set_number(member, "status", pd_status_of_member(&run->result, m));
    }
    pd_text text = {0};
    pd_json_finish(header, &text);
    pd_text_print(&text, "%*s", (int)(pd_round_up(text.length, 8) - text.length), "");
    add_number(reply, (double)text.length);
    pd_text_add(reply, pd_text_string(&text));
    reply->failed |= text.failed;
    pd_text_free(&text);
}

/* Appends the element's values in the first `samples` samples of a member. */
static void write_element(const motion_run *run, size_t member, const double *quantities,
                          const pd_element *element, size_t samples, pd_text *reply)
{
    const pd_model *model = run->study->model;
    pd_tape *tape = pd_tape_create(&model->graph, element->values, element->count);
    double coordinates[PD_MAX_COORDINATES], time = 0, along = 0;
    const pd_inputs inputs = {{[PD_QUANTITY] = quantities,
                               [PD_COORDINATE] = coordinates,
                               [PD_TIME] = &time,
                               [PD_VARIATION] = &along}};
    reply->failed |= !tape;
    for (size_t sample = 0; tape && sample < samples; sample++) {
        time = pd_value(run->result.time, sample);
        for (int k = 0; k < model->coordinate_count; k++)
            coordinates[k] = sample_of(run, pd_name_of(model, PD_COORDINATE, k), member, sample);
        for (size_t i = 0; i < (is_curve(element) ? CURVE_POINTS : 1); i++) {
            along = (double)i / (CURVE_POINTS - 1);
            pd_text_add_bytes(reply, pd_tape_run(tape, &inputs), element->count * sizeof(double));
        }
    }
    pd_tape_free(tape);
}

static void write_member(const motion_run *run, size_t member, const double *quantities,
                         pd_text *reply)
{
    const pd_model *model = run->study->model;
    const pd_drawing *drawing = &model->drawing;
    const size_t samples = run->result.time->count;
    pd_variable *scales = pd_result_find(&run->result, "energy_scale");
    for (size_t i = 0; i < samples; i++)
        add_number(reply, scales ? sample_of(run, "energy_error_history", member, i) /
                                       pd_value(scales, member)
                                 : NAN);
    for (size_t i = 0; i < 2 * samples; i++)
        add_number(reply, sample_of(run, run->plane[i % 2], member, i / 2));
    pd_node followed[2] = {PD_ZERO, PD_ZERO};
    for (size_t k = 0; drawing->follows && k < 2; k++)
        followed[k] = drawing->followed[k];
    write_element(run, member, quantities, &(pd_element){PD_LINKS, 2, followed}, samples, reply);
    for (const pd_element *at = drawing->elements; at < drawing->elements + drawing->count; at++)
        write_element(run, member, quantities, at, moves(model, at) ? samples : 1, reply);
}

static pd_status write_reply(motion_run *run, pd_text *reply, pd_error *error)
{
    pd_initialiser *initialiser = NULL;
    PD_TRY(pd_initialiser_create(run->study->passes, &initialiser, error));
    choose_plane(run->study->model, run->plane);
    write_header(run, reply);
    for (size_t i = 0; i < run->result.time->count; i++)
        add_number(reply, pd_value(run->result.time, i));
    for (size_t member = 0; member < MEMBERS; member++)
        write_member(run, member, pd_given_quantities(initialiser, member), reply);
    pd_initialiser_free(initialiser);
    return pd_result_check(&run->result, error);
}

pd_status pd_answer_motion(const pd_subject *subject, pd_query query, const pd_run_options *options,
                           pd_text *reply, pd_error *error)
{
    motion_run run = {subject, .options = options};
    pd_cell_block cell;
    PD_TRY(pd_cell_block_of(query, 1, &cell, error));
    PD_TRY(pd_settings_read(subject, query, &run.settings, error));
    for (size_t member = 0; member < MEMBERS; member++) {
        run.starts[0][member] = pd_cell_value(subject->axes, &cell, 0, member);
        run.starts[1][member] = pd_cell_value(subject->axes, &cell, 1, 0);
    }
    pd_status status = integrate_in_samples(&run, error);
    if (status == PD_OK)
        status = write_reply(&run, reply, error);
    pd_result_close(&run.result);
    pd_study_free(run.study);
    return status;
}
