#include "proto/steps/codec.h"

#include "common/expressions/function.h"

uint32_t *encode_columns(const ColumnList *columns, size_t *count)
{
    *count = columns->count;
    return columns->items;
}

ColumnList decode_columns(PlanDecoder *decoder, uint32_t *columns, size_t count)
{
    for (size_t index = 0; index < count; index++)
        columns[index] = decode_column(decoder, columns[index]);
    return (ColumnList){columns, count, count};
}

Wire__Type *encode_type(PlanEncoder *encoder, Type type)
{
    Wire__Type *wire = protobuf_new(encoder->arena, &wire__type__descriptor);
    wire->id = type.id;
    wire->precision = type.precision;
    wire->scale = type.scale;
    wire->trims_zeros = type.trims_zeros;
    wire->max_length = type.max_length;
    wire->element = type.element;
    if (type.zone != ZONE_UTC)
        wire->zone = (char *)time_zone_name(type.zone);
    return wire;
}

Type decode_type(PlanDecoder *decoder, const Wire__Type *wire)
{
    ZoneId zone = ZONE_UTC;
    if (wire->zone != NULL && time_zone_find(text_of(wire->zone), &zone, decoder->err) != STATUS_OK)
        decoder->lacks_zone = true;
    return (Type){.id = decode_below(decoder, wire->id, TYPE_ID_COUNT),
                  .precision = (uint8_t)wire->precision,
                  .scale = (uint8_t)wire->scale,
                  .trims_zeros = wire->trims_zeros,
                  .max_length = wire->max_length,
                  .element = decode_below(decoder, wire->element, TYPE_ID_COUNT),
                  .zone = decoder->lacks_zone ? ZONE_UTC : zone};
}

void encode_value(Type type, Value value, Wire__Value *wire)
{
    if (value.is_null)
        return;
    switch (type_class(type)) {
    case CLASS_EXACT:
        wire->has_exact_low = wire->has_exact_high = true;
        wire->exact_low = (int64_t)value.exact;
        wire->exact_high = (int64_t)(value.exact >> 64);
        break;
    case CLASS_REAL:
        wire->has_real = true;
        wire->real = value.real;
        break;
    case CLASS_TEXT:
        wire->has_text = true;
        wire->text = (ProtobufCBinaryData){value.text.length, (uint8_t *)value.text.bytes};
        break;
    }
}

Value decode_value(const Wire__Value *wire)
{
    if (wire->has_exact_low)
        return (Value){.exact =
                           (Int128)((UInt128)wire->exact_high << 64 | (uint64_t)wire->exact_low)};
    if (wire->has_real)
        return (Value){.real = wire->real};
    if (!wire->has_text)
        return (Value){.is_null = true};
    return (Value){
        .text = {wire->text.len > 0 ? (const char *)wire->text.data : "", wire->text.len}};
}

static uint32_t expr_detail(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_COLUMN:
        return expr->column;
    case EXPR_COMPARE:
        return expr->comparison;
    case EXPR_CALL:
        return (uint32_t)function_index(expr->function);
    case EXPR_CAST:
        return expr->is_assignment;
    default:
        return 0;
    }
}

uint32_t encode_expr(PlanEncoder *encoder, const Expr *expr)
{
    const uintptr_t address = (uintptr_t)expr;
    const Text key = {(const char *)&address, sizeof address};
    if (!text_set_contains(&encoder->expr_addresses, key)) {
        Wire__Expr *wire = protobuf_new(encoder->arena, &wire__expr__descriptor);
        wire->kind = expr->kind;
        wire->type = encode_type(encoder, expr->type);
        wire->arguments = encode_exprs(encoder, &expr->arguments, &wire->n_arguments);
        wire->detail = expr_detail(expr);
        if (expr->kind == EXPR_CONSTANT) {
            wire->value = protobuf_new(encoder->arena, &wire__value__descriptor);
            encode_value(expr->type, expr->value, wire->value);
        }
        LIST_APPEND(encoder->arena, &encoder->expressions, wire);
    }
    return text_set_add(&encoder->expr_addresses, key);
}

