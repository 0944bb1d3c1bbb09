#include "coordinator/bind/tables/outer_marks.h"

#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"

#define NO_TABLE SIZE_MAX

static const char marked_clause[] = "a condition with (+)";

typedef struct MarkedTable {
    PlanNode *node;
    size_t column_end;     /* among the columns of all the tables */
    ExprList conditions;   /* those that mark it */
    LIST(size_t) partners; /* the other tables that they read */
    bool is_joined;
} MarkedTable;

typedef struct MarkedFrom {
    Binder *binder;
    Scope scope;
    LIST(MarkedTable) tables;
    AstExprList plain_terms;
} MarkedFrom;

/* The tables that one term reads. */
typedef struct Mentions {
    size_t marked;
    LIST(size_t) unmarked;
} Mentions;

bool is_outer_mark(const AstExpr *tree)
{
    return tree->kind == AST_OPERATOR && strcmp(tree->name.text, AST_OUTER_MARK) == 0;
}

bool has_outer_mark(const AstExpr *tree)
{
    if (tree == NULL)
        return false;
    FOR_EACH (argument, &tree->arguments)
        if (has_outer_mark(*argument))
            return true;
    return is_outer_mark(tree);
}

Status bind_marked_column(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    if (scope->clause != marked_clause)
        return bind_error(binder, tree->position, SYNTAX_ERROR, "(+) is allowed only in WHERE");
    return bind_expr(binder, scope, tree->arguments.items[0], out);
}

static size_t table_of(const MarkedFrom *from, const AstExpr *column)
{
    const NamedColumnList *columns = &from->scope.columns;
    if (column->kind != AST_COLUMN)
        return NO_TABLE;
    const NamedColumn *found = columns_find(columns, &column->qualifier, &column->name).column;
    for (size_t table = 0; found != NULL && table < from->tables.count; table++)
        if ((size_t)(found - columns->items) < from->tables.items[table].column_end)
            return table;
    return NO_TABLE;
}

static Status find_mentions(const MarkedFrom *from, const AstExpr *tree, Mentions *mentions)
{
    Binder *binder = from->binder;
    if (tree->query != NULL)
        return bind_refuse(binder, tree->position, "a subquery in a condition with (+)");
    if (is_outer_mark(tree)) {
        const size_t table = table_of(from, tree->arguments.items[0]);
        if (table == NO_TABLE)
            return bind_error(binder, tree->position, INVALID_COLUMN_REFERENCE,
                              "(+) must follow a column of a table in this query's FROM");
        if (mentions->marked != NO_TABLE && mentions->marked != table)
            return bind_error(binder, tree->position, INVALID_COLUMN_REFERENCE,
                              "a condition can mark only one table with (+)");
        mentions->marked = table;
        return STATUS_OK;
    }
    const size_t table = table_of(from, tree);
    if (table != NO_TABLE)
        LIST_APPEND(binder->arena, &mentions->unmarked, table);
    FOR_EACH (argument, &tree->arguments)
        TRY(find_mentions(from, *argument, mentions));
    return STATUS_OK;
}

static Status sort_terms(MarkedFrom *from, AstExpr *tree)
{
    Binder *binder = from->binder;
    if (!has_outer_mark(tree)) {
        LIST_APPEND(binder->arena, &from->plain_terms, tree);
        return STATUS_OK;
    }
    if (tree->kind == AST_AND) {
        FOR_EACH (term, &tree->arguments)
            TRY(sort_terms(from, *term));
        return STATUS_OK;
    }
    Mentions mentions = {.marked = NO_TABLE};
    TRY(find_mentions(from, tree, &mentions));
    const Expr *condition;
    TRY(bind_truth(binder, &from->scope, tree, USE_CONDITION, "WHERE", &condition));
    MarkedTable *table = &from->tables.items[mentions.marked];
    LIST_APPEND(binder->arena, &table->conditions, condition);
    LIST_EXTEND(binder->arena, &table->partners, &mentions.unmarked);
    return STATUS_OK;
}

static bool is_ready(const MarkedFrom *from, const MarkedTable *table)
{
    FOR_EACH (partner, &table->partners)
        if (!from->tables.items[*partner].is_joined)
            return false;
    return !table->is_joined;
}

/* The tables that are not optional go first. */
static MarkedTable *next_table(const MarkedFrom *from)
{
    FOR_EACH (table, &from->tables)
        if (!table->is_joined && table->partners.count == 0)
            return table;
    FOR_EACH (table, &from->tables)
        if (is_ready(from, table))
            return table;
    return NULL;
}

static Status join_tables(const MarkedFrom *from, int32_t position, PlanNode **out)
{
    Binder *binder = from->binder;
    for (size_t count = 0; count < from->tables.count; count++) {
        MarkedTable *table = next_table(from);
        if (table == NULL)
            return bind_error(binder, position, INVALID_COLUMN_REFERENCE,
                              "with (+), a table cannot be outer-joined to itself, or in a circle");
        const JoinKind kind = table->partners.count > 0 ? JOIN_LEFT : JOIN_INNER;
        *out = count > 0 ? make_join(binder, kind, *out, table->node, &table->conditions)
                         : make_filter(binder, table->node,
                                       expr_connect(binder->arena, EXPR_AND, &table->conditions));
        table->is_joined = true;
    }
    return STATUS_OK;
}

Status bind_marked_from(Binder *binder, Scope *parent, AstSelect *select, Relation *out)
{
    Rows rows = rows_of(make_single_row(binder));
    MarkedFrom from = {binder, .scope = {.parent = parent, .clause = marked_clause, .rows = &rows}};
    FOR_EACH (tree, &select->from) {
        Relation table;
        TRY(bind_table(binder, parent, *tree, &table));
        TRY(append_table_columns(binder, &from.scope.columns, &table.columns, (*tree)->position));
        LIST_APPEND(binder->arena, &from.tables,
                    (MarkedTable){.node = table.node, .column_end = from.scope.columns.count});
    }
    TRY(sort_terms(&from, select->where));
    out->columns = from.scope.columns;
    TRY(join_tables(&from, select->where->position, &out->node));
    const AstExpr rest = {.kind = AST_AND,
                          .position = select->where->position,
                          .depth = select->where->depth,
                          .arguments = from.plain_terms};
    select->where = rest.arguments.count > 0 ? arena_copy(binder->arena, &rest, sizeof rest) : NULL;
    return STATUS_OK;
}
