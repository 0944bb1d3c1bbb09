/* Finds the first candidate of each probe row. Every pass is a loop of independent loads, so the
 * processor overlaps their cache misses. */
#include "common/hash.h"
#include "common/kernels/bitmap.h"
#include "common/kernels/movement.h"
#include "worker/join/join_table.h"

enum { PREFETCH_DISTANCE = 16 };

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

static void look_up_hashed(const JoinTable *table, const JoinNode *join, const Vector *keys,
                           size_t row_count, Arena *arena, Candidates *found)
{
    const uint64_t *hashes = vectors_hash(arena, keys, join->keys.count, row_count);
    const uint8_t *is_matchable = mark_matchable_rows(join, keys, row_count, arena);
    uint32_t *probe_rows = found->probe_rows;
    uint32_t *links = found->build_rows;
    for (size_t row = 0; row < row_count; row++)
        links[row] = table->heads[join_table_bucket(table, hashes[row])];
    size_t count = 0;
    for (size_t row = 0; row < row_count; row++) {
        probe_rows[count] = (uint32_t)row;
        links[count] = links[row];
        count += (size_t)((links[row] != 0) & is_matchable[row]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t ahead = links[MIN(i + PREFETCH_DISTANCE, count - 1)];
        PREFETCH(&table->tags[ahead - 1]);
        PREFETCH(&table->links[ahead - 1]);
        const uint32_t link = join_table_skip_others(table, links[i], hashes[probe_rows[i]]);
        probe_rows[kept] = probe_rows[i];
        links[kept] = link - 1;
        kept += link != 0;
    }
    found->count = kept;
    found->hashes = hashes;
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
