/* links.h: the references between tables, and what DDL must do to keep them true.
 *
 * A child's constraint has its parent's id, and the parent's definition lists its children, so a
 * table that has neither is never asked about them. DDL that relies on another table's rows stages
 * that table's definition again: it then conflicts with every concurrent change of those rows. */
#pragma once
#include "coordinator/session/command.h"

typedef struct Link {
    const Table *parent, *child;
    const ConstraintDefinition *reference; /* one of the child's */
} Link;
typedef LIST(Link) LinkList;

/* The references to a table, as things stand now. */
LinkList links_to(Transaction *transaction, Arena *arena, uint32_t parent_id);

/* Stages a table's definition, with ids for its new indexes, and tells the parents that it gains or
 * loses. `old` is the table as it stands, or NULL to create it. `sources` is as for
 * transaction_redefine_table. Nothing is built or validated. */
MUST_CHECK Status links_define_table(Transaction *transaction, Arena *arena, const Table *old,
                                     TableDefinition *definition, const uint32_t *sources,
                                     uint32_t degree, Error *err);
/* Drops the tables. References from other tables go too if it `cascades`, and else are an error. */
MUST_CHECK Status links_drop_tables(Transaction *transaction, Arena *arena, const NameList *names,
                                    bool cascades, Error *err);
/* Likewise for the references to a table that has lost the unique index that they need. */
MUST_CHECK Status links_require_keys(Transaction *transaction, Arena *arena, uint32_t parent_id,
                                     bool cascades, Error *err);
/* Adds to the tables that TRUNCATE empties those that refer to them, or fails if there are any. */
MUST_CHECK Status links_widen_truncation(Transaction *transaction, Arena *arena, NameList *names,
                                         bool cascades, Error *err);
/* Has the transaction conflict with others' changes of the table. */
MUST_CHECK Status links_hold_table(Transaction *transaction, uint32_t id, Error *err);
