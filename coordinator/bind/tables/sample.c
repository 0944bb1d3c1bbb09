/* Each row draws a number. A share of the rows is those with low numbers, and a count of them is a
 * top-N. */
#include "coordinator/bind/tables/sample.h"

#include "common/hash.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"

#include <math.h>

enum { SYSTEM_BLOCK_BITS = 10 };

static bool has_method(const AstSample *tree, const char *method)
{
    return tree->method.text != NULL && strcmp(tree->method.text, method) == 0;
}

static Status choose_unit(Binder *binder, const AstSample *tree, bool *counts_rows)
{
    const bool takes_share = has_method(tree, "bernoulli") || has_method(tree, "system");
    if (tree->method.text != NULL && !takes_share && !has_method(tree, "reservoir"))
        return bind_error(binder, tree->method.position, INVALID_PARAMETER_VALUE,
                          "sampling method \"%s\" is not BERNOULLI, SYSTEM or RESERVOIR",
                          tree->method.text);
    *counts_rows = tree->unit == AST_SAMPLE_UNSTATED ? !takes_share : tree->unit == AST_SAMPLE_ROWS;
    if (tree->method.text != NULL && *counts_rows == takes_share)
        return bind_error(binder, tree->size->position, FEATURE_NOT_SUPPORTED,
                          "sampling method \"%s\" takes only %s", tree->method.text,
                          takes_share ? "a percentage" : "a number of rows");
    return STATUS_OK;
}

static Status add_draw(Binder *binder, const AstSample *tree, Relation *relation)
{
    Value seed = {.exact = binder->start_time + (int64_t)binder->plan->columns.count};
    PlanNode *input = relation->node;
    const bool has_place = input->kind == PLAN_SCAN || input->kind == PLAN_SERIES;
    if (tree->seed != NULL && !has_place)
        return bind_refuse(binder, tree->seed->position, "a seed for a sample of a join or query");
    if (tree->seed != NULL)
        TRY(bind_constant_integer(binder, NULL, tree->seed, "a sample's seed", &seed));
    relation->node = plan_node_new(binder->plan, PLAN_DRAW, relation->node, NULL);
    relation->node->draw =
        (DrawNode){.number = plan_add_column(binder->plan, "draw", type_of(TYPE_INTEGER)),
                   .seed = hash_integer(seed.is_null ? 0 : (uint64_t)seed.exact),
                   .block_bits = has_method(tree, "system") ? SYSTEM_BLOCK_BITS : 0,
                   .has_place = has_place};
    if (has_place)
        relation->node->draw.place = input->kind == PLAN_SERIES
                                         ? input->series.column
                                         : scan_add_column(binder, input, ORDINAL_ROW_ID);
    return STATUS_OK;
}

static PlanNode *keep_low_draws(Binder *binder, PlanNode *draw, double share)
{
    const Expr *bound = expr_integer(binder->arena, (int64_t)(share * ((double)INT32_MAX + 1)));
    const Expr *number = plan_column_expr(binder->plan, draw->draw.number);
    return make_filter(binder, draw, expr_compare(binder->arena, COMPARE_LESS, number, bound));
}

/* Where the rows can be counted beforehand, a filter spares the top-N most of them. It leaves ten
 * standard deviations to spare, so the chance that it keeps too few is below 1e-20. */
static PlanNode *keep_candidates(Binder *binder, PlanNode *draw, double wanted)
{
    const PlanNode *input = draw->inputs.items[0];
    if (input->kind != PLAN_SCAN || table_partitioning(input->scan.table) != NULL)
        return draw;
    const double candidates = wanted + 10 * sqrt(wanted) + 100;
    const double rows = (double)input->scan.table->row_count;
    return candidates < rows ? keep_low_draws(binder, draw, candidates / rows) : draw;
}

static Status keep_count(Binder *binder, const AstExpr *size, Relation *relation)
{
    Value count;
    TRY(bind_constant_integer(binder, NULL, size, "a sample of rows", &count));
    if (count.is_null || count.exact < 0)
        return bind_error(binder, size->position, INVALID_PARAMETER_VALUE,
                          "a sample's number of rows must be 0 or more");
    PlanNode *sort =
        plan_node_new(binder->plan, PLAN_SORT,
                      keep_candidates(binder, relation->node, (double)count.exact), NULL);
    sort->sort.window.limit = NO_LIMIT;
    LIST_APPEND(binder->arena, &sort->sort.keys, (SortKey){.column = relation->node->draw.number});
    relation->node = make_limit(binder, sort, (LimitNode){.limit = (uint64_t)count.exact});
    return STATUS_OK;
}

static Status keep_share(Binder *binder, const AstExpr *size, Relation *relation)
{
    Rows rows = rows_of(make_single_row(binder));
    const Expr *percent;
    TRY(bind_expr(binder, &(Scope){.clause = "a sample's size", .rows = &rows}, size, &percent));
    TRY(cast_eagerly(binder, percent, type_of(TYPE_DOUBLE), CAST_ASSIGNMENT, size->position,
                     &percent));
    /* While a statement is only described, its parameters are NULL. */
    const bool is_null = percent->kind == EXPR_CONSTANT && percent->value.is_null;
    if (percent->kind != EXPR_CONSTANT ||
        !(is_null || (percent->value.real >= 0 && percent->value.real <= 100)))
        return bind_error(binder, size->position, INVALID_PARAMETER_VALUE,
                          "a sample's percentage must be a constant from 0 to 100");
    relation->node =
        keep_low_draws(binder, relation->node, is_null ? 0 : percent->value.real / 100);
    return STATUS_OK;
}

Status apply_sample(Binder *binder, const AstSample *tree, Relation *relation)
{
    if (tree == NULL)
        return STATUS_OK;
    bool counts_rows;
    TRY(choose_unit(binder, tree, &counts_rows));
    TRY(add_draw(binder, tree, relation));
    return counts_rows ? keep_count(binder, tree->size, relation)
                       : keep_share(binder, tree->size, relation);
}
