/* Which changes of one table's rows commute, and what a reopened database then holds. */
#include "tests/unit/storage_fixture.h"
#include "tests/unit/unit.h"

enum { ROWS = 10 };

static RowId id_of_row(Fixture *fixture, RowId row)
{
    const RowId id = fixture_table(fixture, "t")->extents.items[0].least_id + row;
    fixture_end_reading(fixture);
    return id;
}

static Transaction *edit(Fixture *fixture, Transaction *transaction, TableEdit change)
{
    uint64_t row_count;
    CU_ASSERT_FATAL(transaction_edit(transaction, &fixture->arena, "t", &change, &row_count,
                                     &fixture->err) == STATUS_OK);
    return transaction;
}

static Transaction *deleting(Fixture *fixture, RowId id)
{
    TableEdit change = {0};
    row_set_add(&fixture->arena, &change.deleted, &id, 1);
    return edit(fixture, transaction_begin(fixture->database), change);
}

/* Writes the live rows of a table that holds 0 to ROWS - 1 to a new file, under their ids. */
static Transaction *compacting(Fixture *fixture)
{
    Transaction *transaction = transaction_begin(fixture->database);
    const Table *table = transaction_find_table(transaction, "t");
    CU_ASSERT_FATAL(transaction_claim(transaction, table->id));
    const Type types[] = {type_of(TYPE_BIGINT), type_of(TYPE_BIGINT)};
    TableWriter *writer = table_writer_create(
        &(TableWriterOptions){.directory = fixture->directory,
                              .file_id = database_reserve_files(fixture->database, 1).first,
                              .types = types,
                              .column_count = 2,
                              .extent_rows = ROWS,
                              .extent_bytes = 1 << 20,
                              .keeps_ids = true});
    for (RowId row = 0; row < ROWS; row++) {
        const RowId id = table->extents.items[0].least_id + row;
        Vector columns[] = {vector_constant(&fixture->arena, CLASS_EXACT, (Value){.exact = row}),
                            vector_constant(&fixture->arena, CLASS_EXACT, (Value){.exact = id})};
        if (!row_set_contains(&table->store.deleted, id))
            CU_ASSERT(table_writer_append(writer, &(Batch){columns, 2, 1, 0}, &fixture->err) ==
                      STATUS_OK);
    }
    LoadReport report = {0};
    CU_ASSERT(table_writer_finish(writer, &fixture->arena, &report, &fixture->err) == STATUS_OK);
    TableEdit change = {.kind = EDIT_MOVE, .removed = table->extents, .is_moved = true};
    LIST_APPEND(&fixture->arena, &change.reports, load_report_pack(&fixture->arena, &report));
    table_writer_destroy(writer);
    return edit(fixture, transaction, change);
}

static bool commits(Fixture *fixture, Transaction *transaction)
{
    const bool has_committed = transaction_commit(transaction, &fixture->err) == STATUS_OK;
    CU_ASSERT(has_committed || fixture->err.sqlstate == SQLSTATE_SERIALIZATION_FAILURE);
    return has_committed;
}

static void open_with_table(Fixture *fixture)
{
    fixture_open(fixture);
    fixture_commit_series(fixture, STEP_CREATE, "t", 0, ROWS);
}

static void close_expecting(Fixture *fixture, uint64_t live, uint64_t deleted)
{
    CU_ASSERT(fixture_file_count(fixture) == 3); /* the log, the lock and one data file */
    CU_ASSERT_FATAL(fixture_reopen(fixture) == STATUS_OK);
    const Table *table = fixture_table(fixture, "t");
    CU_ASSERT(table->row_count == live && table->store.deleted.count == deleted);
    fixture_close(fixture);
}

UNIT_TEST(row_conflicts, only_the_same_row_conflicts)
{
    Fixture fixture;
    open_with_table(&fixture);
    Transaction *first = deleting(&fixture, id_of_row(&fixture, 1));
    Transaction *other = deleting(&fixture, id_of_row(&fixture, 2));
    Transaction *same = deleting(&fixture, id_of_row(&fixture, 1));
    CU_ASSERT(commits(&fixture, first) && commits(&fixture, other) && !commits(&fixture, same));
    close_expecting(&fixture, ROWS - 2, 2);
}

UNIT_TEST(row_conflicts, deletes_commute_with_compaction_and_still_conflict_across_it)
{
    Fixture fixture;
    open_with_table(&fixture);
    const RowId first_id = id_of_row(&fixture, 0);
    Transaction *of_purged_row = deleting(&fixture, first_id + 3);
    CU_ASSERT(commits(&fixture, deleting(&fixture, first_id + 3)));
    Transaction *compaction = compacting(&fixture);
    Transaction *later = deleting(&fixture, first_id + 5);
    CU_ASSERT(commits(&fixture, deleting(&fixture, first_id + 4)));
    CU_ASSERT(commits(&fixture, compaction));
    CU_ASSERT(!transaction_claim(later, fixture_table(&fixture, "t")->id));
    fixture_end_reading(&fixture);
    CU_ASSERT(commits(&fixture, later) && !commits(&fixture, of_purged_row));
    close_expecting(&fixture, ROWS - 3, 2);
}

UNIT_TEST(row_conflicts, ddl_undoes_a_compaction_that_overtook_it)
{
    Fixture fixture;
    open_with_table(&fixture);
    CU_ASSERT(commits(&fixture, deleting(&fixture, id_of_row(&fixture, 3))));
    Transaction *ddl = transaction_begin(fixture.database);
    CU_ASSERT(commits(&fixture, compacting(&fixture)));
    CU_ASSERT(transaction_redefine_table(ddl, "t", transaction_find_definition(ddl, "t"), NULL,
                                         &fixture.err) == STATUS_OK);
    CU_ASSERT(commits(&fixture, ddl));
    close_expecting(&fixture, ROWS - 1, 1);
}
