/* select.c: the clauses of one SELECT after FROM, in the order in which they apply. */
#include "coordinator/bind/expressions/arrays.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/grouping_sets/grouping_sets.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/grouping.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/queries/select_list.h"
#include "coordinator/bind/queries/series.h"
#include "coordinator/bind/windows/frame.h"
#include "coordinator/bind/windows/row_limits.h"
#include "coordinator/bind/windows/rownum.h"
#include "coordinator/sql/ast_window.h"

typedef struct Select {
    Binder *binder;
    const AstSelect *tree;
    const AstOrderList *order_by;
    SelectList list;
    Scope input, output; /* below and above any aggregate step */
    Rows input_rows, groups;
    Grouping grouping;
    Windows windows;
    Lockstep series;
    ExprList values;        /* of the list, then of whatever else ORDER BY needs */
    SortKeyList keys;       /* until there are columns, each has its position in `values` */
    ColumnList distinct_on; /* likewise */
} Select;

static bool is_grouped(Select *select)
{
    if (select->tree->group_by.is_present || select->tree->having != NULL)
        return true;
    FOR_EACH (item, &select->list)
        if (item->tree != NULL && has_own_aggregate(&select->input, item->tree))
            return true;
    FOR_EACH (item, select->order_by)
        if (has_own_aggregate(&select->input, item->expr))
            return true;
    FOR_EACH (window, &select->tree->windows) {
        const AstExprList exprs = ast_window_exprs(select->binder->arena, window);
        FOR_EACH (expr, &exprs)
            if (has_own_aggregate(&select->input, *expr))
                return true;
    }
    return select->tree->qualify != NULL &&
           has_own_aggregate(&select->input, select->tree->qualify);
}

static Status group_by_item(Select *select, const SelectItem *item)
{
    const Expr *key;
    TRY(select_item_bind(select->binder, &select->input, item, &key));
    if (key->kind != EXPR_CONSTANT)
        grouping_add_key(select->binder, &select->grouping, item->tree, key);
    return STATUS_OK;
}

static Status group_by_tree(void *context, const AstExpr *tree, ColumnId *column)
{
    Select *select = context;
    Binder *binder = select->binder;
    TRY(limit_columns(binder, select->grouping.node->aggregate.keys.count + 1, tree->position));
    /* Unlike in ORDER BY, a column of the tables goes before a result column of the same name. */
    const SelectItem *item = NULL;
    if (tree->kind != AST_COLUMN ||
        scope_find_own(&select->input, NULL, &tree->name).column == NULL)
        TRY(select_list_find(binder, &select->input, &select->list, tree, &item));
    const Expr *key;
    TRY(item != NULL ? select_item_bind(binder, &select->input, item, &key)
                     : bind_expr(binder, &select->input, tree, &key));
    *column = grouping_add_key(binder, &select->grouping, item != NULL ? item->tree : tree, key);
    return STATUS_OK;
}

static Status bind_group_by(Select *select)
{
    Scope *input = &select->input;
    PlanNode *node = plan_node_new(select->binder->plan, PLAN_AGGREGATE, input->rows->node, NULL);
    select->grouping = (Grouping){.node = node, .input = input};
    input->clause = "GROUP BY";
    input->aliases = &select->tree->items;
    TRY(bind_grouping_sets(select->binder, (KeyBinder){group_by_tree, select},
                           &select->tree->group_by.keys, node));
    if (select->tree->group_by.is_all)
        FOR_EACH (item, &select->list)
            if (item->tree == NULL || !has_own_aggregate(input, item->tree))
                TRY(group_by_item(select, item));
    input->clause = "the argument of another aggregate";
    input->aliases = NULL;

    select->groups = (Rows){.node = node, .base = node, .is_base_open = true};
    select->output.rows = &select->groups;
    select->output.grouping = &select->grouping;
    return STATUS_OK;
}

/* Finds or adds the value that an item of ORDER BY sorts on. */
static Status find_sort_value(Select *select, const AstExpr *tree, size_t *position)
{
    Binder *binder = select->binder;
    const SelectItem *item;
    TRY(select_list_find(binder, &select->output, &select->list, tree, &item));
    if (item != NULL) {
        *position = (size_t)(item - select->list.items);
        return STATUS_OK;
    }
    const Expr *value;
    TRY(bind_expr(binder, &select->output, tree, &value));
    for (*position = 0; *position < select->values.count; ++*position)
        if (expr_equal(select->values.items[*position], value))
            return STATUS_OK;
    if (select->tree->is_distinct)
        return bind_error(binder, tree->position, INVALID_COLUMN_REFERENCE,
                          "with SELECT DISTINCT, what ORDER BY sorts on must be selected");
    LIST_APPEND(binder->arena, &select->values, value);
    return limit_columns(binder, select->values.count, tree->position);
}

static bool sorts_on(const SortKeyList *keys, size_t position)
{
    FOR_EACH (key, keys)
        if (key->column == position)
            return true;
    return false;
}

static Status add_sort_key(Select *select, const AstOrderItem *item, size_t position)
{
    TRY(require_order(select->binder, select->values.items[position], item->expr->position));
    if (!sorts_on(&select->keys, position))
        LIST_APPEND(select->binder->arena, &select->keys,
                    (SortKey){(ColumnId)position, item->is_descending, item->nulls_first});
    return STATUS_OK;
}

