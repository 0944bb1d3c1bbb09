#include "worker/window/parts.h"

#include "common/expressions/build.h"
#include "common/memory.h"
#include "common/types/decimal.h"

Batch part_ends_of(Arena *arena, const Sheet *sheet, size_t reach)
{
    const size_t count = MIN(sheet->view.row_count, 2 * reach);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t index = 0; index < count; index++)
        rows[index] = sheet->order[index < reach ? index : sheet->view.row_count - count + index];
    return batch_select(arena, &sheet->view, rows, count);
}

/* Appends some places of the ends of the parts from `part` on, taken as one sequence. */
static void append_ends(Arena *arena, RowBuffer *buffer, const Part *part, Places places)
{
    for (; places.count > 0; part++) {
        if (places.first >= part->ends.row_count) {
            places.first -= part->ends.row_count;
            continue;
        }
        const Places taken = places_take(&places, part->ends.row_count - places.first);
        const Batch slice = batch_slice(arena, &part->ends, taken.first, taken.count);
        row_buffer_append(buffer, &slice);
        places.first = 0;
    }
}

/* Appends the last `count` rows that come before the part. */
static void append_ends_before(Arena *arena, RowBuffer *buffer, const Part *part, size_t count)
{
    size_t lent = 0;
    while (lent < count)
        lent += (--part)->ends.row_count;
    append_ends(arena, buffer, part, (Places){lent - count, count});
}

void parts_join_ends(const PartList *parts, size_t reach, Arena *scratch, RowBuffer *out)
{
    uint64_t rows = 0;
    FOR_EACH (part, parts)
        rows += part->own.rows;
    const size_t first_count = MIN(rows, reach);
    append_ends(scratch, out, parts->items, (Places){0, first_count});
    append_ends_before(scratch, out, parts->items + parts->count, MIN(rows - first_count, reach));
}

static bool takes_totals(const WindowCall *call, size_t edge)
{
    return window_kind_is_aggregate(call->kind) && edge_is_unbounded(call->frame.edges[edge]);
}

static Places own_groups(const Sheet *sheet)
{
    if (sheet->groups.starts == NULL)
        return (Places){0};
    const size_t first = segments_find(&sheet->groups, sheet->own.first);
    return (Places){first, segments_find(&sheet->groups, places_end(sheet->own) - 1) + 1 - first};
}

Status part_measure(const Crew *crew, const Sheet *sheet, CallState *states, Arena *arena,
                    Totals *out, Error *err)
{
    const WindowCallList *calls = &crew->op->node->window.calls;
    *out = (Totals){sheet->own.count, own_groups(sheet).count,
                    ARENA_ARRAY(arena, Value, calls->count)};
    const Chunk chunk = {.sheet = sheet, .scratch = crew->arena, .count = 1};
    uint32_t start = (uint32_t)sheet->own.first;
    uint32_t end = (uint32_t)places_end(sheet->own);
    const Frames everything = {{{&start, &end}}, 1};
    for (size_t index = 0; index < calls->count; index++) {
        const WindowCall *call = &calls->items[index];
        Value *value = &out->values[index];
        *value = (Value){.is_null = true};
        if (states == NULL || !(takes_totals(call, FRAME_START) || takes_totals(call, FRAME_END)))
            continue;
        Vector total;
        TRY(call_aggregate(&states[index], &chunk, &everything, &total, err));
        *value = vector_value(&total, 0);
        if (!value->is_null && vector_class(&total) == CLASS_TEXT)
            value->text = text_copy(arena, value->text);
    }
    return STATUS_OK;
}

static bool is_additive(WindowKind kind)
{
    return kind == WINDOW_COUNT || kind == WINDOW_SUM;
}

/* False if a sum overflows. */
static bool add_value(WindowKind kind, TypeClass class, Value *total, Value value)
{
    if (value.is_null)
        return true;
    if (!total->is_null && is_additive(kind) && class == CLASS_EXACT)
        return decimal_add(total->exact, value.exact, &total->exact);
    if (!total->is_null && is_additive(kind))
        total->real += value.real;
    else if (total->is_null || (value_compare(class, value, *total) < 0) == (kind == WINDOW_MIN))
        *total = value;
    return true;
}

