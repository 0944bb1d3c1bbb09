#include "coordinator/ddl/constraints/expressions.h"

#include "coordinator/bind/catalog/names.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/px/constant_row.h"
#include "coordinator/sql/identifiers.h"

#include <stdlib.h>

enum { MOST_FOLDED_ROWS = 256 };

static Status refuse_outside_values(Binder *binder, const AstExpr *tree)
{
    if (tree->kind == AST_PARAMETER)
        return bind_refuse(binder, tree->position, "a parameter in a DEFAULT or CHECK");
    FOR_EACH (argument, &tree->arguments)
        TRY(refuse_outside_values(binder, *argument));
    return STATUS_OK;
}

/* The expression sees the columns and nothing else, and means the same under any search path. */
static Status bind_alone(Binder *binder, NamedColumnList columns, const char *clause,
                         const AstExpr *tree, const Expr **out)
{
    Rows rows = rows_of(make_single_row(binder));
    Scope scope = {.columns = columns, .clause = clause, .rows = &rows};
    TRY(refuse_outside_values(binder, tree));
    const BindCatalog *outer = binder->catalog;
    const BindCatalog inner = catalog_within(binder->arena, outer, PUBLIC_SCHEMA);
    binder->catalog = &inner;
    const Status status = bind_expr(binder, &scope, tree, out);
    binder->catalog = outer;
    TRY(status);
    if (rows.node != rows.base)
        return bind_refuse(binder, tree->position, "a subquery in a DEFAULT or CHECK");
    return STATUS_OK;
}

static Status bind_default(Binder *binder, const TableColumn *column, const AstExpr *tree,
                           const Expr **out)
{
    TRY(bind_alone(binder, (NamedColumnList){0}, "DEFAULT", tree, out));
    return cast_for_column(binder, column, tree->position, out);
}

Status bind_stored_default(Binder *binder, const TableColumn *column, const Expr **out)
{
    AstExpr *tree;
    if (parse_expression(binder->arena, text_of(column->default_value), &tree, binder->err) ==
            STATUS_OK &&
        bind_default(binder, column, tree, out) == STATUS_OK)
        return STATUS_OK;
    binder->err->position = 0;
    return error_detail(binder->err, "The error is in the default of column \"%s\".", column->name);
}

Status declare_default(Binder *binder, const AstStoredExpr *value, TableColumn *column)
{
    column->default_value = NULL;
    if (value->expr == NULL || value->expr->kind == AST_NULL)
        return STATUS_OK;
    const Expr *unused;
    column->default_value = value->text;
    return bind_default(binder, column, value->expr, &unused);
}

/* With no `row`, each column's number is its ordinal. */
static NamedColumnList name_columns(Binder *binder, const TableDefinition *definition,
                                    const ColumnList *row)
{
    assert(row == NULL || row->count == definition->columns.count);
    NamedColumnList named = {0};
    for (uint32_t ordinal = 0; ordinal < definition->columns.count; ordinal++)
        LIST_APPEND(binder->arena, &named,
                    (NamedColumn){.table = object_own_name(definition->name),
                                  .name = definition->columns.items[ordinal].name,
                                  .column = row != NULL ? row->items[ordinal] : ordinal});
    return named;
}

/* Where a condition's text names a column, with any qualifier. */
typedef struct Mention {
    size_t start, end;
    uint32_t ordinal;
} Mention;
typedef LIST(Mention) MentionList;

static void find_mentions(Arena *arena, const NamedColumnList *columns, const AstExpr *tree,
                          MentionList *out)
{
    FOR_EACH (argument, &tree->arguments)
        find_mentions(arena, columns, *argument, out);
    const AstName *name = &tree->name;
    const NamedColumn *found =
        tree->kind == AST_COLUMN ? columns_find(columns, NULL, name).column : NULL;
    if (found == NULL)
        return;
    const char *spelling = name->is_quoted ? identifier_quote(arena, name->text) : name->text;
    LIST_APPEND(arena, out,
                (Mention){.start = (size_t)tree->position - 1,
                          .end = (size_t)name->position - 1 + strlen(spelling),
                          .ordinal = found->column});
}

static int compare_mentions(const void *left, const void *right)
{
    const size_t first = ((const Mention *)left)->start;
    const size_t second = ((const Mention *)right)->start;
    return (first > second) - (first < second);
}

/* In the order of the text. The parser repeats some operands, so one may be there twice. */
static Status list_mentions(Binder *binder, const TableDefinition *definition,
                            const char *condition, MentionList *out)
{
    AstExpr *tree;
    TRY(parse_expression(binder->arena, text_of(condition), &tree, binder->err));
    const NamedColumnList columns = name_columns(binder, definition, NULL);
    find_mentions(binder->arena, &columns, tree, out);
    if (out->count > 0)
        qsort(out->items, out->count, sizeof(Mention), compare_mentions);
    return STATUS_OK;
}

