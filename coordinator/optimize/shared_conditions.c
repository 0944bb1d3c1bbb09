/* shared_conditions.c: where every reader of a shared subplan compares one column with constants,
 * the subplan needs only the rows that some reader accepts. */
#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"

typedef struct Reader {
    const PlanNode *scan;
    const PlanNode *parent;
} Reader;
typedef LIST(Reader) ReaderList;

/* `readers` has a list per subplan. */
static void find_readers(Arena *arena, const PlanNode *node, ReaderList *readers)
{
    FOR_EACH (input, &node->inputs) {
        if ((*input)->kind == PLAN_SHARED_SCAN)
            LIST_APPEND(arena, &readers[(*input)->shared_scan.index], (Reader){*input, node});
        find_readers(arena, *input, readers);
    }
}

/* What the reader demands of one of the subplan's columns: TRUE if nothing. */
static const Expr *demand_on(Plan *plan, const Reader *reader, ColumnId source)
{
    if (reader->parent->kind != PLAN_FILTER)
        return expr_boolean(plan->arena, true);
    ExprList demands = {0};
    FOR_EACH (condition, &reader->parent->conditions) {
        if (!is_constant_comparison(*condition))
            continue;
        const ColumnId column = (*condition)->arguments.items[0]->column;
        const size_t position = column_position(&reader->scan->outputs, column);
        if (reader->scan->shared_scan.sources.items[position] == source)
            LIST_APPEND(plan->arena, &demands,
                        expr_replace_column(plan->arena, *condition, column,
                                            plan_column_expr(plan, source)));
    }
    return expr_connect(plan->arena, EXPR_AND, &demands);
}

static void restrict_to_demands(Optimizer *optimizer, PlanNode *shared, const ReaderList *readers)
{
    Arena *arena = optimizer->arena;
    ExprList conditions = {0};
    FOR_EACH (source, &shared->outputs) {
        ExprList demands = {0};
        FOR_EACH (reader, readers)
            LIST_APPEND(arena, &demands, demand_on(optimizer->plan, reader, *source));
        expr_split_conjuncts(arena, expr_connect(arena, EXPR_OR, &demands), &conditions);
    }
    if (conditions.count > 0)
        shared->inputs.items[0] = push_conditions(optimizer, shared->inputs.items[0], conditions);
}

void restrict_shared_plans(Optimizer *optimizer)
{
    Plan *plan = optimizer->plan;
    ReaderList *readers = ARENA_ZEROED(plan->arena, ReaderList, plan->shared.count);
    find_readers(plan->arena, plan->root, readers);
    for (size_t index = plan->shared.count; index-- > 0;) {
        restrict_to_demands(optimizer, plan->shared.items[index], &readers[index]);
        find_readers(plan->arena, plan->shared.items[index], readers);
    }
}
