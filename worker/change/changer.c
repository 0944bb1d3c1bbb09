#include "worker/change/changer.h"

#include "common/kernels/movement.h"
#include "common/memory.h"
#include "worker/change/held_updates.h"
#include "worker/operators/required.h"

/* The updates that a worker's servers hold may take up this fraction of its memory. */
enum { MEMORY_SHARE = 8, MOST_HELD_UPDATES = 1 << 30 };

typedef struct ChangerLocal {
    RowSet deleted;
    uint64_t target_count;
    HeldUpdates held;
    Arena pieces; /* of the extent being updated */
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

static Status hold_updates(Changer *changer, Server *server, const Batch *rows, Error *err)
{
    if (rows->row_count == 0)
        return STATUS_OK;
    ChangerLocal *local = &changer->locals[server->index];
    const Operator *op = changer->outlet.op;
    Arena *scratch = operator_scratch(op, server);
    const OrdinalList *assigned = &changer->node->assigned;
    const Batch values = batch_project(scratch, rows, changer->assigned_positions, assigned->count);
    for (size_t index = 0; index < assigned->count; index++)
        TRY(check_required(scratch, &op->node->load, assigned->items[index], &values.columns[index],
                           values.row_count, err));
    held_updates_add(&local->held,
                     vector_integers(scratch, &rows->columns[changer->address_position],
                                     rows->row_count, sizeof(int64_t)),
                     &values);
    local->target_count += rows->row_count;
    return STATUS_OK;
}

/* Applies what `count` servers hold for the extent, from server `first` on. */
static Status update_extent(Changer *changer, Server *server, size_t number, size_t first,
                            size_t count, Error *err)
{
    Arena *pieces = &changer->locals[server->index].pieces;
    arena_reset(pieces);
    ExtentUpdate update = {.extent = changer->node->stored.extents.items[number]};
    assert(update.extent.number == number);
    for (size_t holder = first; holder < first + count; holder++)
        held_updates_gather(&changer->locals[holder].held, pieces, &update);
    return update.row_count > 0 ? updater_apply(changer->updater, server, &update, err) : STATUS_OK;
}

static Status apply_own_updates(Changer *changer, Server *server, Error *err)
{
    HeldUpdates *held = &changer->locals[server->index].held;
    const size_t extent_count = changer->node->stored.extents.count;
    held_updates_sort(held, extent_count);
    for (size_t number = 0; number < extent_count; number++)
        TRY(update_extent(changer, server, number, server->index, 1, err));
    held_updates_clear(held);
    return STATUS_OK;
}

static Status insert_marked(Changer *changer, Server *server, const Batch *input,
                            const uint8_t *marks, Error *err)
{
    Operator *op = changer->outlet.op;
    Arena *scratch = operator_scratch(op, server);
    const Batch all = batch_project(scratch, input, changer->positions, op->node->load.columns.count);
    const Batch rows = marked_rows(scratch, &all, marks);
    return rows.row_count > 0 ? changer->outlet.write(op, server, &rows, err) : STATUS_OK;
}

Status changer_consume(Changer *changer, Server *server, const Batch *input, Error *err)
{
    Arena *scratch = operator_scratch(changer->outlet.op, server);
    uint8_t *inserts = memset(arena_allocate(scratch, input->row_count), 1, input->row_count);
    if (changer->node->deletes) {
        const Batch rows = take_rows_with(scratch, input, changer->id_position, inserts);
        note_deletions(changer, server, &rows);
    }
    if (changer->node->updates) {
        const Batch rows = take_rows_with(scratch, input, changer->address_position, inserts);
        TRY(hold_updates(changer, server, &rows, err));
    }
    if (changer->node->inserts)
        TRY(insert_marked(changer, server, input, inserts, err));
    const HeldUpdates *held = &changer->locals[server->index].held;
    if (held_updates_bytes(held) > changer->most_held_bytes ||
        held_updates_count(held) > MOST_HELD_UPDATES)
        TRY(apply_own_updates(changer, server, err));
    return memory_admit(0, err);
}

static Status apply_all_updates(Changer *changer, Server *server, Error *err)
{
    for (;;) {
        const size_t number = atomic_fetch_add(&changer->next_extent, 1);
        if (number >= changer->node->stored.extents.count)
            return STATUS_OK;
        TRY(update_extent(changer, server, number, 0, changer->outlet.op->team_size, err));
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
