/* A series is a length and a value for each index. Where the length is not constant, each row is
 * repeated that often. */
#include "coordinator/bind/queries/series.h"

#include "common/expressions/construct.h"
#include "common/expressions/evaluator.h"
#include "coordinator/bind/expressions/arrays.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"

enum { START, STOP, STEP, BOUND_COUNT };

typedef struct Series {
    const Expr *bounds[BOUND_COUNT];
    const Expr *array; /* if set, the numbers are subscripts of it */
    const Expr *length;
} Series;

/* The function whose array holds the rows of this call, or NULL. */
static const char *splitter_of(const AstExpr *call)
{
    if (strcmp(call->name.text, "string_to_table") == 0)
        return "string_to_array";
    return strcmp(call->name.text, "regexp_split_to_table") == 0 ? "regexp_split_to_array" : NULL;
}

static bool is_range(const AstExpr *call)
{
    return strcmp(call->name.text, "range") == 0;
}

bool is_series_call(const AstExpr *tree)
{
    static const char *const names[] = {"generate_series", "generate_subscripts", "unnest"};
    if (tree->kind != AST_FUNCTION)
        return false;
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (strcmp(tree->name.text, names[index]) == 0)
            return true;
    return splitter_of(tree) != NULL;
}

bool has_series(const AstExpr *tree)
{
    FOR_EACH (argument, &tree->arguments)
        if (has_series(*argument))
            return true;
    return is_series_call(tree);
}

bool may_follow_series(const AstExpr *tree)
{
    if (is_series_call(tree))
        return true;
    if (tree->query != NULL || (tree->kind == AST_FUNCTION && tree->call.window != NULL))
        return false;
    FOR_EACH (argument, &tree->arguments)
        if (!may_follow_series(*argument))
            return false;
    return true;
}

static bool is_of_times(const Series *series)
{
    return type_is_temporal(series->bounds[START]->type);
}

static Status fit_times(Binder *binder, const AstExpr *call, Series *series)
{
    const Expr **bounds = series->bounds;
    if (call->arguments.count < BOUND_COUNT)
        return bind_error(binder, call->position, UNDEFINED_FUNCTION,
                          "a series of times takes an interval as its step");
    const bool has_zone =
        bounds[START]->type.id == TYPE_TIMESTAMPTZ || bounds[STOP]->type.id == TYPE_TIMESTAMPTZ;
    for (size_t index = 0; index < BOUND_COUNT; index++) {
        const TypeId id = index == STEP ? TYPE_INTERVAL
                          : has_zone    ? TYPE_TIMESTAMPTZ
                                        : TYPE_TIMESTAMP;
        TRY(cast_eagerly(binder, bounds[index], type_of(id), CAST_IMPLICIT,
                         call->arguments.items[index]->position, &bounds[index]));
    }
    return STATUS_OK;
}

static const Expr *time_at(Binder *binder, const Series *series, const Expr *index)
{
    const Expr *arguments[] = {series->bounds[START], series->bounds[STEP], index};
    const Expr *time = NULL;
    expect_built(build_call(binder->arena, "$series_time",
                            &(ExprList){arguments, .count = COUNT_OF(arguments)}, 0, &time,
                            binder->err),
                 binder->err);
    return time;
}

static Status bind_bounds(Binder *binder, Scope *scope, const AstExpr *call, Series *series)
{
    if (call->arguments.count == 0 || call->arguments.count > BOUND_COUNT)
        return bind_error(binder, call->position, UNDEFINED_FUNCTION,
                          "%s takes a stop, or a start, a stop and optionally a step",
                          call->name.text);
    bool has_times = false;
    for (size_t index = 0; index < call->arguments.count; index++) {
        TRY(bind_expr(binder, scope, call->arguments.items[index], &series->bounds[index]));
        has_times |= type_is_about_time(series->bounds[index]->type);
    }
    if (has_times)
        return fit_times(binder, call, series);
    for (size_t index = 0; index < call->arguments.count; index++)
        TRY(require_integer(binder, scope, call->arguments.items[index]->position,
                            &series->bounds[index]));
    if (call->arguments.count == 1) {
        series->bounds[STOP] = series->bounds[START];
        series->bounds[START] = expr_integer(binder->arena, 0);
    }
    return STATUS_OK;
}

