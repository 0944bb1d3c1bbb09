#include "coordinator/sql/ddl/columns.h"

static AstReferenceAction read_action(TokenReader *reader)
{
    if (reader_accept(reader, "cascade"))
        return AST_ACTION_CASCADE;
    if (reader_accept(reader, "restrict"))
        return AST_ACTION_RESTRICT;
    if (reader_accept(reader, "set null"))
        return AST_ACTION_SET_NULL;
    if (reader_accept(reader, "set default"))
        return AST_ACTION_SET_DEFAULT;
    reader_expect(reader, "no action");
    return AST_ACTION_NONE;
}

static void read_references(TokenReader *reader, AstConstraint *constraint)
{
    constraint->kind = AST_CONSTRAINT_REFERENCES;
    reader_expect(reader, "references");
    constraint->parent = read_object_name(reader);
    if (reader_sees(reader, "("))
        constraint->parent_columns = read_names_in_parentheses(reader);
    reader_accept(reader, "match simple");
    while (reader_accept(reader, "on")) {
        if (reader_accept(reader, "delete")) {
            constraint->on_delete = read_action(reader);
        } else {
            reader_expect(reader, "update");
            constraint->on_update = read_action(reader);
        }
    }
}

/* These say what holds for every constraint. */
static void accept_usual_states(TokenReader *reader)
{
    reader_accept(reader, "not deferrable");
    reader_accept(reader, "initially immediate");
    reader_accept(reader, "enable");
    reader_accept(reader, "validate");
}

/* `column` is NULL for a table's constraint. */
static AstConstraint read_constraint(TokenReader *reader, AstName name, const AstName *column)
{
    AstConstraint constraint = {.position = reader_peek(reader)->position, .name = name};
    if (column != NULL)
        LIST_APPEND(reader->parser->arena, &constraint.columns, *column);
    const bool is_primary = reader_accept(reader, "primary key");
    if (is_primary || reader_accept(reader, "unique")) {
        constraint.kind = is_primary ? AST_CONSTRAINT_PRIMARY_KEY : AST_CONSTRAINT_UNIQUE;
        if (column == NULL)
            constraint.columns = read_names_in_parentheses(reader);
        reader_accept(reader, "using index"); /* every key has one */
    } else if (reader_accept(reader, "check (")) {
        constraint.kind = AST_CONSTRAINT_CHECK;
        constraint.condition = read_expr(reader);
        reader_expect(reader, ")");
    } else {
        if (column == NULL) {
            reader_expect(reader, "foreign key");
            constraint.columns = read_names_in_parentheses(reader);
        }
        read_references(reader, &constraint);
    }
    return constraint;
}

static AstName accept_constraint_name(TokenReader *reader)
{
    return reader_accept(reader, "constraint") ? read_name(reader) : (AstName){0};
}

void read_column_clauses(TokenReader *reader, AstColumnDefinition *column,
                         AstConstraintList *constraints)
{
    while (reader_sees(reader, "check|constraint|default|not|null|primary|references|unique")) {
        const AstName name = accept_constraint_name(reader);
        if (reader_accept(reader, "not null"))
            column->is_required = true;
        else if (reader_accept(reader, "null"))
            column->is_nullable = true;
        else if (column->default_value.expr == NULL && reader_accept(reader, "default"))
            column->default_value = read_default(reader);
        else
            LIST_APPEND(reader->parser->arena, constraints,
                        read_constraint(reader, name, &column->name));
        accept_usual_states(reader);
    }
    if (column->is_required && column->is_nullable)
        parser_fail(reader->parser, column->name.position, SQLSTATE_SYNTAX_ERROR,
                    "column \"%s\" is declared both NULL and NOT NULL", column->name.text);
}

static bool sees_table_constraint(const TokenReader *reader)
{
    return reader_sees(reader, "check|constraint|foreign|primary|unique");
}

void read_table_element(TokenReader *reader, AstColumnDefinitionList *columns,
                        AstConstraintList *constraints)
{
    Arena *arena = reader->parser->arena;
    if (sees_table_constraint(reader)) {
        const AstName name = accept_constraint_name(reader);
        LIST_APPEND(arena, constraints, read_constraint(reader, name, NULL));
        accept_usual_states(reader);
        return;
    }
    AstColumnDefinition column = {.name = read_name(reader)};
    column.type = read_type(reader);
    read_column_clauses(reader, &column, constraints);
    LIST_APPEND(arena, columns, column);
}
