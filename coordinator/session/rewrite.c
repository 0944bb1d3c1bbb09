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

Status rewrite_rows(Session *session, Arena *arena, const Table *rows, EditKind kind, Error *err)
{
    Command command;
    command_begin_inner(&command, session, arena, command_bind_custom,
                        &(CustomPlan){bind_rewrite, (void *)rows});
    const Status status = command_load_and_edit(&command, rewrite_edit(rows, kind), err);
    command_end(&command);
    return status;
}
