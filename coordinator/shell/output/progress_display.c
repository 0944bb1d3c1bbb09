#include "coordinator/shell/output/progress_display.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/thread.h"
#include "coordinator/shell/output/progress_line.h"
#include "coordinator/shell/output/terminal.h"
#include "coordinator/shell/supervision.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 80,
    SPARE_CELLS = 3 /* for the terminal's echo of Ctrl-C, which must not start another line */
};

static const uint64_t bar_delay_ns = 1000000000, bar_interval_ns = 250000000;
static const uint64_t line_delay_ns = 10000000000, longest_line_interval_ns = 60000000000;

#define ERASE_TO_LINE_END "\033[K"

struct ProgressDisplay {
    const Session *session;
    uint64_t delay_ns;
    bool draws_bar, may_meet_results;
    pthread_t thread;
    sem_t closing;

    pthread_mutex_t lock; /* over the rest, and over what is written */
    uint64_t started_ns;  /* of the statement; 0 if there is none to show */
    uint64_t due_ns;
    bool is_bar_shown;
};

static bool can_draw_bar(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && kind != NULL && strcmp(kind, "dumb") != 0;
}

/* Only a file, or a device that is no terminal, is sure to lead nowhere else. */
static bool is_dead_end(int descriptor, const struct stat *status)
{
    return S_ISREG(status->st_mode) || (S_ISCHR(status->st_mode) && !isatty(descriptor));
}

static bool may_streams_meet(void)
{
    struct stat results;
    struct stat messages;
    if (fstat(STDOUT_FILENO, &results) != 0 || fstat(STDERR_FILENO, &messages) != 0 ||
        (results.st_dev == messages.st_dev && results.st_ino == messages.st_ino))
        return true;
    return !is_dead_end(STDOUT_FILENO, &results) && !is_dead_end(STDERR_FILENO, &messages);
}

static bool is_in_background(void)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp() && foreground != supervision_process_group();
}

static void write_progress(ProgressDisplay *display, Arena *arena,
                           const StatementProgress *progress, uint64_t elapsed_ns)
{
    if (!display->draws_bar) {
        (void)fprintf(stderr, "PROGRESS:  %s\n", progress_sentence(arena, progress, elapsed_ns));
        return;
    }
    display->is_bar_shown = !is_in_background();
    const size_t width = terminal_width(STDERR_FILENO);
    const Text line = progress_bar(arena, progress, elapsed_ns,
                                   (width > SPARE_CELLS ? width : USUAL_WIDTH) - SPARE_CELLS);
    if (display->is_bar_shown)
        (void)fprintf(stderr, "\r%.*s" ERASE_TO_LINE_END, (int)line.length, line.bytes);
}

/* The nodes are asked without the lock, so that a slow one does not hold up the statement's end. */
static void show(ProgressDisplay *display, uint64_t started_ns)
{
    Arena arena = {0};
    StatementProgress progress;
    Error ignored;
    const bool is_fit =
        progress_of_session(display->session, &arena, &progress, &ignored) == STATUS_OK &&
        !(progress.writes_to_stream && display->may_meet_results);
    pthread_mutex_lock(&display->lock);
    if (display->started_ns == started_ns) {
        const uint64_t elapsed_ns = clock_now_ns() - started_ns;
        const uint64_t line_interval_ns =
            MIN(elapsed_ns, MAX(longest_line_interval_ns, display->delay_ns));
        display->due_ns =
            started_ns + elapsed_ns + (display->draws_bar ? bar_interval_ns : line_interval_ns);
        if (is_fit)
            write_progress(display, &arena, &progress, elapsed_ns);
    }
    pthread_mutex_unlock(&display->lock);
    arena_destroy(&arena);
}

/* It never sleeps longer than the delay, so a statement that begins meanwhile is not yet due. */
static void *keep_showing(void *argument)
{
    ProgressDisplay *display = argument;
    for (;;) {
        pthread_mutex_lock(&display->lock);
        const uint64_t started_ns = display->started_ns;
        const uint64_t due_ns = started_ns != 0 ? display->due_ns : UINT64_MAX;
        pthread_mutex_unlock(&display->lock);
        const uint64_t now_ns = clock_now_ns();
        if (now_ns >= due_ns) {
            show(display, started_ns);
            continue;
        }
        const struct timespec wake = clock_timespec(MIN(due_ns, now_ns + display->delay_ns));
        if (sem_clockwait(&display->closing, CLOCK_MONOTONIC, &wake) == 0)
            return NULL;
    }
}

static void destroy(ProgressDisplay *display)
{
    sem_destroy(&display->closing);
    pthread_mutex_destroy(&display->lock);
    memory_free(display, sizeof *display);
}

Status progress_display_open(const Session *session, uint64_t delay_ns, ProgressDisplay **out,
                             Error *err)
{
    const bool draws_bar = can_draw_bar();
    const uint64_t usual_delay_ns = draws_bar ? bar_delay_ns : line_delay_ns;
    ProgressDisplay *display = memory_allocate(sizeof *display);
    *display = (ProgressDisplay){.session = session,
                                 .delay_ns = delay_ns != 0 ? delay_ns : usual_delay_ns,
                                 .draws_bar = draws_bar,
                                 .may_meet_results = may_streams_meet()};
    pthread_mutex_init(&display->lock, NULL);
    sem_init(&display->closing, 0, 0);
    if (thread_start("pxq_bar", keep_showing, display, &display->thread, err) != STATUS_OK) {
        destroy(display);
        return STATUS_FAILED;
    }
    *out = display;
    return STATUS_OK;
}

void progress_display_close(ProgressDisplay *display)
{
    if (display == NULL)
        return;
    sem_post(&display->closing);
    pthread_join(display->thread, NULL);
    destroy(display);
}

void progress_display_begin(ProgressDisplay *display, uint64_t started_ns)
{
    if (display == NULL)
        return;
    pthread_mutex_lock(&display->lock);
    display->started_ns = started_ns;
    display->due_ns = started_ns + display->delay_ns;
    pthread_mutex_unlock(&display->lock);
}

void progress_display_end(ProgressDisplay *display)
{
    if (display == NULL)
        return;
    pthread_mutex_lock(&display->lock);
    if (display->is_bar_shown)
        (void)fputs("\r" ERASE_TO_LINE_END, stderr);
    display->is_bar_shown = false;
    display->started_ns = 0;
    pthread_mutex_unlock(&display->lock);
}

void progress_display_make_way(ProgressDisplay *display)
{
    if (display != NULL && display->may_meet_results)
        progress_display_end(display);
}
