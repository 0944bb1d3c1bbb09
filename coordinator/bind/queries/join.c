/* join.c: joins as FROM writes them. */
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/subqueries/decorrelate.h"
#include "coordinator/bind/tables/lateral.h"

typedef struct Join {
    Binder *binder;
    const AstJoin *tree;
    int32_t position;
    NamedColumnList columns; /* the left side's, then the right's */
    size_t left_column_count;
    Rows kept, optional; /* the sides; a right join has them exchanged */
    /* Where the right side refers to the left: */
    PlanNode *pairs;      /* of an inner join, before its own conditions */
    ExprList correlation; /* the further conditions of a left join */
} Join;

Status append_table_columns(Binder *binder, NamedColumnList *columns, const NamedColumnList *added,
                            int32_t position)
{
    TRY(charge_join(binder, position));
    TRY(limit_joined_columns(binder, columns->count + added->count, position));
    AstName table = {.is_quoted = true, .schema = ""}; /* only the whole stored name matches */
    FOR_EACH (column, added) {
        if (column->table == NULL || column->table == table.text)
            continue;
        table.text = column->table;
        if (columns_have_table(columns, &table))
            return bind_error(binder, position, DUPLICATE_ALIAS,
                              "table name \"%s\" is used more than once", table.text);
    }
    LIST_EXTEND(binder->arena, columns, added);
    return STATUS_OK;
}

Status bind_from(Binder *binder, Scope *parent, const AstTableList *tables, Relation *out)
{
    if (tables->count == 0) {
        *out = (Relation){.node = make_single_row(binder)};
        return STATUS_OK;
    }
    TRY(bind_table(binder, parent, tables->items[0], out));
    for (size_t index = 1; index < tables->count; index++) {
        Relation next;
        const AstTable *tree = tables->items[index];
        TRY(bind_table_beside(binder, parent, out, tree, &next));
        if (depends_on(binder, &next, out, tree))
            TRY(join_lateral(binder, out, &next, tree->position, &out->node));
        else
            out->node = make_join(binder, JOIN_INNER, out->node, next.node, NULL);
        TRY(append_table_columns(binder, &out->columns, &next.columns, tree->position));
    }
    return STATUS_OK;
}

static PlanNode *join_sides(const Join *join, const ExprList *conditions)
{
    static const JoinKind kinds[] = {[AST_JOIN_INNER] = JOIN_INNER,
                                     [AST_JOIN_LEFT] = JOIN_LEFT,
                                     [AST_JOIN_RIGHT] = JOIN_LEFT,
                                     [AST_JOIN_FULL] = JOIN_FULL};
    Binder *binder = join->binder;
    ExprList all = {0};
    LIST_EXTEND(binder->arena, &all, &join->correlation);
    if (conditions != NULL)
        LIST_EXTEND(binder->arena, &all, conditions);
    if (join->pairs != NULL)
        return make_filter(binder, join->pairs, expr_connect(binder->arena, EXPR_AND, &all));
    return make_join(binder, kinds[join->tree->kind], join->kept.node, join->optional.node, &all);
}

static Status bind_inner_on(const Join *join, Scope *parent, PlanNode **out)
{
    Rows rows = rows_of(join_sides(join, NULL));
    Scope scope = {.parent = parent, .columns = join->columns, .clause = "ON", .rows = &rows};
    if (join->tree->condition != NULL)
        TRY(bind_filter(join->binder, &scope, join->tree->condition,
                        join->pairs == NULL ? rows.node : NULL));
    *out = rows.node;
    return STATUS_OK;
}

/* A subquery that depends on both sides leaves the optional one correlated with the other. */
static Status bind_outer_on(Join *join, Scope *parent, PlanNode **out)
{
    Binder *binder = join->binder;
    Scope scope = {.parent = parent,
                   .columns = join->columns,
                   .clause = "ON",
                   .rows = &join->optional,
                   .other_rows = &join->kept};
    const Expr *condition;
    TRY(bind_truth(binder, &scope, join->tree->condition, USE_CONDITION, "ON", &condition));
    Decorrelated optional = {.node = join->optional.node};
    if (optional.node != join->optional.base) {
        const Rows kept = rows_of(join->kept.node);
        const Correlation correlation =
            correlation_of(binder, &kept, optional.node, join->position);
        if (correlation.columns.count > 0 && join->tree->kind == AST_JOIN_FULL)
            return bind_refuse(binder, join->position,
                               "a subquery that depends on both sides of a FULL JOIN");
        TRY(decorrelate(&correlation, optional.node, &optional));
    }
    join->optional.node = optional.node;
    LIST_APPEND(binder->arena, &optional.conditions, condition);
    *out = join_sides(join, &optional.conditions);
    return STATUS_OK;
}

static NamedColumnList side_columns(const Join *join, bool is_right)
{
    const size_t left_count = join->left_column_count;
    return (NamedColumnList){.items = join->columns.items + (is_right ? left_count : 0),
                             .count = is_right ? join->columns.count - left_count : left_count};
}

