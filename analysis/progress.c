/* Keeps the state of the drawing, and calls the caller's callbacks. */
#include "analysis/progress.h"

#include <math.h>

#include "base/clock.h"

static const double SECONDS_BETWEEN_NOTES = 2;

static _Thread_local pd_drawing_progress *current;

void pd_progress_begin(pd_drawing_progress *progress, const pd_run_options *options)
{
    *progress = (pd_drawing_progress){current, .options = options};
    current = progress;
}

void pd_progress_end(pd_drawing_progress *progress)
{
    current = progress->outer;
}

void pd_progress_start_drawing(size_t member_count)
{
    if (!current)
        return;
    current->reported =
        (pd_progress){member_count,  member_count,        .fraction = 1,
                      .saved = true, .seconds_left = NAN, .drawing = current->subject};
    current->began = current->last_note = pd_seconds();
    pd_progress_at_picture("the pictures");
}

void pd_progress_at_picture(const char *name)
{
    if (!current || current->is_in_frames)
        return;
    snprintf(current->subject, sizeof current->subject, "%s", name);
    current->reported.drawn = 0;
}

void pd_progress_at_frame(const char *name, size_t index, size_t count)
{
    if (!current || count == 1)
        return;
    snprintf(current->subject, sizeof current->subject, "%s, frame %zu of %zu", name, index + 1,
             count);
    current->reported.drawn = (double)index / (double)count;
    current->is_in_frames = true;
}

void pd_progress_at_part(const char *subject, double fraction)
{
    if (!current)
        return;
    snprintf(current->subject, sizeof current->subject, "%s", subject);
    current->reported.drawn = fmax(current->reported.drawn, fraction);
    current->is_in_frames = true;
}

void pd_progress_end_frames(void)
{
    if (current)
        current->is_in_frames = false;
}

void pd_progress_reach(double fraction)
{
    if (current && !current->is_in_frames)
        current->reported.drawn = fmax(current->reported.drawn, fraction);
}

static void report(pd_drawing_progress *self)
{
    const pd_run_options *options = self->options;
    const double now = pd_seconds();
    self->reported.seconds = now - self->began;
    if (options->on_progress) {
        self->is_stopped = !options->on_progress(options->progress_context, &self->reported);
    } else if (now - self->last_note >= SECONDS_BETWEEN_NOTES) {
        pd_notify(&options->listener, PD_NOTE, "drawing %s: %d%%", self->subject,
                  (int)(100 * self->reported.drawn));
        self->last_note = now;
    }
}

pd_status pd_progress_poll(pd_error *error)
{
    if (!current || !current->reported.drawing)
        return PD_OK;
    if (!current->is_stopped)
        report(current);
    return current->is_stopped
               ? pd_fail(error, PD_STOPPED, "stopped while drawing %s", current->subject)
               : PD_OK;
}
