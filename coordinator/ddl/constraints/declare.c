#include "coordinator/ddl/constraints/declare.h"

#include "coordinator/bind/load.h"
#include "coordinator/ddl/indexes/statements.h"
#include "storage/catalog/definition.h"

static Status name_constraint(Binder *binder, const AstName *name, const char *suffix,
                              const TableDefinition *definition, ConstraintDefinition *constraint)
{
    if (name->text != NULL && definition_find_constraint(definition, name->text) != NULL)
        return bind_error(binder, name->position, DUPLICATE_OBJECT,
                          "table \"%s\" already has a constraint \"%s\"", definition->name,
                          name->text);
    const bool names_columns =
        constraint->kind != CONSTRAINT_PRIMARY_KEY &&
        (constraint->kind != CONSTRAINT_CHECK || constraint->columns.count == 1);
    constraint->name =
        name->text != NULL
            ? name->text
            : index_invent_name(binder, definition,
                                names_columns ? &constraint->columns : &(OrdinalList){0}, suffix);
    return STATUS_OK;
}

static Status bind_key(Binder *binder, const AstConstraint *tree, TableDefinition *definition,
                       ConstraintDefinition *key)
{
    const bool is_primary = tree->kind == AST_CONSTRAINT_PRIMARY_KEY;
    key->kind = is_primary ? CONSTRAINT_PRIMARY_KEY : CONSTRAINT_UNIQUE;
    if (is_primary && definition_primary_key(definition) != NULL)
        return bind_error(binder, tree->position, INVALID_TABLE_DEFINITION,
                          "table \"%s\" can have only one primary key", definition->name);
    TRY(bind_index_columns(binder, definition, &tree->columns, &key->columns));
    TRY(name_constraint(binder, &tree->name, is_primary ? "pkey" : "key", definition, key));
    if (definition_find_index(definition, key->name) != NULL)
        return bind_error(binder, tree->name.position, DUPLICATE_TABLE,
                          "index \"%s\" already exists", key->name);
    FOR_EACH (ordinal, &key->columns)
        definition->columns.items[*ordinal].is_required |= is_primary;
    LIST_APPEND(binder->arena, &definition->indexes,
                (IndexDefinition){.name = key->name, .columns = key->columns, .is_unique = true});
    return STATUS_OK;
}

Status bind_constraints(Binder *binder, const AstConstraintList *trees, TableDefinition *definition)
{
    FOR_EACH (tree, trees) {
        ConstraintDefinition constraint = {0};
        if (tree->kind == AST_CONSTRAINT_CHECK || tree->kind == AST_CONSTRAINT_REFERENCES)
            return bind_refuse(binder, tree->position, "CHECK or REFERENCES");
        TRY(bind_key(binder, tree, definition, &constraint));
        LIST_APPEND(binder->arena, &definition->constraints, constraint);
    }
    return STATUS_OK;
}
