#include "common/hash.h"
#include "partitioning/affinity.h"
#include "partitioning/granules.h"
#include "tests/unit/unit.h"

enum { FULL_ROWS = 65536, MOST_WORKERS = 8 };

static const uint32_t ranks[MOST_WORKERS] = {1, 2, 3, 4, 5, 6, 7, 8};

static ExtentList make_extents(Arena *arena, size_t count, uint32_t most_rows, bool is_ragged)
{
    ExtentList extents = {0};
    for (uint32_t index = 0; index < count; index++) {
        const uint32_t rows =
            is_ragged ? 1 + hash_to_range(hash_integer(index), most_rows) : most_rows;
        LIST_APPEND(arena, &extents,
                    (ExtentRef){.file_id = 1 + index % 2, .index = index / 2, .row_count = rows});
    }
    return extents;
}

typedef struct Division {
    uint64_t rows[MOST_WORKERS], cached_rows[MOST_WORKERS];
    size_t granules[MOST_WORKERS];
    bool is_exact; /* the granules tile the table, in order on each worker */
} Division;

static Division divide(Arena *arena, const ExtentList *extents, size_t home_count,
                       const PlanWorker *workers, size_t worker_count)
{
    GranuleQueue *queues[MOST_WORKERS];
    Granule heads[MOST_WORKERS] = {0};
    bool has_head[MOST_WORKERS] = {0};
    for (size_t worker = 0; worker < worker_count; worker++) {
        queues[worker] = granule_queue_create(arena, extents, ranks, home_count,
                                              (ScanReaders){workers, worker_count, worker});
        has_head[worker] = granule_queue_next(queues[worker], &heads[worker]);
    }
    Division division = {0};
    uint64_t place = 0;
    FOR_EACH (extent, extents) {
        for (uint32_t row = 0; row < extent->row_count;) {
            size_t worker = 0;
            while (worker < worker_count && !(has_head[worker] && heads[worker].sequence == place))
                worker++;
            if (worker == worker_count)
                return division;
            const Granule granule = heads[worker];
            if (memcmp(&granule.extent, extent, sizeof *extent) != 0 || granule.first_row != row ||
                granule.row_count == 0 || granule.row_count > extent->row_count - row)
                return division;
            row += granule.row_count;
            place += granule.row_count;
            division.rows[worker] += granule.row_count;
            division.cached_rows[worker] += granule.may_cache ? granule.row_count : 0;
            division.granules[worker]++;
            has_head[worker] = granule_queue_next(queues[worker], &heads[worker]);
        }
    }
    division.is_exact = memchr(has_head, true, sizeof has_head) == NULL;
    return division;
}

UNIT_TEST(granules, every_row_is_read_once_by_any_readers)
{
    const size_t counts[] = {0, 1, 3, 20, 33, 200};
    const uint32_t sizes[] = {1, 5, 5000, FULL_ROWS};
    for (uint32_t trial = 0; trial < 3000; trial++) {
        Arena arena = {0};
        const uint64_t dice = hash_integer(trial + 1);
        const ExtentList extents = make_extents(&arena, counts[trial % COUNT_OF(counts)],
                                                sizes[dice >> 8 & 3], (dice >> 10 & 1) != 0);
        /* Rank 0, and ranks beyond the homes, read without being home to anything. */
        PlanWorker workers[MOST_WORKERS];
        size_t worker_count = 0;
        for (uint32_t rank = 0; rank < MOST_WORKERS; rank++)
            if ((dice >> rank & 1) != 0 || rank == trial % MOST_WORKERS)
                workers[worker_count++] = (PlanWorker){rank, 1 + (dice >> (16 + 3 * rank) & 7)};
        CU_ASSERT(divide(&arena, &extents, 1 + (dice >> 11 & 7), workers, worker_count).is_exact);
        arena_destroy(&arena);
    }
}

UNIT_TEST(granules, shares_are_even)
{
    const PlanWorker workers[] = {{1, 2}, {2, 2}, {3, 2}};
    const size_t counts[] = {1, 20, 100, 1000};
    for (size_t index = 0; index < 2 * COUNT_OF(counts); index++) {
        Arena arena = {0};
        const ExtentList extents = make_extents(&arena, counts[index / 2], FULL_ROWS, index % 2);
        const Division division = divide(&arena, &extents, 3, workers, 3);
        const double share = (double)extents_row_count(&extents) / 3;
        for (size_t worker = 0; worker < 3; worker++) {
            CU_ASSERT((double)division.rows[worker] <= 1.04 * share + 1);
            CU_ASSERT_EQUAL(division.cached_rows[worker], division.rows[worker]);
        }
        arena_destroy(&arena);
    }
}

UNIT_TEST(granules, an_absent_home_is_read_for_but_not_cached_for)
{
    Arena arena = {0};
    const ExtentList extents = make_extents(&arena, 300, FULL_ROWS, false);
    const PlanWorker workers[] = {{1, 1}, {3, 1}};
    const Division division = divide(&arena, &extents, 3, workers, 2);
    for (size_t worker = 0; worker < 2; worker++) {
        CU_ASSERT_EQUAL(division.rows[worker], 150 * (uint64_t)FULL_ROWS);
        CU_ASSERT_EQUAL(division.cached_rows[worker], 100 * (uint64_t)FULL_ROWS);
    }
    arena_destroy(&arena);
}

UNIT_TEST(granules, one_extent_feeds_many_servers)
{
    Arena arena = {0};
    const ExtentList extents = make_extents(&arena, 1, FULL_ROWS, false);
    CU_ASSERT(divide(&arena, &extents, 1, &(PlanWorker){1, 8}, 1).granules[0] >= 8);
    CU_ASSERT(divide(&arena, &extents, 1, &(PlanWorker){1, 1}, 1).granules[0] == 1);
    arena_destroy(&arena);
}

static size_t count_moves(const uint32_t *before, const uint32_t *after, size_t count)
{
    size_t moves = 0;
    for (size_t index = 0; index < count; index++)
        moves += before[index] != after[index];
    return moves;
}

UNIT_TEST(granules, most_homes_survive_new_extents_and_a_new_worker)
{
    Arena arena = {0};
    const ExtentList extents = make_extents(&arena, 2000, FULL_ROWS, false);
    const ExtentList longer = make_extents(&arena, 2200, FULL_ROWS, false);
    const uint32_t *homes = affinity_homes(&arena, &extents, ranks, 4);
    CU_ASSERT(count_moves(homes, affinity_homes(&arena, &longer, ranks, 4), 2000) < 100);
    /* The fifth worker's own share is 400. */
    CU_ASSERT(count_moves(homes, affinity_homes(&arena, &extents, ranks, 5), 2000) < 500);
    arena_destroy(&arena);
}
