/* rewrite.h: moves stored rows to new extents, under the ids that they have. */
#pragma once
#include "coordinator/session/command.h"

/* Stages the move of `rows`, which is a table or one of its indexes, perhaps restricted to some
 * extents, or to some of their loose rows. Deleted rows are left behind. A move of files' rows
 * that is not EDIT_EXCLUSIVE needs the table's claim. */
MUST_CHECK Status rewrite_rows(Session *session, Arena *arena, const Table *rows, EditKind kind,
                               Error *err);

/* The edit that completes such a move, once it has the reports of bind_rewrite's plan. */
TableEdit rewrite_edit(const Table *rows, EditKind kind);
