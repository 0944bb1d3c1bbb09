/* Builds a join table in phases. In some, each server takes a share of the columns or rows; in
 * others the first server decides for all. A small table is not worth the barriers between them,
 * so the first server builds it alone. */
#include "worker/join/join_table.h"

#include "common/hash.h"
#include "common/kernels/bitmap.h"
#include "common/kernels/movement.h"
#include "common/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_BUILD_ROWS = INT32_MAX,
    SLICE_ROWS = 4096,
    PREFETCH_DISTANCE = 16,
    SHARED_BUILD_ROWS = 32768,
    COPIED_BYTES_PER_ROW = 4,
    /* An array of heads may have this many entries, and this many more for each row. */
    FREE_HEADS = 1 << 16,
    HEADS_PER_ROW = 4,
    /* One of several keys makes the index only if it leaves this few rows to compare. */
    ROWS_PER_LEAD_KEY = 2,
    SKEWED_ROWS_PER_KEY = 8,
    /* A sample has this many rows times the square root of all the rows. */
    SAMPLES_PER_ROOT = 4
};

typedef struct Builder {
    JoinTable *table;
    const JoinNode *join;
    Operator *op;
    Server *server;
    Arena *scratch;
    size_t crew_size;
    BuildKey *filled_keys; /* the table's, or the server's own copies */
} Builder;

typedef Status Phase(Builder *builder, Error *err);
typedef void SliceWork(Builder *builder, const Vector *keys, size_t first, size_t count);

static Status for_own_slices(Builder *builder, SliceWork *work, Error *err)
{
    const Batch *rows = &builder->table->rows;
    assert(builder->crew_size > 0);
    const size_t start = rows->row_count * builder->server->index / builder->crew_size;
    const size_t end = rows->row_count * (builder->server->index + 1) / builder->crew_size;
    for (size_t first = start; first < end; first += SLICE_ROWS) {
        TRY(statement_check(builder->op->statement, err));
        arena_reset(builder->scratch);
        const size_t count = MIN(end - first, (size_t)SLICE_ROWS);
        work(builder, batch_slice(builder->scratch, rows, first, count).columns, first, count);
    }
    return STATUS_OK;
}

static Status merge_columns(Builder *builder, Error *err)
{
    const JoinTable *table = builder->table;
    for (size_t column = builder->server->index; column < table->column_count;
         column += builder->crew_size) {
        row_buffers_merge_column(table->buffers, builder->op->team_size, column);
        TRY(memory_admit(0, err));
    }
    return STATUS_OK;
}

static KeyUses key_uses(const JoinTable *table)
{
    return table->is_part ? KEYS_FOR_INDEX : KEYS_FOR_INDEX | KEYS_FOR_FILTERS;
}

static Status create_key_sets(Builder *builder, Error *err)
{
    JoinTable *table = builder->table;
    row_buffers_finish_merge(table->buffers, builder->op->team_size);
    table->rows = row_buffer_view(table->buffers[0], &table->arena);
    if (table->is_lasting)
        batch_mark_stable(&table->rows);
    build_keys_start(table->keys, builder->join);
    build_keys_cover(table->keys, builder->join, &table->rows, builder->scratch);
    return build_keys_create_sets(table->keys, key_uses(table), table->area, builder->op,
                                  builder->server, err);
}

static void add_keys(Builder *builder, const Vector *keys, size_t first, size_t count)
{
    (void)first;
    const bool is_shared = builder->crew_size > 1 && builder->filled_keys == builder->table->keys;
    build_keys_add(builder->filled_keys, builder->join,
                   &(Batch){(Vector *)keys, builder->join->keys.count, count, 0}, is_shared,
                   builder->scratch);
}

static Status fill_own_key_sets(Builder *builder, Error *err)
{
    BuildKey *keys = builder->table->keys;
    const size_t key_count = builder->join->keys.count;
    BuildKey *own = builder->filled_keys = memory_allocate_zeroed(key_count * sizeof *own);
    for (size_t index = 0; index < key_count; index++)
        if (keys[index].set.words != NULL)
            own[index].set = key_set_create_like(&keys[index].set);
    const Status status = for_own_slices(builder, add_keys, err);
    for (size_t index = 0; index < key_count; index++) {
        if (own[index].set.words != NULL)
            key_set_merge(&keys[index].set, &own[index].set);
        key_set_destroy(&own[index].set);
    }
    memory_free(own, key_count * sizeof *own);
    return status;
}

