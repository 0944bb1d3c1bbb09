/* report_file.h: keeps an HTML report of a session's statements up to date, for --report. A thread
 * replaces the file as they run, so even a job that is killed leaves a recent one. */
#pragma once
#include "coordinator/session/session.h"

typedef struct ReportFile ReportFile;

/* On the session's thread, before its first statement. Fails if the file cannot be written. */
MUST_CHECK Status report_file_open(Session *session, const char *path, ReportFile **out,
                                   Error *err);
/* Writes it for the last time, and frees it either way. */
MUST_CHECK Status report_file_close(ReportFile *report, Error *err);
