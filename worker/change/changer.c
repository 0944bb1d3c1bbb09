#include "worker/change/changer.h"

#include "common/kernels/movement.h"
#include "common/memory.h"
#include "worker/change/held_updates.h"
#include "worker/operators/required.h"

/* The updates that a worker's servers hold may take up this fraction of its memory. Each server has
 * two buffers for them, and both keep the room of their fullest moment. */
enum { MEMORY_SHARE = 32, MOST_HELD_UPDATES = 1 << 30 };

typedef struct ChangerLocal {
    RowSet deleted;
    uint64_t target_count;
    HeldUpdates held;
    HeldUpdates recent; /* of the extent that the server is scanning */
    Arena pieces;       /* of the extent being updated */
} ChangerLocal;

struct Changer {
    RowOutlet outlet;
    const ChangeNode *node;
    const size_t *positions;
    size_t *assigned_positions;
    size_t id_position, address_position;
    size_t most_held_bytes; /* per server */
    Updater *updater;       /* NULL if nothing is updated */
    atomic_size_t next_extent;
    ChangerLocal *locals;
};

Changer *changer_create(RowOutlet outlet, const size_t *positions)
{
    const Operator *op = outlet.op;
    const ChangeNode *node = op->node->load.change;
    const ColumnList *layout = &op->inputs[0]->node->outputs;
    Changer *changer = ARENA_NEW(op->arena, Changer);
    *changer = (Changer){.outlet = outlet,
                         .node = node,
                         .positions = positions,
                         .assigned_positions = ARENA_ARRAY(op->arena, size_t, node->assigned.count),
                         .id_position = column_position(layout, node->deleted_id),
                         .address_position = column_position(layout, node->updated_address),
                         .most_held_bytes = memory_limit() / MEMORY_SHARE / MAX(op->team_size, 1),
                         .updater = node->updates ? updater_create(outlet) : NULL,
                         .locals = ARENA_ZEROED(op->arena, ChangerLocal, op->team_size)};
    for (size_t index = 0; index < node->assigned.count; index++)
        changer->assigned_positions[index] = positions[node->assigned.items[index]];
    return changer;
}

void changer_destroy(Changer *changer)
{
    if (changer == NULL)
        return;
    if (changer->updater != NULL)
        updater_destroy(changer->updater);
    for (size_t index = 0; index < changer->outlet.op->team_size; index++) {
        held_updates_destroy(&changer->locals[index].held);
        held_updates_destroy(&changer->locals[index].recent);
        arena_destroy(&changer->locals[index].pieces);
    }
}

static Batch marked_rows(Arena *scratch, const Batch *input, const uint8_t *marks)
{
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, input->row_count + SELECTION_SLACK);
    const size_t count = movement_kernels()->marks_to_rows(marks, input->row_count, 0, rows);
    return count == input->row_count ? *input : batch_select(scratch, input, rows, count);
}

/* The rows that have a value at `position`. They lose their mark in `inserts`. */
static Batch take_rows_with(Arena *scratch, const Batch *input, size_t position, uint8_t *inserts)
{
    const size_t count = input->row_count;
    const uint8_t *nulls = vector_nulls(scratch, &input->columns[position], count);
    if (nulls == NULL) {
        memset(inserts, 0, count);
        return *input;
    }
    movement_kernels()->and_marks(inserts, nulls, count);
    uint8_t *marks = memset(arena_allocate(scratch, count), 1, count);
    movement_kernels()->clear_marks(marks, nulls, count);
    return marked_rows(scratch, input, marks);
}

static void note_deletions(Changer *changer, Server *server, const Batch *rows)
{
    ChangerLocal *local = &changer->locals[server->index];
    const RowId *ids =
        vector_integers(operator_scratch(changer->outlet.op, server),
                        &rows->columns[changer->id_position], rows->row_count, sizeof(RowId));
    row_set_add(&server->arena, &local->deleted, ids, rows->row_count);
    local->target_count += rows->row_count;
}

static ExtentUpdate start_update(const Changer *changer, ChangerLocal *local, size_t number)
{
    arena_reset(&local->pieces);
    assert(changer->node->stored.extents.items[number].number == number);
    return (ExtentUpdate){.extent = changer->node->stored.extents.items[number]};
}

/* Applies some of the server's own updates, and forgets them. */
static Status apply_held(Changer *changer, Server *server, HeldUpdates *held, Error *err)
{
    ChangerLocal *local = &changer->locals[server->index];
    const size_t extent_count = changer->node->stored.extents.count;
    if (held_updates_count(held) == 0)
        return STATUS_OK;
    const bool is_of_one = held->extents.length == 0;
    held_updates_sort(held, extent_count);
    const size_t end = is_of_one ? held->extent + 1 : extent_count;
    for (size_t number = is_of_one ? held->extent : 0; number < end; number++) {
        ExtentUpdate update = start_update(changer, local, number);
        held_updates_gather(held, &local->pieces, &update);
        TRY(updater_apply(changer->updater, server, &update, err));
    }
    held_updates_clear(held);
    return STATUS_OK;
}

/* Updates that reach from one end of their extent to the other leave few or none to other servers.
 * They are applied while they are in the processor's cache. */
