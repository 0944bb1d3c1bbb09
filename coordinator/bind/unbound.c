#include "coordinator/bind/unbound.h"

#include "coordinator/ddl/alter/statement.h"
#include "coordinator/ddl/partitions/operations.h"

typedef struct Unbound {
    bool is_used;
    const char *feature;
} Unbound;

Status refuse_unbound(Binder *binder, const AstStatement *tree)
{
    const AstStatementKind kind = tree->kind;
    const AstDefinition *ddl = &tree->ddl;
    const Unbound features[] = {
        {kind == AST_STATEMENT_ALTER_TABLE && !is_partition_operation(tree) &&
             !is_table_alteration(tree),
         "this form of ALTER TABLE"},

        {ddl->constraints.count > 0 && tree->query != NULL, "a constraint in CREATE TABLE AS"},

        {ddl->keeps_rows_in_place, "DISABLE ROW MOVEMENT"},
    };
    for (size_t index = 0; index < COUNT_OF(features); index++)
        if (features[index].is_used)
            return bind_refuse(binder, tree->name.position, features[index].feature);
    return STATUS_OK;
}
