/* schemes.h: binds PARTITION BY, and the partitions that ALTER TABLE defines. */
#pragma once
#include "coordinator/bind/binding.h"

/* For a definition that has its columns. The clause may be absent. */
MUST_CHECK Status bind_partition_scheme(Binder *binder, const AstPartitioning *tree,
                                        TableDefinition *definition);

/* A tag that no partition of the scheme has. Hash partitions are thus tagged in order. */
uint32_t scheme_unused_tag(const PartitionScheme *scheme);
/* With the name, tablespace and values that the tree gives, if it does. */
MUST_CHECK Status bind_partition(Binder *binder, const PartitionScheme *scheme,
                                 const AstPartition *tree, uint32_t tag, Partition *out);
/* The same, for one that must have the kind of VALUES that its scheme needs. */
MUST_CHECK Status bind_whole_partition(Binder *binder, const PartitionScheme *scheme,
                                       const AstPartition *tree, uint32_t tag, Partition *out);
/* Names differ, ranges rise, and no value is listed twice. */
MUST_CHECK Status check_partition_scheme(Binder *binder, const PartitionScheme *scheme,
                                         int32_t position);

/* One of the table's present partitions. */
MUST_CHECK Status bind_partition_name(Binder *binder, const Table *table, const AstName *name,
                                      Partition *out);
/* For `t PARTITION (name)`, where `node` gives the rows of t. */
MUST_CHECK Status restrict_to_partition(Binder *binder, const AstName *name, PlanNode *node);
/* For INSERT INTO `table` PARTITION (name). The name may be absent. */
MUST_CHECK Status restrict_load_to_partition(Binder *binder, const Table *table,
                                             const AstName *name, LoadNode *load);
