/* values.h: binds the constants of a partition scheme. */
#pragma once
#include "coordinator/bind/binding.h"

/* A range's bound or a list's values, as Partition has them. */
MUST_CHECK Status bind_partition_values(Binder *binder, const PartitionScheme *scheme,
                                        const AstPartition *tree, PartitionValues *out);

/* For a scheme that has its keys. */
MUST_CHECK Status bind_interval_width(Binder *binder, const AstExpr *tree, PartitionScheme *scheme);
/* For one that has its partitions too. */
MUST_CHECK Status choose_interval_origin(Binder *binder, int32_t position, PartitionScheme *scheme);