static AstNameList common_names(const Join *join)
{
    const NamedColumnList left = side_columns(join, false);
    const NamedColumnList right = side_columns(join, true);
    AstNameList names = {0};
    FOR_EACH (column, &left) {
        const AstName name = {column->name, join->position, .is_quoted = false};
        const NamedColumn *other = columns_find(&right, NULL, &name).column;
        if (!column->needs_qualifier && !column->is_hidden && other != NULL && !other->is_hidden)
            LIST_APPEND(join->binder->arena, &names, name);
    }
    return names;
}

/* Finds a column of USING on one side, where from now on only a qualified name reaches it. */
static Status take_column(Join *join, bool is_right, const AstName *name, const Expr **out)
{
    const NamedColumnList columns = side_columns(join, is_right);
    const char *side = is_right ? "right" : "left";
    const Lookup lookup = columns_find(&columns, NULL, name);
    if (lookup.column == NULL)
        return bind_error(join->binder, name->position, UNDEFINED_COLUMN,
                          "the %s side of the join has no column \"%s\"", side, name->text);
    if (lookup.match_count > 1)
        return bind_error(join->binder, name->position, AMBIGUOUS_COLUMN,
                          "the %s side of the join has more than one column \"%s\"", side,
                          name->text);
    columns.items[lookup.column - columns.items].needs_qualifier = true;
    *out = plan_column_expr(join->binder->plan, lookup.column->column);
    return STATUS_OK;
}

static Status merge_column(Join *join, const AstName *name, ExprList *conditions, ExprList *merged)
{
    Binder *binder = join->binder;
    const Expr *left;
    const Expr *right;
    const Expr *is_equal;
    TRY(take_column(join, false, name, &left));
    TRY(take_column(join, true, name, &right));
    TRY(build_compare(binder->arena, COMPARE_EQUAL, left, right, name->position, &is_equal,
                      binder->err));
    LIST_APPEND(binder->arena, conditions, is_equal);
    const Expr *value = join->tree->kind == AST_JOIN_RIGHT ? right : left;
    if (join->tree->kind == AST_JOIN_FULL)
        value = expr_coalesce(binder->arena, left, right);
    LIST_APPEND(binder->arena, merged, value);
    return STATUS_OK;
}

static Status bind_using(Join *join, Relation *out)
{
    Binder *binder = join->binder;
    const AstNameList names =
        join->tree->is_natural ? common_names(join) : join->tree->using_columns;
    ExprList conditions = {0};
    ExprList merged = {0};
    FOR_EACH (name, &names)
        TRY(merge_column(join, name, &conditions, &merged));
    *out = (Relation){.node = join_sides(join, &conditions)};
    const ColumnList columns = project_columns(binder, &out->node, &merged);
    for (size_t index = 0; index < names.count; index++)
        LIST_APPEND(binder->arena, &out->columns,
                    (NamedColumn){.name = names.items[index].text, .column = columns.items[index]});
    LIST_EXTEND(binder->arena, &out->columns, &join->columns);
    return STATUS_OK;
}

static Status resolve_lateral(Join *join, const Relation *left, Relation *right)
{
    Binder *binder = join->binder;
    if (!depends_on(binder, right, left, join->tree->right))
        return STATUS_OK;
    if (join->tree->kind == AST_JOIN_INNER)
        return join_lateral(binder, left, right, join->position, &join->pairs);
    if (join->tree->kind == AST_JOIN_LEFT)
        return free_lateral(binder, left, right, join->position, &join->correlation);
    return bind_error(binder, join->position, INVALID_COLUMN_REFERENCE,
                      "the right side of a RIGHT or FULL join cannot refer to the left");
}

Status bind_join(Binder *binder, Scope *parent, const AstTable *tree, Relation *out)
{
    const AstJoin *written = &tree->join;
    Relation left;
    Relation right;
    TRY(bind_table(binder, parent, written->left, &left));
    TRY(bind_table_beside(binder, parent, &left, written->right, &right));
    const bool is_exchanged = written->kind == AST_JOIN_RIGHT;
    Join join = {.binder = binder,
                 .tree = written,
                 .position = tree->position,
                 .columns = left.columns,
                 .left_column_count = left.columns.count};
    TRY(resolve_lateral(&join, &left, &right));
    join.kept = rows_of(is_exchanged ? right.node : left.node);
    join.optional = rows_of(is_exchanged ? left.node : right.node);
    TRY(append_table_columns(binder, &join.columns, &right.columns, written->right->position));
    if (written->is_natural || written->using_columns.count > 0)
        return bind_using(&join, out);
    out->columns = join.columns;
    if (written->kind == AST_JOIN_INNER)
        return bind_inner_on(&join, parent, &out->node);
    return bind_outer_on(&join, parent, &out->node);
}
