/* columns.h: definitions of columns and constraints. */
#pragma once
#include "coordinator/sql/ddl/phrases.h"

/* Appends a column with the constraints beside it, or a table's constraint. */
void read_table_element(TokenReader *reader, AstColumnDefinitionList *columns,
                        AstConstraintList *constraints);
/* What may follow a column's type. */
void read_column_clauses(TokenReader *reader, AstColumnDefinition *column,
                         AstConstraintList *constraints);
