/* shifted_sums.c: SUM(x + c) is SUM(x) + c * COUNT(x), so sums that differ only in their constants
 * need two aggregates between them. Doubles are left alone, since they would round differently. */
#include "common/expressions/build.h"
#include "common/expressions/function.h"
#include "common/expressions/walk.h"
#include "common/types/type_rules.h"
#include "coordinator/optimize/aggregates/aggregates.h"
#include "coordinator/optimize/hazards.h"
#include "coordinator/optimize/nodes.h"

/* No sum of terms this narrow comes near overflow, however it is arranged. */
enum { MOST_TERM_DIGITS = 22 };

typedef struct ShiftedSum {
    const Expr *term;  /* x; NULL if the aggregate is of another form */
    const Expr *shift; /* c */
    const char *sign;
} ShiftedSum;

static bool is_narrow_number(Type type)
{
    return type_is_exact_number(type) && type.precision <= MOST_TERM_DIGITS;
}

static ShiftedSum read_shifted_sum(Optimizer *optimizer, const Aggregate *aggregate)
{
    const Expr *call = aggregate->argument;
    if (aggregate->kind != AGGREGATE_SUM || call->kind != EXPR_CALL || call->arguments.count != 2 ||
        !is_narrow_number(call->type))
        return (ShiftedSum){0};
    const char *sign = call->function->name;
    const bool adds = strcmp(sign, "+") == 0;
    const size_t term_index = adds && call->arguments.items[0]->kind == EXPR_CONSTANT;
    const Expr *term = call->arguments.items[term_index];
    const Expr *shift = call->arguments.items[1 - term_index];
    if ((!adds && strcmp(sign, "-") != 0) || shift->kind != EXPR_CONSTANT ||
        !is_narrow_number(term->type) || is_hazardous(optimizer, call))
        return (ShiftedSum){0};
    return (ShiftedSum){term, shift, sign};
}

static bool has_sibling(const ShiftedSum *sums, size_t count, const ShiftedSum *sum)
{
    for (const ShiftedSum *other = sums; other < sums + count; other++)
        if (other != sum && other->term != NULL && expr_equal(other->term, sum->term))
            return true;
    return false;
}

static const Expr *add_over(Optimizer *optimizer, AggregateNode *node, AggregateKind kind,
                            const Expr *argument, Type type)
{
    const ColumnId column = plan_add_column(optimizer->plan, NULL, type);
    LIST_APPEND(optimizer->arena, &node->aggregates,
                (Aggregate){kind, column, .argument = argument});
    return plan_column_expr(optimizer->plan, column);
}

AssignmentList factor_shifted_sums(Optimizer *optimizer, AggregateNode *node)
{
    Arena *arena = optimizer->arena;
    const AggregateNode old = *node;
    ShiftedSum *sums = ARENA_ARRAY(arena, ShiftedSum, old.aggregates.count);
    for (size_t index = 0; index < old.aggregates.count; index++)
        sums[index] = read_shifted_sum(optimizer, &old.aggregates.items[index]);

    AssignmentList results = {0};
    memset(&node->aggregates, 0, sizeof node->aggregates);
    for (size_t index = 0; index < old.aggregates.count; index++) {
        const Aggregate *aggregate = &old.aggregates.items[index];
        const ShiftedSum *sum = &sums[index];
        if (sum->term == NULL || !has_sibling(sums, old.aggregates.count, sum)) {
            LIST_APPEND(arena, &node->aggregates, *aggregate);
            continue;
        }
        const Expr *total = add_over(optimizer, node, AGGREGATE_SUM, sum->term,
                                     type_decimal(DECIMAL_MAX_DIGITS, sum->term->type.scale));
        const Expr *count =
            add_over(optimizer, node, AGGREGATE_COUNT, sum->term, type_of(TYPE_BIGINT));
        const Expr *value =
            expr_call(arena, sum->sign, total, expr_call(arena, "*", sum->shift, count));
        const Type type = plan_column_type(optimizer->plan, aggregate->column);
        LIST_APPEND(arena, &results,
                    (Assignment){aggregate->column, expr_cast(arena, value, type)});
    }
    return results;
}
