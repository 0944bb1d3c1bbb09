#include "coordinator/explain/steps.h"

#include "coordinator/explain/index_steps.h"
#include "coordinator/explain/partition_steps.h"
#include "coordinator/explain/predicates.h"
#include "coordinator/px/plan_nodes.h"
#include "proto/csv_input.h"
#include "proto/export_node.h"
#include "proto/join_bounds.h"
#include "proto/steps/step.h"

typedef struct FilterLabel {
    const char *name;
    bool is_top_n, prunes_partitions;
} FilterLabel;

typedef struct StepWriter {
    const Plan *plan;
    bool creates_table;
    ColumnLabels columns;
    FilterLabel *filters; /* by filter id */
    StepList steps;
} StepWriter;

/* Where the next line goes, and the DFO that it belongs to. */
typedef struct Position {
    size_t depth;
    const char *queue;
    Placement placement;
    bool is_in_partitions; /* below an iterator over them */
} Position;

typedef struct SendName {
    const char *operation, *label;
} SendName;

static const SendName sends[] = {
    [DISTRIBUTE_HASH] = {"PX SEND HASH", "HASH"},
    [DISTRIBUTE_BROADCAST] = {"PX SEND BROADCAST", "BROADCAST"},
    [DISTRIBUTE_ROUND_ROBIN] = {"PX SEND ROUND-ROBIN", "RND-ROBIN"},
    [DISTRIBUTE_RANGE] = {"PX SEND RANGE", "RANGE"},
    [DISTRIBUTE_PARTITION] = {"PX SEND PARTITION (KEY)", "PART (KEY)"},
    [DISTRIBUTE_SINGLE_WORKER] = {"PX SEND 1 WORKER", "1 WORKER"},
    [DISTRIBUTE_QC_RANDOM] = {"PX SEND QC (RANDOM)", "QC (RAND)"},
    [DISTRIBUTE_QC_ORDER] = {"PX SEND QC (ORDER)", "QC (ORDER)"},
};

static SendName name_send(const SendNode *send)
{
    if (send->adaptation.is_hinted)
        return (SendName){"PX SEND HYBRID HASH (SKEW)", "HYBRID HASH"};
    if (send->adaptation.broadcast_rows > 0)
        return (SendName){"PX SEND HYBRID HASH", "HYBRID HASH"};
    return send->is_by_address ? (SendName){"PX SEND HASH (BLOCK ADDRESS)", "HASH (BLOCK"}
                               : sends[send->distribution];
}

static bool is_parallel(const Position *position)
{
    return position->placement.team != TEAM_COORDINATOR;
}

/* Filters are numbered in the order that the table shows their sources. */
static FilterLabel *label_filters(const Plan *plan)
{
    FilterLabel *labels = ARENA_ZEROED(plan->arena, FilterLabel, plan->filter_count + 1);
    unsigned count = 0;
    const PlanNodeList nodes = plan_nodes(plan);
    FOR_EACH (node, &nodes) {
        if ((*node)->kind == PLAN_SORT && (*node)->sort.filter_id != 0)
            labels[(*node)->sort.filter_id] =
                (FilterLabel){arena_format(plan->arena, ":TN%04u", count++), .is_top_n = true};
        const FilterUse *pruning = partition_pruning_use(plan, *node);
        if (pruning != NULL)
            labels[pruning->filter_id].prunes_partitions = true;
        if ((*node)->kind != PLAN_JOIN)
            continue;
        FOR_EACH (key, &(*node)->join.keys)
            if (key->filter_id != 0)
                labels[key->filter_id].name = arena_format(plan->arena, ":BF%04u", count++);
    }
    return labels;
}

static const char *join_method(const Plan *plan, const PlanNode *node)
{
    if (plan_scan_is_driven(plan_input_in_turn(node, 1)))
        return "NESTED LOOPS";
    if (node->join.keys.count > 0)
        return node->join.is_merge ? "MERGE JOIN" : "HASH JOIN";
    if (join_bounds(plan->arena, node).count > 0)
        return "RANGE JOIN";
    return node->join.kind == JOIN_INNER && node->conditions.count == 0 ? "MERGE JOIN CARTESIAN"
                                                                        : "NESTED LOOPS";
}

static const char *sort_operation(const SortNode *sort)
{
    if (sort->is_for_index)
        return "SORT CREATE INDEX";
    if (sort->is_for_join)
        return "SORT JOIN";
    return sort->window.limit == NO_LIMIT ? "SORT ORDER BY" : "SORT ORDER BY STOPKEY";
}

static const char *window_operation(const WindowNode *window)
{
    if (window->is_partial)
        return "WINDOW CHILD PUSHED RANK";
    return window->keys.count > 0 ? "WINDOW SORT" : "WINDOW BUFFER";
}

