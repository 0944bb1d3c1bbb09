/* analysis.h: renews the estimates that UPDATE and DELETE leave stale. */
#pragma once
#include "coordinator/session/session_state.h"

/* Stages a new row sample and distinct counts, and the time of analysis. A table that has only been
 * loaded is not read, since loads keep its estimates right. */
MUST_CHECK Status analyze_table(Session *session, Arena *arena, const char *name, Error *err);
