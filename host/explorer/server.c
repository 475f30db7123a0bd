/* The explorer's HTTP server. Each connection has a thread, and a request's work stops as soon as
 * the page closes its connection, which it does when the view has moved on. */
#include <microhttpd.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/embedded.h"
#include "explorer/description.h"
#include "explorer/guard.h"
#include "explorer/latest_first.h"
#include "explorer/motion.h"
#include "explorer/view_study.h"

enum { MOST_CONNECTIONS = 32, CONNECTION_BYTES = 32 << 10, IDLE_SECONDS = 60 };
enum { STACK_BYTES = 8 << 20 }; /* as the main thread has, since a request may load a study */

#define PLAIN_TEXT "text/plain; charset=utf-8"
#define BYTES "application/octet-stream"

struct pd_explorer {
    pd_subject subject;
    pd_run_options options;
    pd_map map;
    pd_text description;
    pd_guard guard;
    pd_latest_first_lock map_lock, motion_lock;
    atomic_bool is_stopping;
    struct MHD_Daemon *daemon;
    char address[128];
};

typedef struct {
    pd_explorer *explorer;
    struct MHD_Connection *connection;
} page_request;

/* ---- Replies ---- */

/* Takes over the body. The policy lets the page load nothing from elsewhere, and run no script that
 * is not one of its files. */
