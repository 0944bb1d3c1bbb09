/* Snapshots, savepoints, conflicts, the life of files, and many threads. */
#include "common/thread.h"
#include "storage/log/commit_log.h"
#include "tests/unit/storage_fixture.h"
#include "tests/unit/unit.h"

enum { FILES_OF_EMPTY_DATABASE = 2, NO_TABLE = -1 };

static Status try_change(Fixture *fixture, Transaction *transaction, StepKind kind,
                         const char *name, size_t rows)
{
    TableStep change = fixture_write_series(fixture, 0, rows);
    change.kind = kind;
    change.table_name = name;
    change.degree = 4;
    uint64_t row_count;
    TRY(fixture_stage(transaction, &fixture->arena, &change, &row_count, &fixture->err));
    CU_ASSERT_EQUAL(row_count, rows);
    return STATUS_OK;
}

static void stage(Fixture *fixture, Transaction *transaction, StepKind kind, const char *name,
                  size_t rows)
{
    CU_ASSERT_FATAL(try_change(fixture, transaction, kind, name, rows) == STATUS_OK);
}

static void commit(Fixture *fixture, Transaction *transaction)
{
    CU_ASSERT_FATAL(transaction_commit(transaction, &fixture->err) == STATUS_OK);
}

static bool conflicts(Fixture *fixture, Transaction *transaction)
{
    return transaction_commit(transaction, &fixture->err) == STATUS_FAILED &&
           fixture->err.sqlstate == SQLSTATE_SERIALIZATION_FAILURE;
}

static void commit_one(Fixture *fixture, StepKind kind, const char *name, size_t rows)
{
    Transaction *transaction = transaction_begin(fixture->database);
    stage(fixture, transaction, kind, name, rows);
    commit(fixture, transaction);
}

static int64_t rows_seen(Transaction *transaction, const char *name)
{
    const Table *table = transaction_find_table(transaction, name);
    return table == NULL ? NO_TABLE : (int64_t)table->row_count;
}

static int64_t rows_committed(Fixture *fixture, const char *name)
{
    Transaction *transaction = transaction_begin(fixture->database);
    const int64_t rows = rows_seen(transaction, name);
    transaction_rollback(transaction);
    return rows;
}

static size_t data_files(Fixture *fixture)
{
    return fixture_file_count(fixture) - FILES_OF_EMPTY_DATABASE;
}

static Text read_log(Fixture *fixture)
{
    return fixture_read_file(fixture, fixture_path(fixture, COMMIT_LOG_NAME));
}

UNIT_TEST(transaction, sees_its_snapshot_and_its_own_changes)
{
    Fixture fixture;
    fixture_open(&fixture);
    commit_one(&fixture, STEP_CREATE, "t", 3);
    Transaction *reader = transaction_begin(fixture.database);
    const Table *held = transaction_find_table(reader, "t");
    Transaction *writer = transaction_begin(fixture.database);
    stage(&fixture, writer, STEP_APPEND, "t", 10);
    stage(&fixture, writer, STEP_CREATE, "u", 5);
    transaction_put_entry(writer, ENTRY_SERVICE, "t", "1,2");
    CU_ASSERT(rows_seen(writer, "t") == 13 && rows_seen(writer, "u") == 5);
    CU_ASSERT_PTR_NULL(transaction_find_entry(writer, ENTRY_PARAMETER, "t"));
    CU_ASSERT(rows_committed(&fixture, "t") == 3 && rows_committed(&fixture, "u") == NO_TABLE);
    commit(&fixture, writer);

    CU_ASSERT(rows_committed(&fixture, "t") == 13 && rows_committed(&fixture, "u") == 5);
    CU_ASSERT(held->row_count == 3 && held->extents.count == 1 && held->sample.row_count == 3);
    CU_ASSERT(held->columns.items[0].statistics.bounds.max.exact == 2);
    CU_ASSERT(rows_seen(reader, "u") == NO_TABLE);
    CU_ASSERT_PTR_NULL(transaction_find_entry(reader, ENTRY_SERVICE, "t"));
    const Text log = read_log(&fixture);
    commit(&fixture, reader);
    CU_ASSERT(text_equal(read_log(&fixture), log));
    fixture_close(&fixture);
}

