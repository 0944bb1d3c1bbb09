#include "tests/unit/storage_fixture.h"

#include "common/file.h"
#include "storage/log/commit_log.h"
#include "tests/unit/unit.h"

#include <stdio.h>

#define ASSERT_OK(call) CU_ASSERT_FATAL((call) == STATUS_OK)

Status fixture_stage(Transaction *transaction, Arena *arena, const TableStep *step,
                     uint64_t *row_count, Error *err)
{
    const char *name = step->table_name;
    *row_count = 0;
    if (step->kind == STEP_DROP)
        return transaction_drop_table(transaction, name, err);
    if (step->kind == STEP_SET_DEGREE)
        return transaction_set_degree(transaction, name, step->degree, err);
    if (step->kind == STEP_ANALYZE)
        return transaction_note_analyzed(transaction, name, err);
    if (step->kind == STEP_REPLACE && transaction_find_definition(transaction, name) != NULL)
        TRY(transaction_drop_table(transaction, name, err));
    if (step->kind != STEP_APPEND)
        TRY(transaction_create_table(transaction,
                                     &(TableDefinition){.name = name, .columns = step->columns},
                                     step->degree, err));
    return transaction_edit(transaction, arena, name, &(TableEdit){.reports = step->reports},
                            row_count, err);
}

void fixture_open(Fixture *fixture)
{
    *fixture = (Fixture){0};
    ASSERT_OK(
        directory_create_temporary(&fixture->arena, P_tmpdir, &fixture->directory, &fixture->err));
    ASSERT_OK(fixture_reopen(fixture));
}

static void close_database(Fixture *fixture)
{
    fixture_end_reading(fixture);
    database_close(fixture->database);
    fixture->database = NULL;
}

Status fixture_reopen(Fixture *fixture)
{
    close_database(fixture);
    return database_open(fixture->directory, &fixture->database, &fixture->err);
}

static NameList list_files(Fixture *fixture)
{
    NameList names = {0};
    ASSERT_OK(directory_list(&fixture->arena, fixture->directory, &names, &fixture->err));
    return names;
}

void fixture_close(Fixture *fixture)
{
    fixture_end_reading(fixture);
    database_close(fixture->database);
    const NameList names = list_files(fixture);
    FOR_EACH (name, &names)
        file_remove(fixture_path(fixture, *name));
    file_remove(fixture->directory);
    arena_destroy(&fixture->arena);
}

void fixture_end_reading(Fixture *fixture)
{
    transaction_rollback(fixture->reader);
    fixture->reader = NULL;
}

const Table *fixture_table(Fixture *fixture, const char *name)
{
    fixture_end_reading(fixture);
    fixture->reader = transaction_begin(fixture->database);
    return transaction_find_table(fixture->reader, name);
}

const char *fixture_path(Fixture *fixture, const char *name)
{
    return arena_format(&fixture->arena, "%s/%s", fixture->directory, name);
}

size_t fixture_file_count(Fixture *fixture)
{
    return list_files(fixture).count;
}

Text fixture_read_file(Fixture *fixture, const char *path)
{
    Buffer bytes = {0};
    ASSERT_OK(file_read_all(path, &bytes, &fixture->err));
    const Text copy = text_copy(&fixture->arena, (Text){bytes.bytes, bytes.length});
    buffer_destroy(&bytes);
    return copy;
}

void fixture_write_file(Fixture *fixture, const char *path, Text bytes)
{
    File file = {0};
    ASSERT_OK(file_open(path, FILE_UPDATE, &file, &fixture->err));
    ASSERT_OK(file_write(&file, 0, bytes.bytes, bytes.length, &fixture->err));
    ASSERT_OK(file_truncate(&file, bytes.length, &fixture->err));
    file_close(&file);
}

