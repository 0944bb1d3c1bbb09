#include "coordinator/bind/load.h"

#include "coordinator/bind/catalog/view.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/files/sources.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/suggestions.h"
#include "coordinator/ddl/constraints/expressions.h"
#include "coordinator/ddl/partitions/schemes.h"
#include "coordinator/ddl/tablespaces/statements.h"

#include <strings.h>

/* The columns that a statement fills, in the order of its values. */
typedef struct Targets {
    TableColumnList columns;
    OrdinalList ordinals;
} Targets;

void bind_find_table(Binder *binder, const AstName *name, BoundStatement *out)
{
    out->table_name = name->text;
    out->table = binder->catalog->find_table(binder->catalog->context, name->text);
}

static Status require_found(Binder *binder, const AstName *name, BoundStatement *out)
{
    if (out->table != NULL) {
        out->degree = out->table->degree;
        return STATUS_OK;
    }
    TRY(refuse_view(binder, name));
    return refuse_unknown_table(binder, NULL, name->text, name->position);
}

Status require_table(Binder *binder, const AstName *name, BoundStatement *out)
{
    bind_find_table(binder, name, out);
    return require_found(binder, name, out);
}

/* Describing a table's rows anew after each of many small inserts would cost more than they do. */
static Status require_outline(Binder *binder, const AstName *name, BoundStatement *out)
{
    out->table_name = name->text;
    out->table =
        binder->catalog->outline_table(binder->catalog->context, binder->arena, name->text);
    return require_found(binder, name, out);
}

Status fail_repeated_column(Binder *binder, const char *name, int32_t position)
{
    return bind_error(binder, position, DUPLICATE_COLUMN, "column \"%s\" is named more than once",
                      name);
}

Status bind_column_names(Binder *binder, const TableDefinition *definition,
                         const AstNameList *names, OrdinalList *out)
{
    NamedColumnList all = {0};
    FOR_EACH (column, &definition->columns)
        LIST_APPEND(binder->arena, &all,
                    (NamedColumn){.name = column->name, .column = (ColumnId)all.count});
    Scope scope = {.columns = all};
    scope_index_columns(binder->arena, &scope);
    bool *is_named = ARENA_ZEROED(binder->arena, bool, all.count);
    FOR_EACH (name, names) {
        const NamedColumn *found = scope_find_own(&scope, NULL, name).column;
        if (found == NULL)
            return bind_error(binder, name->position, UNDEFINED_COLUMN,
                              "table \"%s\" has no column \"%s\"", definition->name, name->text);
        if (is_named[found->column])
            return fail_repeated_column(binder, name->text, name->position);
        is_named[found->column] = true;
        LIST_APPEND(binder->arena, out, found->column);
    }
    return STATUS_OK;
}

static Status find_targets(Binder *binder, const Table *table, const AstNameList *names,
                           Targets *out)
{
    *out = (Targets){0};
    if (names->count > 0)
        TRY(bind_column_names(binder, table->definition, names, &out->ordinals));
    for (uint32_t ordinal = 0; names->count == 0 && ordinal < table->columns.count; ordinal++)
        LIST_APPEND(binder->arena, &out->ordinals, ordinal);
    FOR_EACH (ordinal, &out->ordinals)
        LIST_APPEND(binder->arena, &out->columns, table->columns.items[*ordinal]);
    return STATUS_OK;
}

Status check_value_count(Binder *binder, const TableColumnList *targets, size_t count,
                         int32_t position)
{
    if (count == targets->count)
        return STATUS_OK;
    return bind_error(binder, position, SYNTAX_ERROR, "INSERT has %zu values for %zu columns",
                      count, targets->count);
}

Status cast_for_column(Binder *binder, const TableColumn *target, int32_t position,
                       const Expr **value)
{
    if (type_equal((*value)->type, target->type))
        return STATUS_OK;
    if (!type_can_cast((*value)->type, target->type, CAST_ASSIGNMENT))
        return bind_error(binder, position, DATATYPE_MISMATCH,
                          "column \"%s\" is of type %s, but the value is of type %s", target->name,
                          type_name(target->type).text, type_name((*value)->type).text);
    if (cast_eagerly(binder, *value, target->type, CAST_ASSIGNMENT, position, value) != STATUS_OK)
        return error_detail(binder->err, "The value is for column \"%s\".", target->name);
    return STATUS_OK;
}

Status bind_column_default(Binder *binder, const TableColumn *column, const Expr **out)
{
    if (column->default_value != NULL)
        return bind_stored_default(binder, column, out);
    *out = expr_null(binder->arena, column->type);
    return STATUS_OK;
}