UNIT_TEST(transaction, a_savepoint_undoes_only_what_follows_it)
{
    Fixture fixture;
    fixture_open(&fixture);
    commit_one(&fixture, STEP_CREATE, "t", 1);
    Transaction *transaction = transaction_begin(fixture.database);
    stage(&fixture, transaction, STEP_APPEND, "t", 2);
    transaction_put_entry(transaction, ENTRY_VIEW, "v", "first");
    const size_t savepoint = transaction_savepoint(transaction);
    for (int round = 0; round < 2; round++) {
        stage(&fixture, transaction, STEP_REPLACE, "t", 40);
        stage(&fixture, transaction, STEP_CREATE, "u", 50);
        transaction_put_entry(transaction, ENTRY_VIEW, "v", NULL);
        CU_ASSERT_PTR_NULL(transaction_find_entry(transaction, ENTRY_VIEW, "v"));
        transaction_rollback_to(transaction, savepoint);
        CU_ASSERT(rows_seen(transaction, "t") == 3 && rows_seen(transaction, "u") == NO_TABLE);
        CU_ASSERT_STRING_EQUAL(transaction_find_entry(transaction, ENTRY_VIEW, "v"), "first");
    }
    commit(&fixture, transaction);
    CU_ASSERT(rows_committed(&fixture, "t") == 3 && data_files(&fixture) == 2);
    fixture_close(&fixture);
}

UNIT_TEST(transaction, the_first_to_commit_wins_a_conflict)
{
    static const struct {
        StepKind first, second;
        bool is_conflict;
        int64_t rows; /* of a table that had 1, to which the first brings 10 and the second 100 */
    } cases[] = {
        {STEP_APPEND, STEP_APPEND, false, 111}, {STEP_SET_DEGREE, STEP_APPEND, false, 101},
        {STEP_APPEND, STEP_ANALYZE, false, 11}, {STEP_APPEND, STEP_REPLACE, true, 11},
        {STEP_APPEND, STEP_DROP, true, 11},     {STEP_REPLACE, STEP_APPEND, true, 10},
        {STEP_REPLACE, STEP_REPLACE, true, 10}, {STEP_DROP, STEP_APPEND, true, NO_TABLE},
        {STEP_DROP, STEP_DROP, true, NO_TABLE},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        const StepKind first = cases[index].first;
        const StepKind second = cases[index].second;
        Fixture fixture;
        fixture_open(&fixture);
        commit_one(&fixture, STEP_CREATE, "t", 1);
        Transaction *later = transaction_begin(fixture.database);
        stage(&fixture, later, STEP_CREATE, "other", 0);
        stage(&fixture, later, second, "t", second <= STEP_APPEND ? 100 : 0);
        commit_one(&fixture, first, "t", first <= STEP_APPEND ? 10 : 0);
        CU_ASSERT_EQUAL(conflicts(&fixture, later), cases[index].is_conflict);
        CU_ASSERT_EQUAL(rows_committed(&fixture, "other"), cases[index].is_conflict ? NO_TABLE : 0);
        const size_t files = data_files(&fixture);
        CU_ASSERT_FATAL(fixture_reopen(&fixture) == STATUS_OK);
        CU_ASSERT_EQUAL(rows_committed(&fixture, "t"), cases[index].rows);
        CU_ASSERT_EQUAL(data_files(&fixture), files); /* opening found no orphan */
        fixture_close(&fixture);
    }
}

UNIT_TEST(transaction, a_name_goes_to_one_table_or_view)
{
    Fixture fixture;
    fixture_open(&fixture);
    Transaction *table = transaction_begin(fixture.database);
    Transaction *view = transaction_begin(fixture.database);
    Transaction *other_view = transaction_begin(fixture.database);
    stage(&fixture, table, STEP_CREATE, "x", 1);
    transaction_put_entry(view, ENTRY_VIEW, "x", "SELECT 1");
    transaction_put_entry(other_view, ENTRY_VIEW, "x", "SELECT 2");
    CU_ASSERT(try_change(&fixture, view, STEP_CREATE, "x", 0) == STATUS_FAILED &&
              fixture.err.sqlstate == SQLSTATE_DUPLICATE_TABLE);
    CU_ASSERT(try_change(&fixture, view, STEP_DROP, "y", 0) == STATUS_FAILED &&
              fixture.err.sqlstate == SQLSTATE_UNDEFINED_TABLE);
    commit(&fixture, view);
    CU_ASSERT(conflicts(&fixture, table));
    CU_ASSERT(conflicts(&fixture, other_view));
    fixture_close(&fixture);
}

