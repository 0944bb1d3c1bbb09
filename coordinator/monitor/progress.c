#include "coordinator/monitor/progress.h"

#include "common/descriptors.h"
#include "proto/export_node.h"

/* From 1, or 0 if it is not queued. */
static size_t place_in_queue(const Observation *seen, const Session *session)
{
    for (size_t index = 0; index < seen->waiters.count; index++)
        if (seen->waiters.items[index] == session->id && wait_is_for_queue(session->monitor->event))
            return index + 1;
    return 0;
}

static LongOperationList operations_of(const Observation *seen, const Session *session)
{
    return long_operations_running(seen->arena, session->monitor, &seen->nodes, seen->now_ns);
}

static void find_operation(const LongOperationList *operations, StatementProgress *out)
{
    size_t index = 0;
    while (index < operations->count && operations->items[index].has_ended)
        index++;
    if (index == operations->count || !operations->items[index].is_reached)
        return;
    out->operation = &operations->items[index];
    out->step = index + 1;
    out->step_count = operations->count;
}

/* NULL if it exports nothing. */
static const char *export_path(Arena *arena, const WatchedRun *run)
{
    const PlanNode *node = run != NULL ? run->plan->root : NULL;
    for (; node != NULL; node = node->inputs.count > 0 ? node->inputs.items[0] : NULL)
        if (node->kind == PLAN_EXPORT)
            return arena_format(arena, "%s", node->export->path);
    return NULL;
}

Status progress_of_session(const Session *session, Arena *arena, StatementProgress *out, Error *err)
{
    Observation seen;
    TRY(observation_begin(session, arena, &seen, err));
    *out = (StatementProgress){.queue_place = place_in_queue(&seen, session),
                               .queue_length = seen.waiters.count};
    const LongOperationList operations = operations_of(&seen, session);
    const char *path = export_path(arena, session->monitor->run);
    observation_end(&seen);
    find_operation(&operations, out);
    out->writes_to_stream = path != NULL && path_is_stream(path);
    return STATUS_OK;
}

LongOperationList progress_of_all(const Observation *seen)
{
    LongOperationList all = ended_operations_list(&seen->monitor->ended_operations, seen->arena);
    for (const Session *session = seen->sessions; session != NULL; session = session->next) {
        const size_t place = place_in_queue(seen, session);
        if (place > 0)
            LIST_APPEND(seen->arena, &all,
                        long_operation_queued(seen->arena, session->monitor, place, seen->now_ns));
        const LongOperationList operations = operations_of(seen, session);
        FOR_EACH (operation, &operations)
            if (long_operation_is_long(operation))
                LIST_APPEND(seen->arena, &all, *operation);
    }
    return all;
}
