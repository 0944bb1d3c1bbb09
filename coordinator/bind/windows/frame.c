#include "coordinator/bind/windows/frame.h"

#include "coordinator/bind/expressions/arrays.h"
#include "coordinator/bind/expressions/expression.h"

/* Fills in what the window takes from the one that it names, among the first `count` defined. */
static Status resolve(Binder *binder, const AstWindow *definitions, size_t count, AstWindow *window)
{
    const AstName name = window->base;
    if (name.text == NULL)
        return STATUS_OK;
    size_t index = 0;
    while (index < count && !name_matches(&name, definitions[index].name.text))
        index++;
    if (index == count)
        return bind_error(binder, name.position, UNDEFINED_OBJECT, "window \"%s\" does not exist",
                          name.text);
    AstWindow base = definitions[index];
    TRY(resolve(binder, definitions, index, &base));
    const char *clause = NULL;
    if (window->partition.count > 0)
        clause = "PARTITION BY";
    else if (window->order.count > 0 && base.order.count > 0)
        clause = "ORDER BY";
    else if (window->frame.is_present && base.frame.is_present)
        clause = "the frame";
    if (clause != NULL)
        return bind_error(binder, name.position, WINDOWING_ERROR,
                          "cannot override %s of window \"%s\"", clause, name.text);
    window->partition = base.partition;
    if (window->order.count == 0)
        window->order = base.order;
    if (!window->frame.is_present)
        window->frame = base.frame;
    return STATUS_OK;
}

Status check_window_definitions(Binder *binder, const AstWindowList *definitions)
{
    for (size_t index = 0; index < definitions->count; index++) {
        AstWindow window = definitions->items[index];
        TRY(charge_join(binder, window.name.position));
        for (size_t other = 0; other < index; other++)
            if (strcmp(definitions->items[other].name.text, window.name.text) == 0)
                return bind_error(binder, window.name.position, WINDOWING_ERROR,
                                  "window \"%s\" is already defined", window.name.text);
        TRY(resolve(binder, definitions->items, index, &window));
    }
    return STATUS_OK;
}

/* A constant divides and orders nothing. */
static Status bind_key(Binder *binder, Scope *scope, const AstOrderItem *item, bool is_ordered,
                       WindowKeys *keys)
{
    const Expr *value;
    TRY(bind_expr(binder, scope, item->expr, &value));
    if (is_ordered)
        TRY(require_order(binder, value, item->expr->position));
    if (value->kind == EXPR_CONSTANT && !is_ordered)
        return STATUS_OK;
    LIST_APPEND(binder->arena, &keys->values, value);
    LIST_APPEND(binder->arena, &keys->keys, (SortKey){0, item->is_descending, item->nulls_first});
    return limit_columns(binder, keys->keys.count, item->expr->position);
}

static Status bind_count_offset(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    Scope offset_scope = *scope;
    offset_scope.clause = "a frame's offset";
    TRY(bind_integer(binder, &offset_scope, tree, out));
    if ((*out)->kind == EXPR_CONSTANT && ((*out)->value.is_null || (*out)->value.exact < 0))
        return bind_error(binder, tree->position, INVALID_FRAME_OFFSET,
                          "a frame's offset must not be negative or NULL");
    return STATUS_OK;
}

/* The edge lies at the key plus or minus the offset, whatever those operators mean for it. */
static Status bind_range_offset(Binder *binder, Scope *scope, const AstWindow *tree, size_t edge,
                                BoundWindow *out)
{
    AstExpr *offset = tree->frame.offsets[edge];
    if (tree->order.count != 1)
        return bind_error(binder, offset->position, WINDOWING_ERROR,
                          "RANGE with an offset needs exactly one key in ORDER BY");
    const AstOrderItem *item = &tree->order.items[0];
    const bool subtracts = (out->frame.edges[edge] == EDGE_PRECEDING) != item->is_descending;
    AstExpr *operands[] = {item->expr, offset};
    const AstExpr limit = {.kind = AST_OPERATOR,
                           .position = offset->position,
                           .arguments = {.items = operands, .count = COUNT_OF(operands)},
                           .name = {subtracts ? "-" : "+", offset->position}};
    const Expr **key = &out->operands[OPERAND_START_KEY + edge];
    const Expr **value = &out->operands[OPERAND_START + edge];
    *key = out->keys.values.items[out->keys.partition_count];
    if (type_class((*key)->type) == CLASS_TEXT)
        return bind_error(binder, offset->position, FEATURE_NOT_SUPPORTED,
                          "RANGE with an offset is not supported for %s",
                          type_name((*key)->type).text);
    TRY(bind_expr(binder, scope, &limit, value));
    return build_comparable(binder->arena, key, value, offset->position, binder->err);
}

Status bind_window(Binder *binder, Scope *scope, const AstWindowList *definitions,
                   const AstWindow *tree, BoundWindow *out)
{
    AstWindow window = *tree;
    TRY(resolve(binder, definitions->items, definitions->count, &window));
    *out = (BoundWindow){.frame = {FRAME_RANGE, {EDGE_UNBOUNDED_PRECEDING, EDGE_CURRENT_ROW}}};
    FOR_EACH (key, &window.partition)
        TRY(bind_key(binder, scope, &(AstOrderItem){.expr = *key}, false, &out->keys));
    out->keys.partition_count = out->keys.keys.count;
    FOR_EACH (item, &window.order)
        TRY(bind_key(binder, scope, item, true, &out->keys));
    if (window.frame.is_present)
        out->frame = window.frame.shape;
    for (size_t edge = 0; edge < FRAME_EDGE_COUNT; edge++) {
        if (!edge_has_offset(out->frame.edges[edge]))
            continue;
        if (out->frame.unit == FRAME_RANGE)
            TRY(bind_range_offset(binder, scope, &window, edge, out));
        else
            TRY(bind_count_offset(binder, scope, window.frame.offsets[edge],
                                  &out->operands[OPERAND_START + edge]));
    }
    return STATUS_OK;
}

bool window_is_whole_partition(const BoundWindow *window)
{
    const FrameShape *frame = &window->frame;
    for (size_t edge = 0; edge < FRAME_EDGE_COUNT; edge++)
        if (!edge_is_unbounded(frame->edges[edge]) &&
            (frame->edges[edge] != EDGE_CURRENT_ROW || frame->unit == FRAME_ROWS))
            return false;
    return window->keys.keys.count == window->keys.partition_count &&
           frame->exclusion == EXCLUDE_NO_OTHERS;
}
