/* attributes.h: how and where a table or an index is stored, and its partitions. */
#pragma once
#include "coordinator/sql/ddl/phrases.h"

/* One attribute of the statement's object, if one follows. */
bool accept_attribute(TokenReader *reader);
/* Any number of them. Returns whether there was one. */
bool accept_attributes(TokenReader *reader);
/* What follows STORAGE. */
AstStorage read_storage(TokenReader *reader);

/* In parentheses. */
void read_partition_values(TokenReader *reader, AstBoundKind bound, AstPartition *partition);
/* From the word PARTITION on. */
AstPartition read_partition(TokenReader *reader);
AstPartitionList read_partitions(TokenReader *reader);
/* The statement's PARTITION BY clause, if it follows. */
bool accept_partitioning(TokenReader *reader);
