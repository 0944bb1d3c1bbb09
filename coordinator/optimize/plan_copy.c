#include "coordinator/optimize/plan_copy.h"

#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/plan_columns.h"
#include "proto/export_node.h"

/* Gives a list that was copied by assignment items of its own. */
#define UNSHARE(arena, list)                                                                \
    __extension__({                                                                         \
        if ((list)->count > 0)                                                              \
            (list)->items = arena_copy(arena, (list)->items,                                \
                                       (list)->count * sizeof(__typeof__(*(list)->items))); \
        else                                                                                \
            (list)->items = NULL;                                                           \
        (void)((list)->capacity = (list)->count);                                           \
    })

typedef struct Mapping {
    Plan *plan;
    const ColumnMap *map;
} Mapping;

static const Expr *map_reference(void *context, const Expr *expr)
{
    const Mapping *mapping = context;
    if (expr->kind != EXPR_COLUMN)
        return NULL;
    const ColumnId column = column_map_find(mapping->map, expr->column);
    return column == expr->column ? expr : expr_column(mapping->plan->arena, column, expr->type);
}

const Expr *column_map_expr(Plan *plan, const ColumnMap *map, const Expr *expr)
{
    return expr_rewrite(plan->arena, expr, map_reference, &(Mapping){plan, map});
}

ColumnMap column_map_identity(Plan *plan)
{
    const size_t count = plan->columns.count;
    const ColumnMap map = {ARENA_ARRAY(plan->arena, ColumnId, count), count};
    for (size_t column = 0; column < count; column++)
        map.columns[column] = (ColumnId)column;
    return map;
}

static void map_columns(Plan *plan, const ColumnMap *map, ColumnList *columns)
{
    UNSHARE(plan->arena, columns);
    FOR_EACH (column, columns)
        *column = column_map_find(map, *column);
}

static void map_assignments(Plan *plan, const ColumnMap *map, AssignmentList *assignments)
{
    UNSHARE(plan->arena, assignments);
    FOR_EACH (assignment, assignments) {
        assignment->column = column_map_find(map, assignment->column);
        assignment->expr = column_map_expr(plan, map, assignment->expr);
    }
}

static void map_join(Plan *plan, const ColumnMap *map, JoinNode *join)
{
    UNSHARE(plan->arena, &join->keys);
    FOR_EACH (key, &join->keys)
        for (size_t side = 0; side < 2; side++)
            key->sides[side] = column_map_expr(plan, map, key->sides[side]);
    if (join->kind == JOIN_MARK)
        join->mark = column_map_find(map, join->mark);
}

static void map_aggregate(Plan *plan, const ColumnMap *map, AggregateNode *node)
{
    map_assignments(plan, map, &node->keys);
    UNSHARE(plan->arena, &node->aggregates);
    FOR_EACH (aggregate, &node->aggregates) {
        aggregate->column = column_map_find(map, aggregate->column);
        if (aggregate->argument != NULL)
            aggregate->argument = column_map_expr(plan, map, aggregate->argument);
    }
}

static void map_sort_keys(Plan *plan, const ColumnMap *map, SortKeyList *keys)
{
    UNSHARE(plan->arena, keys);
    FOR_EACH (key, keys)
        key->column = column_map_find(map, key->column);
}

static void map_union(Plan *plan, const ColumnMap *map, UnionNode *union_all)
{
    UNSHARE(plan->arena, &union_all->sources);
    FOR_EACH (sources, &union_all->sources)
        map_columns(plan, map, sources);
}

static void map_load(Plan *plan, const ColumnMap *map, LoadNode *load)
{
    UNSHARE(plan->arena, &load->columns);
    FOR_EACH (column, &load->columns)
        column->source = column_map_find(map, column->source);
    UNSHARE(plan->arena, &load->checks);
    FOR_EACH (check, &load->checks)
        check->source = column_map_find(map, check->source);
    if (load->change == NULL)
        return;
    ChangeNode *change = load->change = arena_copy(plan->arena, load->change, sizeof(ChangeNode));
    change->deleted_id = column_map_find(map, change->deleted_id);
    change->scanned_key = column_map_find(map, change->scanned_key);
    change->updated_address = column_map_find(map, change->updated_address);
}

