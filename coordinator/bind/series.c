/* series.c: generate_series and unnest. With constant arguments they are plain sources of rows.
 * Otherwise they filter a fixed run of indexes, which decorrelation then treats as any subquery. */
#include "coordinator/bind/arrays.h"
#include "coordinator/bind/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/query.h"

enum { START, STOP, STEP, BOUND_COUNT };
enum { DEPENDENT_MAX_ROWS = 4096 };

static PlanNode *make_series(Binder *binder, SeriesNode series)
{
    PlanNode *node = plan_node_new(binder->plan, PLAN_SERIES, NULL, NULL);
    node->series = series;
    node->series.column = plan_add_column(binder->plan, NULL, type_of(TYPE_BIGINT));
    return node;
}

static Status constant_series(Binder *binder, const Expr *const *bounds, int32_t position,
                              PlanNode **node, const Expr **value)
{
    SeriesNode series = {.step = 1};
    if (!bounds[START]->value.is_null && !bounds[STOP]->value.is_null &&
        !bounds[STEP]->value.is_null) {
        const Int128 step = bounds[STEP]->value.exact;
        if (step == 0)
            return bind_error(binder, position, INVALID_PARAMETER_VALUE,
                              "the step of generate_series must not be zero");
        const Int128 span = bounds[STOP]->value.exact - bounds[START]->value.exact;
        const Int128 row_count = span != 0 && (span < 0) != (step < 0) ? 0 : span / step + 1;
        if (row_count > INT64_MAX)
            return bind_error(binder, position, PROGRAM_LIMIT_EXCEEDED,
                              "generate_series would give more rows than a BIGINT can count");
        series = (SeriesNode){.start = (int64_t)bounds[START]->value.exact,
                              .step = (int64_t)step,
                              .row_count = (uint64_t)row_count};
    }
    *node = make_series(binder, series);
    *value = plan_column_expr(binder->plan, (*node)->series.column);
    return STATUS_OK;
}

/* `rows` are those that the bounds were bound on. */
static Status dependent_series(Binder *binder, const Expr *const *bounds, const Rows *rows,
                               int32_t position, PlanNode **node, const Expr **value)
{
    Arena *arena = binder->arena;
    const Expr *arguments[] = {bounds[START], bounds[STOP], bounds[STEP],
                               expr_integer(arena, DEPENDENT_MAX_ROWS)};
    const Expr *length;
    TRY(build_call(arena, "$series_length",
                   &(ExprList){.items = arguments, .count = COUNT_OF(arguments)}, position, &length,
                   binder->err));
    *node = make_series(binder, (SeriesNode){.step = 1, .row_count = DEPENDENT_MAX_ROWS});
    const Expr *index = plan_column_expr(binder->plan, (*node)->series.column);
    if (rows->node != rows->base)
        *node = make_join(binder, JOIN_INNER, rows->node, *node, NULL);
    *node = make_filter(binder, *node, expr_compare(arena, COMPARE_LESS, index, length));
    const Expr *offset = expr_call(arena, "*", index, bounds[STEP]);
    *value = expr_cast(arena, expr_call(arena, "+", bounds[START], offset), type_of(TYPE_BIGINT));
    return STATUS_OK;
}

static Status bind_generate_series(Binder *binder, Scope *scope, const AstExpr *call,
                                   PlanNode **node, const Expr **value)
{
    if (call->arguments.count <= STOP || call->arguments.count > BOUND_COUNT)
        return bind_error(binder, call->position, UNDEFINED_FUNCTION,
                          "generate_series takes a start, a stop and optionally a step");
    const Expr *one = expr_integer(binder->arena, 1);
    const Expr *bounds[BOUND_COUNT] = {one, one, one};
    bool is_constant = true;
    for (size_t index = 0; index < call->arguments.count; index++) {
        TRY(bind_integer(binder, scope, call->arguments.items[index], &bounds[index]));
        is_constant &= bounds[index]->kind == EXPR_CONSTANT;
    }
    if (is_constant)
        return constant_series(binder, bounds, call->position, node, value);
    return dependent_series(binder, bounds, scope->rows, call->position, node, value);
}

static Status constant_elements(Binder *binder, const Expr *array, int32_t position,
                                PlanNode **node, const Expr **value)
{
    ExprList elements = {0};
    if (!array->value.is_null)
        TRY(array_constants(binder, array, position, &elements));
    *node = plan_node_new(binder->plan, PLAN_VALUES, NULL, NULL);
    ValuesNode *values = &(*node)->values;
    const ColumnId column = plan_add_column(binder->plan, NULL, type_element_of(array->type));
    LIST_APPEND(binder->arena, &values->columns, column);
    values->values = ARENA_ARRAY(binder->arena, Value, elements.count);
    FOR_EACH (element, &elements)
        values->values[values->row_count++] = (*element)->value;
    *value = plan_column_expr(binder->plan, column);
    return STATUS_OK;
}

static Status bind_unnest(Binder *binder, Scope *scope, const AstExpr *call, PlanNode **node,
                          const Expr **value)
{
    const Expr *array = NULL;
    if (call->arguments.count == 1)
        TRY(bind_expr(binder, scope, call->arguments.items[0], &array));
    if (array == NULL || array->type.id != TYPE_ARRAY)
        return bind_error(binder, call->position, UNDEFINED_FUNCTION, "unnest takes one array");
    if (array->kind == EXPR_CONSTANT)
        return constant_elements(binder, array, call->position, node, value);
    const Expr *one = expr_integer(binder->arena, 1);
    const Expr *bounds[] = {one, expr_call(binder->arena, "cardinality", array, NULL), one};
    TRY(dependent_series(binder, bounds, scope->rows, call->position, node, value));
    *value = expr_call(binder->arena, "array_element", array, *value);
    return STATUS_OK;
}

bool is_series_function(const char *name)
{
    return strcmp(name, "generate_series") == 0 || strcmp(name, "unnest") == 0;
}

Status bind_series(Binder *binder, Scope *parent, const AstTable *tree, Relation *out)
{
    const AstExpr *call = tree->function;
    const char *name = call->name.text;
    if (call->call.is_distinct || call->call.order_by.count > 0)
        return bind_error(binder, call->position, UNDEFINED_FUNCTION,
                          "%s takes neither DISTINCT nor ORDER BY", name);
    Rows rows = rows_of(make_single_row(binder));
    Scope scope = {.parent = parent, .clause = name, .rows = &rows};
    const Expr *value;
    *out = (Relation){0};
    if (strcmp(name, "unnest") == 0)
        TRY(bind_unnest(binder, &scope, call, &out->node, &value));
    else
        TRY(bind_generate_series(binder, &scope, call, &out->node, &value));
    if (tree->alias.name.text != NULL)
        name = tree->alias.name.text;
    const ColumnId column =
        project_columns(binder, &out->node, &(ExprList){.items = &value, .count = 1}).items[0];
    binder->plan->columns.items[column].name = name;
    LIST_APPEND(binder->arena, &out->columns, (NamedColumn){name, name, column, false});
    return STATUS_OK;
}
