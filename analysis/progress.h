/* Tells the caller how far the drawing is, and passes on a request to stop.
 *
 * Time is spent at every depth, from a pass over the result to the wait for ffmpeg. So, as with
 * pd_threads, the state belongs to the calling thread and is no argument. Outside pd_progress_begin
 * and pd_progress_end, and on other threads, these functions do nothing. */
#ifndef PD_ANALYSIS_PROGRESS_H
#define PD_ANALYSIS_PROGRESS_H

#include "base/error.h"

/* The fields are private. */
typedef struct pd_drawing_progress {
    struct pd_drawing_progress *outer;
    const pd_run_options *options;
    pd_progress reported;
    char subject[320];
    double began, last_note;
    bool is_in_frames, is_stopped;
} pd_drawing_progress;

/* Between these calls, drawing reports to the options' `on_progress`. Without one, their listener
 * gets a note every two seconds. */
void pd_progress_begin(pd_drawing_progress *progress, const pd_run_options *options);
void pd_progress_end(pd_drawing_progress *progress);

/* Nothing is reported before this call. */
void pd_progress_start_drawing(size_t member_count);
/* These say what is being drawn. Among frames, the pictures of each frame are not mentioned. */
void pd_progress_at_picture(const char *name);
void pd_progress_at_frame(const char *name, size_t index, size_t count);
/* Says what is being done for a film that takes turns at different work, and the share of the whole
 * that is done. That share never falls. It counts as being among frames. */
void pd_progress_at_part(const char *subject, double fraction);
void pd_progress_end_frames(void);
/* Says that this share of the current picture is drawn. */
void pd_progress_reach(double fraction);

/* Reports. Returns PD_STOPPED once the caller has asked to stop. Call it after each piece of work
 * that may take a good part of a second. */
pd_status pd_progress_poll(pd_error *error);

#endif
