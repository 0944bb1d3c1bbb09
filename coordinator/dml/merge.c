/* merge.c: joins the target and the source, numbers each joined row by the first WHEN clause that
 * applies to it, and chooses its values by that number. */
#include "coordinator/dml/merge.h"

#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/dml/assignments.h"

enum { MATCH_COUNT = AST_NOT_MATCHED_BY_SOURCE + 1 };

typedef struct Merge {
    Binder *binder;
    const AstChange *tree;
    Target target;
    Rows rows;
    /* By AstMatch: whether a clause has it, and one without a condition; what its clauses see;
     * and which rows have it. */
    bool is_used[MATCH_COUNT], is_covered[MATCH_COUNT];
    Scope scopes[MATCH_COUNT];
    const Expr *applies[MATCH_COUNT];
    const Expr *chosen; /* the number of the row's clause */
    RequestedChanges changes;
} Merge;

static Status survey_clauses(Merge *merge)
{
    FOR_EACH (clause, &merge->tree->clauses) {
        if (merge->is_covered[clause->match])
            return bind_error(merge->binder, clause->position, SYNTAX_ERROR,
                              "an earlier WHEN clause takes all the rows of this one");
        merge->is_covered[clause->match] = clause->condition == NULL;
        merge->is_used[clause->match] = true;
        TRY(charge_join(merge->binder, clause->position));
    }
    return STATUS_OK;
}

static AstJoinKind join_kind(const Merge *merge)
{
    if (merge->is_used[AST_NOT_MATCHED])
        return merge->is_used[AST_NOT_MATCHED_BY_SOURCE] ? AST_JOIN_FULL : AST_JOIN_RIGHT;
    return merge->is_used[AST_NOT_MATCHED_BY_SOURCE] ? AST_JOIN_LEFT : AST_JOIN_INNER;
}

/* True where the outer join found no row of the source, which is its second input. */
static const Expr *lacks_source(Binder *binder, PlanNode *join)
{
    PlanNode *marked = plan_node_new(binder->plan, PLAN_PROJECT, join->inputs.items[1], NULL);
    join->inputs.items[1] = marked;
    const ColumnId mark =
        add_assignment(binder, &marked->project, expr_boolean(binder->arena, true));
    return expr_is_null(binder->arena, plan_column_expr(binder->plan, mark));
}

static Status join_source(Merge *merge)
{
    Binder *binder = merge->binder;
    Arena *arena = binder->arena;
    Target *target = &merge->target;
    AstTable *source = merge->tree->sources.items[0];
    const AstTable join = {
        AST_TABLE_JOIN, source->position,
        .join = {join_kind(merge), target->tree, source, .condition = merge->tree->condition}};
    Relation joined;
    TRY(bind_join(binder, &target->with, &join, &joined));
    target_attach(target, &joined);
    merge->rows = rows_of(joined.node);

    const NamedColumnList seen[] = {
        [AST_MATCHED] = joined.columns,
        [AST_NOT_MATCHED] = {joined.columns.items + target->columns.count,
                             .count = joined.columns.count - target->columns.count},
        [AST_NOT_MATCHED_BY_SOURCE] = target->columns};
    for (size_t match = 0; match < MATCH_COUNT; match++) {
        merge->scopes[match] =
            (Scope){.parent = &target->with, .columns = seen[match], .rows = &merge->rows};
        merge->applies[match] = expr_boolean(arena, false);
    }
    if (merge->is_used[AST_NOT_MATCHED])
        merge->applies[AST_NOT_MATCHED] = expr_is_null(arena, binder->changed.address);
    if (merge->is_used[AST_NOT_MATCHED_BY_SOURCE])
        merge->applies[AST_NOT_MATCHED_BY_SOURCE] = lacks_source(binder, joined.node);
    merge->applies[AST_MATCHED] =
        expr_not(arena, expr_or(arena, merge->applies[AST_NOT_MATCHED],
                                merge->applies[AST_NOT_MATCHED_BY_SOURCE]));
    return STATUS_OK;
}