static const char *join_operation(const Plan *plan, const PlanNode *node)
{
    const JoinNode *join = &node->join;
    static const char *const kinds[] = {
        [JOIN_INNER] = "",         [JOIN_LEFT] = " OUTER", [JOIN_FULL] = " FULL OUTER",
        [JOIN_SEMI] = " SEMI",     [JOIN_ANTI] = " ANTI",  [JOIN_MARK] = " MARK",
        [JOIN_SINGLE] = " SINGLE",
    };
    const bool has_sides = join->kind != JOIN_INNER && join->kind != JOIN_FULL;
    return arena_format(plan->arena, "%s%s%s", join_method(plan, node),
                        has_sides && join->build_input == 1 ? " RIGHT" : "", kinds[join->kind]);
}

static const char *aggregate_operation(const AggregateNode *aggregate)
{
    if (aggregate->keys.count == 0)
        return "SORT AGGREGATE";
    return aggregate->aggregates.count == 0 ? "HASH UNIQUE" : "HASH GROUP BY";
}

static const char *load_operation(const StepWriter *writer, const LoadNode *load)
{
    static const char *const verbs[] = {
        [VERB_UPDATE] = "UPDATE", [VERB_DELETE] = "DELETE", [VERB_MERGE] = "MERGE"};
    if (load->index_id != 0)
        return load->is_unique ? "INDEX BUILD UNIQUE" : "INDEX BUILD NON UNIQUE";
    if (load->change != NULL)
        return verbs[load->change->verb];
    return writer->creates_table ? "LOAD AS SELECT NEW" : "LOAD AS SELECT";
}

static const char *operation_of(const StepWriter *writer, const PlanNode *node,
                                const Position *position)
{
    switch (node->kind) {
    case PLAN_SCAN:
        return scan_operation(writer->plan->arena, node);
    case PLAN_VALUES:
        return node->values.name != NULL ? "FIXED TABLE FULL" : "VALUES SCAN";
    case PLAN_JOIN:
        return join_operation(writer->plan, node);
    case PLAN_AGGREGATE:
        return aggregate_operation(&node->aggregate);
    case PLAN_RECURSION:
        return node->union_all.is_distinct ? "UNION (RECURSIVE WITH)"
                                           : "UNION ALL (RECURSIVE WITH)";
    case PLAN_SORT:
        return sort_operation(&node->sort);
    case PLAN_WINDOW:
        return window_operation(&node->window);
    case PLAN_LOAD:
        return load_operation(writer, &node->load);
    case PLAN_SEND:
        return name_send(&node->send).operation;
    case PLAN_RECEIVE:
        return is_parallel(position) ? "PX RECEIVE" : "PX COORDINATOR";
    default:
        return step_kind(node)->operation;
    }
}

static const char *shared_name(const Plan *plan, size_t index)
{
    return arena_format(plan->arena, "SYS_TEMP_%zu", index);
}

static const char *csv_name(const Plan *plan, const CsvNode *csv)
{
    const CsvFileList *files = &csv->input->files;
    if (files->count != 1)
        return arena_format(plan->arena, "%zu files", files->count);
    return basename(files->items[0].source.name);
}

static const char *name_of(const StepWriter *writer, const PlanNode *node)
{
    const Plan *plan = writer->plan;
    switch (node->kind) {
    case PLAN_SCAN:
        return plan_display_name(plan, node->scan.table_name);
    case PLAN_VALUES:
        return node->values.name != NULL ? plan_display_name(plan, node->values.name) : "";
    case PLAN_CSV:
        return csv_name(plan, &node->csv);
    case PLAN_SHARED_SCAN:
        return shared_name(plan, node->shared_scan.index);
    case PLAN_SORT:
        return node->sort.filter_id != 0 ? writer->filters[node->sort.filter_id].name : "";
    case PLAN_LOAD:
        return plan_display_name(plan, node->load.table_name);
    case PLAN_EXPORT:
        return basename(node->export->name);
    case PLAN_SEND:
        return arena_format(plan->arena, ":TQ1%04u", node->send.queue_id);
    default:
        return "";
    }
}

/* Adds a line, and moves the position below it. The result is valid until the next line. */
static Step *add_step(StepWriter *writer, Position *position, const PlanNode *node,
                      const char *operation, const char *name)
{
    LIST_APPEND(writer->plan->arena, &writer->steps,
                (Step){.depth = position->depth++,
                       .operation = operation,
                       .name = name,
                       .queue = position->queue,
                       .in_out = !is_parallel(position)                 ? ""
                                 : position->placement.is_single_server ? "SCWP"
                                                                        : "PCWP",
                       .distribution = "",
                       .partition_start = "",
                       .partition_stop = "",
                       .node = node});
    return &writer->steps.items[writer->steps.count - 1];
}

static PartitionStep partitions_of(const StepWriter *writer, const PlanNode *node)
{
    if (node->kind != PLAN_SCAN || node->scan.partitions.scheme == NULL)
        return (PartitionStep){.start = "", .stop = ""};
    const FilterUse *use = partition_pruning_use(writer->plan, node);
    return partition_step(writer->plan, node,
                          use != NULL ? writer->filters[use->filter_id].name : NULL);
}

static Step *show_partitions(Step *step, PartitionStep partitions)
{
    step->partition_start = partitions.start;
    step->partition_stop = partitions.stop;
    return step;
}

