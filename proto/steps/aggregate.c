/* aggregate.c: the step that groups rows. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_aggregation(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_assignments(visitor, &node->aggregate.keys);
    VISIT_UNSHARE(visitor, &node->aggregate.aggregates);
    FOR_EACH (aggregate, &node->aggregate.aggregates) {
        visit_column(visitor, visitor->defines, &aggregate->column);
        if (aggregate->argument != NULL)
            visit_expr(visitor, &aggregate->argument);
    }
}

static void *encode_aggregation(PlanEncoder *encoder, const PlanNode *node)
{
    const AggregateNode *aggregation = &node->aggregate;
    Wire__Aggregation *wire = protobuf_new(encoder->arena, &wire__aggregation__descriptor);
    wire->keys = encode_assignments(encoder, &aggregation->keys, &wire->n_keys);
    wire->n_aggregates = aggregation->aggregates.count;
    wire->aggregates =
        protobuf_new_list(encoder->arena, &wire__aggregate__descriptor, wire->n_aggregates);
    for (size_t index = 0; index < wire->n_aggregates; index++) {
        const Aggregate *aggregate = &aggregation->aggregates.items[index];
        Wire__Aggregate *item = wire->aggregates[index];
        item->kind = aggregate->kind;
        item->column = aggregate->column;
        item->has_argument = aggregate->argument != NULL;
        item->argument = item->has_argument ? encode_expr(encoder, aggregate->argument) : 0;
        item->is_distinct = aggregate->is_distinct;
    }
    wire->is_partial = aggregation->is_partial;
    wire->is_input_sorted = aggregation->is_input_sorted;
    wire->marks_whole_groups = aggregation->marks_whole_groups;
    return wire;
}

static void decode_aggregation(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Aggregation *wire = message;
    AggregateNode aggregation = {.keys = decode_assignments(decoder, wire->keys, wire->n_keys),
                                 .is_partial = wire->is_partial,
                                 .is_input_sorted = wire->is_input_sorted,
                                 .marks_whole_groups = wire->marks_whole_groups};
    for (size_t index = 0; index < wire->n_aggregates; index++) {
        const Wire__Aggregate *item = wire->aggregates[index];
        const Expr *argument = item->has_argument ? decode_expr(decoder, item->argument) : NULL;
        LIST_APPEND(decoder->arena, &aggregation.aggregates,
                    (Aggregate){.kind = decode_below(decoder, item->kind, AGGREGATE_ANY + 1),
                                .column = decode_column(decoder, item->column),
                                .argument = argument,
                                .is_distinct = item->is_distinct});
    }
    node->aggregate = aggregation;
}

const StepKind aggregate_step = {
    .noun = "an aggregation",
    .hides_inputs = true,
    .visit_columns = visit_aggregation,
    .wire_field = offsetof(Wire__Node, aggregate),
    .encode = encode_aggregation,
    .decode = decode_aggregation,
};