static void map_window(Plan *plan, const ColumnMap *map, WindowNode *window)
{
    map_sort_keys(plan, map, &window->keys);
    UNSHARE(plan->arena, &window->calls);
    FOR_EACH (call, &window->calls) {
        call->column = column_map_find(map, call->column);
        for (size_t role = 0; role < OPERAND_COUNT; role++)
            if (call->operands[role].is_column)
                call->operands[role].column = column_map_find(map, call->operands[role].column);
    }
}

static void map_details(Plan *plan, const ColumnMap *map, PlanNode *node)
{
    switch (node->kind) {
    case PLAN_SCAN:
        map_columns(plan, map, &node->scan.columns);
        UNSHARE(plan->arena, &node->scan.ordinals);
        break;
    case PLAN_VALUES:
        map_columns(plan, map, &node->values.columns);
        break;
    case PLAN_SERIES:
        node->series.column = column_map_find(map, node->series.column);
        break;
    case PLAN_CSV:
        map_columns(plan, map, &node->csv.columns);
        break;
    case PLAN_SHARED_SCAN:
        map_columns(plan, map, &node->shared_scan.sources);
        break;
    case PLAN_PROJECT:
        map_assignments(plan, map, &node->project);
        break;
    case PLAN_JOIN:
        map_join(plan, map, &node->join);
        break;
    case PLAN_AGGREGATE:
        map_aggregate(plan, map, &node->aggregate);
        break;
    case PLAN_SORT:
        map_sort_keys(plan, map, &node->sort.keys);
        break;
    case PLAN_WINDOW:
        map_window(plan, map, &node->window);
        break;
    case PLAN_REPEAT:
        node->repeat.count = column_map_find(map, node->repeat.count);
        node->repeat.index = column_map_find(map, node->repeat.index);
        break;
    case PLAN_DRAW:
        node->draw.number = column_map_find(map, node->draw.number);
        node->draw.place = column_map_find(map, node->draw.place);
        break;
    case PLAN_RECURSION:
    case PLAN_UNION_ALL:
        map_union(plan, map, &node->union_all);
        break;
    case PLAN_EXPORT:
        node->export = arena_copy(plan->arena, node->export, sizeof(ExportNode));
        map_columns(plan, map, &node->export->columns);
        break;
    case PLAN_LOAD:
        map_load(plan, map, &node->load);
        break;
    default:
        break;
    }
}

void column_map_node(Plan *plan, const ColumnMap *map, PlanNode *node)
{
    assert(node->filter_uses.count == 0 && node->kind != PLAN_SEND);
    map_columns(plan, map, &node->outputs);
    UNSHARE(plan->arena, &node->conditions);
    FOR_EACH (condition, &node->conditions)
        *condition = column_map_expr(plan, map, *condition);
    map_details(plan, map, node);
}

static PlanNode *copy_node(Plan *plan, const PlanNode *node, ColumnMap *map)
{
    PlanNode *copy = arena_copy(plan->arena, node, sizeof *node);
    copy->inputs = (PlanNodeList){0};
    FOR_EACH (input, &node->inputs)
        LIST_APPEND(plan->arena, &copy->inputs, copy_node(plan, *input, map));

    ColumnList defined = {0};
    plan_node_defined_columns(plan->arena, node, &defined);
    FOR_EACH (column, &defined) {
        map->columns[*column] = (ColumnId)plan->columns.count;
        LIST_APPEND(plan->arena, &plan->columns, plan->columns.items[*column]);
    }

    column_map_node(plan, map, copy);
    return copy;
}

PlanNode *plan_copy(Plan *plan, const PlanNode *subtree, ColumnMap *map)
{
    *map = column_map_identity(plan);
    return copy_node(plan, subtree, map);
}
