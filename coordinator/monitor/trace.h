/* trace.h: a session's trace file, which event 10391 and _px_trace write to. */
#pragma once
#include "coordinator/monitor/monitor.h"

/* Writes what the session traces of the statement that is ending, if that has a plan. */
void trace_statement(SessionMonitor *session);
