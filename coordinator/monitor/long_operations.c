#include "coordinator/monitor/long_operations.h"

#include "common/object_name.h"
#include "common/types/utf8.h"
#include "coordinator/monitor/observation.h"
#include "proto/csv_input.h"

enum { NS_PER_MICROSECOND = 1000, LEAST_PACE_NS = 200000000 };

typedef struct OperationKind {
    const char *name, *activity;
    WorkUnit unit;
} OperationKind;

static const OperationKind kinds[PLAN_KIND_COUNT] = {
    [PLAN_SCAN] = {"Table Scan", "reading", WORK_ROWS},
    [PLAN_CSV] = {"CSV Scan", "reading", WORK_BYTES},
    [PLAN_SERIES] = {"Series", "generating rows", WORK_ROWS},
    [PLAN_AGGREGATE] = {"Group Merge", "merging groups", WORK_PARTITIONS},
    [PLAN_SORT] = {"Sort Output", "sorting", WORK_ROWS},
    [PLAN_WINDOW] = {"Window", "computing windows", WORK_ROWS},
    [PLAN_SEND] = {"Range Send", "distributing rows", WORK_ROWS},
};

typedef struct Lister {
    Arena *arena;
    OperationOwner owner;
    ServerStatisticsList threads;
    int64_t started_at_us; /* these two are of the run */
    uint64_t elapsed_ns;
    LongOperationList operations;
} Lister;

/* One step over all threads. */
typedef struct StepSum {
    uint64_t done, total;
    uint64_t first_began_ns, last_ended_ns;
    bool has_started, has_ended;
} StepSum;

static StepSum sum_step(const Lister *lister, const PlanNode *node)
{
    StepSum sum = {.first_began_ns = UINT64_MAX};
    bool is_running = false;
    FOR_EACH (thread, &lister->threads) {
        if (node->id >= thread->node_count || thread->progress[node->id].starts == 0)
            continue;
        const StepProgress *part = &thread->progress[node->id];
        sum.has_started = true;
        sum.done += part->work_done;
        sum.total += part->work_total;
        if (part->began_ns != 0)
            sum.first_began_ns = MIN(sum.first_began_ns, part->began_ns);
        sum.last_ended_ns = MAX(sum.last_ended_ns, part->ended_ns);
        is_running |= part->ended_ns == 0;
    }
    sum.has_ended = sum.has_started && !is_running;
    return sum;
}

static bool can_dwell(const PlanNode *node)
{
    if (node->kind == PLAN_AGGREGATE)
        return node->aggregate.keys.count > 0;
    if (node->kind == PLAN_WINDOW)
        return !node->window.is_partial;
    if (node->kind == PLAN_SEND)
        return plan_sends_by_range(node);
    return kinds[node->kind].name != NULL;
}

static const char *target_of(Arena *arena, const PlanNode *node)
{
    if (node->kind == PLAN_SCAN) {
        const Text name = text_of(object_own_name(node->scan.table_name));
        const Text shown = node->scan.external != NULL ? name : utf8_upper(arena, name);
        return arena_string(arena, shown.bytes, shown.length);
    }
    if (node->kind != PLAN_CSV)
        return NULL;
    const CsvFileList *files = &node->csv.input->files;
    if (files->count == 1)
        return arena_format(arena, "%s", basename(files->items[0].source.path));
    return arena_format(arena, "%zu files", files->count);
}

static void add_operation(Lister *lister, const PlanNode *node)
{
    const OperationKind *kind = &kinds[node->kind];
    const StepSum sum = sum_step(lister, node);
    const uint64_t end_ns = sum.has_ended ? sum.last_ended_ns : lister->elapsed_ns;
    const uint64_t began_ns = MIN(sum.first_began_ns, end_ns);
    const bool has_input =
        node->inputs.count == 0 || sum_step(lister, node->inputs.items[0]).has_ended;
    LIST_APPEND(lister->arena, &lister->operations,
                (LongOperation){.owner = lister->owner,
                                .name = kind->name,
                                .activity = kind->activity,
                                .target = target_of(lister->arena, node),
                                .unit = kind->unit,
                                .done = MIN(sum.done, sum.total),
                                .total = sum.total,
                                .started_at_us = lister->started_at_us +
                                                 (int64_t)(began_ns / NS_PER_MICROSECOND),
                                .elapsed_ns = end_ns - began_ns,
                                .is_reached = sum.has_started && has_input,
                                .has_ended = sum.has_ended});
}