/* An atomic change of a line that other cores write is slow. So where a server has several rows for
 * each word of the bitmaps, it fills copies, and changes each shared word once. */
static Status fill_key_sets(Builder *builder, Error *err)
{
    const JoinTable *table = builder->table;
    const size_t bytes = build_keys_memory(table->keys, builder->join);
    if (builder->crew_size > 1 && bytes > 0 &&
        bytes * builder->crew_size <= COPIED_BYTES_PER_ROW * table->rows.row_count)
        return fill_own_key_sets(builder, err);
    builder->filled_keys = table->keys;
    return for_own_slices(builder, add_keys, err);
}

static void choose_lead_key(JoinTable *table, size_t key_count)
{
    for (size_t index = 0; index < key_count; index++)
        if (table->keys[index].distinct_count > table->keys[table->lead_key].distinct_count)
            table->lead_key = index;
}

static int compare_keys(const void *left, const void *right)
{
    const int64_t first = *(const int64_t *)left;
    const int64_t second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

/* Whether the average row shares its lead key with many others, as when one value stands for
 * "unknown". The count of distinct keys hides that, but the equal pairs in a sample show it. */
static bool is_lead_key_skewed(const JoinTable *table, Arena *scratch)
{
    const size_t row_count = table->rows.row_count;
    if (table->keys[table->lead_key].distinct_count == row_count)
        return false;
    assert(row_count > 0);
    const size_t count = SAMPLES_PER_ROOT * (size_t)sqrt((double)row_count);
    int64_t *sample = ARENA_ARRAY(scratch, int64_t, count);
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        const Value key =
            vector_value(&table->rows.columns[table->lead_key], hash_integer(i) % row_count);
        if (!key.is_null)
            sample[taken++] = (int64_t)key.exact;
    }
    qsort(sample, taken, sizeof *sample, compare_keys);
    size_t equal_pairs = 0;
    for (size_t i = 1, run = 0; i < taken; i++) {
        run = sample[i] == sample[i - 1] ? run + 1 : 0;
        equal_pairs += run;
    }
    return 2 * equal_pairs > (size_t)SKEWED_ROWS_PER_KEY * SAMPLES_PER_ROOT * SAMPLES_PER_ROOT;
}

static JoinMethod choose_method(const JoinTable *table, size_t key_count, Arena *scratch)
{
    if (key_count == 0)
        return METHOD_LOOP;
    const size_t row_count = table->rows.row_count;
    const BuildKey *lead = &table->keys[table->lead_key];
    if (lead->set.words == NULL || lead->set.is_hashed)
        return METHOD_HASH;
    if (key_count > 1 && (lead->distinct_count * ROWS_PER_LEAD_KEY < row_count ||
                          is_lead_key_skewed(table, scratch)))
        return METHOD_HASH;
    if (key_count == 1 && !table->needs_rows &&
        (lead->distinct_count == row_count || !table->counts_copies))
        return METHOD_BITMAP;
    const size_t head_count = lead->set.bit_count;
    const bool fits = head_count <= lead->distinct_count ||
                      !work_area_is_over(table->area, (head_count + row_count) * sizeof(uint32_t));
    return fits && head_count <= FREE_HEADS + HEADS_PER_ROW * row_count ? METHOD_ARRAY
                                                                        : METHOD_RANKED;
}

static void size_index(JoinTable *table)
{
    const size_t row_count = table->rows.row_count;
    if (table->method == METHOD_LOOP) {
        table->has_long_chains = row_count > 1;
    } else if (table->method == METHOD_MERGE) {
        table->has_long_chains = true;
    } else if (table->method == METHOD_HASH) {
        table->slot_mask = power_of_two_above(2 * row_count + 1) - 1;
    } else if (table->method != METHOD_BITMAP) {
        const BuildKey *lead = &table->keys[table->lead_key];
        table->has_long_chains = lead->distinct_count < row_count;
        table->head_count =
            table->method == METHOD_ARRAY ? lead->set.bit_count : lead->distinct_count;
    }
}