/* Moves the stop back by the least amount, so that no value equals the one written. */
static void exclude_stop(Arena *arena, Series *series)
{
    const Expr *step = series->bounds[STEP];
    const Expr *rises =
        expr_compare(arena, COMPARE_GREATER, step, expr_call(arena, "negate", step, NULL));
    const Expr *back = expr_if(arena, rises, expr_integer(arena, -1), expr_integer(arena, 1));
    const Expr **stop = &series->bounds[STOP];
    *stop = expr_call(arena, is_of_times(series) ? "add_microseconds" : "+", *stop, back);
}

static Status bind_subscripts(Binder *binder, Scope *scope, const AstExpr *call, Series *series)
{
    const bool gives_elements = strcmp(call->name.text, "generate_subscripts") != 0;
    ExprList arguments = {0};
    TRY(bind_exprs(binder, scope, &call->arguments, &arguments));
    if (splitter_of(call) != NULL) {
        const Expr *pieces;
        TRY(build_call(binder->arena, splitter_of(call), &arguments, call->position, &pieces,
                       binder->err));
        arguments.items[0] = pieces;
        arguments.count = 1;
    }
    if (arguments.count != (gives_elements ? 1 : 2) || arguments.items[0]->type.id != TYPE_ARRAY)
        return bind_error(binder, call->position, UNDEFINED_FUNCTION, "%s takes an array%s",
                          call->name.text, gives_elements ? "" : " and a dimension");
    if (gives_elements)
        series->array = arguments.items[0];
    return build_call(binder->arena, gives_elements ? "cardinality" : "array_upper", &arguments,
                      call->position, &series->bounds[STOP], binder->err);
}

static bool counts_by_one(const Series *series)
{
    const Expr *step = series->bounds[STEP];
    return !is_of_times(series) && step->kind == EXPR_CONSTANT && !step->value.is_null &&
           step->value.exact == 1;
}

/* Plain arithmetic, which runs a batch at a time. */
static const Expr *length_by_one(Arena *arena, const Series *series)
{
    const Expr *start = series->bounds[START];
    const Expr *stop = series->bounds[STOP];
    const Expr *length =
        expr_call(arena, "+", expr_call(arena, "-", stop, start), expr_integer(arena, 1));
    return expr_cast(arena,
                     expr_if(arena, expr_compare(arena, COMPARE_LESS_EQUAL, start, stop), length,
                             expr_integer(arena, 0)),
                     type_of(TYPE_BIGINT));
}

/* A length that is known is checked now, and may be any that a BIGINT holds. */
static Status find_length(Binder *binder, int32_t position, Series *series)
{
    const Expr *const *bounds = series->bounds;
    bool is_constant = true;
    for (size_t index = 0; index < BOUND_COUNT; index++)
        is_constant &= bounds[index]->kind == EXPR_CONSTANT;
    if (!is_constant && counts_by_one(series)) {
        series->length = length_by_one(binder->arena, series);
        return STATUS_OK;
    }
    const Expr *limit = expr_integer(binder->arena, INT64_MAX);
    const Expr *arguments[] = {bounds[START], bounds[STOP], bounds[STEP], limit};
    TRY(build_call(
        binder->arena, is_of_times(series) ? "$series_times" : "$series_length",
        &(ExprList){.items = arguments, .count = COUNT_OF(arguments) - is_of_times(series)},
        position, &series->length, binder->err));
    if (is_constant &&
        evaluate_constant(binder->arena, series->length, &(Value){0}, binder->err) != STATUS_OK)
        return bind_fail_at(binder, position);
    return STATUS_OK;
}