static Text write_share(Fixture *fixture, const TableWriterOptions *options, const Batch *all,
                        LoadShape shape, size_t first_granule)
{
    TableWriter *writer = table_writer_create(options);
    for (size_t granule = first_granule; granule * shape.granule_rows < all->row_count;
         granule += shape.writer_count) {
        const size_t first = granule * shape.granule_rows;
        Batch batch = batch_slice(&fixture->arena, all, first,
                                  MIN(shape.granule_rows, all->row_count - first));
        batch.sequence = granule;
        ASSERT_OK(table_writer_append(writer, &batch, &fixture->err));
    }
    LoadReport report = {0};
    ASSERT_OK(table_writer_finish(writer, &fixture->arena, &report, &fixture->err));
    const Text packed = load_report_pack(&fixture->arena, &report);
    table_writer_destroy(writer);
    return packed;
}

TableStep fixture_write(Fixture *fixture, Type type, Vector column, size_t count, LoadShape shape)
{
    const FileRange files = database_reserve_files(fixture->database, shape.writer_count);
    const Batch all = {.columns = &column, .column_count = 1, .row_count = count};
    TableStep change = {0};
    LIST_APPEND(&fixture->arena, &change.columns, (TableColumn){.name = "value", .type = type});
    /* Last first, since reports reach a commit in any order. */
    for (size_t writer = shape.writer_count; writer-- > 0;) {
        const TableWriterOptions options = {.directory = database_directory(fixture->database),
                                            .file_id = files.first + writer,
                                            .types = &type,
                                            .column_count = 1,
                                            .extent_rows = shape.extent_rows,
                                            .extent_bytes = 1 << 22,
                                            .seed = files.first,
                                            .has_peers = shape.writer_count > 1};
        if (writer * shape.granule_rows < count)
            LIST_APPEND(&fixture->arena, &change.reports,
                        write_share(fixture, &options, &all, shape, writer));
    }
    return change;
}

const Table *fixture_commit(Fixture *fixture, StepKind kind, const char *name, TableStep change)
{
    change.kind = kind;
    change.table_name = name;
    Transaction *transaction = transaction_begin(fixture->database);
    uint64_t row_count;
    ASSERT_OK(fixture_stage(transaction, &fixture->arena, &change, &row_count, &fixture->err));
    ASSERT_OK(transaction_commit(transaction, &fixture->err));
    return fixture_table(fixture, name);
}

TableStep fixture_write_series(Fixture *fixture, int64_t first, size_t count)
{
    int64_t *values = ARENA_ARRAY(&fixture->arena, int64_t, count);
    for (size_t row = 0; row < count; row++)
        values[row] = first + (int64_t)row;
    const Vector column = vector_of_exact(values, sizeof *values, INT64_MIN, INT64_MAX);
    return fixture_write(fixture, type_of(TYPE_BIGINT), column, count,
                         (LoadShape){2, 100000, 65536});
}

const Table *fixture_commit_series(Fixture *fixture, StepKind kind, const char *name, int64_t first,
                                   size_t count)
{
    return fixture_commit(fixture, kind, name, fixture_write_series(fixture, first, count));
}

Text fixture_closed_log(Fixture *fixture)
{
    ASSERT_OK(fixture_reopen(fixture));
    return fixture_read_file(fixture, fixture_path(fixture, COMMIT_LOG_NAME));
}

void fixture_crash(Fixture *fixture, Text before, Text after, size_t start, size_t end)
{
    enum { LOG_HEADER_BYTES = 56, SPARE_BYTES = 700 };
    close_database(fixture);
    const size_t length = after.length + SPARE_BYTES;
    char *bytes = arena_allocate_zeroed(&fixture->arena, length);
    memcpy(bytes, after.bytes, after.length);
    memcpy(bytes, before.bytes, LOG_HEADER_BYTES);
    memset(bytes + start, 0, end - start);
    fixture_write_file(fixture, fixture_path(fixture, COMMIT_LOG_NAME), (Text){bytes, length});
}
