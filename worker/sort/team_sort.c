/* A pass over a large run. Each server has a slice of it, and a barrier ends each step:
 *
 *     measure   each key in turn, until the words are full
 *     count     the rows in each cell: a value of the words' highest bits
 *     divide    server 0 groups consecutive cells into buckets of about equal size
 *     scatter   the items to their buckets
 *     finish    servers take buckets and sort them alone
 *
 * A bucket that would keep one server busy for too long becomes the run of a later pass. Measuring
 * that run afresh spreads it out, so outliers and shared prefixes cost a pass, not parallelism. */
#include "worker/sort/team_sort.h"

#include "common/memory.h"

enum {
    MOST_CELL_BITS = 16,
    AIMED_BUCKETS = 512,
    /* Any two neighbours hold more than one is aimed to. */
    MOST_BUCKETS = 2 * AIMED_BUCKETS + 2,
    BUCKETS_PER_SERVER = 4,
    CACHED_BUCKET_ROWS = 4096,
    PASS_LEAST_ROWS = 16384,
    WORD_CHUNK_ROWS = 2048
};

typedef struct Member {
    /* Alternating, so that one is not overwritten while a slower server reads it. */
    KeySpread spreads[2];
    uint32_t *cell_counts;
    uint32_t next_places[MOST_BUCKETS]; /* where its next item of each bucket goes */
} Member;

struct TeamSort {
    SortJob job;
    Arena arena;
    Member *members;
    size_t size;
    unsigned row_bits;
    uint64_t *items; /* by place */
    /* Written by server 0 while it divides. */
    uint16_t *cell_buckets;
    uint32_t bucket_starts[MOST_BUCKETS + 1];
    size_t bucket_count;
    LIST(Run) runs;
    atomic_size_t buckets_taken;
};

/* One server's view of a pass. All of them compute the same packing. */
typedef struct Pass {
    TeamSort *team;
    Operator *op;
    Server *server;
    Member *member;
    Run run;
    RowSpan slice;
    KeyPacking packing;
    unsigned cell_shift;
    size_t cell_count;
} Pass;

TeamSort *team_sort_create(const SortJob *job, size_t team_size)
{
    TeamSort *team = memory_allocate_zeroed(sizeof *team);
    team->job = *job;
    team->size = team_size;
    team->row_bits = bit_length(job->row_count - 1);
    team->items = memory_allocate(job->row_count * sizeof *team->items);
    const size_t most_cells = (size_t)1 << MIN(team->row_bits, (unsigned)MOST_CELL_BITS);
    team->cell_buckets = ARENA_ARRAY(&team->arena, uint16_t, most_cells);
    team->members = ARENA_ARRAY(&team->arena, Member, team_size);
    for (size_t index = 0; index < team_size; index++)
        team->members[index].cell_counts = ARENA_ARRAY(&team->arena, uint32_t, most_cells);
    LIST_APPEND(&team->arena, &team->runs, (Run){.count = job->row_count});
    return team;
}

void team_sort_destroy(TeamSort *team)
{
    if (team == NULL)
        return;
    memory_free(team->items, team->job.row_count * sizeof *team->items);
    arena_destroy(&team->arena);
    memory_free(team, sizeof *team);
}

static Status measure(Pass *pass, Error *err)
{
    const TeamSort *team = pass->team;
    KeyPacking *packing = &pass->packing;
    key_packing_start(packing, pass->run.cursor, WORD_BITS - team->row_bits);
    for (bool has_room = true; has_room && packing->next.key < team->job.key_count;) {
        const KeyColumn *column = &team->job.keys[packing->next.key];
        const size_t side = packing->next.key % 2;
        pass->member->spreads[side] = key_spread_measure(column, packing->next.depth, pass->slice);
        TRY(operator_barrier(pass->op, pass->server, err));
        KeySpread spread = {0};
        for (size_t index = 0; index < team->size; index++)
            key_spread_merge(&spread, column, &team->members[index].spreads[side]);
        /* A cell that needs another pass starts from the run's cursor, and need not compare the
         * shared bytes again. */
        if (packing->next.key == pass->run.cursor.key && column->class == CLASS_TEXT &&
            spread.has_values && spread.common_bytes != NO_DIFFERENCE)
            pass->run.cursor.depth = spread.common_bytes;
        has_room = key_packing_add(packing, column, &spread);
    }
    const unsigned most_bits = MIN(bit_length(pass->run.count - 1), (unsigned)MOST_CELL_BITS);
    const unsigned cell_bits = MIN(packing->bits, most_bits);
    pass->cell_shift = packing->bits - cell_bits;
    pass->cell_count = (size_t)1 << cell_bits;
    return STATUS_OK;
}

typedef void ChunkVisitor(const Pass *pass, RowSpan chunk, const uint64_t *words);

/* Packing the words twice is quicker than keeping them in memory. */
static Status visit_words(const Pass *pass, ChunkVisitor *visit, Error *err)
{
    uint64_t words[WORD_CHUNK_ROWS];
    for (size_t first = 0; first < pass->slice.count; first += WORD_CHUNK_ROWS) {
        TRY(statement_check(pass->op->statement, err));
        const size_t count = MIN(pass->slice.count - first, (size_t)WORD_CHUNK_ROWS);
        const RowSpan chunk = row_span_slice(pass->slice, first, count);
        key_packing_words(&pass->packing, chunk, words);
        visit(pass, chunk, words);
    }
    return operator_barrier(pass->op, pass->server, err);
}

static void count_chunk(const Pass *pass, RowSpan chunk, const uint64_t *words)
{
    uint32_t *counts = pass->member->cell_counts;
    const unsigned cell_shift = pass->cell_shift;
    for (size_t index = 0; index < chunk.count; index++)
        counts[words[index] >> cell_shift]++;
}