Status bind_column_value(Binder *binder, Scope *scope, const TableColumn *column,
                         const AstExpr *tree, const Expr **out)
{
    if (tree->kind == AST_DEFAULT)
        return bind_column_default(binder, column, out);
    TRY(bind_expr(binder, scope, tree, out));
    return cast_for_column(binder, column, tree->position, out);
}

LoadNode *make_load(Binder *binder, const char *table_name, const TableColumnList *columns,
                    PlanNode *input, const ExprList *values)
{
    Plan *plan = binder->plan;
    const ColumnList sources = project_columns(binder, &input, values);
    PlanNode *load = plan_node_new(plan, PLAN_LOAD, input, NULL);
    load->load.table_name = table_name;
    FOR_EACH (column, columns)
        LIST_APPEND(binder->arena, &load->load.columns,
                    (LoadColumn){column->name, column->type, column->is_required,
                                 sources.items[column - columns->items]});
    const ColumnId description = plan_add_column(plan, NULL, type_of(TYPE_TEXT));
    LIST_APPEND(binder->arena, &load->outputs, description);
    plan->root = plan_node_new(plan, PLAN_RESULT, load, NULL);
    LIST_APPEND(binder->arena, &plan->root->outputs, description);
    return &load->load;
}

Status load_new_rows(Binder *binder, const Table *table, NewRows rows, LoadNode **out)
{
    *out = make_load(binder, table->name, &table->columns, rows.node, &rows.values);
    (*out)->partitioning = table_partitioning(table);
    if (table->definition->constraints.count == 0)
        return STATUS_OK;
    return add_load_checks(binder, table->definition, &rows, binder->plan->root->inputs.items[0]);
}

/* The columns that are not targets, or whose value is absent, get their defaults. */
static Status load_targets(Binder *binder, const Table *table, const Targets *targets,
                           PlanNode *input, const ExprList *values, LoadNode **out)
{
    const size_t width = table->columns.count;
    const ExprList row = {ARENA_ZEROED(binder->arena, const Expr *, width), width, width};
    assert(values->count == targets->ordinals.count && values->count <= row.count);
    for (size_t index = 0; index < values->count; index++)
        row.items[targets->ordinals.items[index]] = values->items[index];
    for (size_t ordinal = 0; ordinal < width; ordinal++)
        if (row.items[ordinal] == NULL)
            TRY(bind_column_default(binder, &table->columns.items[ordinal], &row.items[ordinal]));
    return load_new_rows(
        binder, table, (NewRows){input, row, .is_stored = expr_boolean(binder->arena, true)}, out);
}

static bool asks_for_direct_path(const AstStatement *tree)
{
    FOR_EACH (hint, &tree->hints)
        if (strcasecmp(hint->name, "append") == 0)
            return true;
    return false;
}

static Status bind_inserted_rows(Binder *binder, const AstQuery *query, const Targets *targets,
                                 PlanNode **node, ExprList *values)
{
    Relation source;
    /* Plain rows need no type in common: each value goes straight to its column's. */
    if (query->kind == AST_QUERY_VALUES && !ast_query_has_clauses(query))
        TRY(bind_values(binder, NULL, query, &targets->columns, &source));
    else
        TRY(bind_query(binder, NULL, query, &source));
    *node = source.node;
    *values = relation_exprs(binder, &source);
    TRY(check_value_count(binder, &targets->columns, values->count, query->position));
    for (size_t index = 0; index < values->count; index++)
        TRY(cast_for_column(binder, &targets->columns.items[index], query->position,
                            &values->items[index]));
    return STATUS_OK;
}

Status bind_insert(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    out->kind = BOUND_INSERT;
    TRY(require_outline(binder, &tree->name, out));
    Targets targets = {0};
    ExprList values = {0};
    PlanNode *input;
    if (tree->query == NULL) {
        input = make_single_row(binder);
    } else {
        TRY(find_targets(binder, out->table, &tree->columns, &targets));
        TRY(bind_inserted_rows(binder, tree->query, &targets, &input, &values));
    }
    LoadNode *load;
    TRY(load_targets(binder, out->table, &targets, input, &values, &load));
    load->may_stay_loose = !asks_for_direct_path(tree);
    return restrict_load_to_partition(binder, out->table, &tree->dml.target->partition, load);
}

Status bind_copy_from(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    out->kind = BOUND_COPY_FROM;
    Targets targets;
    TRY(require_table(binder, &tree->name, out));
    TRY(find_targets(binder, out->table, &tree->columns, &targets));
    out->path = tree->text;
    CopiedRows rows;
    TRY(bind_copied_rows(binder, tree, &targets.columns, &rows));
    const ExprList values = {rows.values, targets.columns.count, targets.columns.count};
    LoadNode *load;
    return load_targets(binder, out->table, &targets, rows.node, &values, &load);
}
