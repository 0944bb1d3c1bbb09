/* set_operation.c: UNION, INTERSECT and EXCEPT. */
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"

typedef struct Operand {
    Relation relation;
    ExprList values; /* in the types of the result */
} Operand;
typedef LIST(Operand) OperandList;

static const char *operation_name(const AstQuery *tree)
{
    if (tree->kind == AST_QUERY_INTERSECT || tree->kind == AST_QUERY_INTERSECT_ALL)
        return "INTERSECT";
    return tree->kind == AST_QUERY_EXCEPT || tree->kind == AST_QUERY_EXCEPT_ALL ? "EXCEPT"
                                                                                : "UNION";
}

/* A text constant is given as itself, so that it can take the type of the other operands. */
static ExprList operand_values(Binder *binder, const Relation *relation)
{
    ExprList values = relation_exprs(binder, relation);
    if (relation->node->kind != PLAN_PROJECT)
        return values;
    FOR_EACH (value, &values)
        FOR_EACH (assignment, &relation->node->project)
            if (assignment->expr->kind == EXPR_CONSTANT && (*value)->kind == EXPR_COLUMN &&
                assignment->column == (*value)->column)
                *value = assignment->expr;
    return values;
}

static Status bind_operands(Binder *binder, Scope *parent, const AstQuery *tree, OperandList *out)
{
    FOR_EACH (query, &tree->operands) {
        Operand operand;
        TRY(bind_query(binder, parent, *query, &operand.relation));
        operand.values = operand_values(binder, &operand.relation);
        LIST_APPEND(binder->arena, out, operand);
        if (operand.values.count != out->items[0].values.count)
            return bind_error(binder, (*query)->position, SYNTAX_ERROR,
                              "the queries of %s have %zu and %zu columns", operation_name(tree),
                              out->items[0].values.count, operand.values.count);
    }
    return STATUS_OK;
}

static Status unify_types(Binder *binder, const AstQuery *tree, const OperandList *operands)
{
    const Expr **values = ARENA_ARRAY(binder->arena, const Expr *, operands->count);
    for (size_t column = 0; column < operands->items[0].values.count; column++) {
        for (size_t index = 0; index < operands->count; index++)
            values[index] = operands->items[index].values.items[column];
        TRY(build_common_type(binder->arena, values, operands->count, operation_name(tree),
                              tree->position, binder->err));
        for (size_t index = 0; index < operands->count; index++)
            operands->items[index].values.items[column] = values[index];
    }
    return STATUS_OK;
}

void add_union_input(Binder *binder, PlanNode *node, PlanNode *input, const ExprList *values)
{
    LIST_APPEND(binder->arena, &node->union_all.sources, project_columns(binder, &input, values));
    LIST_APPEND(binder->arena, &node->inputs, input);
    if (node->inputs.count == 1)
        FOR_EACH (value, values)
            LIST_APPEND(binder->arena, &node->outputs,
                        plan_add_column(binder->plan, NULL, (*value)->type));
}

static void unite(Binder *binder, OperandList *operands)
{
    PlanNode *node = plan_node_new(binder->plan, PLAN_UNION_ALL, NULL, NULL);
    FOR_EACH (operand, operands)
        add_union_input(binder, node, operand->relation.node, &operand->values);
    Operand *first = &operands->items[0];
    for (size_t index = 0; index < node->outputs.count; index++)
        binder->plan->columns.items[node->outputs.items[index]].name =
            first->relation.columns.items[index].name;
    first->relation.node = node;
    first->values = column_exprs(binder, &node->outputs);
}

static Status filter_by_others(Binder *binder, const AstQuery *tree, OperandList *operands)
{
    const JoinKind kind = tree->kind == AST_QUERY_INTERSECT ? JOIN_SEMI : JOIN_ANTI;
    Operand *first = &operands->items[0];
    for (const Operand *other = first + 1; other < first + operands->count; other++) {
        TRY(charge_join(binder, tree->position));
        ExprList conditions = {0};
        for (size_t index = 0; index < first->values.count; index++)
            LIST_APPEND(binder->arena, &conditions,
                        expr_compare(binder->arena, COMPARE_NOT_DISTINCT,
                                     first->values.items[index], other->values.items[index]));
        first->relation.node =
            make_join(binder, kind, first->relation.node, other->relation.node, &conditions);
    }
    return STATUS_OK;
}

/* Counts each distinct row on both sides in one aggregate step, and repeats it as often as it is
 * left. The result replaces *left. */
static void combine_counts(Binder *binder, bool is_intersect, Operand *left, const Operand *right)
{
    Arena *arena = binder->arena;
    PlanNode *node = plan_node_new(binder->plan, PLAN_UNION_ALL, NULL, NULL);
    const Operand *sides[] = {left, right};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        ExprList values = {0};
        LIST_EXTEND(arena, &values, &sides[side]->values);
        LIST_APPEND(arena, &values, expr_integer(arena, (int64_t)side));
        add_union_input(binder, node, sides[side]->relation.node, &values);
    }
    ExprList values = column_exprs(binder, &node->outputs);
    const Aggregate side_sum = {.kind = AGGREGATE_SUM_COUNTS,
                                .argument = values.items[--values.count]};
    const ColumnList keys = distinct_columns(binder, &node, &values);
    const Expr *on_right = add_aggregate(binder, node, side_sum);
    const Expr *in_all = add_aggregate(binder, node, (Aggregate){.kind = AGGREGATE_COUNT_ROWS});
    const Expr *on_left = expr_call(arena, "-", in_all, on_right);
    const Expr *copies = is_intersect
                             ? expr_if(arena, expr_compare(arena, COMPARE_LESS, on_left, on_right),
                                       on_left, on_right)
                             : expr_call(arena, "-", on_left, on_right);
    left->relation.node = make_repeat(binder, node, copies);
    left->values = column_exprs(binder, &keys);
    relation_set_columns(&left->relation, &keys);
}

static Status combine_with_duplicates(Binder *binder, const AstQuery *tree, OperandList *operands,
                                      Relation *out)
{
    for (size_t index = 1; index < operands->count; index++) {
        TRY(charge_join(binder, tree->position));
        combine_counts(binder, tree->kind == AST_QUERY_INTERSECT_ALL, &operands->items[0],
                       &operands->items[index]);
    }
    *out = operands->items[0].relation;
    return STATUS_OK;
}

Status bind_set_operation(Binder *binder, Scope *parent, const AstQuery *tree, Relation *out)
{
    OperandList operands = {0};
    TRY(bind_operands(binder, parent, tree, &operands));
    assert(operands.count >= 2);
    TRY(unify_types(binder, tree, &operands));
    if (tree->kind == AST_QUERY_INTERSECT_ALL || tree->kind == AST_QUERY_EXCEPT_ALL)
        return combine_with_duplicates(binder, tree, &operands, out);
    /* Both leave their result in the first operand. */
    if (tree->kind == AST_QUERY_UNION || tree->kind == AST_QUERY_UNION_ALL)
        unite(binder, &operands);
    else
        TRY(filter_by_others(binder, tree, &operands));

    *out = operands.items[0].relation;
    const ColumnList columns =
        tree->kind == AST_QUERY_UNION_ALL
            ? out->node->outputs
            : distinct_columns(binder, &out->node, &operands.items[0].values);
    relation_set_columns(out, &columns);
    return STATUS_OK;
}
