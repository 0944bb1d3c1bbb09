#include "coordinator/tasks/chunking.h"

#include "common/types/format.h"
#include "common/types/parse.h"
#include "coordinator/session/command.h"
#include "coordinator/sql/identifiers.h"
#include "coordinator/sql/parser.h"

typedef struct Chunker {
    Arena *arena;
    TaskChunkList *chunks;
    const AstStatement *query;
    const Type *types; /* of its columns */
} Chunker;

static Status add_chunk(const Chunker *chunker, int64_t start, int64_t end, Error *err)
{
    if (chunker->chunks->count == MOST_CHUNKS) {
        error_fill(err, 0, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "a task cannot have over %d chunks",
                   MOST_CHUNKS);
        return error_hint(err, "Make the chunks larger.");
    }
    const TaskChunk chunk = {.id = (int64_t)chunker->chunks->count + 1, .start = start, .end = end};
    LIST_APPEND(chunker->arena, chunker->chunks, chunk);
    return STATUS_OK;
}

/* *room is how many more rows the last chunk takes. */
static Status add_row(const Chunker *chunker, RowId id, uint64_t row_count, uint64_t *room,
                      Error *err)
{
    TaskChunk *last = *room > 0 ? &chunker->chunks->items[chunker->chunks->count - 1] : NULL;
    /* The ids of future loose rows lie between those of the present ones and of the files. */
    if (last == NULL || (last->start < FIRST_FILE_ROW_ID && id >= FIRST_FILE_ROW_ID)) {
        *room = row_count - 1;
        return add_chunk(chunker, id, id, err);
    }
    last->end = id;
    --*room;
    return STATUS_OK;
}

Status chunk_by_rowid(Session *session, Arena *arena, const Table *table, uint64_t row_count,
                      TaskChunkList *out, Error *err)
{
    const Chunker chunker = {.arena = arena, .chunks = out};
    RowSet ids;
    TRY(transaction_read_ids(session->transaction, arena, table, &table->extents, &ids, err));
    ids = row_set_difference(arena, &ids, &table->store.deleted);
    uint8_t *is_absent = ARENA_ARRAY(arena, uint8_t, ROW_BLOCK_ROWS);
    uint64_t room = 0;
    FOR_EACH (block, &ids.entries) {
        TRY(cancellation_check(&session->cancellation, err));
        row_set_mark_absent_range(&ids, block->first, ROW_BLOCK_ROWS, is_absent);
        for (RowId offset = 0; offset < ROW_BLOCK_ROWS; offset++)
            if (!is_absent[offset])
                TRY(add_row(&chunker, block->first + offset, row_count, &room, err));
    }
    return STATUS_OK;
}

static Status refuse_query(Error *err)
{
    return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "chunks need a query that gives two whole numbers in each row");
}

static Status begin_bounds(void *context, ResultColumns columns, Error *err)
{
    ((Chunker *)context)->types = columns.types;
    return columns.count == 2 ? STATUS_OK : refuse_query(err);
}

static Status read_bound(Type type, Value value, int64_t *out, Error *err)
{
    char space[FORMAT_MAX_BYTES];
    type.trims_zeros = true;
    if (value.is_null || !parse_int64(format_value(type, value, space), out))
        return refuse_query(err);
    return STATUS_OK;
}

static Status take_bounds(void *context, const Batch *batch, Error *err)
{
    const Chunker *chunker = context;
    for (size_t row = 0; row < batch->row_count; row++) {
        int64_t ends[2];
        for (size_t end = 0; end < 2; end++)
            TRY(read_bound(chunker->types[end], vector_value(&batch->columns[end], row), &ends[end],
                           err));
        TRY(add_chunk(chunker, ends[0], ends[1], err));
    }
    return STATUS_OK;
}

static Status end_bounds(void *context, Error *err)
{
    (void)context;
    (void)err;
    return STATUS_OK;
}

static Status bind_bounds(Command *command, Error *err)
{
    const Chunker *chunker = command->context;
    const BindCatalog catalog = command_catalog(command);
    TRY(bind_statement(command->arena, &catalog, chunker->query, &command->bound, err));
    const bool is_query =
        command->bound.kind == BOUND_QUERY && command->bound.explain == EXPLAIN_NONE;
    return is_query ? STATUS_OK : refuse_query(err);
}

Status chunk_by_query(Session *session, Arena *arena, const char *query, TaskChunkList *out,
                      Error *err)
{
    AstStatement *tree;
    TRY(parse_statement(arena, text_of(query), &tree, err));
    if (tree->kind == AST_STATEMENT_CALL)
        return refuse_query(err);
    Chunker chunker = {.arena = arena, .chunks = out, .query = tree};
    const ResultSink sink = {&chunker, begin_bounds, take_bounds, end_bounds};
    Command command;
    command_begin_inner(&command, session, arena, bind_bounds, &chunker);
    command.sink = &sink;
    Status status = command_prepare(&command, err);
    if (status == STATUS_OK)
        status = command_query(&command, err);
    command_end(&command);
    return status;
}

/* A value with a fraction might fall between two chunks. */
static Status check_whole(Session *session, Arena *arena, const char *table, const char *column,
                          Error *err)
{
    TaskChunkList found = {0};
    TRY(chunk_by_query(session, arena,
                       arena_format(arena, "SELECT 0, 0 FROM %s WHERE %s <> floor(%s) LIMIT 1",
                                    table, column, column),
                       &found, err));
    if (found.count == 0)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "column %s has values that are not whole",
               column);
    return error_hint(err, "Make the chunks by ROWID.");
}

Status chunk_by_column(Session *session, Arena *arena, const Table *table,
                       const TableColumn *column, int64_t value_count, TaskChunkList *out,
                       Error *err)
{
    const char *table_name = identifier_quote_stored(arena, table->name);
    const char *name = identifier_quote(arena, column->name);
    TRY(check_whole(session, arena, table_name, name, err));
    TaskChunkList whole = {0};
    TRY(chunk_by_query(session, arena,
                       arena_format(arena, "SELECT min(%s), max(%s) FROM %s HAVING count(%s) > 0",
                                    name, name, table_name, name),
                       &whole, err));
    const Chunker chunker = {.arena = arena, .chunks = out};
    FOR_EACH (range, &whole)
        for (Int128 start = range->start; start <= range->end; start += value_count)
            TRY(add_chunk(&chunker, (int64_t)start,
                          (int64_t)MIN(start + value_count - 1, (Int128)range->end), err));
    return STATUS_OK;
}
