#include "coordinator/sql/ddl/attributes.h"

AstStorage read_storage(TokenReader *reader)
{
    AstStorage storage = {.position = reader_peek(reader)->position};
    reader_expect(reader, "(");
    for (;;) {
        if (reader_accept(reader, "initial"))
            storage.initial_bytes = read_size(reader);
        else if (reader_accept(reader, "next"))
            storage.next_bytes = read_size(reader);
        else if (reader_accept(reader, "minextents"))
            storage.min_extents = read_size(reader);
        else if (reader_accept(reader, "maxextents"))
            storage.max_extents =
                reader_accept(reader, "unlimited") ? UINT64_MAX : read_size(reader);
        else
            break;
    }
    reader_expect(reader, ")");
    return storage;
}

static bool accept_placement(TokenReader *reader, AstAttributes *attributes)
{
    if (reader_accept(reader, "tablespace"))
        attributes->tablespace = read_name(reader);
    else if (reader_accept(reader, "logging"))
        attributes->logging = AST_LOGGING;
    else if (reader_accept(reader, "nologging"))
        attributes->logging = AST_NOLOGGING;
    else if (reader_accept(reader, "storage"))
        attributes->storage = read_storage(reader);
    else
        return false;
    return true;
}

/* What follows PARALLEL. */
static const char *read_degree(TokenReader *reader)
{
    const bool is_enclosed = reader_accept(reader, "( degree") || reader_accept(reader, "(");
    const char *degree = "parallel";
    if (reader_peek(reader)->kind == TOKEN_NUMBER) {
        degree = reader_peek(reader)->value;
        reader_advance(reader);
    } else if (is_enclosed) {
        reader_expect(reader, "default");
    }
    if (is_enclosed)
        reader_expect(reader, ")");
    return degree;
}

bool accept_attribute(TokenReader *reader)
{
    AstStatement *statement = reader->parser->statement;
    if (reader_accept(reader, "noparallel"))
        statement->degree = "noparallel";
    else if (reader_accept(reader, "parallel"))
        statement->degree = read_degree(reader);
    else
        return accept_placement(reader, &statement->ddl.attributes);
    return true;
}

bool accept_attributes(TokenReader *reader)
{
    bool has_any = false;
    while (accept_attribute(reader))
        has_any = true;
    return has_any;
}

void read_partition_values(TokenReader *reader, AstBoundKind bound, AstPartition *partition)
{
    const char *open_end = bound == AST_BOUND_LIST ? "default" : "maxvalue";
    partition->bound = bound;
    reader_expect(reader, "(");
    do
        LIST_APPEND(reader->parser->arena, &partition->values,
                    reader_accept(reader, open_end) ? NULL : read_expr(reader).expr);
    while (reader_accept(reader, ","));
    reader_expect(reader, ")");
}

static void read_partition_bound(TokenReader *reader, AstPartition *partition)
{
    const bool is_range = reader_accept(reader, "less than");
    read_partition_values(reader, is_range ? AST_BOUND_LESS_THAN : AST_BOUND_LIST, partition);
}

AstPartition read_partition(TokenReader *reader)
{
    AstPartition partition = {.position = reader_peek(reader)->position};
    reader_expect(reader, "partition");
    if (!reader_is_at_end(reader) && !reader_sees(reader, "values|tablespace|,|)"))
        partition.name = read_name(reader);
    if (reader_accept(reader, "values"))
        read_partition_bound(reader, &partition);
    while (accept_placement(reader, &partition.attributes))
        continue;
    return partition;
}

AstPartitionList read_partitions(TokenReader *reader)
{
    AstPartitionList partitions = {0};
    reader_expect(reader, "(");
    do
        LIST_APPEND(reader->parser->arena, &partitions, read_partition(reader));
    while (reader_accept(reader, ","));
    reader_expect(reader, ")");
    return partitions;
}

static AstPartitionMethod read_method(TokenReader *reader)
{
    if (reader_accept(reader, "range"))
        return AST_PARTITION_RANGE;
    if (reader_accept(reader, "hash"))
        return AST_PARTITION_HASH;
    reader_expect(reader, "list");
    return AST_PARTITION_LIST;
}

bool accept_partitioning(TokenReader *reader)
{
    AstPartitioning *partitioning = &reader->parser->statement->ddl.partitioning;
    const int32_t position = reader_peek(reader)->position;
    if (partitioning->method != AST_PARTITION_NONE || !reader_accept(reader, "partition by"))
        return false;
    partitioning->position = position;
    partitioning->method = read_method(reader);
    partitioning->columns = read_names_in_parentheses(reader);
    if (partitioning->method == AST_PARTITION_RANGE && reader_accept(reader, "interval (")) {
        partitioning->interval = read_expr(reader).expr;
        reader_expect(reader, ")");
    }
    if (partitioning->method == AST_PARTITION_HASH && reader_accept(reader, "partitions"))
        partitioning->count = read_size(reader);
    if (reader_accept(reader, "store in"))
        partitioning->tablespaces = read_names_in_parentheses(reader);
    if (partitioning->count == 0)
        partitioning->partitions = read_partitions(reader);
    return true;
}
