/* project.c: the step that computes columns. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_project(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_assignments(visitor, &node->project);
}

static void *encode_project(PlanEncoder *encoder, const PlanNode *node)
{
    const AssignmentList *assignments = &node->project;
    Wire__Project *wire = protobuf_new(encoder->arena, &wire__project__descriptor);
    wire->assignments = encode_assignments(encoder, assignments, &wire->n_assignments);
    return wire;
}

static void decode_project(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Project *wire = message;
    node->project = decode_assignments(decoder, wire->assignments, wire->n_assignments);
}

const StepKind project_step = {
    .operation = "PROJECTION",
    .visit_columns = visit_project,
    .wire_field = offsetof(Wire__Node, project),
    .encode = encode_project,
    .decode = decode_project,
};
