#include "coordinator/ddl/constraints/declare.h"

#include "coordinator/bind/load.h"
#include "coordinator/ddl/constraints/expressions.h"
#include "coordinator/ddl/indexes/statements.h"
#include "storage/catalog/definition.h"

Status refuse_constraint_name(Binder *binder, const TableDefinition *definition,
                              const AstName *name)
{
    if (definition_find_constraint(definition, name->text) == NULL)
        return STATUS_OK;
    return bind_error(binder, name->position, DUPLICATE_OBJECT,
                      "table \"%s\" already has a constraint \"%s\"", definition->name, name->text);
}

static Status name_constraint(Binder *binder, const AstName *name, const char *suffix,
                              const TableDefinition *definition, ConstraintDefinition *constraint)
{
    if (name->text != NULL)
        TRY(refuse_constraint_name(binder, definition, name));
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

static Status bind_check(Binder *binder, const AstConstraint *tree, TableDefinition *definition,
                         ConstraintDefinition *check)
{
    check->kind = CONSTRAINT_CHECK;
    TRY(declare_check(binder, definition, &tree->condition, check));
    return name_constraint(binder, &tree->name, "check", definition, check);
}

static Status bind_parent_columns(Binder *binder, const AstConstraint *tree,
                                  const TableDefinition *parent, OrdinalList *out)
{
    const int32_t position = tree->parent.position;
    const ConstraintDefinition *primary_key = definition_primary_key(parent);
    if (tree->parent_columns.count > 0)
        TRY(bind_column_names(binder, parent, &tree->parent_columns, out));
    else if (primary_key != NULL)
        LIST_EXTEND(binder->arena, out, &primary_key->columns);
    else
        return bind_error(binder, position, UNDEFINED_OBJECT,
                          "table \"%s\" has no primary key to refer to", parent->name);
    if (out->count != tree->columns.count)
        return bind_error(binder, position, INVALID_FOREIGN_KEY,
                          "the foreign key has %zu columns, but refers to %zu", tree->columns.count,
                          out->count);
    if (definition_find_key(parent, out) == NULL)
        return bind_error(binder, position, INVALID_FOREIGN_KEY,
                          "table \"%s\" has no primary or unique key on just those columns",
                          parent->name);
    return STATUS_OK;
}

Status check_reference_types(const TableDefinition *child, const TableDefinition *parent,
                             const ConstraintDefinition *reference, Error *err)
{
    for (size_t key = 0; key < reference->columns.count; key++) {
        const TableColumn *own = &child->columns.items[reference->columns.items[key]];
        const TableColumn *theirs = &parent->columns.items[reference->parent_columns.items[key]];
        if (own->type.id != theirs->type.id &&
            !(type_is_exact_number(own->type) && type_is_exact_number(theirs->type)))
            return error_set(err, SQLSTATE_DATATYPE_MISMATCH,
                             "column \"%s\" of type %s cannot refer to column \"%s\" of type %s",
                             own->name, type_name(own->type).text, theirs->name,
                             type_name(theirs->type).text);
    }
    return STATUS_OK;
}

static Status bind_reference(Binder *binder, const AstConstraint *tree, TableDefinition *definition,
                             ConstraintDefinition *reference)
{
    static const ReferenceAction actions[] = {[AST_ACTION_NONE] = ACTION_NONE,
                                              [AST_ACTION_RESTRICT] = ACTION_RESTRICT,
                                              [AST_ACTION_CASCADE] = ACTION_CASCADE,
                                              [AST_ACTION_SET_NULL] = ACTION_SET_NULL,
                                              [AST_ACTION_SET_DEFAULT] = ACTION_SET_DEFAULT};
    reference->kind = CONSTRAINT_REFERENCES;
    reference->on_delete = actions[tree->on_delete];
    reference->on_update = actions[tree->on_update];
    TRY(bind_column_names(binder, definition, &tree->columns, &reference->columns));
    const TableDefinition *parent = definition;
    if (strcmp(tree->parent.text, definition->name) != 0) {
        BoundStatement found = {0};
        TRY(require_table(binder, &tree->parent, &found));
        parent = found.table->definition;
        reference->parent_id = found.table->id;
    }
    TRY(bind_parent_columns(binder, tree, parent, &reference->parent_columns));
    if (check_reference_types(definition, parent, reference, binder->err) != STATUS_OK)
        return bind_fail_at(binder, tree->position);
    return name_constraint(binder, &tree->name, "fkey", definition, reference);
}

static Status add_constraint(Binder *binder, const AstConstraint *tree, TableDefinition *definition)
{
    ConstraintDefinition constraint = {0};
    if (tree->kind == AST_CONSTRAINT_CHECK)
        TRY(bind_check(binder, tree, definition, &constraint));
    else if (tree->kind == AST_CONSTRAINT_REFERENCES)
        TRY(bind_reference(binder, tree, definition, &constraint));
    else
        TRY(bind_key(binder, tree, definition, &constraint));
    LIST_APPEND(binder->arena, &definition->constraints, constraint);
    return STATUS_OK;
}

/* References come last, since one may be to a key that is written after it. */
Status bind_constraints(Binder *binder, const AstConstraintList *trees, TableDefinition *definition)
{
    FOR_EACH (tree, trees)
        if (tree->kind != AST_CONSTRAINT_REFERENCES)
            TRY(add_constraint(binder, tree, definition));
    FOR_EACH (tree, trees)
        if (tree->kind == AST_CONSTRAINT_REFERENCES)
            TRY(add_constraint(binder, tree, definition));
    return STATUS_OK;
}