/* One iterator stands above all the steps that work on whole partitions together. */
static void add_partition_granules(StepWriter *writer, Position *position, const PlanNode *node)
{
    const PlanNode *scan = node->is_partition_wise && !position->is_in_partitions
                               ? partition_wise_first_scan(node)
                               : NULL;
    if (scan == NULL)
        return;
    const PartitionStep partitions = partitions_of(writer, scan);
    const char *operation = arena_format(writer->plan->arena, "PX %s", partitions.iterator);
    show_partitions(add_step(writer, position, node, operation, ""), partitions)->in_out = "PCWC";
    position->is_in_partitions = true;
}

static void add_source_steps(StepWriter *writer, Position *position, const PlanNode *node)
{
    FOR_EACH (use, &node->filter_uses) {
        const FilterLabel *filter = &writer->filters[use->filter_id];
        add_step(writer, position, node,
                 filter->is_top_n ? "STOPKEY FILTER USE" : "JOIN FILTER USE", filter->name);
    }
    add_partition_granules(writer, position, node);
    if (node->inputs.count > 0 || position->is_in_partitions || plan_scan_is_driven(node))
        return;
    const PartitionStep partitions = partitions_of(writer, node);
    if (is_parallel(position) && position->placement.is_single_server)
        add_step(writer, position, node, "PX SELECTOR", "")->in_out = "SCWC";
    if (is_parallel(position) && !position->placement.is_single_server)
        show_partitions(add_step(writer, position, node, "PX BLOCK ITERATOR", ""), partitions)
            ->in_out = "PCWC";
    else if (partitions.iterator != NULL)
        show_partitions(add_step(writer, position, node, partitions.iterator, ""), partitions);
}

static void add_filter_creations(StepWriter *writer, Position *position, const PlanNode *join)
{
    FOR_EACH (key, &join->join.keys)
        if (key->filter_id != 0)
            add_step(writer, position, plan_input_in_turn(join, 0),
                     writer->filters[key->filter_id].prunes_partitions ? "PART JOIN FILTER CREATE"
                                                                       : "JOIN FILTER CREATE",
                     writer->filters[key->filter_id].name);
}

static void add_index_step(StepWriter *writer, Position position, const PlanNode *scan)
{
    const IndexAccess *access = scan->scan.access;
    Step *step = add_step(writer, &position, scan, index_access_operation(access),
                          plan_display_name(writer->plan, access->name));
    if (access->is_local)
        show_partitions(step, partitions_of(writer, scan));
}

static void add_subtree(StepWriter *writer, Position position, const PlanNode *node)
{
    if (node->kind == PLAN_PROJECT && !writer->plan->options.is_timed) {
        add_subtree(writer, position, node->inputs.items[0]);
        return;
    }
    const bool has_parallel_parent = is_parallel(&position);
    if (node->kind == PLAN_SEND) {
        position.placement = node->send.placement;
        position.queue = is_parallel(&position)
                             ? arena_format(writer->plan->arena, "Q1,%02u", node->send.queue_id)
                             : "";
    }
    add_source_steps(writer, &position, node);
    Step *step = add_step(writer, &position, node, operation_of(writer, node, &position),
                          name_of(writer, node));
    step->is_operator = true;
    show_partitions(step, partitions_of(writer, node));
    step->predicates = node_predicates(&writer->columns, node);
    if (node->kind == PLAN_SEND) {
        step->in_out = node->send.placement.is_single_server ? "S->P"
                       : has_parallel_parent                 ? "P->P"
                                                             : "P->S";
        step->distribution = name_send(&node->send).label;
        if (node->send.adaptation.role == PAIR_BUILD && node->send.adaptation.broadcast_rows > 0)
            add_step(writer, &position, node->inputs.items[0], "STATISTICS COLLECTOR", "")->in_out =
                "PCWC";
    }
    if (node->kind == PLAN_SCAN && node->scan.access != NULL)
        add_index_step(writer, position, node);
    for (size_t turn = 0; turn < node->inputs.count; turn++) {
        Position below = position;
        if (node->kind == PLAN_JOIN && turn == 0)
            add_filter_creations(writer, &below, node);
        add_subtree(writer, below, plan_input_in_turn(node, turn));
    }
}

StepList plan_steps(const Plan *plan, const char *statement, bool creates_table)
{
    StepWriter writer = {.plan = plan,
                         .creates_table = creates_table,
                         .columns = column_labels(plan),
                         .filters = label_filters(plan)};
    const PlanNode *top = plan->root->inputs.items[0];
    Position position = {.queue = ""};
    add_step(&writer, &position, top, statement, "");
    if (plan->shared.count > 0)
        add_step(&writer, &position, top, "TEMP TABLE TRANSFORMATION", "");
    for (size_t index = 0; index < plan->shared.count; index++) {
        const PlanNode *shared = plan->shared.items[index];
        const size_t line = writer.steps.count;
        add_subtree(&writer, (Position){position.depth, "", .placement = shared->materialize},
                    shared);
        writer.steps.items[line].name = shared_name(plan, index);
    }
    if (plan->indexed_table != NULL)
        add_step(&writer, &position, top, "INDEX MAINTENANCE",
                 plan_display_name(plan, plan->indexed_table));
    add_subtree(&writer, position, top);
    return writer.steps;
}