static void scatter_chunk(const Pass *pass, RowSpan chunk, const uint64_t *words)
{
    uint64_t *items = pass->team->items;
    uint32_t *next_places = pass->member->next_places;
    const uint16_t *cell_buckets = pass->team->cell_buckets;
    const unsigned cell_shift = pass->cell_shift;
    const unsigned row_bits = pass->team->row_bits;
    for (size_t index = 0; index < chunk.count; index++) {
        const uint32_t place = next_places[cell_buckets[words[index] >> cell_shift]]++;
        items[place] = words[index] << row_bits | row_span_at(chunk, index);
    }
}

static Run bucket_at(const Pass *pass, size_t bucket)
{
    const uint32_t *starts = pass->team->bucket_starts;
    return (Run){starts[bucket], starts[bucket + 1] - starts[bucket], pass->packing.next};
}

static size_t aimed_bucket_rows(const Pass *pass)
{
    const size_t even_rows = pass->run.count / (pass->team->size * BUCKETS_PER_SERVER);
    return MAX(pass->run.count / AIMED_BUCKETS, MIN(even_rows, (size_t)CACHED_BUCKET_ROWS)) + 1;
}

/* Such a bucket is a single cell. */
static bool is_oversized(const Pass *pass, Run bucket)
{
    const TeamSort *team = pass->team;
    return bucket.count > team->job.row_count / (team->size * BUCKETS_PER_SERVER) &&
           bucket.count > PASS_LEAST_ROWS && bucket.count > aimed_bucket_rows(pass);
}

static void close_bucket(const Pass *pass, size_t first_cell, size_t end_cell)
{
    TeamSort *team = pass->team;
    const size_t index = team->bucket_count++;
    uint32_t place = team->bucket_starts[index];
    for (Member *member = team->members; member < team->members + team->size; member++) {
        member->next_places[index] = place;
        for (size_t cell = first_cell; cell < end_cell; cell++)
            place += member->cell_counts[cell];
    }
    team->bucket_starts[index + 1] = place;

    Run bucket = bucket_at(pass, index);
    if (pass->cell_shift > 0)
        bucket.cursor = pass->run.cursor;
    if (is_oversized(pass, bucket) && bucket.cursor.key < team->job.key_count &&
        sort_job_wants(&team->job, bucket))
        LIST_APPEND(&team->arena, &team->runs, bucket);
}

static void divide(const Pass *pass)
{
    TeamSort *team = pass->team;
    const size_t aimed_rows = aimed_bucket_rows(pass);
    team->bucket_count = 0;
    team->bucket_starts[0] = (uint32_t)pass->run.first;
    size_t first_cell = 0;
    size_t bucket_rows = 0;
    for (size_t cell = 0; cell < pass->cell_count; cell++) {
        size_t rows = 0;
        for (size_t index = 0; index < team->size; index++)
            rows += team->members[index].cell_counts[cell];
        if (rows > 0 && bucket_rows > 0 && bucket_rows + rows > aimed_rows) {
            close_bucket(pass, first_cell, cell);
            first_cell = cell;
            bucket_rows = 0;
        }
        team->cell_buckets[cell] = (uint16_t)team->bucket_count;
        bucket_rows += rows;
    }
    close_bucket(pass, first_cell, pass->cell_count);
    atomic_store(&team->buckets_taken, 0);
}

static Status finish_buckets(const Pass *pass, RunSorter *sorter, Error *err)
{
    TeamSort *team = pass->team;
    const uint64_t row_mask = (UINT64_C(1) << team->row_bits) - 1;
    size_t index;
    while ((index = atomic_fetch_add(&team->buckets_taken, 1)) < team->bucket_count) {
        const Run bucket = bucket_at(pass, index);
        if (!sort_job_wants(&team->job, bucket))
            continue;
        TRY(statement_check(pass->op->statement, err));
        if (!is_oversized(pass, bucket)) {
            run_sorter_sort_items(sorter, &team->job, bucket, team->items + bucket.first,
                                  team->row_bits);
            continue;
        }
        for (size_t place = bucket.first; place < bucket.first + bucket.count; place++)
            team->job.order[place] = (uint32_t)(team->items[place] & row_mask);
    }
    return operator_barrier(pass->op, pass->server, err);
}

static Status run_pass(Pass *pass, RunSorter *sorter, Error *err)
{
    TRY(measure(pass, err));
    memset(pass->member->cell_counts, 0, pass->cell_count * sizeof(uint32_t));
    TRY(visit_words(pass, count_chunk, err));
    if (pass->server->index == 0)
        divide(pass);
    TRY(operator_barrier(pass->op, pass->server, err));
    TRY(visit_words(pass, scatter_chunk, err));
    return finish_buckets(pass, sorter, err);
}

Status team_sort_run(TeamSort *team, Operator *op, Server *server, RunSorter *sorter, Error *err)
{
    Pass pass = {.team = team, .op = op, .server = server, .member = &team->members[server->index]};
    for (size_t index = 0; index < team->runs.count; index++) {
        pass.run = team->runs.items[index];
        /* The first run is every row as it lies, and has no row numbers yet. */
        const RowSpan rows = {index > 0 ? team->job.order + pass.run.first : NULL, 0,
                              pass.run.count};
        const size_t first = rows.count * server->index / team->size;
        const size_t end = rows.count * (server->index + 1) / team->size;
        pass.slice = row_span_slice(rows, first, end - first);
        TRY(run_pass(&pass, sorter, err));
    }
    return STATUS_OK;
}
