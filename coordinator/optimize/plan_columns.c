#include "coordinator/optimize/plan_columns.h"

#include "common/expressions/column_index.h"
#include "proto/export_node.h"

typedef struct Used {
    ColumnList *columns;
    ColumnIndex index;
} Used;

static void add_column(Used *used, ColumnId column)
{
    if (column_index_find(&used->index, column) == SIZE_MAX)
        LIST_APPEND(used->index.arena, used->columns, column);
}

static void add_expr(Used *used, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        add_column(used, expr->column);
    FOR_EACH (argument, &expr->arguments)
        add_expr(used, *argument);
}

static void add_exprs(Used *used, const ExprList *exprs)
{
    FOR_EACH (expr, exprs)
        add_expr(used, *expr);
}

static void add_assignments(Used *used, const AssignmentList *assignments)
{
    FOR_EACH (assignment, assignments)
        add_expr(used, assignment->expr);
}

static void add_sort_keys(Used *used, const SortKeyList *keys)
{
    FOR_EACH (key, keys)
        add_column(used, key->column);
}

static void add_join(Used *used, const JoinNode *join)
{
    FOR_EACH (key, &join->keys)
        for (size_t side = 0; side < 2; side++)
            add_expr(used, key->sides[side]);
}

static void add_aggregate(Used *used, const AggregateNode *node)
{
    add_assignments(used, &node->keys);
    FOR_EACH (aggregate, &node->aggregates)
        if (aggregate->argument != NULL)
            add_expr(used, aggregate->argument);
}

static void add_union(Used *used, const UnionNode *union_all)
{
    FOR_EACH (sources, &union_all->sources)
        FOR_EACH (source, sources)
            add_column(used, *source);
}

static void add_window(Used *used, const WindowNode *window)
{
    add_sort_keys(used, &window->keys);
    FOR_EACH (call, &window->calls)
        for (size_t role = 0; role < OPERAND_COUNT; role++)
            if (call->operands[role].is_column)
                add_column(used, call->operands[role].column);
}

void plan_node_used_columns(Arena *arena, const PlanNode *node, ColumnList *columns)
{
    Used *used = &(Used){columns, column_index_of(arena, columns)};
    add_exprs(used, &node->conditions);
    FOR_EACH (use, &node->filter_uses)
        add_column(used, use->column);
    switch (node->kind) {
    case PLAN_PROJECT:
        add_assignments(used, &node->project);
        break;
    case PLAN_JOIN:
        add_join(used, &node->join);
        break;
    case PLAN_AGGREGATE:
        add_aggregate(used, &node->aggregate);
        break;
    case PLAN_SORT:
        add_sort_keys(used, &node->sort.keys);
        break;
    case PLAN_WINDOW:
        add_window(used, &node->window);
        break;
    case PLAN_DRAW:
        if (node->draw.has_place)
            add_column(used, node->draw.place);
        break;
    case PLAN_REPEAT:
        add_column(used, node->repeat.count);
        break;
    case PLAN_RECURSION:
    case PLAN_UNION_ALL:
        add_union(used, &node->union_all);
        break;
    case PLAN_EXPORT:
        FOR_EACH (column, &node->export->columns)
            add_column(used, *column);
        break;
    case PLAN_LOAD:
        FOR_EACH (column, &node->load.columns)
            add_column(used, column->source);
        FOR_EACH (check, &node->load.checks)
            add_column(used, check->source);
        if (node->load.change != NULL) {
            add_column(used, node->load.change->deleted_id);
            add_column(used, node->load.change->updated_address);
        }
        break;
    case PLAN_SEND:
        add_exprs(used, &node->send.hash_keys);
        add_sort_keys(used, &node->send.range_keys);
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
    case PLAN_EXPORT:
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