Status respell_check(Binder *binder, const TableDefinition *definition,
                     const TableDefinition *renamed, const char **condition)
{
    MentionList mentions = {0};
    TRY(list_mentions(binder, definition, *condition, &mentions));
    Buffer text = {0};
    size_t copied = 0;
    FOR_EACH (mention, &mentions) {
        if (mention->start < copied)
            continue;
        const char *name = renamed->columns.items[mention->ordinal].name;
        const char *spelling = identifier_quote_if_needed(binder->arena, name);
        /* Quotes may be all that parts a name from the words beside it. */
        if ((*condition)[mention->end - 1] == '"')
            spelling = identifier_quote(binder->arena, name);
        buffer_append(&text, *condition + copied, mention->start - copied);
        buffer_append_string(&text, spelling);
        copied = mention->end;
    }
    buffer_append_string(&text, *condition + copied);
    *condition = arena_string(binder->arena, text.bytes, text.length);
    buffer_destroy(&text);
    return STATUS_OK;
}

static Status bind_condition(Binder *binder, const TableDefinition *definition,
                             const ColumnList *row, const AstExpr *tree, const Expr **out)
{
    TRY(bind_alone(binder, name_columns(binder, definition, row), "CHECK", tree, out));
    return build_condition(binder->arena, *out, "CHECK", tree->position, out, binder->err);
}

Status declare_check(Binder *binder, const TableDefinition *definition,
                     const AstStoredExpr *condition, ConstraintDefinition *check)
{
    ColumnList row = {0};
    FOR_EACH (column, &definition->columns)
        LIST_APPEND(binder->arena, &row, plan_add_column(binder->plan, column->name, column->type));
    const Expr *unused;
    TRY(bind_condition(binder, definition, &row, condition->expr, &unused));
    MentionList mentions = {0};
    TRY(list_mentions(binder, definition, condition->text, &mentions));
    FOR_EACH (mention, &mentions)
        if (ordinal_position(&check->columns, mention->ordinal) == SIZE_MAX)
            LIST_APPEND(binder->arena, &check->columns, mention->ordinal);
    check->condition = condition->text;
    return respell_check(binder, definition, definition, &check->condition);
}

Status bind_violation(Binder *binder, const TableDefinition *definition,
                      const ConstraintDefinition *check, const ColumnList *row, const Expr **out)
{
    AstExpr *tree;
    if (parse_expression(binder->arena, text_of(check->condition), &tree, binder->err) !=
            STATUS_OK ||
        bind_condition(binder, definition, row, tree, out) != STATUS_OK) {
        binder->err->position = 0;
        return error_detail(binder->err, "The error is in constraint \"%s\".", check->name);
    }
    *out = expr_not(binder->arena, *out);
    return STATUS_OK;
}

/* Constant rows that pass need no check in the plan, and so need no plan to run at all. */
static bool is_known_to_pass(Binder *binder, const PlanNode *input, const Expr *violation)
{
    const ValuesNode *source = constant_rows_source(input);
    if (source == NULL || source->row_count > MOST_FOLDED_ROWS)
        return false;
    ColumnList columns = {0};
    expr_collect_columns(binder->arena, violation, &columns);
    for (size_t row = 0; row < source->row_count; row++) {
        ExprList values = {0};
        FOR_EACH (column, &columns)
            LIST_APPEND(binder->arena, &values,
                        expr_constant(binder->arena, plan_column_type(binder->plan, *column),
                                      constant_rows_value(input, row, *column)));
        if (!expr_is_never_true(expr_substitute(binder->arena, violation, &columns, &values)))
            return false;
    }
    return true;
}

Status add_load_checks(Binder *binder, const TableDefinition *definition, const NewRows *rows,
                       PlanNode *load)
{
    Arena *arena = binder->arena;
    const Type boolean = type_of(TYPE_BOOLEAN);
    ColumnList row = {0};
    FOR_EACH (column, &load->load.columns)
        LIST_APPEND(arena, &row, column->source);
    ExprList verdicts = {0};
    FOR_EACH (check, &definition->constraints) {
        if (check->kind != CONSTRAINT_CHECK ||
            (rows->only_changed != NULL && !ordinals_overlap(rows->only_changed, &check->columns)))
            continue;
        const Expr *violation;
        TRY(bind_violation(binder, definition, check, &row, &violation));
        if (is_known_to_pass(binder, load->inputs.items[0], violation))
            continue;
        const Expr *passes = expr_boolean(arena, true);
        const Expr *verdict = expr_if(arena, violation, expr_null(arena, boolean), passes);
        LIST_APPEND(arena, &verdicts, expr_if(arena, rows->is_stored, verdict, passes));
        LIST_APPEND(arena, &load->load.checks, (LoadColumn){.name = check->name, .type = boolean});
    }
    const ColumnList sources = project_columns(binder, &load->inputs.items[0], &verdicts);
    for (size_t index = 0; index < sources.count; index++)
        load->load.checks.items[index].source = sources.items[index];
    return STATUS_OK;
}
