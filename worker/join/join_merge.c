/* The merge join's index is the order of its build rows, which one server has given already sorted.
 * Each probe batch is sorted too, so one cursor moves through both. */
#include "common/kernels/movement.h"
#include "worker/join/join_table.h"

static KeyColumn *ascending_keys(const JoinNode *join, const Vector *keys, size_t count,
                                 Arena *arena)
{
    KeyColumn *columns = ARENA_ARRAY(arena, KeyColumn, join->keys.count);
    for (size_t key = 0; key < join->keys.count; key++)
        columns[key] = key_column_of(arena, (SortKey){0}, &keys[key], count);
    return columns;
}

void join_merge_prepare(JoinTable *table, const JoinNode *join)
{
    const size_t row_count = table->rows.row_count;
    if (row_count == 0)
        return;
    const KeyColumn *keys = ascending_keys(join, table->rows.columns, row_count, &table->arena);
    table->sorted_keys = keys;
    for (size_t row = 0; row < row_count; row++) {
        const bool goes_on =
            row + 1 < row_count && rows_compare(keys, row, keys, row + 1, join->keys.count) == 0;
        table->links[row] = goes_on ? (uint32_t)row + 2 : 0;
    }
}

/* The first build row from `low` on that is not before the probe row, by steps that double. */
static size_t gallop(const JoinTable *table, const KeyColumn *probe, size_t row, size_t key_count,
                     size_t low)
{
    const size_t row_count = table->rows.row_count;
    size_t high = low;
    for (size_t step = 1;
         high < row_count && rows_compare(table->sorted_keys, high, probe, row, key_count) < 0;
         step *= 2) {
        low = high + 1;
        high = MIN(high + step, row_count);
    }
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (rows_compare(table->sorted_keys, middle, probe, row, key_count) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void join_merge_look_up(const JoinTable *table, const JoinNode *join, const Vector *keys,
                        size_t row_count, Arena *arena, Candidates *found)
{
    const KeyColumn *probe = ascending_keys(join, keys, row_count, arena);
    const uint8_t *is_matchable = mark_matchable_rows(join, keys, row_count, arena);
    size_t cursor = 0;
    for (uint32_t row = 0; row < row_count; row++) {
        cursor = gallop(table, probe, row, join->keys.count, cursor);
        if (cursor == table->rows.row_count)
            break;
        if (is_matchable[row] &&
            rows_compare(table->sorted_keys, cursor, probe, row, join->keys.count) == 0) {
            found->probe_rows[found->count] = row;
            found->build_rows[found->count++] = (uint32_t)cursor;
        }
    }
}