static void count_freed(void *total, const uint64_t *ids, size_t count)
{
    (void)ids;
    *(size_t *)total += count;
}

UNIT_TEST(transaction, files_last_as_long_as_their_readers)
{
    Fixture fixture;
    fixture_open(&fixture);
    size_t freed = 0;
    database_on_files_freed(fixture.database, count_freed, &freed);
    Transaction *too_early = transaction_begin(fixture.database);
    commit_one(&fixture, STEP_CREATE, "t", 1);
    Transaction *reader = transaction_begin(fixture.database);
    commit_one(&fixture, STEP_APPEND, "t", 1);
    commit_one(&fixture, STEP_DROP, "t", 0);
    CU_ASSERT(freed == 1 && data_files(&fixture) == 1); /* the one that it cannot see */
    transaction_rollback(reader);
    CU_ASSERT(freed == 2 && data_files(&fixture) == 0);

    stage(&fixture, too_early, STEP_CREATE, "u", 1);
    const uint64_t id = transaction_find_table(too_early, "u")->extents.items[0].file_id;
    database_discard_files(fixture.database, (FileRange){id, 1});
    CU_ASSERT_EQUAL(data_files(&fixture), 1);
    transaction_rollback(too_early);
    CU_ASSERT(freed == 3 && data_files(&fixture) == 0);

    Transaction *brief = transaction_begin(fixture.database);
    stage(&fixture, brief, STEP_CREATE, "u", 1);
    stage(&fixture, brief, STEP_REPLACE, "u", 2);
    commit(&fixture, brief);
    CU_ASSERT(freed == 4 && data_files(&fixture) == 1);
    fixture_close(&fixture);
}

UNIT_TEST(transaction, a_crash_keeps_all_its_changes_or_none)
{
    Fixture fixture;
    fixture_open(&fixture);
    commit_one(&fixture, STEP_CREATE, "old", 0);
    const Text before = fixture_closed_log(&fixture);
    Transaction *transaction = transaction_begin(fixture.database);
    stage(&fixture, transaction, STEP_DROP, "old", 0);
    stage(&fixture, transaction, STEP_CREATE, "new", 2);
    stage(&fixture, transaction, STEP_APPEND, "new", 3);
    transaction_put_entry(transaction, ENTRY_VIEW, "v", "SELECT 1");
    commit(&fixture, transaction);
    const Text after = fixture_closed_log(&fixture);
    for (size_t length = after.length; length >= before.length; length--) {
        fixture_crash(&fixture, before, after, length, after.length);
        CU_ASSERT_FATAL(fixture_reopen(&fixture) == STATUS_OK);
        const bool is_whole = length == after.length;
        transaction = transaction_begin(fixture.database);
        CU_ASSERT_EQUAL(rows_seen(transaction, "old"), is_whole ? NO_TABLE : 0);
        CU_ASSERT_EQUAL(rows_seen(transaction, "new"), is_whole ? 5 : NO_TABLE);
        CU_ASSERT_EQUAL(transaction_find_entry(transaction, ENTRY_VIEW, "v") != NULL, is_whole);
        transaction_rollback(transaction);
    }
    fixture_close(&fixture);
}