/* The second is computed only where the first holds, and the result is never NULL. */
static const Expr *and_then(Arena *arena, const Expr *first, const Expr *second)
{
    const Expr *no = expr_boolean(arena, false);
    if (expr_is_true(second))
        return first;
    return expr_if(arena, first, expr_coalesce(arena, second, no), no);
}

static Status bind_condition(Merge *merge, Scope *scope, const AstExpr *tree, const Expr **out)
{
    *out = expr_boolean(merge->binder->arena, true);
    scope->clause = "WHEN";
    return tree != NULL ? bind_truth(merge->binder, scope, tree, USE_CONDITION, "WHEN", out)
                        : STATUS_OK;
}

/* Computes the value once, for all that use it. */
static const Expr *compute_one(Merge *merge, const Expr *value)
{
    const ExprList alone = {.items = &value, .count = 1};
    const ColumnList columns = project_columns(merge->binder, &merge->rows.node, &alone);
    merge->rows = rows_of(merge->rows.node);
    return plan_column_expr(merge->binder->plan, columns.items[0]);
}

static bool acts_on_every_row(const Merge *merge)
{
    FOR_EACH (clause, &merge->tree->clauses)
        if (clause->action == AST_DO_NOTHING)
            return false;
    for (size_t match = 0; match < MATCH_COUNT; match++)
        if (!merge->is_covered[match] && (merge->is_used[match] || match == AST_MATCHED))
            return false;
    return true;
}

/* Drops the rows to which nothing is done. */
static Status choose_clauses(Merge *merge)
{
    Binder *binder = merge->binder;
    Arena *arena = binder->arena;
    ExprList branches = {0};
    FOR_EACH (clause, &merge->tree->clauses) {
        const Expr *condition;
        TRY(bind_condition(merge, &merge->scopes[clause->match], clause->condition, &condition));
        LIST_APPEND(arena, &branches, and_then(arena, merge->applies[clause->match], condition));
        LIST_APPEND(arena, &branches,
                    clause->action == AST_DO_NOTHING
                        ? expr_null(arena, type_of(TYPE_INTEGER))
                        : expr_integer(arena, clause - merge->tree->clauses.items));
    }
    TRY(build_case(arena, &branches, 0, &merge->chosen, binder->err));
    if (merge->chosen->kind != EXPR_CONSTANT)
        merge->chosen = compute_one(merge, merge->chosen);
    if (!acts_on_every_row(merge))
        merge->rows = rows_of(make_filter(binder, merge->rows.node,
                                          expr_not(arena, expr_is_null(arena, merge->chosen))));
    return STATUS_OK;
}

static void add_case(Arena *arena, const Expr **condition, const Expr *another)
{
    *condition = *condition != NULL ? expr_or(arena, *condition, another) : another;
}

static bool cannot_fail(const Expr *value)
{
    return value->kind == EXPR_COLUMN || value->kind == EXPR_CONSTANT;
}

static Status add_insert(Merge *merge, const AstMergeClause *clause, const Expr *is_chosen)
{
    Arena *arena = merge->binder->arena;
    RequestedChanges *changes = &merge->changes;
    const Expr **values;
    TRY(bind_inserted_values(merge->binder, &merge->scopes[clause->match], &merge->target, clause,
                             &values));
    for (size_t ordinal = 0; ordinal < merge->target.columns.count; ordinal++) {
        const Expr **value = &changes->inserted[ordinal];
        const Expr *otherwise = *value != NULL ? *value : expr_null(arena, values[ordinal]->type);
        *value = *value == NULL && cannot_fail(values[ordinal])
                     ? values[ordinal]
                     : expr_if(arena, is_chosen, values[ordinal], otherwise);
    }
    changes->inserts = true;
    return STATUS_OK;
}