static enum MHD_Result send_reply(const page_request *request, unsigned code, const char *type,
                                  pd_text *body)
{
    const char *const headers[][2] = {{"Content-Type", type},
                                      {"Content-Security-Policy",
                                       "default-src 'self'; img-src 'self' data: blob:; base-uri "
                                       "'none'; form-action 'none'; frame-ancestors 'none'"},
                                      {"Cross-Origin-Resource-Policy", "same-origin"},
                                      {"X-Content-Type-Options", "nosniff"},
                                      {"Referrer-Policy", "no-referrer"},
                                      {"Cache-Control", "no-store"}};
    struct MHD_Response *response =
        body->failed
            ? NULL
            : MHD_create_response_from_buffer(body->length, body->data, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        pd_text_free(body);
        return MHD_NO;
    }
    for (size_t i = 0; i < PD_COUNT(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    const enum MHD_Result result = MHD_queue_response(request->connection, code, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_text(const page_request *request, unsigned code, const char *type,
                                 const char *text)
{
    pd_text body = {0};
    pd_text_add(&body, text);
    return send_reply(request, code, type, &body);
}

/* A message about the study names a line of a draft, which the user has never seen. */
static const char *without_place(const pd_study *study, const char *message)
{
    const size_t length = strlen(study->path);
    const char *cause =
        strncmp(message, study->path, length) == 0 ? strstr(message + length, ": ") : NULL;
    return cause ? cause + 2 : message;
}

/* ---- Requests that compute ---- */

static const char *find_argument(void *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
}

static bool is_wanted(void *context)
{
    const page_request *request = context;
    struct pollfd peer = {
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .events = POLLRDHUP};
    return !request->explorer->is_stopping && poll(&peer, 1, 0) <= 0;
}

static bool on_progress(void *context, const pd_progress *progress)
{
    (void)progress;
    return is_wanted(context);
}

static pd_status compute(page_request *request, bool is_motion, pd_text *reply, pd_error *error)
{
    pd_explorer *explorer = request->explorer;
    const pd_query query = {find_argument, request->connection};
    pd_run_options options = explorer->options;
    options.on_progress = on_progress;
    options.progress_context = request;
    pd_latest_first_lock *lock = is_motion ? &explorer->motion_lock : &explorer->map_lock;
    if (!pd_latest_first_acquire(lock, is_wanted, request))
        return pd_fail(error, PD_STOPPED, "stopped");
    const pd_status status =
        is_motion ? pd_answer_motion(&explorer->subject, query, &options, reply, error)
                  : pd_answer_tiles(&explorer->map, query, &options, reply, error);
    pd_latest_first_release(lock);
    return status;
}

/* ---- Routing ---- */

static const char *type_of_file(const char *name)
{
    const char *ending = strrchr(name, '.');
    return strcmp(ending, ".html") == 0  ? "text/html; charset=utf-8"
           : strcmp(ending, ".css") == 0 ? "text/css; charset=utf-8"
           : strcmp(ending, ".svg") == 0 ? "image/svg+xml"
                                         : "text/javascript; charset=utf-8";
}

static enum MHD_Result send_file(const page_request *request, const char *name)
{
    for (const pd_shipped *file = pd_embedded_page; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return send_text(request, MHD_HTTP_OK, type_of_file(name), file->text);
    return send_text(request, MHD_HTTP_NOT_FOUND, PLAIN_TEXT, "the explorer has no such page");
}

static enum MHD_Result route(page_request *request, const char *name)
{
    const pd_subject *subject = &request->explorer->subject;
    const pd_query query = {find_argument, request->connection};
    const bool is_binary = strcmp(name, "tiles") == 0 || strcmp(name, "motion") == 0;
    pd_text reply = {0};
    pd_error error;
    pd_status status = PD_OK;
    if (is_binary)
        status = compute(request, strcmp(name, "motion") == 0, &reply, &error);
    else if (strcmp(name, "view.yaml") == 0)
        status = pd_answer_view_study(subject, query, &reply, &error);
    else if (strcmp(name, "member.yaml") == 0)
        status = pd_answer_member_study(subject, query, &reply, &error);
    else if (strcmp(name, "description") == 0)
        return send_text(request, MHD_HTTP_OK, "application/json",
                         request->explorer->description.data);
    else
        return send_file(request, name[0] ? name : "index.html");
    if (status == PD_OK)
        return send_reply(request, MHD_HTTP_OK, is_binary ? BYTES : PLAIN_TEXT, &reply);
    pd_text_free(&reply);
    return send_text(request,
                     status == PD_BAD_INPUT ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_INTERNAL_SERVER_ERROR,
                     PLAIN_TEXT, without_place(subject->study, error.message));
}

static const char *header_of(const page_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

/* The library calls this once with the headers, and again once the request is whole. A refusal at
 * the first call closes the connection, without reading any body. */
static enum MHD_Result
handle(void *explorer, struct MHD_Connection *connection, const char *path, const char *method,
       const char *version, const char *body,
       size_t *body_size, /* NOLINT(readability-non-const-parameter): the library's signature */
       void **state)
{
    (void)version, (void)body;
    page_request request = {explorer, connection};
    const char *rest = pd_path_after_token(&request.explorer->guard, path);
    if (!pd_is_local_request(header_of(&request, "Host"), header_of(&request, "Origin")))
        return send_text(&request, MHD_HTTP_FORBIDDEN, PLAIN_TEXT,
                         "the explorer answers only its own page, at localhost or 127.0.0.1");
    if (!rest || !rest[0])
        return send_text(&request, MHD_HTTP_FORBIDDEN, PLAIN_TEXT,
                         "open the whole address that 'pendula explore' printed, up to its last /");
    if (strcmp(method, "GET") != 0)
        return send_text(&request, MHD_HTTP_METHOD_NOT_ALLOWED, PLAIN_TEXT, "only GET is allowed");
    if (*body_size > 0)
        return MHD_NO;
    if (*state)
        return route(&request, rest + 1);
    *state = explorer;
    return pd_is_within_rate(&request.explorer->guard)
               ? MHD_YES
               : send_text(&request, MHD_HTTP_TOO_MANY_REQUESTS, PLAIN_TEXT, "too many requests");
}

/* ---- Starting and stopping ---- */

/* Sets *port to the one that was taken. */
static pd_status listen_on_loopback(unsigned *port, int *listener, pd_error *error)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)*port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    *listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*listener < 0 ||
        setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(*listener, (struct sockaddr *)&address, size) != 0 ||
        listen(*listener, MOST_CONNECTIONS) != 0 ||
        getsockname(*listener, (struct sockaddr *)&address, &size) != 0)
        return pd_fail(error, PD_FAILED,
                       "cannot listen on port %u: %s; choose another, or leave out --port", *port,
                       strerror(errno));
    *port = ntohs(address.sin_port);
    return PD_OK;
}

/* The port is taken first, so that a user need not wait to hear that it is in use. */
static pd_status start(pd_explorer *explorer, const pd_study *study, unsigned port, int *listener,
                       pd_error *error)
{
    if (port > UINT16_MAX)
        return pd_fail(error, PD_BAD_INPUT, "there is no port %u; give at most 65535", port);
    PD_TRY(pd_subject_of(study, &explorer->subject, error));
    PD_TRY(pd_guard_init(&explorer->guard, error));
    PD_TRY(listen_on_loopback(&port, listener, error));
    PD_TRY(pd_map_open(&explorer->map, &explorer->subject, &explorer->options, error));
    PD_TRY(pd_describe_map(&explorer->map, &explorer->description, error));
    snprintf(explorer->address, sizeof explorer->address, "http://127.0.0.1:%u/%s/", port,
             explorer->guard.token);
    explorer->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        handle, explorer, MHD_OPTION_LISTEN_SOCKET, *listener, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_THREAD_STACK_SIZE,
        (size_t)STACK_BYTES, MHD_OPTION_END);
    *listener = -1; /* it is the daemon's now */
    return explorer->daemon ? PD_OK : pd_fail(error, PD_FAILED, "cannot start the web server");
}

pd_status pd_explorer_start(const pd_study *study, const pd_run_options *options, unsigned port,
                            pd_explorer **explorer, pd_error *error)
{
    pd_explorer *self = *explorer = calloc(1, sizeof **explorer);
    if (!self)
        return pd_out_of_memory(error);
    self->options = *options;
    self->map_lock = (pd_latest_first_lock)PD_LATEST_FIRST_LOCK;
    self->motion_lock = (pd_latest_first_lock)PD_LATEST_FIRST_LOCK;
    int listener = -1;
    const pd_status status = start(self, study, port, &listener, error);
    if (listener >= 0)
        close(listener);
    if (status != PD_OK) {
        pd_explorer_stop(self);
        *explorer = NULL;
    }
    return status;
}

const char *pd_explorer_address(const pd_explorer *explorer)
{
    return explorer->address;
}

void pd_explorer_stop(pd_explorer *explorer)
{
    if (!explorer)
        return;
    explorer->is_stopping = true;
    if (explorer->daemon)
        MHD_stop_daemon(explorer->daemon);
    pd_map_close(&explorer->map);
    pd_text_free(&explorer->description);
    free(explorer);
}
