#include "coordinator/ddl/partitions/schemes.h"

#include "common/text_set.h"
#include "coordinator/ddl/partitions/values.h"
#include "partitioning/partitions/listing.h"
#include "partitioning/partitions/router.h"

#include <stdlib.h>

#define refuse_scheme(binder, position, ...) \
    bind_error(binder, position, INVALID_OBJECT_DEFINITION, __VA_ARGS__)

uint32_t scheme_unused_tag(const PartitionScheme *scheme)
{
    uint32_t last = 0;
    FOR_EACH (partition, &scheme->partitions)
        if (partition->tag < FIRST_INTERVAL_TAG)
            last = MAX(last, partition->tag);
    return last + 1;
}

static Status check_bound_kind(Binder *binder, const PartitionScheme *scheme,
                               const AstPartition *tree)
{
    static const struct {
        AstBoundKind bound;
        const char *clause;
    } forms[] = {[PARTITION_BY_RANGE] = {AST_BOUND_LESS_THAN, "VALUES LESS THAN (...)"},
                 [PARTITION_BY_HASH] = {AST_BOUND_NONE, "no VALUES"},
                 [PARTITION_BY_LIST] = {AST_BOUND_LIST, "VALUES (...)"}};
    if (tree->bound == forms[scheme->method].bound)
        return STATUS_OK;
    return refuse_scheme(binder, tree->position, "a %s partition takes %s",
                         partition_method_name(scheme->method), forms[scheme->method].clause);
}

Status bind_partition(Binder *binder, const PartitionScheme *scheme, const AstPartition *tree,
                      uint32_t tag, Partition *out)
{
    *out = (Partition){
        .name = tree->name.text, .tablespace = tree->attributes.tablespace.text, .tag = tag};
    if (out->name == NULL)
        out->name = arena_format(binder->arena, "sys_p%u", tag);
    if (tree->attributes.storage.position != 0 || tree->attributes.logging == AST_NOLOGGING)
        return bind_refuse(binder, tree->position, "STORAGE or NOLOGGING for one partition");
    if (is_interval_partition_name(out->name) && scheme->interval.width != 0 &&
        tag < FIRST_INTERVAL_TAG)
        return refuse_scheme(binder, tree->position,
                             "the name \"%s\" is kept for an interval partition", out->name);
    if (tree->bound == AST_BOUND_NONE)
        return STATUS_OK;
    TRY(check_bound_kind(binder, scheme, tree));
    return bind_partition_values(binder, scheme, tree, &out->values);
}

Status bind_whole_partition(Binder *binder, const PartitionScheme *scheme, const AstPartition *tree,
                            uint32_t tag, Partition *out)
{
    TRY(check_bound_kind(binder, scheme, tree));
    return bind_partition(binder, scheme, tree, tag, out);
}

static Status check_names(Binder *binder, const PartitionList *partitions, int32_t position)
{
    TextSet names = {0};
    size_t count = 0;
    while (count < partitions->count &&
           text_set_add(&names, text_of(partitions->items[count].name)) == count)
        count++;
    text_set_destroy(&names);
    if (count == partitions->count)
        return STATUS_OK;
    return bind_error(binder, position, DUPLICATE_OBJECT, "there are two partitions named \"%s\"",
                      partitions->items[count].name);
}

/* What follows a MAXVALUE says nothing. */
static bool bound_rises(const PartitionScheme *scheme, const Value *lower, const Value *upper)
{
    for (size_t key = 0; key < scheme->keys.count && !lower[key].is_null; key++) {
        const int order =
            value_compare(type_class(scheme->keys.items[key].type), lower[key], upper[key]);
        if (order != 0)
            return order < 0;
    }
    return false;
}

static Status check_ranges(Binder *binder, const PartitionScheme *scheme, int32_t position)
{
    const Partition *partitions = scheme->partitions.items;
    for (size_t next = 1; next < scheme->partitions.count; next++)
        if (!bound_rises(scheme, partitions[next - 1].values.items, partitions[next].values.items))
            return refuse_scheme(binder, position,
                                 "the bound of partition \"%s\" is not above that of \"%s\"",
                                 partitions[next].name, partitions[next - 1].name);
    return STATUS_OK;
}

static int compare_values(const void *left, const void *right, void *class)
{
    return value_compare(*(TypeClass *)class, *(const Value *)left, *(const Value *)right);
}

static Status check_lists(Binder *binder, const PartitionScheme *scheme, int32_t position)
{
    PartitionValues all = {0};
    size_t default_count = 0;
    FOR_EACH (partition, &scheme->partitions) {
        LIST_EXTEND(binder->arena, &all, &partition->values);
        default_count += partition->values.count == 0;
    }
    if (default_count > 1)
        return refuse_scheme(binder, position, "only one partition can be the DEFAULT");
    TypeClass class = type_class(scheme->keys.items[0].type);
    if (all.count > 0)
        qsort_r(all.items, all.count, sizeof(Value), compare_values, &class);
    for (size_t index = 1; index < all.count; index++)
        if (value_compare(class, all.items[index - 1], all.items[index]) == 0)
            return refuse_scheme(binder, position, "the value %s is listed twice",
                                 partition_keys_text(binder->arena, scheme, &all.items[index]));
    return STATUS_OK;
}

static Status limit_partitions(Binder *binder, uint64_t count, int32_t position)
{
    if (count <= MOST_DECLARED_PARTITIONS)
        return STATUS_OK;
    return bind_error(binder, position, PROGRAM_LIMIT_EXCEEDED,
                      "a table can declare at most %d partitions", MOST_DECLARED_PARTITIONS);
}

