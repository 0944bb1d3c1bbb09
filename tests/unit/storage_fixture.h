/* storage_fixture.h: a database in a new directory, for the tests of storage/. */
#pragma once
#include "storage/database.h"
#include "storage/extent_reader.h"
#include "storage/table_writer.h"

typedef struct Fixture {
    Arena arena;
    const char *directory;
    Database *database;
    Error err;
} Fixture;

void fixture_open(Fixture *fixture);
/* Closes the database and opens it again. It is NULL after a failure. */
MUST_CHECK Status fixture_reopen(Fixture *fixture);
/* Removes the directory and all that is in it. */
void fixture_close(Fixture *fixture);

RETURNS_NONNULL const char *fixture_path(Fixture *fixture, const char *name);
size_t fixture_file_count(Fixture *fixture);
Text fixture_read_file(Fixture *fixture, const char *path);
void fixture_write_file(Fixture *fixture, const char *path, Text bytes);

/* Deals granules of a column to the writers in turn, and returns a change to a table of that one
 * column. */
typedef struct LoadShape {
    size_t writer_count, granule_rows, extent_rows;
} LoadShape;
TableChange fixture_write(Fixture *fixture, Type type, Vector column, size_t count,
                          LoadShape shape);
/* Commits such a change, and returns the table if it is still there. */
const Table *fixture_commit(Fixture *fixture, ChangeKind kind, const char *name,
                            TableChange change);
/* Commits first, first + 1 and so on, as BIGINT. */
const Table *fixture_commit_series(Fixture *fixture, ChangeKind kind, const char *name,
                                   int64_t first, size_t count);
