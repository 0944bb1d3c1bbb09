/* Commits, recovery, damage and the rules of the directory. */
#include "storage/database_lock.h"
#include "storage/extents/data_file.h"
#include "storage/log/commit_log.h"
#include "tests/unit/storage_fixture.h"
#include "tests/unit/unit.h"

#include <sys/stat.h>
#include <unistd.h>

enum {

    SECTOR_BYTES = 512,
    LOG_VERSION_OFFSET = 12,
    FILES_OF_EMPTY_DATABASE = 2
};

static uint64_t rows_of(Fixture *fixture, const char *name)
{
    const Table *table = fixture_table(fixture, name);
    return table == NULL ? UINT64_MAX : table->row_count;
}

static bool is_refused(Fixture *fixture, SqlState sqlstate, const char *named)
{
    return fixture_reopen(fixture) == STATUS_FAILED && fixture->err.sqlstate == sqlstate &&
           strstr(fixture->err.message, named) != NULL;
}

UNIT_TEST(database, changes_outlive_the_job)
{
    Fixture fixture;
    fixture_open(&fixture);
    fixture_commit_series(&fixture, STEP_CREATE, "kept", 0, 3);
    fixture_commit_series(&fixture, STEP_CREATE, "dropped", 0, 4);
    fixture_commit_series(&fixture, STEP_CREATE, "replaced", 0, 5);
    fixture_commit_series(&fixture, STEP_APPEND, "kept", 3, 6);
    fixture_commit_series(&fixture, STEP_REPLACE, "replaced", 0, 7);
    fixture_commit(&fixture, STEP_DROP, "dropped", (TableStep){0});
    CU_ASSERT_EQUAL(fixture_file_count(&fixture), FILES_OF_EMPTY_DATABASE + 3);

    CU_ASSERT_FATAL(fixture_reopen(&fixture) == STATUS_OK);
    CU_ASSERT(rows_of(&fixture, "kept") == 9 && rows_of(&fixture, "replaced") == 7);
    CU_ASSERT_PTR_NULL(fixture_table(&fixture, "dropped"));
    fixture_close(&fixture);
}

UNIT_TEST(database, a_commit_torn_at_any_byte_never_happened)
{
    Fixture fixture;
    fixture_open(&fixture);
    fixture_commit_series(&fixture, STEP_CREATE, "t", 0, 2);
    const Text before = fixture_closed_log(&fixture);
    fixture_commit_series(&fixture, STEP_APPEND, "t", 2, 1);
    const Text after = fixture_closed_log(&fixture);
    for (size_t length = after.length; length >= before.length; length--) {
        fixture_crash(&fixture, before, after, length, after.length);
        CU_ASSERT_FATAL(fixture_reopen(&fixture) == STATUS_OK);
        CU_ASSERT(database_was_recovered(fixture.database));
        CU_ASSERT_EQUAL(rows_of(&fixture, "t"), length == after.length ? 3 : 2);
    }
    fixture_commit_series(&fixture, STEP_APPEND, "t", 2, 5);
    CU_ASSERT(fixture_reopen(&fixture) == STATUS_OK && rows_of(&fixture, "t") == 7);
    fixture_close(&fixture);
}

UNIT_TEST(database, after_a_crash_damage_is_told_from_a_torn_write)
{
    Fixture fixture;
    fixture_open(&fixture);
    const Text empty = fixture_closed_log(&fixture);
    fixture_commit_series(&fixture, STEP_CREATE, "t", 0, 300);
    const Text first = fixture_closed_log(&fixture);
    fixture_commit_series(&fixture, STEP_APPEND, "t", 300, 300);
    const Text both = fixture_closed_log(&fixture);
    const size_t sector = (first.length / SECTOR_BYTES + 1) * SECTOR_BYTES;
    CU_ASSERT_FATAL(first.length > (size_t)SECTOR_BYTES * 2 && sector + SECTOR_BYTES < both.length);

    /* A lost sector that a later commit follows, and one wrong byte of the last commit. */
    fixture_crash(&fixture, empty, both, SECTOR_BYTES, (size_t)SECTOR_BYTES * 2);
    CU_ASSERT(is_refused(&fixture, SQLSTATE_DATA_CORRUPTED, COMMIT_LOG_NAME));
    fixture_crash(&fixture, empty, both, first.length, first.length + 2);
    CU_ASSERT(is_refused(&fixture, SQLSTATE_DATA_CORRUPTED, COMMIT_LOG_NAME));
    /* Sectors may reach the disk in any order. */
    fixture_crash(&fixture, empty, both, sector, sector + SECTOR_BYTES);
    CU_ASSERT(fixture_reopen(&fixture) == STATUS_OK && rows_of(&fixture, "t") == 300);
    CU_ASSERT(fixture_reopen(&fixture) == STATUS_OK && !database_was_recovered(fixture.database));
    fixture_close(&fixture);
}

