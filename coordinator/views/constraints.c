#include "coordinator/views/constraints.h"

#include "common/object_name.h"
#include "storage/catalog/definition.h"

static void find_index(const CatalogRelationList *relations, CatalogConstraint *constraint)
{
    const ConstraintDefinition *definition = constraint->definition;
    if (constraint_is_key(definition))
        constraint->index =
            definition_find_index(constraint->owner->table->definition, definition->name);
    if (definition->kind != CONSTRAINT_REFERENCES)
        return;
    FOR_EACH (relation, relations) {
        if (relation->table == NULL || relation->oid != definition->parent_id)
            continue;
        constraint->parent = relation;
        constraint->index =
            definition_find_key(relation->table->definition, &definition->parent_columns);
    }
}

CatalogConstraintList list_constraints(const CatalogScan *scan)
{
    Arena *arena = scan->writer->arena;
    const CatalogRelationList relations = list_relations(scan);
    CatalogConstraintList constraints = {0};
    TextSet claimed = {0};
    FOR_EACH (relation, &relations) {
        if (relation->table == NULL)
            continue;
        FOR_EACH (definition, &relation->table->definition->constraints) {
            CatalogConstraint constraint = {
                claim_oid(&claimed, arena_format(arena, "%u %s", relation->oid, definition->name)),
                object_own_name(definition->name), definition, .owner = relation};
            find_index(&relations, &constraint);
            LIST_APPEND(arena, &constraints, constraint);
        }
    }
    text_set_destroy(&claimed);
    return constraints;
}

const char *constraint_kind_name(ConstraintKind kind)
{
    static const char *const names[] = {[CONSTRAINT_PRIMARY_KEY] = "PRIMARY KEY",
                                        [CONSTRAINT_UNIQUE] = "UNIQUE",
                                        [CONSTRAINT_CHECK] = "CHECK",
                                        [CONSTRAINT_REFERENCES] = "FOREIGN KEY"};
    return names[kind];
}

const char *reference_action_name(ReferenceAction action)
{
    static const char *const names[] = {[ACTION_NONE] = "NO ACTION",
                                        [ACTION_RESTRICT] = "RESTRICT",
                                        [ACTION_CASCADE] = "CASCADE",
                                        [ACTION_SET_NULL] = "SET NULL",
                                        [ACTION_SET_DEFAULT] = "SET DEFAULT"};
    return names[action];
}
