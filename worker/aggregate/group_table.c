#include "worker/aggregate/group_table.h"

#include "common/kernels/grouping.h"
#include "common/kernels/movement.h"

GroupTable group_table_create(const Plan *plan, const AggregateNode *node, size_t expected_groups,
                              size_t spare_bytes)
{
    GroupTable table = {.key_count = node->keys.count,
                        .aggregate_count = node->aggregates.count,
                        .group_count = node->keys.count == 0};
    PlanColumn *keys = ARENA_ARRAY(&table.arena, PlanColumn, table.key_count);
    for (size_t index = 0; index < table.key_count; index++) {
        const Assignment *key = &node->keys.items[index];
        keys[index] = plan->columns.items[key->column];
        if (!keys[index].has_range && key->expr->kind == EXPR_COLUMN)
            keys[index] = plan->columns.items[key->expr->column];
    }
    table.index = group_index_create(&table.arena, keys, table.key_count,
                                     MIN(expected_groups, spare_bytes / sizeof(uint32_t)));
    table.index.most_array_bytes = spare_bytes;
    table.accumulators = ARENA_ARRAY(&table.arena, Accumulator, table.aggregate_count);
    for (size_t index = 0; index < table.aggregate_count; index++) {
        const Aggregate *aggregate = &node->aggregates.items[index];
        table.accumulators[index] = accumulator_create(
            aggregate->kind, type_class(plan_column_type(plan, aggregate->column)));
        if (table.key_count == 0)
            accumulator_add_empty_group(&table.accumulators[index]);
    }
    return table;
}

void group_table_destroy(GroupTable *table)
{
    group_index_destroy(&table->index);
    for (size_t index = 0; index < table->aggregate_count; index++)
        accumulator_destroy(&table->accumulators[index]);
    arena_destroy(&table->arena);
    *table = (GroupTable){0};
}

size_t group_table_memory(const GroupTable *table)
{
    return group_index_memory(&table->index) + group_table_state_bytes(table);
}

size_t group_table_state_bytes(const GroupTable *table)
{
    size_t bytes = 0;
    for (size_t index = 0; index < table->aggregate_count; index++)
        bytes += accumulator_memory(&table->accumulators[index]);
    return bytes;
}

static Status accumulate(GroupTable *table, const Batch *rows, bool is_merge, Grouping grouping,
                         Arena *scratch, Error *err)
{
    for (size_t index = 0; index < table->aggregate_count; index++)
        TRY(accumulator_add(&table->accumulators[index], &rows->columns[table->key_count + index],
                            is_merge, grouping, scratch, err));
    return STATUS_OK;
}

Status group_table_add(GroupTable *table, const Batch *rows, bool is_merge, Arena *scratch,
                       Error *err)
{
    Grouping grouping = {.groups = vector_zero_rows, .row_count = rows->row_count};
    if (table->key_count > 0) {
        const size_t own_count = table->key_count + table->aggregate_count;
        const Vector *tags = rows->column_count > own_count ? rows->columns + own_count : NULL;
        grouping.groups =
            group_index_find(&table->index, rows->columns, tags, rows->row_count, scratch);
        table->group_count = table->index.group_count;
    }
    grouping.group_count = table->group_count;
    table->rows_added += rows->row_count;
    table->last_grouping = grouping;
    return accumulate(table, rows, is_merge, grouping, scratch, err);
}

static Status read_groups(const GroupTable *table, const Vector *keys, size_t first, size_t count,
                          Arena *arena, Batch *out, Error *err)
{
    const size_t column_count = table->key_count + table->aggregate_count;
    *out = (Batch){ARENA_ARRAY(arena, Vector, column_count), column_count, count, 0};
    for (size_t index = 0; index < table->key_count; index++)
        out->columns[index] = keys[index];
    for (size_t index = 0; index < table->aggregate_count; index++)
        TRY(accumulator_results(&table->accumulators[index], first, count, arena,
                                &out->columns[table->key_count + index], err));
    return STATUS_OK;
}

Status group_table_read(const GroupTable *table, size_t first, size_t count, Arena *arena,
                        Batch *out, Error *err)
{
    const Vector *keys =
        table->key_count > 0 ? group_index_keys(&table->index, first, count, arena) : NULL;
    return read_groups(table, keys, first, count, arena, out, err);
}

Status group_table_fold_runs(GroupTable *table, const Batch *rows, Arena *arena, Batch *out,
                             Error *err)
{
    const size_t count = rows->row_count;
    const Vector key = vector_flatten(arena, &rows->columns[0], count);
    const uint8_t width = MIN(key.width, (uint8_t)sizeof(int64_t));
    uint32_t *runs = ARENA_ARRAY(arena, uint32_t, count);
    uint8_t *starts = ARENA_ARRAY(arena, uint8_t, count);
    grouping_kernels()->find_runs[width_index(width)](
        width == key.width ? key.values : vector_integers(arena, &key, count, width), count, runs,
        starts);
    uint32_t *first_rows = ARENA_ARRAY(arena, uint32_t, count + SELECTION_SLACK);
    const size_t run_count = movement_kernels()->marks_to_rows(starts, count, 0, first_rows);
    for (size_t index = 0; index < table->aggregate_count; index++)
        accumulator_clear(&table->accumulators[index]);
    TRY(accumulate(table, rows, false, (Grouping){runs, count, run_count, true}, arena, err));
    const Vector run_keys = vector_select(arena, &key, first_rows, run_count);
    TRY(read_groups(table, &run_keys, 0, run_count, arena, out, err));
    out->sequence = rows->sequence;
    return STATUS_OK;
}