/* The sum gets new values, so that copies of it stay as they are. */
static Status add_totals(const Operator *op, Arena *arena, Totals *sum, const Totals *part,
                         Error *err)
{
    const WindowCallList *calls = &op->node->window.calls;
    sum->rows += part->rows;
    sum->groups += part->groups;
    if (part->values == NULL)
        return STATUS_OK;
    sum->values = arena_copy(arena, sum->values, calls->count * sizeof(Value));
    for (size_t index = 0; index < calls->count; index++) {
        const WindowCall *call = &calls->items[index];
        const TypeClass class = type_class(plan_column_type(op->plan, call->column));
        if (!add_value(call->kind, class, &sum->values[index], part->values[index]))
            return error_set(err, SQLSTATE_NUMERIC_OUT_OF_RANGE, "a sum has more than %d digits",
                             DECIMAL_MAX_DIGITS);
    }
    return STATUS_OK;
}

static Totals no_totals(const Operator *op, Arena *arena)
{
    const size_t call_count = op->node->window.calls.count;
    const Totals totals = {.values = ARENA_ARRAY(arena, Value, call_count)};
    for (size_t call = 0; call < call_count; call++)
        totals.values[call] = (Value){.is_null = true};
    return totals;
}

Status parts_add_up(const Operator *op, Arena *arena, const PartList *parts, Totals *out,
                    Error *err)
{
    *out = no_totals(op, arena);
    FOR_EACH (part, parts)
        TRY(add_totals(op, arena, out, &part->own, err));
    return STATUS_OK;
}

Status parts_accumulate(const Operator *op, Arena *arena, PartList *parts, Error *err)
{
    Totals before = no_totals(op, arena);
    Totals after = before;
    for (size_t index = 0; index < parts->count; index++) {
        Part *forward = &parts->items[index];
        Part *backward = &parts->items[parts->count - 1 - index];
        if (index > 0) {
            TRY(add_totals(op, arena, &before, &forward[-1].own, err));
            TRY(add_totals(op, arena, &after, &backward[1].own, err));
        }
        forward->before = before;
        backward->after = after;
    }
    return STATUS_OK;
}

Status part_borrow_rows(const Crew *crew, const PartList *parts, size_t index, RowBuffer *buffer,
                        Sheet *sheet, Error *err)
{
    const Part *part = &parts->items[index];
    const size_t own = sheet->own.count;
    const size_t reach = own > 0 ? window_calls_reach(&crew->op->node->window.calls) : 0;
    const size_t before = MIN(reach, part->before.rows);
    const size_t after = MIN(reach, part->after.rows);
    sheet->own.first = before;
    sheet->rows_before = part->before.rows - before;
    sheet->rows_after = part->after.rows - after;
    if (before + after == 0)
        return STATUS_OK;
    append_ends_before(crew->arena, buffer, part, before);
    append_ends(crew->arena, buffer, part + 1, (Places){0, after});
    sheet->view = row_buffer_view(buffer, crew->arena);

    TRY(memory_admit(sheet->view.row_count * sizeof(uint32_t), err));
    uint32_t *order = ARENA_ARRAY(crew->arena, uint32_t, sheet->view.row_count);
    for (size_t place = 0; place < before; place++)
        order[place] = (uint32_t)(own + place);
    memcpy(order + before, sheet->order, own * sizeof *order);
    for (size_t place = before + own; place < sheet->view.row_count; place++)
        order[place] = (uint32_t)place;
    sheet->order = order;
    return STATUS_OK;
}

static const Expr *merge_total(Arena *arena, WindowKind kind, const Expr *result, Value value)
{
    if (value.is_null)
        return result;
    const Expr *total = expr_constant(arena, result->type, value);
    if (is_additive(kind))
        return expr_coalesce(
            arena, expr_cast(arena, expr_call(arena, "+", result, total), result->type), total);
    const Comparison better = kind == WINDOW_MIN ? COMPARE_LESS : COMPARE_GREATER;
    return expr_if(arena, expr_compare(arena, better, result, total), result, total);
}

Evaluator *part_take_totals(const Crew *crew, const Part *part, Sheet *sheet)
{
    Arena *arena = crew->arena;
    sheet->groups_before = part->before.groups - own_groups(sheet).first;
    const WindowCallList *calls = &crew->op->node->window.calls;
    ExprList *results = ARENA_NEW(arena, ExprList);
    ColumnList *layout = ARENA_NEW(arena, ColumnList);
    for (size_t index = 0; index < calls->count; index++) {
        const WindowCall *call = &calls->items[index];
        const Expr *result =
            expr_column(arena, call->column, plan_column_type(crew->op->plan, call->column));
        if (takes_totals(call, FRAME_START))
            result = merge_total(arena, call->kind, result, part->before.values[index]);
        if (takes_totals(call, FRAME_END))
            result = merge_total(arena, call->kind, result, part->after.values[index]);
        LIST_APPEND(arena, results, result);
        LIST_APPEND(arena, layout, call->column);
    }
    return evaluator_create(arena, results, layout);
}
