/* qualified_names.h: the grammar's actions for names that follow a schema's. The schemas are
 * public, pg_catalog and information_schema, and only the last has names of its own. */
#pragma once
#include "coordinator/sql/parse_state.h"

/* Fails the parse unless there is such a schema. */
void check_schema(Parser *parser, AstName schema);
/* The name that the catalog knows: "information_schema.tables", but "pg_class". */
AstName qualified_name(Parser *parser, AstName schema, AstName name);
/* For a table that the statement makes or changes, which only public has. */
AstName writable_name(Parser *parser, AstName table);
/* The alias, or if there is none, the table's name without its schema's. */
AstAlias default_alias(AstName table, AstAlias alias);
/* Fails the parse unless the collation compares by bytes, as all text does. */
void check_collation(Parser *parser, AstName collation);
