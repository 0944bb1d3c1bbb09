/* qualified_names.h: the grammar's actions for names that follow a schema's. Whether the schema
 * exists is for the binder to say. */
#pragma once
#include "coordinator/sql/parse_state.h"

#define SYSTEM_SCHEMA "pg_catalog"

/* Whether it holds only what is built in. */
bool is_system_schema(const char *name);
/* A stored name, or what the system calls its own: "information_schema.tables", but "pg_class". */
AstName qualified_name(Parser *parser, AstName schema, AstName name);
AstName column_qualifier(Parser *parser, AstName schema, AstName table);
/* For an object that the statement makes or changes. */
AstName writable_name(Parser *parser, AstName table);
/* The alias, or if there is none, the table's name without its schema's. */
AstAlias default_alias(AstName table, AstAlias alias);
/* Fails the parse unless the collation compares by bytes, as all text does. */
void check_collation(Parser *parser, AstName collation);
