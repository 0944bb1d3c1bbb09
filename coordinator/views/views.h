/* views.h: the system views. A view's rows are made when a statement that reads it is bound. */
#pragma once
#include "coordinator/bind/binder.h"
#include "coordinator/px/dispatch.h"
#include "coordinator/settings.h"

/* What the views show to one session. */
typedef struct ViewSources {
    const ClusterWorkerList *workers;
    const Settings *settings;
    const QueueStatisticsList *queues; /* of its last parallel statement */
} ViewSources;

/* Fills the zeroed *out from the arena, or returns false if there is no such view. */
bool view_expand(const ViewSources *sources, Arena *arena, const char *name, ViewRows *out);