static Status create_index(Builder *builder, Error *err)
{
    static const char *const names[] = {
        [METHOD_LOOP] = "loop",           [METHOD_BITMAP] = "bitmap", [METHOD_ARRAY] = "array",
        [METHOD_RANKED] = "ranked array", [METHOD_MERGE] = "merge",   [METHOD_HASH] = "hash table"};
    JoinTable *table = builder->table;
    const size_t key_count = builder->join->keys.count;
    const size_t row_count = table->rows.row_count;
    TRY(build_keys_finish_sets(table->keys, key_uses(table), builder->op, builder->server, err));
    choose_lead_key(table, key_count);
    table->method = builder->join->is_merge && !table->is_part
                        ? METHOD_MERGE
                        : choose_method(table, key_count, builder->scratch);
    operator_note_method(builder->op, names[table->method]);
    size_index(table);
    TRY(memory_admit(table->head_count * sizeof(uint32_t) + table->slot_mask * sizeof(uint64_t),
                     err));
    /* Without chains, only heads that the bitmap vouches for are read, and all those get set. */
    table->heads = ARENA_ARRAY(&table->arena, uint32_t, table->head_count);
    if (table->has_long_chains || table->method == METHOD_HASH) {
        memset(table->heads, 0, table->head_count * sizeof(uint32_t));
        table->links = ARENA_ARRAY(&table->arena, uint32_t, row_count);
    }
    if (table->flags_matches)
        table->matches = ARENA_ZEROED(&table->arena, atomic_uchar, row_count);
    if (table->method == METHOD_HASH)
        table->slots = ARENA_ZEROED(&table->arena, uint64_t, table->slot_mask + 1);
    if (table->method == METHOD_MERGE)
        join_merge_prepare(table, builder->join);
    if (table->method == METHOD_RANKED) {
        const KeySet *set = &table->keys[table->lead_key].set;
        table->ranks = ARENA_ARRAY(&table->arena, uint32_t, key_set_word_count(set));
        bitmap_kernels()->count(set->words, key_set_word_count(set), table->ranks);
    }
    return STATUS_OK;
}

/* Puts the row at the front of its hash's chain, and returns the link to the rest. */
static inline uint32_t claim_slot(const JoinTable *table, uint64_t hash, uint32_t row)
{
    const uint64_t claim = (uint64_t)(row + 1) << 32 | (uint32_t)hash;
    for (size_t position = join_table_home(table, hash);;
         position = (position + 1) & table->slot_mask) {
        uint64_t *slot = &table->slots[position];
        uint64_t seen = __atomic_load_n(slot, __ATOMIC_RELAXED);
        while (seen == 0 || (uint32_t)seen == (uint32_t)hash)
            if (__atomic_compare_exchange_n(slot, &seen, claim, false, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED))
                return (uint32_t)(seen >> 32);
    }
}

static void insert_hashed(Builder *builder, const Batch *keys, size_t first, const uint32_t *rows)
{
    JoinTable *table = builder->table;
    const size_t count = keys->row_count;
    const uint64_t *hashes =
        vectors_hash(builder->scratch, keys->columns, keys->column_count, count);
    uint32_t any_link = 0;
    for (size_t i = 0; i < count; i++) {
        PREFETCH(
            &table->slots[join_table_home(table, hashes[MIN(i + PREFETCH_DISTANCE, count - 1)])]);
        const uint32_t row = (uint32_t)first + rows[i];
        any_link |= table->links[row] = claim_slot(table, hashes[i], row);
    }
    if (any_link != 0)
        __atomic_store_n(&table->has_long_chains, true, __ATOMIC_RELAXED);
}

static void insert_dense(Builder *builder, const Batch *keys, size_t first, const uint32_t *rows)
{
    const JoinTable table = *builder->table;
    const size_t count = keys->row_count;
    const KeySet *set = &table.keys[table.lead_key].set;
    uint32_t *heads = key_set_offsets(set, &keys->columns[table.lead_key], count, builder->scratch);
    if (table.method == METHOD_RANKED)
        bitmap_kernels()->rank(set->words, table.ranks, heads, count);
    const bool is_shared = builder->crew_size > 1;
    for (size_t i = 0; i < count; i++) {
        PREFETCH(&table.heads[heads[MIN(i + PREFETCH_DISTANCE, count - 1)]]);
        uint32_t *head = &table.heads[heads[i]];
        const uint32_t row = (uint32_t)first + rows[i];
        if (table.has_long_chains && is_shared) {
            table.links[row] = __atomic_exchange_n(head, row + 1, __ATOMIC_RELAXED);
            continue;
        }
        if (table.has_long_chains)
            table.links[row] = *head;
        *head = row + 1;
    }
}

