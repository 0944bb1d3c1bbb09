/* validation.h: queries that look for a stored row that breaks a constraint, and fail with it.
 * `rows` is a table, or some of it. */
#pragma once
#include "coordinator/bind/binding.h"
#include "coordinator/ddl/constraints/links.h"

MUST_CHECK Status validate_required(Session *session, Arena *arena, const Table *rows,
                                    uint32_t ordinal, Error *err);
/* For a CHECK or a reference. A key's index does that for it. */
MUST_CHECK Status validate_constraint(Session *session, Arena *arena, const Table *rows,
                                      const ConstraintDefinition *constraint, Error *err);

/* Keys of a parent, in the order of a reference's columns. */
typedef struct ParentKeys {
    const Table *rows;      /* that have them; if NULL, they are `listed` */
    const Table *unless_in; /* if not NULL, those that this still has are left out */
    size_t listed_count, width;
    const Value *listed; /* row by row; a row may go on after its key */
} ParentKeys;

/* Fails if a row of the link's child refers to one of them. */
MUST_CHECK Status validate_unreferenced(Session *session, Arena *arena, const Link *link,
                                        const ParentKeys *keys, Error *err);

/* A step of a plan, and some of its columns. */
typedef struct KeyedRows {
    PlanNode *node;
    ColumnList keys;
} KeyedRows;

/* Listed keys come with the rest of their rows. */
MUST_CHECK Status bind_parent_keys(Binder *binder, const Link *link, const ParentKeys *keys,
                                   KeyedRows *out);
KeyedRows keyed_rows(Binder *binder, const Relation *relation, const OrdinalList *ordinals);
/* Puts a join on left->node, by as many keys as it has. */
MUST_CHECK Status join_by_keys(Binder *binder, JoinKind kind, KeyedRows *left,
                               const KeyedRows *right);
