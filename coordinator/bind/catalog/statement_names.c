/* statement_names.c: resolves the names that a statement has outside its queries. */
#include "coordinator/bind/catalog/names.h"

/* The tree belongs to the caller, who may bind it again under another search path. */
#define UNSHARE(arena, list)                                                                 \
    ((list)->items = (list)->count == 0 ? NULL                                               \
                                        : arena_copy(arena, (list)->items,                   \
                                                     (list)->count * sizeof *(list)->items), \
     (list)->capacity = (list)->count)

static Status resolve_existing(Binder *binder, bool may_be_absent, AstName *name)
{
    if (name->text == NULL)
        return STATUS_OK;
    if (!may_be_absent)
        TRY(check_written_schema(binder->catalog, name, binder->err));
    *name = resolve_name(binder->arena, binder->catalog, NAMES_OF_RELATIONS, *name);
    return STATUS_OK;
}

static Status resolve_created(Binder *binder, AstStatement *tree)
{
    AstName *name = &tree->name;
    if (tree->ddl.persistence == AST_GLOBAL_TEMPORARY) {
        error_fill(binder->err, name->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                   "GLOBAL TEMPORARY is not supported");
        return error_hint(binder->err, "Say CREATE TEMPORARY in each session that needs it.");
    }
    if (tree->ddl.persistence == AST_TEMPORARY) {
        if (name->schema != NULL && strcmp(name->schema, TEMPORARY_SCHEMA) != 0)
            return bind_error(binder, name->position, INVALID_OBJECT_DEFINITION,
                              "a temporary table or view cannot be in schema \"%s\"", name->schema);
        name->schema = TEMPORARY_SCHEMA;
    }
    return resolve_new_name(binder->arena, binder->catalog, name, binder->err);
}

static Status resolve_new_index(Binder *binder, AstStatement *tree)
{
    AstName *name = &tree->name;
    const AstName *table = &tree->ddl.index.table;
    TRY(resolve_existing(binder, false, &tree->ddl.index.table));
    if (name->text == NULL)
        return STATUS_OK;
    if (name->schema == NULL)
        name->schema = table->schema;
    TRY(resolve_existing(binder, false, name));
    if (strcmp(name->schema, table->schema) != 0)
        return bind_refuse(binder, name->position, "an index outside the schema of its table");
    return STATUS_OK;
}

/* A temporary table's rows reach no log, so those of a permanent one must not rest on them. */
static Status resolve_partner(Binder *binder, const AstName *table, AstName *partner)
{
    TRY(resolve_existing(binder, false, partner));
    if (partner->text == NULL ||
        object_is_temporary(partner->text) == object_is_temporary(table->text))
        return STATUS_OK;
    return bind_error(binder, partner->position, INVALID_OBJECT_DEFINITION,
                      "only one of \"%s\" and \"%s\" is temporary", table->text, partner->text);
}

/* A constraint's name is a stored one too, since a key shares it with its index. */
static void place_beside(Binder *binder, const AstName *neighbor, AstName *name)
{
    if (name->text != NULL)
        name->text = object_name_beside(binder->arena, neighbor->text, name->text);
}

static Status resolve_constraints(Binder *binder, const AstName *table,
                                  AstConstraintList *constraints)
{
    UNSHARE(binder->arena, constraints);
    FOR_EACH (constraint, constraints) {
        place_beside(binder, table, &constraint->name);
        AstName *parent = &constraint->parent;
        if (parent->text != NULL && parent->schema == NULL &&
            strcmp(parent->text, object_own_name(table->text)) == 0)
            parent->schema = table->schema;
        TRY(resolve_partner(binder, table, parent));
    }
    return STATUS_OK;
}

static Status resolve_alterations(Binder *binder, AstStatement *tree)
{
    UNSHARE(binder->arena, &tree->ddl.alterations);
    FOR_EACH (alteration, &tree->ddl.alterations) {
        TRY(resolve_constraints(binder, &tree->name, &alteration->constraints));
        TRY(resolve_partner(binder, &tree->name, &alteration->other_table));
        const AstAlterationKind kind = alteration->kind;
        if (kind == AST_ALTER_RENAME || kind == AST_ALTER_RENAME_CONSTRAINT)
            place_beside(binder, &tree->name, &alteration->new_name);
        UNSHARE(binder->arena, &alteration->names);
        if (kind == AST_ALTER_DROP_CONSTRAINT || kind == AST_ALTER_RENAME_CONSTRAINT)
            FOR_EACH (name, &alteration->names)
                place_beside(binder, &tree->name, name);
    }
    return STATUS_OK;
}

static Status resolve_subject(Binder *binder, AstStatement *tree)
{
    if (tree->kind == AST_STATEMENT_CREATE_TABLE || tree->kind == AST_STATEMENT_CREATE_VIEW)
        return resolve_created(binder, tree);
    if (tree->kind == AST_STATEMENT_CREATE_INDEX)
        return resolve_new_index(binder, tree);
    UNSHARE(binder->arena, &tree->ddl.names);
    FOR_EACH (name, &tree->ddl.names)
        TRY(resolve_existing(binder, tree->is_conditional, name));
    return resolve_existing(binder, tree->is_conditional, &tree->name);
}

Status resolve_statement_names(Binder *binder, const AstStatement **tree)
{
    const AstStatementKind kind = (*tree)->kind;
    if (kind == AST_STATEMENT_QUERY || kind == AST_STATEMENT_CALL ||
        kind == AST_STATEMENT_CREATE_TABLESPACE || kind == AST_STATEMENT_DROP_TABLESPACE)
        return STATUS_OK;
    AstStatement *copy = arena_copy(binder->arena, *tree, sizeof *copy);
    *tree = copy;
    TRY(resolve_subject(binder, copy));
    TRY(resolve_constraints(binder, &copy->name, &copy->ddl.constraints));
    return resolve_alterations(binder, copy);
}
