#include "coordinator/upkeep/analysis.h"

#include "coordinator/bind/rewrite.h"
#include "coordinator/session/command.h"
#include "storage/extents/summary.h"

static bool may_be_stale(const Table *table)
{
    uint64_t row_count = 0;
    FOR_EACH (extent, &table->extents) {
        if (extent->file_id == LOOSE_FILE_ID)
            continue;
        if (extent->patch_count > 0 || extent_stores_ids(&table->store, extent))
            return true;
        row_count += extent->row_count;
    }
    const ColumnFacts *facts = &table->summary->facts[0];
    return table->store.deleted.count > 0 || facts->value_count + facts->null_count != row_count;
}

/* A load describes the rows that it is given, even if it writes none. */
static Status bind_measuring(Command *command, Error *err)
{
    const BindCatalog catalog = command_catalog(command);
    TRY(bind_custom(command->arena, &catalog, bind_rewrite, command->context, &command->bound,
                    err));
    LoadNode *load = &command->bound.plan->root->inputs.items[0]->load;
    load->partitioning = NULL;
    load->only_validates = true;
    return STATUS_OK;
}

Status analyze_table(Session *session, Arena *arena, const char *name, Error *err)
{
    TRY(transaction_note_analyzed(session->transaction, name, err));
    const Table *table = transaction_find_table(session->transaction, name);
    if (!may_be_stale(table))
        return STATUS_OK;
    Command command;
    command_begin_inner(&command, session, arena, bind_measuring, (void *)table);
    const Status status =
        command_load_and_edit(&command, (TableEdit){.kind = EDIT_MOVE, .only_measures = true}, err);
    command_end(&command);
    return status;
}
