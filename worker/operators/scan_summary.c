#include "worker/operators/scan_summary.h"

static SummaryUse use_for(const Aggregate *aggregate)
{
    if (aggregate->kind == AGGREGATE_COUNT_ROWS)
        return SUMMARY_SUFFICES;
    if (aggregate->argument->kind != EXPR_COLUMN)
        return SUMMARY_USELESS;
    if (aggregate->kind == AGGREGATE_MIN || aggregate->kind == AGGREGATE_MAX)
        return SUMMARY_SUFFICES;
    return aggregate->kind == AGGREGATE_COUNT ? SUMMARY_WITHOUT_NULLS : SUMMARY_USELESS;
}

SummaryUse scan_summary_use(const Operator *scan)
{
    const PlanNode *above = scan->parent->node;
    if (above->kind != PLAN_AGGREGATE || above->aggregate.keys.count > 0)
        return SUMMARY_USELESS;
    SummaryUse use = SUMMARY_SUFFICES;
    FOR_EACH (aggregate, &above->aggregate.aggregates)
        use = MIN(use, use_for(aggregate));
    /* Only the bounds of a table's own columns are values that it has. */
    FOR_EACH (ordinal, &scan->node->scan.ordinals)
        if (*ordinal >= ORDINAL_PARTITION)
            return SUMMARY_USELESS;
    return use;
}

bool scan_summary_covers(const Operator *scan, SummaryUse use, const ValueBounds *bounds,
                         const size_t *positions, size_t row_count)
{
    for (size_t column = 0; column < scan->node->outputs.count; column++) {
        const ValueBounds *own = &bounds[positions[column]];
        if (own->min.is_null || own->max.is_null || (own->has_nulls && use != SUMMARY_SUFFICES))
            return false;
    }
    return use != SUMMARY_USELESS && row_count > 1;
}

Status scan_summary_emit(Operator *scan, Server *server, const ValueBounds *bounds,
                         const size_t *positions, size_t row_count, Flow *flow, Error *err)
{
    const ColumnList *outputs = &scan->node->outputs;
    Arena *scratch = operator_scratch(scan, server);
    for (size_t given = 0; given < row_count && *flow != FLOW_DONE;) {
        arena_reset(scratch);
        const bool gives_least = given == 0 && outputs->count > 0;
        const Batch copies = {ARENA_ARRAY(scratch, Vector, outputs->count), outputs->count,
                              .row_count =
                                  gives_least ? 1 : MIN(row_count - given, (size_t)BATCH_MAX_ROWS)};
        for (size_t column = 0; column < outputs->count; column++) {
            const ValueBounds *own = &bounds[positions[column]];
            const Type type = plan_column_type(scan->plan, outputs->items[column]);
            copies.columns[column] =
                vector_constant(scratch, type_class(type), gives_least ? own->min : own->max);
        }
        TRY(operator_emit(scan, server, &copies, flow, err));
        given += copies.row_count;
    }
    return STATUS_OK;
}
