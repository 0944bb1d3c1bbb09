#include "coordinator/ddl/alter/alteration.h"

#include "coordinator/bind/load.h"
#include "coordinator/ddl/constraints/validation.h"
#include "coordinator/ddl/indexes/maintenance.h"
#include "storage/catalog/definition.h"

void alteration_reload(Alteration *alteration)
{
    const Command *command = alteration->command;
    alteration->table =
        transaction_find_table_by_id(command->session->transaction, command->bound.table->id);
    alteration->definition = definition_copy(command->arena, alteration->table->definition);
}

Status alteration_stage(Alteration *alteration, const uint32_t *sources)
{
    const Command *command = alteration->command;
    const Table *old = alteration->table;
    Error *err = alteration->binder->err;
    OrdinalList unbuilt = {0};
    for (uint32_t place = 0; place < alteration->definition.indexes.count; place++)
        if (alteration->definition.indexes.items[place].id == 0)
            LIST_APPEND(command->arena, &unbuilt, place);
    TRY(links_define_table(command->session->transaction, command->arena, old,
                           &alteration->definition, sources, 0, err));
    alteration_reload(alteration);
    FOR_EACH (place, &unbuilt)
        TRY(index_take_rows(command->session, command->arena, alteration->table,
                            &alteration->definition.indexes.items[*place], EDIT_EXCLUSIVE, err));
    alteration_reload(alteration);
    return STATUS_OK;
}

Status alteration_validate(Alteration *alteration, const ConstraintDefinition *constraint)
{
    const Command *command = alteration->command;
    Error *err = alteration->binder->err;
    if (constraint->kind == CONSTRAINT_REFERENCES)
        TRY(links_hold_table(command->session->transaction, constraint->parent_id, err));
    return validate_constraint(command->session, command->arena, alteration->table, constraint,
                               err);
}

Status alteration_apply(Alteration *alteration)
{
    const Command *command = alteration->command;
    const Table *old = alteration->table;
    /* This comes first, since the optimizer believes a NOT NULL that is staged. */
    for (uint32_t ordinal = 0; ordinal < old->columns.count; ordinal++)
        if (alteration->definition.columns.items[ordinal].is_required &&
            !old->columns.items[ordinal].is_required)
            TRY(validate_required(command->session, command->arena, old, ordinal,
                                  alteration->binder->err));
    TRY(alteration_stage(alteration, NULL));
    FOR_EACH (constraint, &alteration->definition.constraints)
        if (definition_find_constraint(old->definition, constraint->name) == NULL)
            TRY(alteration_validate(alteration, constraint));
    return STATUS_OK;
}

Status alteration_find_column(Alteration *alteration, const AstName *name, uint32_t *ordinal)
{
    OrdinalList found = {0};
    AstName only = *name;
    TRY(bind_column_names(alteration->binder, &alteration->definition, &(AstNameList){&only, 1, 1},
                          &found));
    *ordinal = found.items[0];
    return STATUS_OK;
}

bool alteration_has_column(const Alteration *alteration, const AstName *name)
{
    FOR_EACH (column, &alteration->definition.columns)
        if (name_matches(name, column->name))
            return true;
    return false;
}
