/* Reading extents: damage, and what the cache keeps. */
#include "common/memory.h"
#include "storage/extents/data_file.h"
#include "tests/unit/storage_fixture.h"
#include "tests/unit/unit.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MEGABYTE = 1 << 20, THREAD_COUNT = 4 };

typedef struct Scan {
    ExtentCache *cache;
    const Table *table;
    bool may_cache;
    size_t good_extents; /* those read, before the first error, that hold the expected series */
    Error err;
} Scan;

static void *run_scan(void *argument)
{
    Scan *scan = argument;
    static atomic_uint_fast64_t last_statement_id;
    const double row_bytes = scan->table->columns.items[0].statistics.stored_bytes;
    const ScanNode node = {.extents = scan->table->extents,
                           .store = scan->table->store,
                           .table_id = scan->table->id,
                           .table_row_bytes = row_bytes,
                           .read_row_bytes = row_bytes};
    const ScanProfile profile = {&node, ++last_statement_id, scan->table->row_count,
                                 .prefers_direct = false};
    ExtentReader *reader = extent_reader_create(scan->cache, &profile);
    Int128 next = 0;
    FOR_EACH (extent, &scan->table->extents) {
        Vector vector;
        extent_reader_seek(reader, extent, scan->may_cache);
        if (extent_reader_column(reader, 0, CLASS_EXACT, &vector, &scan->err) != STATUS_OK)
            break;
        const size_t last = extent->row_count - 1;
        scan->good_extents += vector_value(&vector, 0).exact == next &&
                              vector_value(&vector, last).exact == next + last;
        next += extent->row_count;
    }
    extent_reader_destroy(reader);
    return NULL;
}

static bool scans_whole(ExtentCache *cache, const Table *table, bool may_cache)
{
    Scan scan = {.cache = cache, .table = table, .may_cache = may_cache};
    run_scan(&scan);
    return scan.good_extents == table->extents.count;
}

static bool is_damage_reported(Fixture *fixture, const Table *table, const char *path, Text bytes)
{
    fixture_write_file(fixture, path, bytes);
    Scan scan = {.cache = extent_cache_create(fixture->directory), .table = table};
    run_scan(&scan);
    extent_cache_destroy(scan.cache);
    return scan.good_extents == 0 && strstr(scan.err.message, strrchr(path, '/')) != NULL;
}

UNIT_TEST(extent_cache, damage_to_any_byte_of_a_file_is_reported)
{
    Fixture fixture;
    fixture_open(&fixture);
    const Table *table = fixture_commit_series(&fixture, STEP_CREATE, "t", 0, 100);
    const char *path =
        data_file_path(&fixture.arena, fixture.directory, table->extents.items[0].file_id);
    const Text sound = fixture_read_file(&fixture, path);
    for (size_t at = 0; at < sound.length; at++) {
        char *flipped = arena_copy(&fixture.arena, sound.bytes, sound.length);
        flipped[at] ^= 0x01;
        CU_ASSERT(is_damage_reported(&fixture, table, path, (Text){flipped, sound.length}));
        CU_ASSERT(is_damage_reported(&fixture, table, path, (Text){sound.bytes, at}));
    }
    const Table *other = fixture_commit_series(&fixture, STEP_CREATE, "other", 0, 100);
    const char *other_path =
        data_file_path(&fixture.arena, fixture.directory, other->extents.items[0].file_id);
    CU_ASSERT(is_damage_reported(&fixture, other, other_path, sound));
    fixture_close(&fixture);
}

static void remove_files(Fixture *fixture, const Table *table)
{
    FOR_EACH (extent, &table->extents)
        file_remove(data_file_path(&fixture->arena, fixture->directory, extent->file_id));
}

UNIT_TEST(extent_cache, only_what_may_be_cached_is_kept_until_forgotten)
{
    Fixture fixture;
    fixture_open(&fixture);
    const Table *home = fixture_commit_series(&fixture, STEP_CREATE, "home", 0, 1000);
    const Table *away = fixture_commit_series(&fixture, STEP_CREATE, "away", 0, 1000);
    ExtentCache *cache = extent_cache_create(fixture.directory);
    CU_ASSERT(scans_whole(cache, home, true) && scans_whole(cache, away, false));
    remove_files(&fixture, home);
    remove_files(&fixture, away);
    CU_ASSERT(scans_whole(cache, home, true) && !scans_whole(cache, away, true));
    extent_cache_forget(cache, &home->extents.items[0].file_id, 1);
    CU_ASSERT_FALSE(scans_whole(cache, home, true));
    extent_cache_destroy(cache);
    fixture_close(&fixture);
}

UNIT_TEST(extent_cache, a_table_larger_than_memory_scans_and_makes_way)
{
    Fixture fixture;
    fixture_open(&fixture);
    const Table *large = fixture_commit_series(&fixture, STEP_CREATE, "large", 0, 3000000);
    const Table *small = fixture_commit_series(&fixture, STEP_CREATE, "small", 0, 300000);
    const size_t old_limit = memory_limit();
    const size_t used = memory_in_use();
    memory_set_limit(used + 3 * (size_t)MEGABYTE);
    ExtentCache *cache = extent_cache_create(fixture.directory);

    Scan scans[THREAD_COUNT];
    pthread_t threads[THREAD_COUNT];
    for (size_t index = 0; index < THREAD_COUNT; index++) {
        scans[index] = (Scan){.cache = cache, .table = large, .may_cache = true};
        pthread_create(&threads[index], NULL, run_scan, &scans[index]);
    }
    for (size_t index = 0; index < THREAD_COUNT; index++) {
        pthread_join(threads[index], NULL);
        CU_ASSERT_EQUAL(scans[index].good_extents, large->extents.count);
    }
    CU_ASSERT_EQUAL(memory_admit(2 * (size_t)MEGABYTE, &fixture.err), STATUS_OK);
    CU_ASSERT(scans_whole(cache, small, true));
    extent_cache_destroy(cache);
    CU_ASSERT_EQUAL(memory_in_use(), used);
    memory_set_limit(old_limit);
    fixture_close(&fixture);
}
