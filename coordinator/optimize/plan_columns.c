#include "coordinator/optimize/plan_columns.h"

#include "common/expressions/walk.h"

static void add_column(Arena *arena, ColumnId column, ColumnList *columns)
{
    if (column_position(columns, column) == SIZE_MAX)
        LIST_APPEND(arena, columns, column);
}

static void add_exprs(Arena *arena, const ExprList *exprs, ColumnList *columns)
{
    FOR_EACH (expr, exprs)
        expr_collect_columns(arena, *expr, columns);
}

static void add_assignments(Arena *arena, const AssignmentList *assignments, ColumnList *columns)
{
    FOR_EACH (assignment, assignments)
        expr_collect_columns(arena, assignment->expr, columns);
}

static void add_sort_keys(Arena *arena, const SortKeyList *keys, ColumnList *columns)
{
    FOR_EACH (key, keys)
        add_column(arena, key->column, columns);
}

static void add_join(Arena *arena, const JoinNode *join, ColumnList *columns)
{
    FOR_EACH (key, &join->keys)
        for (size_t side = 0; side < 2; side++)
            expr_collect_columns(arena, key->sides[side], columns);
}

static void add_aggregate(Arena *arena, const AggregateNode *node, ColumnList *columns)
{
    add_assignments(arena, &node->keys, columns);
    FOR_EACH (aggregate, &node->aggregates)
        if (aggregate->argument != NULL)
            expr_collect_columns(arena, aggregate->argument, columns);
}

static void add_union(Arena *arena, const UnionNode *union_all, ColumnList *columns)
{
    FOR_EACH (sources, &union_all->sources)
        FOR_EACH (source, sources)
            add_column(arena, *source, columns);
}

static void add_window(Arena *arena, const WindowNode *window, ColumnList *columns)
{
    add_sort_keys(arena, &window->keys, columns);
    FOR_EACH (call, &window->calls)
        for (size_t role = 0; role < OPERAND_COUNT; role++)
            if (call->operands[role].is_column)
                add_column(arena, call->operands[role].column, columns);
}

void plan_node_used_columns(Arena *arena, const PlanNode *node, ColumnList *columns)
{
    add_exprs(arena, &node->conditions, columns);
    FOR_EACH (use, &node->filter_uses)
        add_column(arena, use->column, columns);
    switch (node->kind) {
    case PLAN_PROJECT:
        add_assignments(arena, &node->project, columns);
        break;
    case PLAN_JOIN:
        add_join(arena, &node->join, columns);
        break;
    case PLAN_AGGREGATE:
        add_aggregate(arena, &node->aggregate, columns);
        break;
    case PLAN_SORT:
        add_sort_keys(arena, &node->sort.keys, columns);
        break;
    case PLAN_WINDOW:
        add_window(arena, &node->window, columns);
        break;
    case PLAN_DRAW:
        if (node->draw.has_place)
            add_column(arena, node->draw.place, columns);
        break;
    case PLAN_REPEAT:
        add_column(arena, node->repeat.count, columns);
        break;
    case PLAN_RECURSION:
    case PLAN_UNION_ALL:
        add_union(arena, &node->union_all, columns);
        break;
    case PLAN_LOAD:
        FOR_EACH (column, &node->load.columns)
            add_column(arena, column->source, columns);
        if (node->load.change != NULL) {
            add_column(arena, node->load.change->deleted_id, columns);
            add_column(arena, node->load.change->updated_address, columns);
        }
        break;
    case PLAN_SEND:
        add_exprs(arena, &node->send.hash_keys, columns);
        add_sort_keys(arena, &node->send.range_keys, columns);
        break;
    default:
        break;
    }
}

static void append_assigned(Arena *arena, const AssignmentList *assignments, ColumnList *columns)
{
    FOR_EACH (assignment, assignments)
        LIST_APPEND(arena, columns, assignment->column);
}

static void append_all(Arena *arena, const ColumnList *source, ColumnList *columns)
{
    LIST_EXTEND(arena, columns, source);
}

void plan_node_defined_columns(Arena *arena, const PlanNode *node, ColumnList *columns)
{
    switch (node->kind) {
    case PLAN_SCAN:
        append_all(arena, &node->scan.columns, columns);
        break;
    case PLAN_VALUES:
        append_all(arena, &node->values.columns, columns);
        break;
    case PLAN_SERIES:
        LIST_APPEND(arena, columns, node->series.column);
        break;
    case PLAN_CSV:
        append_all(arena, &node->csv.columns, columns);
        break;
    case PLAN_PROJECT:
        append_assigned(arena, &node->project, columns);
        break;
    case PLAN_JOIN:
        if (node->join.kind == JOIN_MARK)
            LIST_APPEND(arena, columns, node->join.mark);
        break;
    case PLAN_AGGREGATE:
        append_assigned(arena, &node->aggregate.keys, columns);
        FOR_EACH (aggregate, &node->aggregate.aggregates)
            LIST_APPEND(arena, columns, aggregate->column);
        break;
    case PLAN_WINDOW:
        FOR_EACH (call, &node->window.calls)
            LIST_APPEND(arena, columns, call->column);
        break;
    case PLAN_REPEAT:
        LIST_APPEND(arena, columns, node->repeat.index);
        break;
    case PLAN_DRAW:
        LIST_APPEND(arena, columns, node->draw.number);
        break;
    case PLAN_RECURSION:
    case PLAN_WORKING_SCAN:
    case PLAN_SHARED_SCAN:
    case PLAN_UNION_ALL:
    case PLAN_LOAD:
        append_all(arena, &node->outputs, columns);
        break;
    default:
        break;
    }
}

/* A recursion around the node at hand. */
typedef struct OpenRecursion {
    ColumnId name;
    const struct OpenRecursion *outer;
} OpenRecursion;

static bool reads_other_rows(const PlanNode *node, const OpenRecursion *open)
{
    if (node->kind == PLAN_WORKING_SCAN) {
        while (open != NULL && open->name != node->shared_scan.index)
            open = open->outer;
        return open == NULL;
    }
    const bool opens = node->kind == PLAN_RECURSION;
    const OpenRecursion own = {opens ? node->union_all.recursion : 0, open};
    FOR_EACH (input, &node->inputs)
        if (reads_other_rows(*input, opens ? &own : open))
            return true;
    return false;
}

bool reads_working_rows(const PlanNode *node)
{
    return reads_other_rows(node, NULL);
}

double estimate_distinct_count(const Plan *plan, const PlanNode *node, ColumnId column)
{
    const double defined = plan->columns.items[column].distinct_count;
    const double count = defined > 0 ? MIN(defined, node->estimated_rows) : node->estimated_rows;
    return MAX(count, 1);
}

double estimate_column_bytes(const Plan *plan, ColumnId column)
{
    enum { USUAL_TEXT_BYTES = 24 };
    const PlanColumn *described = &plan->columns.items[column];
    if (described->stored_bytes > 0)
        return described->stored_bytes;
    return type_class(described->type) == CLASS_TEXT ? USUAL_TEXT_BYTES : sizeof(int64_t);
}
