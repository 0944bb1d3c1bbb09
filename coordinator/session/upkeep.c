#include "coordinator/session/upkeep.h"

#include "common/name_list.h"
#include "coordinator/session/rewrite.h"
#include "coordinator/upkeep/compactor.h"

void upkeep_note_change(Session *session, const char *table_name)
{
    name_list_add_once(&session->transaction_arena, &session->changed_tables, table_name);
}

static Status flush_segment(Session *session, Arena *arena, const Table *segment, RowId first_id,
                            Error *err)
{
    RowSet ids = {0};
    FOR_EACH (row, &segment->store.loose_rows)
        if (row->id >= first_id)
            row_set_add(arena, &ids, &row->id, 1);
    if (ids.count == 0)
        return STATUS_OK;
    ExtentList loose = {0};
    FOR_EACH (extent, &segment->extents)
        if (extent->file_id == LOOSE_FILE_ID)
            LIST_APPEND(arena, &loose, *extent);
    const Table *rows =
        table_restrict_to_rows(arena, table_restrict_to_extents(arena, segment, loose), &ids);
    return rewrite_rows(session, arena, rows, EDIT_MOVE, err);
}

static Status flush_table(Session *session, Arena *arena, const char *name, RowId first_id,
                          Error *err)
{
    const Table *table = transaction_find_table(session->transaction, name);
    TRY(flush_segment(session, arena, table, first_id, err));
    FOR_EACH (index, &table->indexes)
        TRY(flush_segment(session, arena, *index, first_id, err));
    return STATUS_OK;
}

Status upkeep_after_change(Session *session, Arena *arena, const char *table_name, Error *err)
{
    RowId first_id;
    if (transaction_savepoint(session->transaction) == 0 ||
        !transaction_has_loose_excess(session->transaction, table_name, &first_id))
        return STATUS_OK;
    return flush_table(session, arena, table_name, first_id, err);
}

/* One session at a time flushes, since a second would only repeat its work and then fail. */
static void flush_committed(Session *session, const char *name)
{
    Instance *instance = session->instance;
    RowId first_id;
    session->transaction = transaction_begin_with(instance->database, &session->temporary);
    if (transaction_has_loose_excess(session->transaction, name, &first_id) &&
        !atomic_exchange(&instance->is_flushing, true)) {
        Arena arena = {0};
        Error ignored;
        if (flush_table(session, &arena, name, first_id, &ignored) == STATUS_OK) {
            const Status status = transaction_commit(session->transaction, &ignored);
            (void)status;
            session->transaction = NULL;
        }
        arena_destroy(&arena);
        instance->is_flushing = false;
    }
    transaction_rollback(session->transaction);
    session->transaction = NULL;
}

void upkeep_after_commit(Session *session)
{
    for (size_t index = 0; index < session->changed_tables.count; index++) {
        const char *name = session->changed_tables.items[index];
        flush_committed(session, name);
        compactor_note_change(session->instance->compactor, name);
    }
}
