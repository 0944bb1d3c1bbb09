/* csv.c: the step that reads CSV files. */
#include "proto/csv_input.h"
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_csv(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_columns(visitor, visitor->defines, &node->csv.columns);
}

static void *encode_csv(PlanEncoder *encoder, const PlanNode *node)
{
    const CsvNode *csv = &node->csv;
    Wire__Csv *wire = protobuf_new(encoder->arena, &wire__csv__descriptor);
    wire->input = protobuf_bytes(csv_input_pack(encoder->arena, csv->input));
    wire->purpose = csv->purpose;
    wire->columns = encode_columns(&csv->columns, &wire->n_columns);
    return wire;
}

static void decode_csv(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Csv *wire = message;
    const CsvNode csv = {.input = csv_input_unpack(decoder->arena, protobuf_text(wire->input)),
                         .purpose = wire->purpose,
                         .columns = decode_columns(decoder, wire->columns, wire->n_columns)};
    decode_require(decoder, csv.input != NULL && wire->purpose <= CSV_GIVES_REJECTS &&
                                (csv.purpose != CSV_GIVES_ROWS ||
                                 csv.columns.count == csv.input->columns.count + 1));
    node->csv = csv;
}

const StepKind csv_step = {
    .operation = "EXTERNAL TABLE ACCESS FULL",
    .visit_columns = visit_csv,
    .wire_field = offsetof(Wire__Node, csv),
    .encode = encode_csv,
    .decode = decode_csv,
};
