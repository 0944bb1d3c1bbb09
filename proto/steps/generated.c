/* generated.c: the steps whose rows come from the plan itself. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_values(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_columns(visitor, visitor->defines, &node->values.columns);
}

static void *encode_values(PlanEncoder *encoder, const PlanNode *node)
{
    const ValuesNode *values = &node->values;
    Wire__Values *wire = protobuf_new(encoder->arena, &wire__values__descriptor);
    wire->name = (char *)values->name;
    wire->columns = encode_columns(&values->columns, &wire->n_columns);
    wire->row_count = values->row_count;
    wire->n_values = values->row_count * values->columns.count;
    wire->values = protobuf_new_list(encoder->arena, &wire__value__descriptor, wire->n_values);
    size_t index = 0;
    for (size_t row = 0; row < values->row_count; row++) {
        FOR_EACH (column, &values->columns) {
            encode_value(plan_column_type(encoder->plan, *column), values->values[index],
                         wire->values[index]);
            index++;
        }
    }
    return wire;
}

static void decode_values(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Values *wire = message;
    decode_require(decoder, wire->n_values == (UInt128)wire->row_count * wire->n_columns);
    Value *values = ARENA_ARRAY(decoder->arena, Value, wire->n_values);
    for (size_t index = 0; index < wire->n_values; index++)
        values[index] = decode_value(wire->values[index]);
    node->values = (ValuesNode){.name = wire->name,
                                .columns = decode_columns(decoder, wire->columns, wire->n_columns),
                                .row_count = wire->row_count,
                                .values = values};
}

const StepKind values_step = {
    .visit_columns = visit_values,
    .wire_field = offsetof(Wire__Node, values),
    .encode = encode_values,
    .decode = decode_values,
};

static void visit_series(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_column(visitor, visitor->defines, &node->series.column);
}

static void *encode_series(PlanEncoder *encoder, const PlanNode *node)
{
    const SeriesNode *series = &node->series;
    Wire__Series *wire = protobuf_new(encoder->arena, &wire__series__descriptor);
    wire->column = series->column;
    wire->start = series->start;
    wire->step = series->step;
    wire->row_count = series->row_count;
    return wire;
}

static void decode_series(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Series *wire = message;
    node->series = (SeriesNode){.column = decode_column(decoder, wire->column),
                                .start = wire->start,
                                .step = wire->step,
                                .row_count = wire->row_count};
}

const StepKind series_step = {
    .operation = "SERIES SCAN",
    .visit_columns = visit_series,
    .wire_field = offsetof(Wire__Node, series),
    .encode = encode_series,
    .decode = decode_series,
};