static Status leave_extent(Changer *changer, Server *server, Error *err)
{
    ChangerLocal *local = &changer->locals[server->index];
    const size_t count = held_updates_count(&local->recent);
    if (count == 0)
        return STATUS_OK;
    const uint32_t *rows = (const uint32_t *)local->recent.rows.bytes;
    const uint32_t length = changer->node->stored.extents.items[local->recent.extent].row_count;
    if (rows[count - 1] >= rows[0] + length - length / 16)
        return apply_held(changer, server, &local->recent, err);
    held_updates_take(&local->held, &local->recent);
    return STATUS_OK;
}

static Status hold_updates(Changer *changer, Server *server, const Batch *input, uint8_t *inserts,
                           Error *err)
{
    ChangerLocal *local = &changer->locals[server->index];
    const Operator *op = changer->outlet.op;
    Arena *scratch = operator_scratch(op, server);
    const Batch rows = take_rows_with(scratch, input, changer->address_position, inserts);
    if (rows.row_count == 0)
        return STATUS_OK;
    const OrdinalList *assigned = &changer->node->assigned;
    const Batch values =
        batch_project(scratch, &rows, changer->assigned_positions, assigned->count);
    for (size_t index = 0; index < assigned->count; index++)
        TRY(check_required(scratch, &op->node->load, assigned->items[index], &values.columns[index],
                           values.row_count, err));
    const Vector *addresses = &rows.columns[changer->address_position];
    const bool is_recent =
        changer->node->is_in_scan_order && addresses_extent(addresses) != MANY_EXTENTS;
    held_updates_add(is_recent ? &local->recent : &local->held, scratch, addresses, &values);
    local->target_count += rows.row_count;
    return STATUS_OK;
}

static Status insert_marked(Changer *changer, Server *server, const Batch *input,
                            const uint8_t *marks, Error *err)
{
    Operator *op = changer->outlet.op;
    Arena *scratch = operator_scratch(op, server);
    const Batch all =
        batch_project(scratch, input, changer->positions, op->node->load.columns.count);
    const Batch rows = marked_rows(scratch, &all, marks);
    return rows.row_count > 0 ? changer->outlet.write(op, server, &rows, err) : STATUS_OK;
}

Status changer_consume(Changer *changer, Server *server, const Batch *input, Error *err)
{
    ChangerLocal *local = &changer->locals[server->index];
    if (addresses_extent(&input->columns[changer->address_position]) != local->recent.extent)
        TRY(leave_extent(changer, server, err));
    Arena *scratch = operator_scratch(changer->outlet.op, server);
    uint8_t *inserts = memset(arena_allocate(scratch, input->row_count), 1, input->row_count);
    if (changer->node->deletes) {
        const Batch rows = take_rows_with(scratch, input, changer->id_position, inserts);
        note_deletions(changer, server, &rows);
    }
    if (changer->node->updates)
        TRY(hold_updates(changer, server, input, inserts, err));
    if (changer->node->inserts)
        TRY(insert_marked(changer, server, input, inserts, err));
    if (held_updates_bytes(&local->held) + held_updates_bytes(&local->recent) >
            changer->most_held_bytes ||
        held_updates_count(&local->held) + held_updates_count(&local->recent) > MOST_HELD_UPDATES) {
        TRY(apply_held(changer, server, &local->recent, err));
        TRY(apply_held(changer, server, &local->held, err));
    }
    return memory_admit(0, err);
}

static Status apply_all_updates(Changer *changer, Server *server, Error *err)
{
    ChangerLocal *local = &changer->locals[server->index];
    for (;;) {
        const size_t number = atomic_fetch_add(&changer->next_extent, 1);
        if (number >= changer->node->stored.extents.count)
            return STATUS_OK;
        ExtentUpdate update = start_update(changer, local, number);
        for (size_t holder = 0; holder < changer->outlet.op->team_size; holder++)
            held_updates_gather(&changer->locals[holder].held, &local->pieces, &update);
        TRY(updater_apply(changer->updater, server, &update, err));
    }
}

/* One server reports all the deletions, so that a row which several were given counts once. */
static void report_deletions(const Changer *changer, Arena *arena, LoadReport *report)
{
    RowSet deleted = {0};
    for (size_t index = 0; index < changer->outlet.op->team_size; index++)
        deleted = row_set_union(arena, &deleted, &changer->locals[index].deleted);
    report->row_count += deleted.count;
    report->deleted = row_set_union(arena, &report->deleted, &deleted);
}

Status changer_finish(Changer *changer, Server *server, LoadReport *out, Error *err)
{
    ChangerLocal *local = &changer->locals[server->index];
    *out = (LoadReport){.target_count = local->target_count};
    TRY(leave_extent(changer, server, err));
    held_updates_sort(&local->held, changer->node->stored.extents.count);
    TRY(operator_barrier(changer->outlet.op, server, err));
    if (changer->updater != NULL) {
        TRY(apply_all_updates(changer, server, err));
        TRY(updater_finish(changer->updater, server, out, err));
    }
    if (server->index == 0)
        report_deletions(changer, &server->arena, out);
    return STATUS_OK;
}
