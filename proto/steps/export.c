/* export.c: the step that writes the files of a COPY TO. */
#include "proto/export_node.h"
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_export(PlanNode *node, const ColumnVisitor *visitor)
{
    if (visitor->copies != NULL)
        node->export = visit_copy(visitor, node->export, sizeof(ExportNode));
    visit_columns(visitor, visitor->uses, &node->export->columns);
}

static void *encode_export(PlanEncoder *encoder, const PlanNode *node)
{
    Wire__PackedExport *wire = protobuf_new(encoder->arena, &wire__packed_export__descriptor);
    wire->node = protobuf_bytes(export_node_pack(encoder->arena, node->export));
    return wire;
}

static void decode_export(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__PackedExport *wire = message;
    node->export =
        export_node_unpack(decoder->arena, protobuf_text(wire->node), decoder->plan->columns.count);
    decode_require(decoder, node->export != NULL);
}

const StepKind export_step = {
    .operation = "EXTERNAL TABLE POPULATE",
    .hides_inputs = true,
    .defines_outputs = true,
    .visit_columns = visit_export,
    .wire_field = offsetof(Wire__Node, export_node),
    .encode = encode_export,
    .decode = decode_export,
};