Status check_partition_scheme(Binder *binder, const PartitionScheme *scheme, int32_t position)
{
    TRY(limit_partitions(binder, scheme->partitions.count, position));
    TRY(check_names(binder, &scheme->partitions, position));
    if (scheme->method == PARTITION_BY_RANGE)
        return check_ranges(binder, scheme, position);
    return scheme->method == PARTITION_BY_LIST ? check_lists(binder, scheme, position) : STATUS_OK;
}

static Status add_key(Binder *binder, const TableColumnList *columns, const AstName *name,
                      PartitionScheme *scheme)
{
    uint32_t ordinal = 0;
    while (ordinal < columns->count && strcmp(columns->items[ordinal].name, name->text) != 0)
        ordinal++;
    if (ordinal == columns->count)
        return bind_error(binder, name->position, UNDEFINED_COLUMN,
                          "the table has no column \"%s\" to be partitioned by", name->text);
    if (partition_scheme_has_key(scheme, ordinal))
        return bind_error(binder, name->position, DUPLICATE_COLUMN,
                          "column \"%s\" is named more than once", name->text);
    if (scheme->keys.count == MOST_PARTITION_KEYS)
        return bind_error(binder, name->position, PROGRAM_LIMIT_EXCEEDED,
                          "a partition key can have at most %d columns", MOST_PARTITION_KEYS);
    if (columns->items[ordinal].type.id == TYPE_INTERVAL)
        return bind_refuse(binder, name->position, "a partition key of type INTERVAL");
    if (scheme->keys.count == 1 && scheme->method == PARTITION_BY_LIST)
        return bind_refuse(binder, name->position, "LIST partitioning by several columns");
    LIST_APPEND(binder->arena, &scheme->keys,
                (PartitionKey){ordinal, columns->items[ordinal].type});
    return STATUS_OK;
}

static Status add_partitions(Binder *binder, const AstPartitioning *tree, PartitionScheme *scheme)
{
    const uint64_t count = MAX(tree->count, tree->partitions.count);
    TRY(limit_partitions(binder, count, tree->position));
    if (tree->tablespaces.count > 0 && scheme->method != PARTITION_BY_HASH)
        return bind_refuse(binder, tree->position, "STORE IN for other than HASH partitions");
    const AstPartition unnamed = {.position = tree->position};
    for (uint32_t index = 0; index < count; index++) {
        Partition partition;
        TRY(bind_whole_partition(binder, scheme,
                                 tree->count > 0 ? &unnamed : &tree->partitions.items[index],
                                 index + 1, &partition));
        if (partition.tablespace == NULL && tree->tablespaces.count > 0)
            partition.tablespace = tree->tablespaces.items[index % tree->tablespaces.count].text;
        LIST_APPEND(binder->arena, &scheme->partitions, partition);
    }
    return STATUS_OK;
}

Status bind_partition_scheme(Binder *binder, const AstPartitioning *tree,
                             TableDefinition *definition)
{
    static const PartitionMethod methods[] = {[AST_PARTITION_RANGE] = PARTITION_BY_RANGE,
                                              [AST_PARTITION_HASH] = PARTITION_BY_HASH,
                                              [AST_PARTITION_LIST] = PARTITION_BY_LIST};
    if (tree->method == AST_PARTITION_NONE)
        return STATUS_OK;
    PartitionScheme *scheme = ARENA_NEW(binder->arena, PartitionScheme);
    scheme->method = methods[tree->method];
    FOR_EACH (name, &tree->columns)
        TRY(add_key(binder, &definition->columns, name, scheme));
    if (tree->interval != NULL)
        TRY(bind_interval_width(binder, tree->interval, scheme));
    TRY(add_partitions(binder, tree, scheme));
    if (tree->interval != NULL)
        TRY(choose_interval_origin(binder, tree->position, scheme));
    definition->partitioning = scheme;
    return check_partition_scheme(binder, scheme, tree->position);
}

Status bind_partition_name(Binder *binder, const Table *table, const AstName *name, Partition *out)
{
    const PartitionScheme *scheme = table->definition->partitioning;
    if (scheme == NULL)
        return bind_error(binder, name->position, WRONG_OBJECT_TYPE,
                          "table \"%s\" is not partitioned", table->name);
    const PartitionList partitions = partitions_list(binder->arena, scheme, &table->extents);
    const Partition *found = partitions_find(&partitions, name->text);
    if (found == NULL)
        return bind_error(binder, name->position, UNDEFINED_OBJECT,
                          "table \"%s\" has no partition \"%s\"", table->name, name->text);
    *out = *found;
    return STATUS_OK;
}

Status restrict_to_partition(Binder *binder, const AstName *name, PlanNode *node)
{
    if (node->kind != PLAN_SCAN)
        return bind_error(binder, name->position, WRONG_OBJECT_TYPE, "only a table has partitions");
    ScanNode *scan = &node->scan;
    Partition partition;
    TRY(bind_partition_name(binder, scan->table, name, &partition));
    LIST_APPEND(binder->arena, &scan->partitions.named_tags, partition.tag);
    scan->extents = partition_extents(binder->arena, &scan->extents, &scan->partitions.named_tags);
    scan->table = table_restrict_to_extents(binder->arena, scan->table, scan->extents);
    return STATUS_OK;
}

Status restrict_load_to_partition(Binder *binder, const Table *table, const AstName *name,
                                  LoadNode *load)
{
    Partition partition = {0};
    if (name->text != NULL)
        TRY(bind_partition_name(binder, table, name, &partition));
    load->only_partition = partition.tag;
    return STATUS_OK;
}
