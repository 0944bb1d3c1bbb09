/* alteration.h: the steps that every form of ALTER TABLE is made of. A step sees what those before
 * it have staged, so each is bound only when its turn comes. */
#pragma once
#include "coordinator/bind/binding.h"
#include "coordinator/session/command.h"

typedef struct Alteration {
    const Command *command;
    Binder *binder;
    const Table *table;         /* as it stands */
    TableDefinition definition; /* a copy of its own, to change and then stage */
} Alteration;

/* Sets the table and the definition afresh. */
void alteration_reload(Alteration *alteration);
/* Stages the definition, unchecked, and builds its indexes that have the id 0. `sources` is as for
 * transaction_redefine_table. */
MUST_CHECK Status alteration_stage(Alteration *alteration, const uint32_t *sources);
/* Stages a definition that has the same columns, and checks the rows against what is new in it. */
MUST_CHECK Status alteration_apply(Alteration *alteration);
/* Checks the rows against a constraint, and keeps other transactions from undoing that. */
MUST_CHECK Status alteration_validate(Alteration *alteration,
                                      const ConstraintDefinition *constraint);

MUST_CHECK Status alteration_find_column(Alteration *alteration, const AstName *name,
                                         uint32_t *ordinal);
bool alteration_has_column(const Alteration *alteration, const AstName *name);
