/* What a join's table takes of the work area, before and after it is built. */
#include "worker/join/join_state.h"

#include <limits.h>

enum {
    MOST_TABLE_ROWS = 1 << 30,
    /* The most that a range index takes, while it is sorted. */
    RANGE_INDEX_ROW_BYTES = 80,
    RANGE_TEXT_ROW_BYTES = 48
};

static size_t range_index_row_bytes(const RangePlan *plan)
{
    if (plan->bounds[BOUND_UPPER].condition == NULL)
        return 0;
    size_t bytes = RANGE_INDEX_ROW_BYTES;
    for (size_t bound = 0; bound < BOUND_COUNT; bound++)
        if (plan->bounds[bound].build != NULL &&
            type_class(plan->bounds[bound].build->type) == CLASS_TEXT)
            bytes += RANGE_TEXT_ROW_BYTES;
    return bytes;
}

static size_t index_bytes(const Operator *op, size_t row_count, KeyRange first_key)
{
    const Join *join = op->state;
    const JoinNode *node = &op->node->join;
    const JoinTable *table = &join->table;
    const size_t links = row_count * sizeof(uint32_t);
    const size_t others = row_count * (table->flags_matches + range_index_row_bytes(&join->ranges));
    if (node->keys.count == 0)
        return others + links;
    first_key.count = row_count;
    first_key.most_bits = build_keys_most_bits(op, table->area);
    if (node->keys.count > 1 || node->is_merge || !key_range_is_dense(first_key))
        return others + links + power_of_two_above(2 * row_count + 1) * sizeof(uint64_t);
    const size_t bitmap =
        first_key.min < first_key.max ? (size_t)(first_key.max - first_key.min) / CHAR_BIT : 0;
    if (!table->needs_rows && !table->counts_copies)
        return others + bitmap;
    /* As a ranked array, since a plain one is chosen only if there is room. */
    return others + bitmap + bitmap / 2 + 2 * links;
}

size_t join_table_need(const Operator *op, size_t buffer_bytes, size_t row_count,
                       KeyRange first_key)
{
    if (row_count > MOST_TABLE_ROWS)
        return SIZE_MAX / 2;
    /* The buffers are copied as they grow and when they are merged, before there is an index. */
    return buffer_bytes + MAX(buffer_bytes, index_bytes(op, row_count, first_key));
}

void join_hold_rows(Operator *op, const Server *server, const Batch *rows)
{
    Join *join = op->state;
    JoinLocal *local = operator_local(op, server->index);
    RowBuffer *buffer = join->table.buffers[server->index];
    row_buffer_append(buffer, rows);
    atomic_fetch_add(&join->table.row_count, rows->row_count);
    const size_t bytes = row_buffer_memory(buffer);
    if (bytes == local->claim.allocated)
        return;
    atomic_fetch_add(&join->buffer_bytes, bytes - local->claim.allocated);
    work_area_claim(join->table.area, &local->claim, (WorkClaim){bytes, .promised = bytes});
}

void join_promise(Operator *op, const Server *server, size_t need)
{
    const Join *join = op->state;
    JoinLocal *local = operator_local(op, server->index);
    WorkClaim claim = local->claim;
    claim.promised += need - MIN(2 * join->buffer_bytes, need);
    work_area_claim(join->table.area, &local->claim, claim);
}

void join_drop_rows(Operator *op, size_t server_index)
{
    Join *join = op->state;
    JoinLocal *local = operator_local(op, server_index);
    atomic_fetch_sub(&join->table.row_count,
                     row_buffer_row_count(join->table.buffers[server_index]));
    row_buffer_destroy(join->table.buffers[server_index]);
    join->table.buffers[server_index] = row_buffer_create(join->table.column_count);
    atomic_fetch_sub(&join->buffer_bytes, local->claim.allocated);
    work_area_claim(join->table.area, &local->claim, (WorkClaim){0});
}

/* From the buffers' bounds, which may be looser than the keys'. */
static KeyRange bound_first_key(const Operator *op, Arena *scratch)
{
    const JoinTable *table = &((const Join *)op->state)->table;
    const JoinNode *node = &op->node->join;
    KeyRange range = key_range_of(NULL, 0, NULL);
    range.is_wide = node->keys.count == 0 || !join_key_is_plain(node->keys.items);
    for (size_t index = 0; index < op->team_size && !range.is_wide; index++) {
        const Batch rows = row_buffer_view(table->buffers[index], scratch);
        if (rows.row_count == 0)
            continue;
        range.is_wide = !vector_fits_int64(rows.columns);
        range.min = MIN(range.min, (int64_t)rows.columns->min);
        range.max = MAX(range.max, (int64_t)rows.columns->max);
    }
    return range;
}

size_t join_held_rows_need(const Operator *op, Arena *scratch)
{
    const Join *join = op->state;
    const size_t row_count = join->table.row_count;
    return row_count == 0
               ? 0
               : join_table_need(op, join->buffer_bytes, row_count, bound_first_key(op, scratch));
}

void join_charge_table(Operator *op, const Server *server)
{
    const JoinTable *table = &((const Join *)op->state)->table;
    JoinLocal *local = operator_local(op, server->index);
    size_t bytes = arena_bytes(&local->table_arena);
    if (server->index == 0)
        bytes += row_buffer_memory(table->buffers[0]) + arena_bytes(&table->arena) +
                 build_keys_memory(table->keys, &op->node->join);
    work_area_claim(table->area, &local->claim, (WorkClaim){.allocated = bytes});
}

void join_clear_table(Operator *op)
{
    Join *join = op->state;
    for (size_t index = 0; index < op->team_size; index++) {
        arena_destroy(&((JoinLocal *)operator_local(op, index))->table_arena);
        join_drop_rows(op, index);
    }
    join_table_clear(&join->table, op);
    join->buffer_bytes = 0;
    join->build_rows_taken = 0;
}
