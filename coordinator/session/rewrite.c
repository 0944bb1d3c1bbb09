#include "coordinator/session/rewrite.h"

#include "coordinator/bind/rewrite.h"

TableEdit rewrite_edit(const Table *rows, EditKind kind)
{
    return (TableEdit){.kind = kind,
                       .index_id = rows->index != NULL ? rows->index->id : 0,
                       .removed = rows->extents,
                       .only_loose = rows->only_rows,
                       .is_moved = true};
}

static Status bind_command(Command *command, Error *err)
{
    const BindCatalog catalog = command_catalog(command);
    return bind_custom(command->arena, &catalog, bind_rewrite, command->context, &command->bound,
                       err);
}

static Status move_rows(Command *command, TableEdit edit, Error *err)
{
    TRY(command_prepare(command, err));
    TRY(command_load(command, &edit.reports, err));
    return command_edit(command, &edit, err);
}

Status rewrite_rows(Session *session, Arena *arena, const Table *rows, EditKind kind, Error *err)
{
    Command command;
    command_begin_inner(&command, session, arena, bind_command, (void *)rows);
    const Status status = move_rows(&command, rewrite_edit(rows, kind), err);
    command_end(&command);
    return status;
}
