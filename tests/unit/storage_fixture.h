/* storage_fixture.h: a database in a new directory, for the tests of storage/. */
#pragma once
#include "storage/extents/extent_reader.h"
#include "storage/extents/table_writer.h"
#include "storage/transactions/transaction.h"

typedef struct Fixture {
    Arena arena;
    const char *directory;
    Database *database;
    Transaction *reader; /* of fixture_table */
    Error err;
} Fixture;

typedef enum {
    STEP_CREATE,
    STEP_REPLACE,
    STEP_APPEND,
    STEP_DROP,
    STEP_SET_DEGREE,
    STEP_ANALYZE
} StepKind;

/* What one statement does to a table. */
typedef struct TableStep {
    StepKind kind;
    const char *table_name;
    TableColumnList columns;
    uint32_t degree;
    TextList reports;
} TableStep;

MUST_CHECK Status fixture_stage(Transaction *transaction, Arena *arena, const TableStep *step,
                                uint64_t *row_count, Error *err);

void fixture_open(Fixture *fixture);
/* Closes the database and opens it again. It is NULL after a failure. */
MUST_CHECK Status fixture_reopen(Fixture *fixture);
/* Removes the directory and all that is in it. */
void fixture_close(Fixture *fixture);

/* As last committed, or NULL. It is valid until the next call, commit or closing. */
const Table *fixture_table(Fixture *fixture, const char *name);
/* Lets go of that table. */
void fixture_end_reading(Fixture *fixture);

RETURNS_NONNULL const char *fixture_path(Fixture *fixture, const char *name);
size_t fixture_file_count(Fixture *fixture);
Text fixture_read_file(Fixture *fixture, const char *path);
void fixture_write_file(Fixture *fixture, const char *path, Text bytes);

/* Deals granules of a column to the writers in turn, and returns a change to a table of that one
 * column. */
typedef struct LoadShape {
    size_t writer_count, granule_rows, extent_rows;
} LoadShape;
TableStep fixture_write(Fixture *fixture, Type type, Vector column, size_t count, LoadShape shape);
/* Commits such a change, and returns the table if it is still there. */
const Table *fixture_commit(Fixture *fixture, StepKind kind, const char *name, TableStep change);
/* A change that holds first, first + 1 and so on, as BIGINT. */
TableStep fixture_write_series(Fixture *fixture, int64_t first, size_t count);
/* Writes such a series and commits it. */
const Table *fixture_commit_series(Fixture *fixture, StepKind kind, const char *name, int64_t first,
                                   size_t count);

/* Opens the database again, and gives the log as that clean end left it. */
Text fixture_closed_log(Fixture *fixture);
/* Closes the database, and writes the log `after` as a crash would leave it: with the header of
 * `before`, spare space, and zeros for the bytes from `start` to `end`. */
void fixture_crash(Fixture *fixture, Text before, Text after, size_t start, size_t end);