UNIT_TEST(transaction, a_checkpoint_keeps_attributes_entries_and_used_ids)
{
    Fixture fixture;
    fixture_open(&fixture);
    Transaction *transaction = transaction_begin(fixture.database);
    stage(&fixture, transaction, STEP_CREATE, "t", 7);
    stage(&fixture, transaction, STEP_ANALYZE, "t", 0);
    transaction_put_entry(transaction, ENTRY_PARAMETER, "p", "8");
    const Table kept = *transaction_find_table(transaction, "t");
    const char *data_path = fixture_path(&fixture, "data-00000001.pxq");
    CU_ASSERT_EQUAL(kept.disk_bytes, fixture_read_file(&fixture, data_path).length);
    for (int load = 0; load < 20; load++) /* each adds about 70 KB to the record */
        stage(&fixture, transaction, STEP_REPLACE, "gone", 5000);
    const uint32_t last_id = transaction_find_table(transaction, "gone")->id;
    stage(&fixture, transaction, STEP_DROP, "gone", 0);
    commit(&fixture, transaction);
    CU_ASSERT(fixture_closed_log(&fixture).length < 10000);

    CU_ASSERT_FATAL(fixture_reopen(&fixture) == STATUS_OK);
    const Table *table = fixture_table(&fixture, "t");
    CU_ASSERT(table->id == kept.id && table->degree == 4 && table->disk_bytes == kept.disk_bytes);
    CU_ASSERT(table->changed_at == kept.changed_at && table->analyzed_at == kept.analyzed_at);
    CU_ASSERT(table->changed_at > 0 && table->analyzed_at > 0);
    CU_ASSERT_STRING_EQUAL(transaction_find_entry(fixture.reader, ENTRY_PARAMETER, "p"), "8");
    CU_ASSERT(fixture_commit_series(&fixture, STEP_CREATE, "gone", 0, 0)->id > last_id);
    fixture_close(&fixture);
}

enum { THREADS = 8, ROUNDS = 20 };

/* CUnit is not thread-safe, so the files are written beforehand and faults are counted. */
typedef struct Client {
    Database *database;
    TableStep changes[ROUNDS][2];
    size_t faults;
    pthread_t thread;
} Client;

static void *run_client(void *argument)
{
    Client *client = argument;
    Arena arena = {0};
    Error err;
    for (size_t round = 0; round < ROUNDS; round++) {
        Transaction *transaction = transaction_begin(client->database);
        client->faults += rows_seen(transaction, "left") != rows_seen(transaction, "right");
        uint64_t rows;
        for (size_t side = 0; side < 2; side++)
            client->faults += fixture_stage(transaction, &arena, &client->changes[round][side],
                                            &rows, &err) != STATUS_OK;
        if (round % 2 == 0)
            client->faults += transaction_commit(transaction, &err) != STATUS_OK;
        else
            transaction_rollback(transaction);
    }
    arena_destroy(&arena);
    return NULL;
}

UNIT_TEST(transaction, threads_append_to_two_tables_in_step)
{
    static const char *const names[] = {"left", "right"};
    Fixture fixture;
    fixture_open(&fixture);
    commit_one(&fixture, STEP_CREATE, "left", 0);
    commit_one(&fixture, STEP_CREATE, "right", 0);
    Client *clients = ARENA_ZEROED(&fixture.arena, Client, THREADS);
    for (Client *client = clients; client < clients + THREADS; client++) {
        client->database = fixture.database;
        for (size_t index = 0; index < (size_t)2 * ROUNDS; index++) {
            TableStep *change = &client->changes[index / 2][index % 2];
            *change = fixture_write_series(&fixture, 0, 1);
            change->kind = STEP_APPEND;
            change->table_name = names[index % 2];
        }
    }
    for (Client *client = clients; client < clients + THREADS; client++)
        CU_ASSERT_FATAL(thread_start("client", run_client, client, &client->thread, &fixture.err) ==
                        STATUS_OK);
    for (Client *client = clients; client < clients + THREADS; client++) {
        pthread_join(client->thread, NULL);
        CU_ASSERT_EQUAL(client->faults, 0);
    }
    CU_ASSERT_EQUAL(data_files(&fixture), (size_t)THREADS * ROUNDS);
    CU_ASSERT_FATAL(fixture_reopen(&fixture) == STATUS_OK);
    CU_ASSERT_EQUAL(rows_committed(&fixture, "left"), THREADS * ROUNDS / 2);
    CU_ASSERT_EQUAL(rows_committed(&fixture, "right"), THREADS * ROUNDS / 2);
    fixture_close(&fixture);
}
