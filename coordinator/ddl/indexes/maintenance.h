/* maintenance.h: gives indexes the entries of rows that a statement has put in files. Loose rows
 * and deletions reach them in storage/transactions/transaction_edit.c. */
#pragma once
#include "coordinator/session/command.h"

/* Stages the entries of `rows`, a table or some of it, in one of its indexes. A unique index
 * refuses equal keys among them; uniqueness.h compares them with the other rows. */
MUST_CHECK Status index_take_rows(Session *session, Arena *arena, const Table *rows,
                                  const IndexDefinition *index, EditKind kind, Error *err);
/* That for every usable index, and the new rows in these files. */
MUST_CHECK Status indexes_take_files(Session *session, Arena *arena, const char *table_name,
                                     FileRange files, EditKind kind, Error *err);

/* Adds the index to the definition, or puts it in the place of `old_name`. It builds nothing. */
MUST_CHECK Status index_define(Session *session, Arena *arena, const char *table_name,
                               const char *old_name, const IndexDefinition *index, Error *err);

/* After a partition operation. Local indexes lose the entries that have these tags, and then take
 * those of `rows`. Global ones are built anew if `are_rows_new`: such rows may have been in the
 * table before, so that the index holds their ids as deleted. */
MUST_CHECK Status indexes_follow_partitions(Session *session, Arena *arena, const Table *rows,
                                            const TagList *tags, bool are_rows_new, Error *err);