static const Expr *define_expr(PlanDecoder *decoder, const Wire__Expr *wire)
{
    Expr *expr = ARENA_NEW(decoder->arena, Expr);
    expr->kind = decode_below(decoder, wire->kind, EXPR_CALL + 1);
    expr->type = decode_type(decoder, wire->type);
    expr->arguments = decode_exprs(decoder, wire->arguments, wire->n_arguments);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        if (decode_require(decoder, wire->value != NULL))
            expr->value = decode_value(wire->value);
        break;
    case EXPR_COLUMN:
        expr->column = decode_column(decoder, wire->detail);
        break;
    case EXPR_COMPARE:
        expr->comparison = decode_below(decoder, wire->detail, COMPARE_DISTINCT + 1);
        break;
    case EXPR_CALL:
        expr->function = function_at(decode_below(decoder, wire->detail, function_count()));
        break;
    case EXPR_CAST:
        expr->is_assignment = wire->detail != 0;
        break;
    default:
        break;
    }
    return expr;
}

void decode_expressions(PlanDecoder *decoder, const Wire__Plan *wire)
{
    for (size_t index = 0; index < wire->n_expressions; index++)
        LIST_APPEND(decoder->arena, &decoder->expressions,
                    define_expr(decoder, wire->expressions[index]));
}

const Expr *decode_expr(PlanDecoder *decoder, uint32_t number)
{
    if (!decode_require(decoder, number < decoder->expressions.count))
        return NULL;
    return decoder->expressions.items[number];
}

uint32_t *encode_exprs(PlanEncoder *encoder, const ExprList *exprs, size_t *count)
{
    uint32_t *numbers = ARENA_ARRAY(encoder->arena, uint32_t, exprs->count);
    for (size_t index = 0; index < exprs->count; index++)
        numbers[index] = encode_expr(encoder, exprs->items[index]);
    *count = exprs->count;
    return numbers;
}

ExprList decode_exprs(PlanDecoder *decoder, const uint32_t *numbers, size_t count)
{
    ExprList exprs = {0};
    for (size_t index = 0; index < count; index++)
        LIST_APPEND(decoder->arena, &exprs, decode_expr(decoder, numbers[index]));
    return exprs;
}

Wire__Assignment **encode_assignments(PlanEncoder *encoder, const AssignmentList *list,
                                      size_t *count)
{
    Wire__Assignment **wire =
        protobuf_new_list(encoder->arena, &wire__assignment__descriptor, list->count);
    for (size_t index = 0; index < list->count; index++) {
        wire[index]->column = list->items[index].column;
        wire[index]->expr = encode_expr(encoder, list->items[index].expr);
    }
    *count = list->count;
    return wire;
}

AssignmentList decode_assignments(PlanDecoder *decoder, Wire__Assignment *const *wire, size_t count)
{
    AssignmentList assignments = {0};
    for (size_t index = 0; index < count; index++)
        LIST_APPEND(decoder->arena, &assignments,
                    (Assignment){decode_column(decoder, wire[index]->column),
                                 decode_expr(decoder, wire[index]->expr)});
    return assignments;
}

Wire__SortKey **encode_sort_keys(PlanEncoder *encoder, const SortKeyList *keys, size_t *count)
{
    Wire__SortKey **wire =
        protobuf_new_list(encoder->arena, &wire__sort_key__descriptor, keys->count);
    for (size_t index = 0; index < keys->count; index++) {
        wire[index]->column = keys->items[index].column;
        wire[index]->is_descending = keys->items[index].is_descending;
        wire[index]->nulls_first = keys->items[index].nulls_first;
    }
    *count = keys->count;
    return wire;
}

SortKeyList decode_sort_keys(PlanDecoder *decoder, Wire__SortKey *const *wire, size_t count)
{
    SortKeyList keys = {0};
    for (size_t index = 0; index < count; index++)
        LIST_APPEND(decoder->arena, &keys,
                    (SortKey){.column = decode_column(decoder, wire[index]->column),
                              .is_descending = wire[index]->is_descending,
                              .nulls_first = wire[index]->nulls_first});
    return keys;
}

Wire__Placement *encode_placement(PlanEncoder *encoder, Placement placement)
{
    Wire__Placement *wire = protobuf_new(encoder->arena, &wire__placement__descriptor);
    wire->team = placement.team;
    wire->is_single_server = placement.is_single_server;
    wire->is_single_worker = placement.is_single_worker;
    return wire;
}

Placement decode_placement(PlanDecoder *decoder, const Wire__Placement *wire)
{
    return (Placement){decode_below(decoder, wire->team, TEAM_COUNT), wire->is_single_worker,
                       wire->is_single_server};
}