static Status bind_call(Binder *binder, Scope *scope, const AstExpr *call, Series *out)
{
    if (call->call.is_distinct || call->call.order_by.count > 0 || call->call.filter != NULL)
        return bind_error(binder, call->position, UNDEFINED_FUNCTION,
                          "%s is not an aggregate function", call->name.text);
    const Expr *one = expr_integer(binder->arena, 1);
    *out = (Series){.bounds = {one, one, one}};
    if (strcmp(call->name.text, "generate_series") == 0 || is_range(call))
        TRY(bind_bounds(binder, scope, call, out));
    else
        TRY(bind_subscripts(binder, scope, call, out));
    if (is_range(call))
        exclude_stop(binder->arena, out);
    return find_length(binder, call->position, out);
}

static uint64_t known_rows(const Series *series)
{
    if (series->length->kind != EXPR_CONSTANT)
        return 0;
    return series->length->value.is_null ? 0 : (uint64_t)series->length->value.exact;
}

static PlanNode *make_series(Binder *binder, int64_t start, int64_t step, uint64_t row_count)
{
    PlanNode *node = plan_node_new(binder->plan, PLAN_SERIES, NULL, NULL);
    node->series = (SeriesNode){.column = plan_add_column(binder->plan, NULL, type_of(TYPE_BIGINT)),
                                .start = start,
                                .step = step,
                                .row_count = row_count};
    return node;
}

static const Expr *value_at(Binder *binder, const Series *series, const Expr *index)
{
    Arena *arena = binder->arena;
    if (is_of_times(series))
        return time_at(binder, series, index);
    const Expr *offset = expr_call(arena, "*", index, series->bounds[STEP]);
    return expr_cast(arena, expr_call(arena, "+", series->bounds[START], offset),
                     type_of(TYPE_BIGINT));
}

/* The array is computed and indexed before its row is repeated. The element is NULL past its end.
 */
static const Expr *element_at(Binder *binder, const Expr *array, const Expr *index,
                              Lockstep *lockstep)
{
    Arena *arena = binder->arena;
    const Expr *indexed = expr_call(arena, "$indexed", array, NULL);
    if (indexed->kind != EXPR_CONSTANT)
        indexed =
            plan_column_expr(binder->plan, add_assignment(binder, &lockstep->arrays, indexed));
    const Expr *arguments[] = {indexed, expr_null(arena, type_element_of(array->type)), index};
    const Expr *element = NULL;
    expect_built(build_call(arena, "$indexed_element",
                            &(ExprList){arguments, .count = COUNT_OF(arguments)}, 0, &element,
                            binder->err),
                 binder->err);
    return element;
}

static const Expr *add_to_lockstep(Binder *binder, const Series *series, Lockstep *lockstep)
{
    Arena *arena = binder->arena;
    if (lockstep->indexes == NULL)
        lockstep->indexes = make_series(binder, 0, 1, 0);
    SeriesNode *indexes = &lockstep->indexes->series;
    indexes->row_count = MAX(indexes->row_count, known_rows(series));
    const Expr *index = plan_column_expr(binder->plan, indexes->column);
    const Expr *length =
        plan_column_expr(binder->plan, add_assignment(binder, &lockstep->lengths, series->length));
    if (series->array != NULL)
        return element_at(binder, series->array, index, lockstep);
    const Expr *value = value_at(binder, series, index);
    return expr_if(arena, expr_compare(arena, COMPARE_LESS, index, length), value,
                   expr_null(arena, value->type));
}

Status bind_series_item(Binder *binder, Scope *scope, const AstExpr *call, const Expr **out)
{
    if (scope->series == NULL || scope->branch != NULL)
        return bind_error(binder, call->position, FEATURE_NOT_SUPPORTED,
                          "%s is supported only in FROM, or in a select item apart from CASE, "
                          "grouping, windows and subqueries",
                          call->name.text);
    Scope without_aliases = *scope;
    without_aliases.aliases = NULL;
    without_aliases.series = NULL;
    without_aliases.clause = call->name.text;
    Series series;
    TRY(charge_join(binder, call->position));
    TRY(bind_call(binder, &without_aliases, call, &series));
    *out = add_to_lockstep(binder, &series, scope->series);
    return STATUS_OK;
}

