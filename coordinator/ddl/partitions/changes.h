/* changes.h: what a partition operation of ALTER TABLE does to the scheme, and to whose rows. */
#pragma once
#include "coordinator/bind/binding.h"

typedef enum { ROWS_MOVE, ROWS_GO, ROWS_EXCHANGE } RowFate;

typedef struct PartitionChange {
    const PartitionScheme *scheme; /* afterwards; NULL for a table that has none */
    TagList tags;                  /* the partitions whose rows it acts on; 0 is such a table's */
    RowFate fate;
} PartitionChange;

/* MOVE, and the operations on partitions. */
bool is_partition_alteration(AstAlterationKind kind);
/* `attributes` are those of the statement. */
MUST_CHECK Status bind_partition_change(Binder *binder, const Table *table,
                                        const AstAlteration *tree, const AstAttributes *attributes,
                                        PartitionChange *out);
