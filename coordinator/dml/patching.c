#include "coordinator/dml/patching.h"

/* Whatever depends on a column's values learns of a change only from a row that is deleted and
 * inserted again. */
static bool has_dependents(const TableDefinition *definition, uint32_t ordinal)
{
    FOR_EACH (index, &definition->indexes)
        if (ordinal_position(&index->columns, ordinal) != SIZE_MAX)
            return true;
    FOR_EACH (constraint, &definition->constraints)
        if (constraint->kind == CONSTRAINT_REFERENCES &&
            ordinal_position(&constraint->columns, ordinal) != SIZE_MAX)
            return true;
    return partition_scheme_has_key(definition->partitioning, ordinal);
}

void change_allow_patches(Transaction *transaction, ChangeNode *change, double estimated_rows)
{
    const Table *table = change->stored.table;
    /* The claim would keep compaction away for nothing. */
    if (!change->updates || estimated_rows < PATCH_LEAST_ROWS / 16.0)
        return;
    FOR_EACH (ordinal, &change->assigned)
        if (has_dependents(table->definition, *ordinal))
            return;
    change->may_patch = transaction_claim(transaction, table->id);
}