UNIT_TEST(database, damage_to_the_log_is_refused_and_deletes_nothing)
{
    Fixture fixture;
    fixture_open(&fixture);
    const char *path = fixture_path(&fixture, COMMIT_LOG_NAME);
    fixture_commit_series(&fixture, STEP_CREATE, "t", 0, 2);
    fixture_commit_series(&fixture, STEP_APPEND, "t", 2, 1);
    const Text sound = fixture_closed_log(&fixture);
    for (size_t at = 0; at < sound.length; at++) {
        fixture_write_file(&fixture, path, (Text){sound.bytes, at});
        CU_ASSERT(is_refused(&fixture, SQLSTATE_DATA_CORRUPTED, COMMIT_LOG_NAME));
        char *flipped = arena_copy(&fixture.arena, sound.bytes, sound.length);
        flipped[at] ^= 0x10;
        fixture_write_file(&fixture, path, (Text){flipped, sound.length});
        const bool is_version = at >= LOG_VERSION_OFFSET && at < LOG_VERSION_OFFSET + 4;
        CU_ASSERT(is_refused(&fixture,
                             is_version ? SQLSTATE_FEATURE_NOT_SUPPORTED : SQLSTATE_DATA_CORRUPTED,
                             COMMIT_LOG_NAME));
        CU_ASSERT(text_equal(fixture_read_file(&fixture, path), (Text){flipped, sound.length}));
    }
    CU_ASSERT_EQUAL(fixture_file_count(&fixture), FILES_OF_EMPTY_DATABASE + 2);
    fixture_close(&fixture);
}

UNIT_TEST(database, checkpoints_keep_the_log_short)
{
    Fixture fixture;
    fixture_open(&fixture);
    fixture_commit_series(&fixture, STEP_CREATE, "t", 0, 0);
    for (int64_t load = 0; load < 60; load++) /* each adds about 70 KB */
        fixture_commit_series(&fixture, STEP_APPEND, "t", load * 5000, 5000);
    CU_ASSERT(fixture_read_file(&fixture, fixture_path(&fixture, COMMIT_LOG_NAME)).length <
              1800000);
    CU_ASSERT_FATAL(fixture_reopen(&fixture) == STATUS_OK);
    const Table *table = fixture_table(&fixture, "t");
    CU_ASSERT(table->row_count == 300000 && table->extents.count == 60);
    CU_ASSERT(table->columns.items[0].statistics.is_unique);
    fixture_close(&fixture);
}

UNIT_TEST(database, only_its_own_uncommitted_files_are_removed)
{
    Fixture fixture;
    fixture_open(&fixture);
    const uint64_t committed =
        fixture_commit_series(&fixture, STEP_CREATE, "t", 0, 2)->extents.items[0].file_id;
    database_discard_files(fixture.database, (FileRange){committed, 2});
    const FileRange failed = database_reserve_files(fixture.database, 1);
    const char *path = data_file_path(&fixture.arena, fixture.directory, failed.first);
    fixture_write_file(&fixture, path, text_of("half"));
    database_discard_files(fixture.database, failed);
    CU_ASSERT_EQUAL(fixture_file_count(&fixture), FILES_OF_EMPTY_DATABASE + 1);

    fixture_write_file(&fixture, path, text_of("half"));
    fixture_write_file(&fixture, fixture_path(&fixture, "data-7.pxq"), text_of("mine"));
    fixture_write_file(&fixture, fixture_path(&fixture, "data-00000009.pxq.bak"), text_of("mine"));
    CU_ASSERT_FATAL(fixture_reopen(&fixture) == STATUS_OK);
    CU_ASSERT(access(path, F_OK) != 0);
    CU_ASSERT_EQUAL(fixture_file_count(&fixture), FILES_OF_EMPTY_DATABASE + 3);
    CU_ASSERT(database_reserve_files(fixture.database, 1).first > failed.first);
    fixture_close(&fixture);
}

UNIT_TEST(database, a_second_job_is_told_who_has_it)
{
    Fixture fixture;
    fixture_open(&fixture);
    Database *second = NULL;
    CU_ASSERT_EQUAL(database_open(fixture.directory, &second, &fixture.err), STATUS_FAILED);
    CU_ASSERT_EQUAL(fixture.err.sqlstate, SQLSTATE_OBJECT_IN_USE);
    CU_ASSERT_PTR_NOT_NULL(
        strstr(fixture.err.detail, arena_format(&fixture.arena, "process %d ", getpid())));
    CU_ASSERT_EQUAL(fixture_reopen(&fixture), STATUS_OK);
    fixture_close(&fixture);
}

UNIT_TEST(database, somebody_elses_directory_is_left_alone)
{
    Fixture fixture;
    fixture_open(&fixture);
    file_remove(fixture_path(&fixture, COMMIT_LOG_NAME));
    file_remove(fixture_path(&fixture, DATABASE_LOCK_NAME));
    fixture_write_file(&fixture, fixture_path(&fixture, "notes.txt"), text_of("mine"));
    CU_ASSERT(is_refused(&fixture, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, "not a pxq"));
    CU_ASSERT_EQUAL(fixture_file_count(&fixture), 1);
    fixture_close(&fixture);
}

UNIT_TEST(database, a_temporary_one_is_private_and_leaves_nothing)
{
    Fixture fixture;
    fixture_open(&fixture);
    database_close(fixture.database);
    CU_ASSERT_FATAL(database_open_temporary(fixture.directory, &fixture.database, &fixture.err) ==
                    STATUS_OK);
    CU_ASSERT_EQUAL(fixture_commit_series(&fixture, STEP_CREATE, "t", 0, 2)->row_count, 2);
    struct stat facts;
    CU_ASSERT(stat(database_directory(fixture.database), &facts) == 0 &&
              (facts.st_mode & 0777) == 0700);
    CU_ASSERT_EQUAL(fixture_reopen(&fixture), STATUS_OK);
    CU_ASSERT_EQUAL(fixture_file_count(&fixture), FILES_OF_EMPTY_DATABASE);
    fixture_close(&fixture);
}