static void add_subtree(Lister *lister, const PlanNode *node)
{
    /* Nobody knows how often a recursion will run its step. */
    const size_t input_count = node->kind == PLAN_RECURSION ? 1 : node->inputs.count;
    for (size_t turn = 0; turn < input_count; turn++)
        add_subtree(lister, plan_input_in_turn(node, turn));
    if (can_dwell(node))
        add_operation(lister, node);
}

static OperationOwner owner_of(Arena *arena, const SessionMonitor *session)
{
    return (OperationOwner){.session_id = session->session->id,
                            .serial = session->session->serial,
                            .sql_id = session->statement.sql_id,
                            .key = session->statement.key,
                            .started_at_us = session->statement.started_at_us,
                            .user = arena_format(arena, "%s", session->session->identity.user)};
}

static int64_t time_of_day_us(const StatementRecord *statement, uint64_t moment_ns)
{
    return statement->started_at_us +
           (int64_t)((moment_ns - statement->started_ns) / NS_PER_MICROSECOND);
}

LongOperationList long_operations_running(Arena *arena, const SessionMonitor *session,
                                          const NodeStateList *nodes, uint64_t now_ns)
{
    const WatchedRun *run = session->run;
    if (run == NULL || !session->is_active)
        return (LongOperationList){0};
    Lister lister = {.arena = arena,
                     .owner = owner_of(arena, session),
                     .threads =
                         threads_at_work(arena, nodes, run->statement_id, &run->ended_threads),
                     .started_at_us = time_of_day_us(&session->statement, run->started_ns),
                     .elapsed_ns = now_ns - run->started_ns};
    LIST_EXTEND(arena, &lister.threads, &run->ended_threads);
    FOR_EACH (shared, &run->plan->shared)
        add_subtree(&lister, *shared);
    add_subtree(&lister, run->plan->root);
    return lister.operations;
}

LongOperation long_operation_queued(Arena *arena, const SessionMonitor *session, size_t place,
                                    uint64_t now_ns)
{
    const StatementRecord *statement = &session->statement;
    const uint64_t waited_ns = statement->queued_ns + (now_ns - session->wait_started_ns);
    return (LongOperation){.owner = owner_of(arena, session),
                           .name = "Statement Queue",
                           .activity = "queued",
                           .unit = WORK_STATEMENTS,
                           .total = place,
                           .started_at_us = time_of_day_us(statement, now_ns - waited_ns),
                           .elapsed_ns = waited_ns,
                           .is_reached = true};
}

bool long_operation_time_left(const LongOperation *operation, uint64_t *out_ns)
{
    static const double most_ns = 1e19;
    *out_ns = 0;
    if (operation->has_ended)
        return true;
    if (operation->done == 0 || operation->elapsed_ns < LEAST_PACE_NS)
        return false;
    const double left_ns = (double)operation->elapsed_ns *
                           (double)(operation->total - operation->done) / (double)operation->done;
    *out_ns = (uint64_t)MIN(left_ns, most_ns);
    return left_ns < most_ns;
}

static void keep_operation(EndedOperations *ended, LongOperation operation)
{
    const size_t place = ended->added_count++ % MOST_ENDED_OPERATIONS;
    KeptOperation *kept = &ended->ring[place];
    kept->texts.length = 0;
    buffer_append(&kept->texts, operation.owner.user, strlen(operation.owner.user) + 1);
    const size_t target_offset = kept->texts.length;
    if (operation.target != NULL) {
        buffer_append(&kept->texts, operation.target, strlen(operation.target) + 1);
        operation.target = kept->texts.bytes + target_offset;
    }
    operation.owner.user = kept->texts.bytes;
    operation.has_ended = true;
    kept->operation = operation;
}

void ended_operations_add(EndedOperations *ended, const SessionMonitor *session, uint64_t now_ns)
{
    Arena arena = {0};
    const LongOperationList operations =
        long_operations_running(&arena, session, &(NodeStateList){0}, now_ns);
    FOR_EACH (operation, &operations)
        if (long_operation_is_long(operation))
            keep_operation(ended, *operation);
    arena_destroy(&arena);
}

LongOperationList ended_operations_list(const EndedOperations *ended, Arena *arena)
{
    LongOperationList list = {0};
    const size_t count = MIN(ended->added_count, (size_t)MOST_ENDED_OPERATIONS);
    for (size_t number = ended->added_count - count; number < ended->added_count; number++)
        LIST_APPEND(arena, &list, ended->ring[number % MOST_ENDED_OPERATIONS].operation);
    return list;
}

void ended_operations_destroy(EndedOperations *ended)
{
    for (size_t place = 0; place < MOST_ENDED_OPERATIONS; place++)
        buffer_destroy(&ended->ring[place].texts);
}
