/* command_load.c: the commands that write data files, and stage them in the transaction. */
#include "coordinator/ddl/constraints/references.h"
#include "coordinator/ddl/indexes/maintenance.h"
#include "coordinator/ddl/integrity.h"
#include "coordinator/ddl/tablespaces/tablespace.h"
#include "coordinator/px/plan_nodes.h"
#include "coordinator/session/command.h"
#include "coordinator/session/upkeep.h"

typedef struct ReportCollector {
    Arena *arena;
    TextList *reports;
} ReportCollector;

static Status take_reports(void *context, const Batch *batch, bool *is_done, Error *err)
{
    (void)err;
    const ReportCollector *collector = context;
    *is_done = false;
    for (size_t row = 0; row < batch->row_count; row++)
        LIST_APPEND(collector->arena, collector->reports,
                    text_copy(collector->arena, vector_value(&batch->columns[0], row).text));
    return STATUS_OK;
}

/* Gives each server of each load its files, from `first` on. Returns how many there are. */
static uint64_t number_files(const Command *command, uint64_t first)
{
    const PlanNodeList nodes = plan_nodes(command->bound.plan);
    uint64_t next = first;
    FOR_EACH (node, &nodes) {
        if ((*node)->kind != PLAN_LOAD)
            continue;
        LoadNode *load = &(*node)->load;
        load->first_file_id = next;
        next += command->parallel.degree.dop * load->places.directories.count;
        if (load->change != NULL && load->change->may_patch) {
            load->change->first_patch_file_id = next;
            next += command->parallel.degree.dop;
        }
    }
    return next - first;
}

static Status place_files(const Command *command, Error *err)
{
    const BoundStatement *bound = &command->bound;
    Transaction *transaction = command->session->transaction;
    const TableDefinition *definition =
        bound->kind == BOUND_CREATE_TABLE_AS || bound->table_name == NULL
            ? &bound->definition
            : transaction_find_definition(transaction, bound->table_name);
    const char *inherited = definition != NULL ? definition->attributes.tablespace : NULL;
    const PlanNodeList nodes = plan_nodes(bound->plan);
    FOR_EACH (node, &nodes)
        if ((*node)->kind == PLAN_LOAD)
            TRY(tablespaces_place_load(transaction, command->arena,
                                       tablespace_or((*node)->load.tablespace, inherited),
                                       &(*node)->load, err));
    return STATUS_OK;
}

Status command_load(Command *command, TextList *reports, Error *err)
{
    TRY(place_files(command, err));
    command->files =
        database_reserve_files(command->session->instance->database, number_files(command, 0));
    number_files(command, command->files.first);
    return command_dispatch(command, take_reports, &(ReportCollector){command->arena, reports},
                            err);
}

Status command_edit(Command *command, const TableEdit *edit, Error *err)
{
    Session *session = command->session;
    const char *name = command->bound.table_name;
    const size_t savepoint = transaction_savepoint(session->transaction);
    TRY(references_before_edit(command, err));
    TRY(transaction_edit(session->transaction, command->arena, name, edit, &command->row_count,
                         err));
    if (edit->kind == EDIT_MOVE)
        return STATUS_OK;
    TRY(indexes_take_files(session, command->arena, name, command->files, edit->kind, err));
    TRY(integrity_check_statement(session, command->arena, name, savepoint, err));
    TRY(references_after_edit(command, savepoint, err));
    upkeep_note_change(session, name);
    return upkeep_after_change(session, command->arena, name, err);
}

Status command_load_and_edit(Command *command, TableEdit edit, Error *err)
{
    TRY(command_prepare(command, err));
    TRY(command_load(command, &edit.reports, err));
    return command_edit(command, &edit, err);
}
