#include "storage/table.h"

const TableColumn *table_column(const Table *table, uint32_t ordinal)
{
    static const TableColumn row_id = {
        .name = "rowid",
        .type = {.id = TYPE_BIGINT},
        .is_required = true,
        .statistics = {.bounds = {.min.exact = 0, .max.exact = INT64_MAX, .has_values = true},
                       .distinct_count = (double)INT64_MAX,
                       .is_unique = true}};
    static const TableColumn partition = {
        .name = "partition",
        .type = {.id = TYPE_BIGINT},
        .is_required = true,
        .statistics = {.bounds = {.min.exact = 0, .max.exact = UINT32_MAX, .has_values = true},
                       .distinct_count = 1}};
    if (ordinal == ORDINAL_PARTITION)
        return &partition;
    return ordinal < table->columns.count ? &table->columns.items[ordinal] : &row_id;
}

static Table *restricted_copy(Arena *arena, const Table *table, ExtentList extents, uint64_t most)
{
    Table *copy = arena_copy(arena, table, sizeof *table);
    copy->extents = extents;
    copy->extents.capacity = extents.count;
    copy->indexes = (TableList){0};
    copy->disk_bytes = 0;
    uint64_t row_count = 0;
    FOR_EACH (extent, &extents) {
        row_count += extent->row_count;
        copy->disk_bytes += extent_disk_bytes(extent);
    }
    copy->row_count = MIN(MIN(row_count, most), table->row_count);
    return copy;
}

const Table *table_restrict_to_extents(Arena *arena, const Table *table, ExtentList extents)
{
    return restricted_copy(arena, table, extents, UINT64_MAX);
}

ExtentList extents_with_any(Arena *arena, const ExtentList *extents, const RowSet *ids)
{
    ExtentList found = {0};
    if (ids->count == 0)
        return found;
    const RowId least = ids->entries.items[0].first;
    const RowId end = ids->entries.items[ids->entries.count - 1].first + ROW_BLOCK_ROWS;
    FOR_EACH (extent, extents)
        if (extent->most_id >= least && extent->least_id < end &&
            row_set_count_between(ids, extent->least_id, extent->most_id) > 0)
            LIST_APPEND(arena, &found, *extent);
    return found;
}

const Table *table_restrict_to_rows(Arena *arena, const Table *table, const RowSet *ids)
{
    RowSet *kept = ARENA_NEW(arena, RowSet);
    *kept = table->only_rows != NULL ? row_set_intersection(arena, table->only_rows, ids) : *ids;
    Table *copy =
        restricted_copy(arena, table, extents_with_any(arena, &table->extents, kept), kept->count);
    copy->only_rows = kept;
    return copy;
}
