/* result.h: where a session sends a statement's rows. */
#pragma once
#include "common/error.h"
#include "common/vectors/vector.h"

/* Zeroed for a column that is computed. */
typedef struct ColumnOrigin {
    uint32_t table_id, number; /* columns count from 1 */
} ColumnOrigin;

typedef struct ResultColumns {
    size_t count;
    const char *const *names;
    const Type *types;
    bool is_report; /* one text column of lines that are already laid out, as EXPLAIN gives */
    const ColumnOrigin *origins; /* NULL if no column is from a table */
} ResultColumns;

static inline const char *const *result_copy_names(Arena *arena, const ResultColumns *columns)
{
    const char **names = ARENA_ARRAY(arena, const char *, columns->count);
    for (size_t column = 0; column < columns->count; column++)
        names[column] = arena_string(arena, columns->names[column], strlen(columns->names[column]));
    return names;
}

/* A statement with a result calls `begin`, then `write` for each batch, then `end` if it succeeds.
 * All run on the session's thread, and a failure fails the statement. */
typedef struct ResultSink {
    void *context;
    /* What `columns` points to lasts as long as the statement. */
    Status (*begin)(void *context, ResultColumns columns, Error *err);
    /* The batch is valid during the call. */
    Status (*write)(void *context, const Batch *batch, Error *err);
    Status (*end)(void *context, Error *err);
} ResultSink;