static Status bind_order_item(Select *select, const AstOrderItem *item)
{
    size_t position = 0;
    if (item->expr->kind != AST_STAR) {
        TRY(find_sort_value(select, item->expr, &position));
        return add_sort_key(select, item, position);
    }
    for (; position < select->list.count; position++)
        TRY(add_sort_key(select, item, position));
    return STATUS_OK;
}

/* Says whether the expression that is bound next is computed on the rows that series repeat. */
static void place_among_series(Select *select, bool list_has_series, const AstExpr *tree)
{
    const bool follows = list_has_series && tree != NULL && may_follow_series(tree);
    select->output.series = follows ? &select->series : NULL;
}

static Status bind_values_and_keys(Select *select)
{
    Binder *binder = select->binder;
    bool list_has_series = false;
    FOR_EACH (item, &select->list)
        list_has_series |= item->tree != NULL && has_series(item->tree);
    select->output.clause = "SELECT";
    FOR_EACH (item, &select->list) {
        const Expr *value;
        place_among_series(select, list_has_series, item->tree);
        TRY(select_item_bind(binder, &select->output, item, &value));
        if (item->tree == select->tree->items.items[item->earlier.count].expr &&
            select->output.series == NULL)
            select->output.alias_values[item->earlier.count] = value;
        LIST_APPEND(binder->arena, &select->values, value);
    }
    select->output.clause = "ORDER BY";
    FOR_EACH (item, select->order_by) {
        place_among_series(select, list_has_series, item->expr);
        TRY(bind_order_item(select, item));
    }
    select->output.series = NULL;
    return STATUS_OK;
}

static Status bind_distinct_on(Select *select)
{
    select->output.clause = "DISTINCT ON";
    FOR_EACH (key, &select->tree->distinct_on) {
        size_t position;
        TRY(find_sort_value(select, *key, &position));
        LIST_APPEND(select->binder->arena, &select->distinct_on, (ColumnId)position);
    }
    return STATUS_OK;
}

/* No row may be dropped until every window function has seen it, so this comes last, and its
 * subqueries filter nothing themselves. */
static Status bind_qualify(Select *select)
{
    if (select->tree->qualify == NULL)
        return STATUS_OK;
    Scope *scope = &select->output;
    const Expr *condition;
    scope->clause = "QUALIFY";
    TRY(bind_truth(select->binder, scope, select->tree->qualify, USE_CONDITION, scope->clause,
                   &condition));
    scope->rows->node = make_filter(select->binder, scope->rows->node, condition);
    return STATUS_OK;
}

static Relation make_result(Select *select)
{
    Binder *binder = select->binder;
    Relation result = {.node = repeat_rows(binder, &select->series, select->output.rows->node)};
    const ColumnList columns = select->tree->is_distinct
                                   ? distinct_columns(binder, &result.node, &select->values)
                                   : project_columns(binder, &result.node, &select->values);
    for (size_t index = 0; index < select->list.count; index++) {
        const NamedColumn named = {.name = select->list.items[index].name,
                                   .column = columns.items[index]};
        LIST_APPEND(binder->arena, &result.columns, named);
        PlanColumn *described = &binder->plan->columns.items[named.column];
        if (described->name == NULL && strcmp(named.name, UNNAMED_COLUMN) != 0)
            described->name = named.name;
    }
    FOR_EACH (key, &select->keys)
        key->column = columns.items[key->column];
    FOR_EACH (column, &select->distinct_on)
        *column = columns.items[*column];
    if (select->distinct_on.count > 0)
        result.node = keep_first_rows(binder, result.node, &select->distinct_on, &select->keys);
    if (select->keys.count == 0)
        return result;
    result.node = plan_node_new(binder->plan, PLAN_SORT, result.node, NULL);
    result.node->sort = (SortNode){.keys = select->keys, .window = {.limit = NO_LIMIT}};
    return result;
}

Status bind_select(Binder *binder, Scope *parent, const AstSelect *tree,
                   const AstOrderList *order_by, Relation *relation)
{
    Select select = {.binder = binder, .tree = tree, .order_by = order_by};
    select.input_rows = rows_of(relation->node);
    select.input = (Scope){.parent = parent,
                           .columns = relation->columns,
                           .clause = "WHERE",
                           .rows = &select.input_rows};
    scope_index_columns(binder->arena, &select.input);
    if (tree->where != NULL) {
        Scope with_aliases = select.input;
        with_aliases.aliases = &tree->items;
        with_aliases.are_aliases_last = true;
        TRY(bind_where(binder, &with_aliases, tree->where));
    }
    TRY(select_list_expand(binder, &select.input, &tree->items, &select.list));
    add_rownum(binder, &select.input, tree, order_by);

    select.output = select.input;
    select.output.aliases = &tree->items;
    select.output.aggregable = tree;
    if (is_grouped(&select))
        TRY(bind_group_by(&select));
    select.output.clause = "HAVING";
    if (tree->having != NULL)
        TRY(bind_filter(binder, &select.output, tree->having, NULL));
    TRY(check_window_definitions(binder, &tree->windows));
    select.windows.definitions = &tree->windows;
    select.output.windows = &select.windows;
    select.output.alias_values = ARENA_ZEROED(binder->arena, const Expr *, tree->items.count);
    TRY(bind_values_and_keys(&select));
    TRY(bind_distinct_on(&select));
    TRY(bind_qualify(&select));
    if (select.grouping.node != NULL)
        expand_grouping_sets(binder, select.grouping.node);
    TRY(windows_finish(binder, &select.windows));
    *relation = make_result(&select);
    return STATUS_OK;
}
