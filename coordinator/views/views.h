/* views.h: the system views, by name. */
#pragma once
#include "coordinator/bind/binder.h"
#include "coordinator/views/view.h"

/* NULL past the last. */
const SystemView *view_at(size_t index);
/* Fills the zeroed *out from the arena, or leaves it without columns if there is no such view.
 * GV$NAME is V$NAME with INST_ID in front. */
MUST_CHECK Status view_expand_named(const char *name, Session *session, Arena *arena, ViewRows *out,
                                    Error *err);
