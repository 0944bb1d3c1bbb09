/* definition.h: a table's definition, to and from stored.proto. */
#pragma once
#include "storage/table.h"

Text definition_pack(Arena *arena, const TableDefinition *definition);
/* False if the bytes are no definition. *out does not refer to them. */
bool definition_unpack(Arena *arena, Text bytes, TableDefinition *out);
/* A deep copy, to be changed. */
TableDefinition definition_copy(Arena *arena, const TableDefinition *definition);

/* NULL if it has none of that name. */
const IndexDefinition *definition_find_index(const TableDefinition *definition, const char *name);
ConstraintDefinition *definition_find_constraint(const TableDefinition *definition,
                                                 const char *name);
ConstraintDefinition *definition_primary_key(const TableDefinition *definition);
/* The first unique index on just these columns, in any order, or NULL. */
const IndexDefinition *definition_find_key(const TableDefinition *definition,
                                           const OrdinalList *columns);
/* These two change the lists in place. A key takes its index with it. */
void definition_drop_index(TableDefinition *definition, const char *name);
void definition_drop_constraint(TableDefinition *definition, const char *name);

/* The columns of an index's segment. */
TableColumnList definition_index_columns(Arena *arena, const TableDefinition *definition,
                                         const IndexDefinition *index);
