/* query.c: the clauses that any query may have: WITH, ORDER BY and LIMIT. */
#include "coordinator/bind/queries/query.h"

#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/sharing.h"
#include "coordinator/bind/recursion/recursion.h"
#include "coordinator/bind/tables/describe.h"
#include "coordinator/bind/tables/outer_marks.h"
#include "coordinator/bind/tables/sample.h"
#include "coordinator/bind/windows/row_limits.h"

static Status bind_common_table(Binder *binder, Scope *scope, const AstWith *tree)
{
    const AstName *name = &tree->alias.name;
    FOR_EACH (other, &scope->common_tables)
        if (strcmp(other->name, name->text) == 0)
            return bind_error(binder, name->position, DUPLICATE_ALIAS,
                              "WITH names \"%s\" more than once", name->text);
    CommonTable table = {.name = name->text};
    TRY(charge_join(binder, name->position));
    TRY(is_recursive(binder, scope, tree)
            ? bind_recursion(binder, scope, tree, &table.relation)
            : bind_query(binder, scope, tree->query, &table.relation));
    TRY(apply_alias(binder, &tree->alias, &table.relation));
    ColumnList columns = {0};
    FOR_EACH (named, &table.relation.columns)
        LIST_APPEND(binder->arena, &columns, named->column);
    /* One that refers to outer rows cannot be computed beforehand. */
    if (tree->sharing != AST_NOT_MATERIALIZED &&
        free_columns(binder, table.relation.node).count == 0) {
        share_subtree(binder, table.relation.node, columns);
        table.relation.node->shared_scan.is_pinned = tree->sharing == AST_MATERIALIZED;
    }
    LIST_APPEND(binder->arena, &scope->common_tables, table);
    return STATUS_OK;
}

Status bind_common_tables(Binder *binder, Scope *scope, const AstWithList *trees)
{
    FOR_EACH (tree, trees)
        TRY(bind_common_table(binder, scope, tree));
    return STATUS_OK;
}

/* Leaves *count alone if the clause is absent or NULL. */
static Status bind_row_count(Binder *binder, Scope *parent, const AstExpr *tree, const char *clause,
                             uint64_t *count)
{
    if (tree == NULL)
        return STATUS_OK;
    Value value;
    TRY(bind_constant_integer(binder, parent, tree, clause, &value));
    if (value.is_null)
        return STATUS_OK;
    if (value.exact < 0)
        return bind_error(binder, tree->position, INVALID_PARAMETER_VALUE,
                          "%s must not be negative", clause);
    *count = (uint64_t)value.exact;
    return STATUS_OK;
}

static Status bind_limit(Binder *binder, Scope *parent, const AstLimit *tree, Relation *relation)
{
    LimitNode window = {.limit = NO_LIMIT};
    if (!tree->is_percent)
        TRY(bind_row_count(binder, parent, tree->count, "LIMIT", &window.limit));
    TRY(bind_row_count(binder, parent, tree->offset, "OFFSET", &window.offset));
    if (tree->is_percent || tree->has_ties)
        TRY(bind_fetch_by_rank(binder, parent, tree, &window, &relation->node));
    if (window.limit != NO_LIMIT || window.offset > 0)
        relation->node = make_limit(binder, relation->node, window);
    return STATUS_OK;
}

/* Sorts a query that has no select list of its own, as if it stood in SELECT * FROM (...). */
static Status sort_relation(Binder *binder, Scope *parent, const AstQuery *tree, Relation *relation)
{
    AstExpr star = {.kind = AST_STAR, .position = tree->position};
    AstSelectItem item = {.expr = &star};
    const AstSelect select = {.items = {.items = &item, .count = 1}};
    return bind_select(binder, parent, &select, &tree->order_by, relation);
}

static Status bind_block(Binder *binder, Scope *parent, const AstQuery *tree, bool is_grouped,
                         Relation *out)
{
    Binder before = *binder;
    AstSelect *select = arena_copy(binder->arena, &tree->select, sizeof tree->select);
    select->group_by.is_present |= is_grouped;
    TRY(has_outer_mark(select->where) ? bind_marked_from(binder, parent, select, out)
                                      : bind_from(binder, parent, &select->from, out));
    TRY(apply_sample(binder, select->sample, out));
    const Status status = bind_select(binder, parent, select, &tree->order_by, out);
    if (binder->grouped_late != select || is_grouped)
        return status;
    /* The first attempt still counts against the statement's limits. */
    before.join_count = binder->join_count;
    before.repeat_count = binder->repeat_count;
    *binder = before;
    return bind_block(binder, parent, tree, true, out);
}

static Status bind_sorted_body(Binder *binder, Scope *parent, const AstQuery *tree, Relation *out)
{
    if (tree->kind == AST_QUERY_SELECT)
        return bind_block(binder, parent, tree, false, out);
    if (tree->kind == AST_QUERY_VALUES)
        TRY(bind_values(binder, parent, tree, NULL, out));
    else if (tree->kind == AST_QUERY_DESCRIBE)
        TRY(bind_description(binder, parent, tree->operands.items[0], out));
    else if (tree->kind == AST_QUERY_NESTED)
        TRY(bind_query(binder, parent, tree->operands.items[0], out));
    else
        TRY(bind_set_operation(binder, parent, tree, out));
    return tree->order_by.count > 0 ? sort_relation(binder, parent, tree, out) : STATUS_OK;
}

Status bind_query(Binder *binder, Scope *parent, const AstQuery *tree, Relation *out)
{
    Scope with = {.parent = parent};
    TRY(bind_common_tables(binder, &with, &tree->with));
    TRY(bind_sorted_body(binder, &with, tree, out));
    return bind_limit(binder, &with, &tree->limit, out);
}
