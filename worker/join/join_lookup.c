/* Finds the first candidate of each probe row. Every pass is a loop of independent loads, so the
 * processor overlaps their cache misses. */
#include "common/hash.h"
#include "common/kernels/bitmap.h"
#include "common/kernels/movement.h"
#include "worker/join/join_table.h"

enum { PREFETCH_DISTANCE = 32 };

uint8_t *mark_matchable_rows(const JoinNode *join, const Vector *keys, size_t count, Arena *arena)
{
    uint8_t *marks = memset(arena_allocate(arena, count), 1, count);
    for (size_t key = 0; key < join->keys.count; key++)
        if (keys[key].nulls != NULL && !join->keys.items[key].nulls_match)
            movement_kernels()->clear_marks(marks, vector_nulls(arena, &keys[key], count), count);
    return marks;
}

static void look_up_dense(const JoinTable *table, const Vector *key, size_t row_count, Arena *arena,
                          Candidates *found)
{
    const MovementKernels *movement = movement_kernels();
    const KeySet *set = &table->keys[table->lead_key].set;
    uint32_t *offsets = key_set_offsets(set, key, row_count, arena);
    uint8_t *marks = ARENA_ARRAY(arena, uint8_t, row_count);
    bitmap_kernels()->test(set->words, set->bit_count, offsets, row_count, marks);
    const size_t count = movement->marks_to_rows(marks, row_count, 0, found->probe_rows);
    found->count = count;
    if (table->method == METHOD_BITMAP)
        return;
    if (count < row_count)
        movement->keep_marked(marks, row_count, offsets);
    if (table->method == METHOD_RANKED)
        bitmap_kernels()->rank(set->words, table->ranks, offsets, count);
    movement->convert[width_index(sizeof(uint32_t))][width_index(sizeof(uint32_t))](
        table->heads, offsets, count, -1, 1, found->build_rows);
}

/* Looks at one slot for each listed row, and keeps in the list those that must look at the next. */
static size_t probe_slots(const JoinTable *table, const uint64_t *hashes, size_t step,
                          uint32_t *restrict rows, size_t count, uint32_t *restrict links)
{
    const JoinTable index = *table;
    size_t unsettled = 0;
    for (size_t i = 0; i < count; i++) {
        PREFETCH(&index.slots[join_table_home(
            &index, hashes[rows[MIN(i + PREFETCH_DISTANCE, count - 1)]])]);
        const uint32_t row = rows[i];
        const uint64_t slot =
            index.slots[(join_table_home(&index, hashes[row]) + step) & index.slot_mask];
        links[row] = (uint32_t)(slot >> 32);
        rows[unsettled] = row;
        unsettled += (size_t)((slot != 0) & ((uint32_t)slot != (uint32_t)hashes[row]));
    }
    return unsettled;
}

static void look_up_hashed(const JoinTable *table, const JoinNode *join, const Vector *keys,
                           size_t row_count, Arena *arena, Candidates *found)
{
    const uint64_t *hashes = vectors_hash(arena, keys, join->keys.count, row_count);
    uint32_t *rows = found->probe_rows;
    uint32_t *links = memset(found->build_rows, 0, row_count * sizeof(uint32_t));
    size_t unsettled = movement_kernels()->marks_to_rows(
        mark_matchable_rows(join, keys, row_count, arena), row_count, 0, rows);
    for (size_t step = 0; unsettled > 0; step++)
        unsettled = probe_slots(table, hashes, step, rows, unsettled, links);
    size_t count = 0;
    for (uint32_t row = 0; row < row_count; row++) {
        const uint32_t link = links[row];
        rows[count] = row;
        links[count] = link - 1;
        count += link != 0;
    }
    found->count = count;
}

Candidates join_table_look_up(const JoinTable *table, const JoinNode *join, const Vector *keys,
                              size_t row_count, Arena *arena)
{
    Candidates found = {.probe_rows = ARENA_ARRAY(arena, uint32_t, row_count + SELECTION_SLACK),
                        .build_rows = ARENA_ARRAY(arena, uint32_t, row_count)};
    if (table->rows.row_count == 0)
        return found;
    if (table->method == METHOD_HASH) {
        look_up_hashed(table, join, keys, row_count, arena, &found);
    } else if (table->method == METHOD_MERGE) {
        join_merge_look_up(table, join, keys, row_count, arena, &found);
    } else if (table->method == METHOD_LOOP) {
        for (uint32_t row = 0; row < row_count; row++)
            found.probe_rows[row] = row;
        memset(found.build_rows, 0, row_count * sizeof(uint32_t));
        found.count = row_count;
    } else {
        look_up_dense(table, &keys[table->lead_key], row_count, arena, &found);
    }
    return found;
}