/* Every key in the bitmap must have a head, so the pair test deals with NULLs in other keys. */
static const uint8_t *mark_indexed_rows(const Builder *builder, const Vector *keys, size_t count)
{
    JoinNode indexed = *builder->join;
    if (builder->table->method != METHOD_HASH) {
        indexed.keys.items += builder->table->lead_key;
        indexed.keys.count = 1;
        keys += builder->table->lead_key;
    }
    return mark_matchable_rows(&indexed, keys, count, builder->scratch);
}

static void insert_rows(Builder *builder, const Vector *keys, size_t first, size_t row_count)
{
    Arena *scratch = builder->scratch;
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, row_count + SELECTION_SLACK);
    const size_t count = movement_kernels()->marks_to_rows(
        mark_indexed_rows(builder, keys, row_count), row_count, 0, rows);
    const Batch matchable = batch_select(
        scratch, &(Batch){(Vector *)keys, builder->join->keys.count, count, 0}, rows, count);
    (builder->table->method == METHOD_HASH ? insert_hashed : insert_dense)(builder, &matchable,
                                                                           first, rows);
}

static void chain_in_order(Builder *builder, const Vector *keys, size_t first, size_t count)
{
    (void)keys;
    const JoinTable *table = builder->table;
    for (size_t row = first; row < first + count; row++)
        table->links[row] = row + 1 < table->rows.row_count ? (uint32_t)row + 2 : 0;
}

static Status fill_index(Builder *builder, Error *err)
{
    const JoinTable *table = builder->table;
    if (table->method == METHOD_LOOP)
        return table->has_long_chains ? for_own_slices(builder, chain_in_order, err) : STATUS_OK;
    return table->method != METHOD_BITMAP && table->method != METHOD_MERGE
               ? for_own_slices(builder, insert_rows, err)
               : STATUS_OK;
}

static Status run_phases(Builder *builder, Error *err)
{
    static const struct {
        Phase *run;
        bool is_shared;
    } phases[] = {{merge_columns, true},
                  {create_key_sets, false},
                  {fill_key_sets, true},
                  {create_index, false},
                  {fill_index, true}};
    for (size_t index = 0; index < COUNT_OF(phases); index++) {
        if (index > 0 && builder->crew_size > 1)
            TRY(operator_barrier(builder->op, builder->server, err));
        if (phases[index].is_shared || builder->server->index == 0)
            TRY(phases[index].run(builder, err));
    }
    return STATUS_OK;
}

Status join_table_build(JoinTable *table, Operator *op, Server *server, Error *err)
{
    if (table->row_count > MOST_BUILD_ROWS)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a join's build side has more than %d rows on one worker",
                         MOST_BUILD_ROWS);
    Builder builder = {.table = table,
                       .join = &op->node->join,
                       .op = op,
                       .server = server,
                       .scratch = operator_scratch(op, server),
                       .crew_size = table->row_count < SHARED_BUILD_ROWS ? 1 : op->team_size};
    if (server->index < builder.crew_size)
        TRY(run_phases(&builder, err));
    return operator_barrier(op, server, err);
}

void join_table_clear(JoinTable *table, const Operator *op)
{
    build_keys_clear(table->keys, &op->node->join, !table->is_part);
    arena_destroy(&table->arena);
    *table = (JoinTable){.buffers = table->buffers,
                         .column_count = table->column_count,
                         .flags_matches = table->flags_matches,
                         .needs_rows = table->needs_rows,
                         .counts_copies = table->counts_copies,
                         .is_part = table->is_part,
                         .area = table->area,
                         .keys = table->keys};
}

void join_table_destroy(JoinTable *table, const Operator *op)
{
    for (size_t index = 0; index < op->team_size; index++)
        row_buffer_destroy(table->buffers[index]);
    build_keys_clear(table->keys, &op->node->join, false);
    arena_destroy(&table->arena);
    work_area_destroy(table->area);
}
