#include "coordinator/ddl/alter/statement.h"

#include "coordinator/ddl/alter/columns.h"
#include "coordinator/ddl/constraints/declare.h"
#include "coordinator/ddl/constraints/expressions.h"
#include "coordinator/ddl/constraints/links.h"
#include "storage/catalog/definition.h"

static Status add_constraints(Alteration *alteration, const AstAlteration *tree)
{
    if (tree->constraints.count == 0)
        return STATUS_OK;
    TRY(bind_constraints(alteration->binder, &tree->constraints, &alteration->definition));
    return alteration_apply(alteration);
}

static Status add(Alteration *alteration, const AstAlteration *tree)
{
    bool is_skipped = tree->is_conditional && tree->columns.count > 0;
    FOR_EACH (column, &tree->columns) {
        if (tree->is_conditional && alteration_has_column(alteration, &column->name))
            continue;
        is_skipped = false;
        TRY(alter_add_column(alteration, column));
    }
    return is_skipped ? STATUS_OK : add_constraints(alteration, tree);
}

static Status modify_column(Alteration *alteration, const AstColumnDefinition *tree)
{
    uint32_t ordinal;
    TRY(alteration_find_column(alteration, &tree->name, &ordinal));
    if (tree->type.name.text != NULL)
        TRY(alter_column_type(alteration, ordinal, tree));
    alteration_reload(alteration);
    TableColumn *column = &alteration->definition.columns.items[ordinal];
    if (tree->drops_default || tree->default_value.expr != NULL)
        TRY(declare_default(alteration->binder, &tree->default_value, column));
    const ConstraintDefinition *key = definition_primary_key(&alteration->definition);
    if (tree->is_nullable && key != NULL && ordinal_position(&key->columns, ordinal) != SIZE_MAX)
        return bind_error(alteration->binder, tree->name.position, INVALID_TABLE_DEFINITION,
                          "column \"%s\" is in the primary key", column->name);
    column->is_required = tree->is_required || (column->is_required && !tree->is_nullable);
    return alteration_apply(alteration);
}

static Status modify(Alteration *alteration, const AstAlteration *tree)
{
    FOR_EACH (column, &tree->columns)
        TRY(modify_column(alteration, column));
    return add_constraints(alteration, tree);
}

static Status drop_columns(Alteration *alteration, const AstAlteration *tree)
{
    FOR_EACH (name, &tree->names)
        if (!tree->is_conditional || alteration_has_column(alteration, name))
            TRY(alter_drop_column(alteration, name, tree->cascades));
    return STATUS_OK;
}

static Status find_constraint(Alteration *alteration, const AstAlteration *tree,
                              ConstraintDefinition **out)
{
    const TableDefinition *definition = &alteration->definition;
    const AstName *name = tree->names.count > 0 ? tree->names.items : NULL;
    *out = name != NULL ? definition_find_constraint(definition, name->text)
                        : definition_primary_key(definition);
    if (*out != NULL || tree->is_conditional)
        return STATUS_OK;
    if (name == NULL)
        return bind_error(alteration->binder, tree->position, UNDEFINED_OBJECT,
                          "table \"%s\" has no primary key", definition->name);
    return bind_error(alteration->binder, name->position, UNDEFINED_OBJECT,
                      "table \"%s\" has no constraint \"%s\"", definition->name, name->text);
}

static Status drop_constraint(Alteration *alteration, const AstAlteration *tree)
{
    ConstraintDefinition *constraint;
    TRY(find_constraint(alteration, tree, &constraint));
    if (constraint == NULL)
        return STATUS_OK;
    definition_drop_constraint(&alteration->definition, constraint->name);
    TRY(alteration_stage(alteration, NULL));
    return links_require_keys(alteration->command->session->transaction, alteration->binder->arena,
                              alteration->table->id, tree->cascades, alteration->binder->err);
}

static Status rename_table(Alteration *alteration, const AstAlteration *tree)
{
    alteration->definition.name = tree->new_name.text;
    return alteration_stage(alteration, NULL);
}

static Status rename_column(Alteration *alteration, const AstAlteration *tree)
{
    TableDefinition *definition = &alteration->definition;
    uint32_t ordinal;
    TRY(alteration_find_column(alteration, tree->names.items, &ordinal));
    FOR_EACH (column, &definition->columns)
        if (strcmp(column->name, tree->new_name.text) == 0)
            return bind_error(alteration->binder, tree->new_name.position, DUPLICATE_COLUMN,
                              "table \"%s\" already has a column \"%s\"", definition->name,
                              column->name);
    definition->columns.items[ordinal].name = tree->new_name.text;
    FOR_EACH (constraint, &definition->constraints)
        if (constraint->kind == CONSTRAINT_CHECK)
            TRY(respell_check(alteration->binder, alteration->table->definition, definition,
                              &constraint->condition));
    return alteration_stage(alteration, NULL);
}

static Status rename_constraint(Alteration *alteration, const AstAlteration *tree)
{
    ConstraintDefinition *constraint;
    TRY(find_constraint(alteration, tree, &constraint));
    if (constraint == NULL)
        return STATUS_OK;
    TRY(refuse_constraint_name(alteration->binder, &alteration->definition, &tree->new_name));
    FOR_EACH (index, &alteration->definition.indexes)
        if (constraint_is_key(constraint) && strcmp(index->name, constraint->name) == 0)
            index->name = tree->new_name.text;
    constraint->name = tree->new_name.text;
    return alteration_stage(alteration, NULL);
}

static Status (*const forms[])(Alteration *alteration, const AstAlteration *tree) = {
    [AST_ALTER_ADD] = add,
    [AST_ALTER_MODIFY] = modify,
    [AST_ALTER_DROP_COLUMNS] = drop_columns,
    [AST_ALTER_DROP_CONSTRAINT] = drop_constraint,
    [AST_ALTER_RENAME] = rename_table,
    [AST_ALTER_RENAME_COLUMN] = rename_column,
    [AST_ALTER_RENAME_CONSTRAINT] = rename_constraint,
};

bool is_table_alteration(const AstStatement *tree)
{
    return tree->kind == AST_STATEMENT_ALTER_TABLE &&
           tree->ddl.alterations.items[0].kind < COUNT_OF(forms);
}

Status bind_table_alteration(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    out->kind = BOUND_ALTER_TABLE;
    out->alter_table = tree;
    out->is_skipped = tree->is_conditional && binder->catalog->find_table(binder->catalog->context,
                                                                          tree->name.text) == NULL;
    return out->is_skipped ? STATUS_OK : require_table(binder, &tree->name, out);
}

Status run_table_alteration(Command *command, Error *err)
{
    const BindCatalog catalog = command_catalog(command);
    Binder binder = new_binder(command->arena, &catalog, catalog.arguments, err);
    Alteration alteration = {command, .binder = &binder};
    FOR_EACH (tree, &command->bound.alter_table->ddl.alterations) {
        alteration_reload(&alteration);
        TRY(forms[tree->kind](&alteration, tree));
    }
    return STATUS_OK;
}
