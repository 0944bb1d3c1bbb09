/* progress_display.h: shows on standard error how far the shell's statement has come: as a bar that
 * is redrawn on a terminal, and elsewhere as a line now and then. A thread of its own looks at the
 * clock, so a short statement wakes nobody and sends no message.
 * Only the session's thread calls these. Each allows NULL for a display that is turned off. */
#pragma once
#include "coordinator/session/session.h"

typedef struct ProgressDisplay ProgressDisplay;

/* A statement is shown once it has taken `delay_ns`; 0 chooses a time that suits standard error. */
MUST_CHECK Status progress_display_open(const Session *session, uint64_t delay_ns,
                                        ProgressDisplay **out, Error *err);
void progress_display_close(ProgressDisplay *display);

void progress_display_begin(ProgressDisplay *display, uint64_t started_ns);
/* Takes the bar away. Nothing more is shown for this statement. */
void progress_display_end(ProgressDisplay *display);
/* Before results are written: ends it if the two could meet on one screen or in one file. */
void progress_display_make_way(ProgressDisplay *display);
