#include "coordinator/explain/predicates.h"

#include "common/expressions/walk.h"
#include "common/object_name.h"
#include "common/types/utf8.h"
#include "coordinator/px/plan_nodes.h"

#include <inttypes.h>

const char *plan_display_name(const Plan *plan, const char *name)
{
    const Text upper = utf8_upper(plan->arena, text_of(object_own_name(name)));
    return arena_string(plan->arena, upper.bytes, upper.length);
}

ColumnLabels column_labels(const Plan *plan)
{
    ColumnLabels labels = {plan, ARENA_ZEROED(plan->arena, const char *, plan->columns.count)};
    const PlanNodeList nodes = plan_nodes(plan);
    FOR_EACH (node, &nodes) {
        const ScanNode *scan = &(*node)->scan;
        if ((*node)->kind == PLAN_SCAN)
            FOR_EACH (column, &scan->columns)
                labels.tables[*column] = scan->alias != NULL ? scan->alias : scan->table_name;
    }
    return labels;
}

static void print_column(void *context, ColumnId column, Buffer *out)
{
    const ColumnLabels *labels = context;
    const char *name = labels->plan->columns.items[column].name;
    if (labels->tables[column] != NULL)
        buffer_format(out, "%s.", plan_display_name(labels->plan, labels->tables[column]));
    if (name != NULL)
        buffer_append_string(out, plan_display_name(labels->plan, name));
    else
        buffer_format(out, "COLUMN_%u", column);
}

static void append_predicate(ColumnLabels *labels, const char *role, const ExprList *terms,
                             NameList *predicates)
{
    if (terms->count == 0)
        return;
    const Expr all = {.kind = EXPR_AND, .type = type_of(TYPE_BOOLEAN), .arguments = *terms};
    Buffer text = {0};
    expr_print(terms->count == 1 ? terms->items[0] : &all, print_column, labels, &text);
    Arena *arena = labels->plan->arena;
    LIST_APPEND(arena, predicates, arena_format(arena, "%s(%s)", role, buffer_string(&text)));
    buffer_destroy(&text);
}

static ExprList key_comparisons(Arena *arena, const JoinNode *join)
{
    ExprList comparisons = {0};
    FOR_EACH (key, &join->keys) {
        Expr *comparison = ARENA_NEW(arena, Expr);
        *comparison = (Expr){.kind = EXPR_COMPARE,
                             .type = type_of(TYPE_BOOLEAN),
                             .comparison = key->nulls_match ? COMPARE_NOT_DISTINCT : COMPARE_EQUAL};
        LIST_APPEND(arena, &comparison->arguments, key->sides[join->build_input]);
        LIST_APPEND(arena, &comparison->arguments, key->sides[1 - join->build_input]);
        LIST_APPEND(arena, &comparisons, comparison);
    }
    return comparisons;
}

static void append_window(Arena *arena, LimitNode window, NameList *predicates)
{
    if (window.offset > 0)
        LIST_APPEND(arena, predicates, arena_format(arena, "offset(%" PRIu64 ")", window.offset));
    if (window.limit != NO_LIMIT)
        LIST_APPEND(arena, predicates, arena_format(arena, "limit(%" PRIu64 ")", window.limit));
}

NameList node_predicates(ColumnLabels *labels, const PlanNode *node)
{
    Arena *arena = labels->plan->arena;
    NameList predicates = {0};
    if (node->kind == PLAN_JOIN) {
        const ExprList comparisons = key_comparisons(arena, &node->join);
        append_predicate(labels, "access", &comparisons, &predicates);
    }
    append_predicate(labels, "filter", &node->conditions, &predicates);
    if (node->kind == PLAN_SORT || node->kind == PLAN_LIMIT)
        append_window(arena, node->kind == PLAN_SORT ? node->sort.window : node->limit,
                      &predicates);
    return predicates;
}