/* Oracle's DELETE WHERE sees the target's columns as the clause has updated them. */
static Status bind_delete_condition(Merge *merge, const AstMergeClause *clause, const Expr **out)
{
    Scope scope = merge->scopes[clause->match];
    scope.columns = (NamedColumnList){0};
    LIST_EXTEND(merge->binder->arena, &scope.columns, &merge->scopes[clause->match].columns);
    const Expr **values = merge->changes.updated;
    FOR_EACH (named, &scope.columns) {
        const size_t ordinal = (size_t)(named - scope.columns.items);
        if (ordinal >= merge->target.columns.count || values[ordinal] == NULL)
            continue;
        values[ordinal] = compute_one(merge, values[ordinal]);
        named->column = values[ordinal]->column;
    }
    return bind_condition(merge, &scope, clause->delete_condition, out);
}

static Status add_update(Merge *merge, const AstMergeClause *clause, const Expr *is_chosen)
{
    Binder *binder = merge->binder;
    Arena *arena = binder->arena;
    RequestedChanges *changes = &merge->changes;
    const Expr **values;
    TRY(bind_assignments(binder, &merge->scopes[clause->match], &merge->target,
                         &clause->assignments, &values));
    for (size_t ordinal = 0; ordinal < merge->target.columns.count; ordinal++) {
        const Expr **value = &changes->updated[ordinal];
        const ColumnId old = merge->target.columns.items[ordinal].column;
        if (values[ordinal] != NULL)
            *value = expr_if(arena, is_chosen, values[ordinal],
                             *value != NULL ? *value : plan_column_expr(binder->plan, old));
    }
    if (clause->delete_condition != NULL) {
        const Expr *is_deleted;
        TRY(bind_delete_condition(merge, clause, &is_deleted));
        is_deleted = compute_one(merge, and_then(arena, is_chosen, is_deleted));
        add_case(arena, &changes->deletes, is_deleted);
        is_chosen = expr_and(arena, is_chosen, expr_not(arena, is_deleted));
    }
    add_case(arena, &changes->updates, is_chosen);
    return STATUS_OK;
}

static Status add_clause(Merge *merge, const AstMergeClause *clause)
{
    Arena *arena = merge->binder->arena;
    const Expr *is_chosen = expr_compare(arena, COMPARE_EQUAL, merge->chosen,
                                         expr_integer(arena, clause - merge->tree->clauses.items));
    if (clause->action == AST_DO_INSERT)
        return add_insert(merge, clause, is_chosen);
    if (clause->action == AST_DO_UPDATE)
        return add_update(merge, clause, is_chosen);
    if (clause->action == AST_DO_DELETE)
        add_case(arena, &merge->changes.deletes, is_chosen);
    return STATUS_OK;
}

Status bind_merge(Binder *binder, Scope *outer, const AstStatement *tree, BoundStatement *out)
{
    out->kind = BOUND_MERGE;
    Merge merge = {.binder = binder, .tree = &tree->dml};
    TRY(target_open(binder, tree, &merge.target, out));
    merge.target.with.parent = outer;
    TRY(survey_clauses(&merge));
    TRY(join_source(&merge));
    TRY(choose_clauses(&merge));
    RequestedChanges *changes = &merge.changes;
    const size_t width = merge.target.columns.count;
    *changes =
        (RequestedChanges){VERB_MERGE, .updated = ARENA_ZEROED(binder->arena, const Expr *, width),
                           .inserted = ARENA_ZEROED(binder->arena, const Expr *, width)};
    FOR_EACH (clause, &tree->dml.clauses)
        TRY(add_clause(&merge, clause));
    /* With DO NOTHING alone, it is a deletion of no rows. */
    if (!changes->inserts && changes->updates == NULL && changes->deletes == NULL)
        changes->deletes = expr_boolean(binder->arena, true);
    changes->node = merge.rows.node;
    return target_change(binder, &merge.target, *changes);
}