static PlanNode *repeat_by_lengths(Binder *binder, const Lockstep *lockstep, PlanNode *rows)
{
    PlanNode *measured = plan_node_new(binder->plan, PLAN_PROJECT, rows, NULL);
    Arena *arena = binder->arena;
    LIST_EXTEND(arena, &measured->project, &lockstep->lengths);
    LIST_EXTEND(arena, &measured->project, &lockstep->arrays);
    const Expr *longest = NULL;
    bool is_constant = true;
    FOR_EACH (length, &lockstep->lengths) {
        const Expr *next = expr_coalesce(arena, plan_column_expr(binder->plan, length->column),
                                         expr_integer(arena, 0));
        longest = longest == NULL ? next : expr_call(arena, "greatest", longest, next);
        is_constant &= length->expr->kind == EXPR_CONSTANT;
    }
    /* Servers can share a join's work even for one row. */
    if (is_constant)
        return make_join(binder, JOIN_INNER, measured, lockstep->indexes, NULL);
    PlanNode *repeated = make_repeat(binder, measured, longest);
    repeated->repeat.index = lockstep->indexes->series.column;
    return repeated;
}

PlanNode *repeat_rows(Binder *binder, const Lockstep *lockstep, PlanNode *rows)
{
    if (lockstep->indexes != NULL)
        rows = repeat_by_lengths(binder, lockstep, rows);
    if (lockstep->draws.count == 0)
        return rows;
    PlanNode *drawn = plan_node_new(binder->plan, PLAN_PROJECT, rows, NULL);
    drawn->project = lockstep->draws;
    return drawn;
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

/* *node is the row that the arguments were bound on, and becomes the series. */
static void make_repeated_table(Binder *binder, const Series *series, PlanNode **node,
                                const Expr **value, const Expr **ordinal)
{
    Arena *arena = binder->arena;
    Lockstep lockstep = {0};
    *value = add_to_lockstep(binder, series, &lockstep);
    *node = repeat_rows(binder, &lockstep, *node);
    const Expr *index = plan_column_expr(binder->plan, lockstep.indexes->series.column);
    *ordinal = expr_cast(arena, expr_call(arena, "+", index, expr_integer(arena, 1)),
                         type_of(TYPE_BIGINT));
}

/* The same where the length is a constant. */
static Status make_table(Binder *binder, const Series *series, int32_t position, PlanNode **node,
                         const Expr **value)
{
    if (series->array != NULL)
        return constant_elements(binder, series->array, position, node, value);
    const uint64_t row_count = known_rows(series);
    *node = row_count == 0 || is_of_times(series)
                ? make_series(binder, 0, 1, row_count)
                : make_series(binder, (int64_t)series->bounds[START]->value.exact,
                              (int64_t)series->bounds[STEP]->value.exact, row_count);
    *value = plan_column_expr(binder->plan, (*node)->series.column);
    if (is_of_times(series))
        *value = time_at(binder, series, *value);
    return STATUS_OK;
}

Status bind_series(Binder *binder, Scope *parent, const AstTable *tree, Relation *out)
{
    const char *name = tree->function->name.text;
    Rows rows = rows_of(make_single_row(binder));
    Scope scope = {.parent = parent, .clause = name, .rows = &rows};
    Series series;
    TRY(bind_call(binder, &scope, tree->function, &series));
    *out = (Relation){.node = rows.node};
    const Expr *values[2];
    if (tree->has_ordinality || series.length->kind != EXPR_CONSTANT)
        make_repeated_table(binder, &series, &out->node, &values[0], &values[1]);
    else
        TRY(make_table(binder, &series, tree->position, &out->node, &values[0]));

    const char *table = tree->alias.name.text != NULL ? tree->alias.name.text : name;
    const char *names[] = {is_range(tree->function) ? name : table, "ordinality"};
    const ExprList wanted = {.items = values, .count = tree->has_ordinality ? 2 : 1};
    const ColumnId *columns = project_columns(binder, &out->node, &wanted).items;
    for (size_t index = 0; index < wanted.count; index++) {
        binder->plan->columns.items[columns[index]].name = names[index];
        LIST_APPEND(binder->arena, &out->columns,
                    (NamedColumn){table, names[index], .column = columns[index]});
    }
    return STATUS_OK;
}
