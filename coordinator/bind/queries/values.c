/* values.c: VALUES. Its constant rows make one node, and each other row a branch of a union. */
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/expressions/parameters.h"
#include "coordinator/bind/load.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"

typedef struct Grid {
    size_t row_count, width;
    const Expr **cells; /* column by column */
    PlanNode **inputs;  /* per row: the joins of its subqueries, or NULL */
} Grid;

static const Expr **cell(const Grid *grid, size_t row, size_t column)
{
    return &grid->cells[column * grid->row_count + row];
}

static Status check_widths(Binder *binder, const AstQuery *tree, const TableColumnList *targets)
{
    const AstExpr *first = tree->rows.items[0];
    TRY(limit_columns(binder, first->arguments.count, first->position));
    FOR_EACH (row, &tree->rows)
        if ((*row)->arguments.count != first->arguments.count)
            return bind_error(binder, (*row)->position, SYNTAX_ERROR,
                              "this row of VALUES has %zu columns, but the first has %zu",
                              (*row)->arguments.count, first->arguments.count);
    if (targets == NULL)
        return STATUS_OK;
    return check_value_count(binder, targets, first->arguments.count, first->position);
}

static Status bind_cells(Binder *binder, Scope *parent, const AstQuery *tree,
                         const TableColumnList *targets, Grid *grid)
{
    Rows rows = rows_of(make_single_row(binder));
    Scope scope = {.parent = parent, .clause = "VALUES", .rows = &rows};
    for (size_t row = 0; row < grid->row_count; row++) {
        for (size_t column = 0; column < grid->width; column++) {
            const AstExpr *field = tree->rows.items[row]->arguments.items[column];
            const Expr **value = cell(grid, row, column);
            TRY(targets != NULL
                    ? bind_column_value(binder, &scope, &targets->items[column], field, value)
                    : bind_expr(binder, &scope, field, value));
        }
        if (rows.node != rows.base) {
            grid->inputs[row] = rows.node;
            rows = rows_of(make_single_row(binder));
        }
    }
    return STATUS_OK;
}

static bool is_constant_row(const Grid *grid, size_t row)
{
    for (size_t column = 0; column < grid->width; column++)
        if ((*cell(grid, row, column))->kind != EXPR_CONSTANT)
            return false;
    return true;
}

static PlanNode *gather_constant_rows(Binder *binder, const Grid *grid)
{
    PlanNode *node = plan_node_new(binder->plan, PLAN_VALUES, NULL, NULL);
    ValuesNode *values = &node->values;
    for (size_t column = 0; column < grid->width; column++)
        LIST_APPEND(binder->arena, &values->columns,
                    plan_add_column(binder->plan, NULL, (*cell(grid, 0, column))->type));
    values->values = ARENA_ARRAY(binder->arena, Value, grid->row_count * grid->width);
    for (size_t row = 0; row < grid->row_count; row++) {
        if (!is_constant_row(grid, row))
            continue;
        Value *fields = values->values + values->row_count++ * grid->width;
        for (size_t column = 0; column < grid->width; column++)
            fields[column] = (*cell(grid, row, column))->value;
    }
    return node;
}

static PlanNode *add_computed_rows(Binder *binder, const Grid *grid, PlanNode *constants)
{
    PlanNode *node = plan_node_new(binder->plan, PLAN_UNION_ALL, NULL, NULL);
    const ExprList constant_columns = column_exprs(binder, &constants->values.columns);
    add_union_input(binder, node, constants, &constant_columns);
    for (size_t row = 0; row < grid->row_count; row++) {
        if (is_constant_row(grid, row))
            continue;
        ExprList fields = {0};
        for (size_t column = 0; column < grid->width; column++)
            LIST_APPEND(binder->arena, &fields, *cell(grid, row, column));
        PlanNode *input = grid->inputs[row] != NULL ? grid->inputs[row] : make_single_row(binder);
        add_union_input(binder, node, input, &fields);
    }
    return node;
}

Status bind_values(Binder *binder, Scope *parent, const AstQuery *tree,
                   const TableColumnList *targets, Relation *out)
{
    TRY(check_widths(binder, tree, targets));
    Grid grid = {.row_count = tree->rows.count, .width = tree->rows.items[0]->arguments.count};
    grid.cells = ARENA_ARRAY(binder->arena, const Expr *, grid.row_count *grid.width);
    grid.inputs = ARENA_ZEROED(binder->arena, PlanNode *, grid.row_count);
    TRY(bind_cells(binder, parent, tree, targets, &grid));
    for (size_t column = 0; targets == NULL && column < grid.width; column++) {
        infer_among(binder, cell(&grid, 0, column), grid.row_count);
        TRY(build_common_type(binder->arena, cell(&grid, 0, column), grid.row_count, "VALUES",
                              tree->position, binder->err));
    }

    *out = (Relation){.node = gather_constant_rows(binder, &grid)};
    ColumnList columns = out->node->values.columns;
    if (out->node->values.row_count < grid.row_count) {
        out->node = add_computed_rows(binder, &grid, out->node);
        columns = out->node->outputs;
    }
    FOR_EACH (column, &columns) {
        const char *name = targets != NULL
                               ? targets->items[out->columns.count].name
                               : arena_format(binder->arena, "column%zu", out->columns.count + 1);
        binder->plan->columns.items[*column].name = name;
        LIST_APPEND(binder->arena, &out->columns, (NamedColumn){.name = name, .column = *column});
    }
    return STATUS_OK;
}
