/* A scheme is stored and sent as one packed row. */
#include "proto/partition_scheme.h"

#include "common/vectors/packed_row.h"

const char *partition_method_name(PartitionMethod method)
{
    static const char *const names[] = {
        [PARTITION_BY_RANGE] = "RANGE", [PARTITION_BY_HASH] = "HASH", [PARTITION_BY_LIST] = "LIST"};
    return names[method];
}

bool partition_scheme_has_key(const PartitionScheme *scheme, uint32_t ordinal)
{
    for (size_t key = 0; scheme != NULL && key < scheme->keys.count; key++)
        if (scheme->keys.items[key].ordinal == ordinal)
            return true;
    return false;
}

/* Of value `index` of a partition: a bound has one per key, and a list has a single key. */
static TypeClass class_of_value(const PartitionScheme *scheme, size_t index)
{
    return type_class(scheme->keys.items[scheme->method == PARTITION_BY_LIST ? 0 : index].type);
}

static bool have_same_values(const PartitionScheme *scheme, const PartitionValues *first,
                             const PartitionValues *second)
{
    bool are_same = first->count == second->count;
    for (size_t index = 0; are_same && index < first->count; index++)
        are_same = value_compare(class_of_value(scheme, index), first->items[index],
                                 second->items[index]) == 0;
    return are_same;
}

bool partition_schemes_are_alike(const PartitionScheme *first, const PartitionScheme *second)
{
    bool are_alike = first->method == second->method && first->keys.count == second->keys.count &&
                     first->partitions.count == second->partitions.count &&
                     first->interval.origin == second->interval.origin &&
                     first->interval.width == second->interval.width &&
                     first->interval.is_in_months == second->interval.is_in_months;
    for (size_t key = 0; are_alike && key < first->keys.count; key++) {
        const Type one = first->keys.items[key].type;
        const Type other = second->keys.items[key].type;
        are_alike = type_class(one) == type_class(other) && one.scale == other.scale;
    }
    for (size_t index = 0; are_alike && index < first->partitions.count; index++)
        are_alike = have_same_values(first, &first->partitions.items[index].values,
                                     &second->partitions.items[index].values);
    return are_alike;
}

static void put_number(Buffer *row, Int128 number)
{
    packed_row_append(row, CLASS_EXACT, (Value){.exact = number});
}

static void put_name(Buffer *row, const char *name)
{
    packed_row_append(row, CLASS_TEXT,
                      name != NULL ? (Value){.text = text_of(name)} : (Value){.is_null = true});
}

Text partition_scheme_pack(Arena *arena, const PartitionScheme *scheme)
{
    if (scheme == NULL)
        return text_of("");
    Buffer row = {0};
    put_number(&row, scheme->method);
    put_number(&row, scheme->interval.origin);
    put_number(&row, scheme->interval.width);
    put_number(&row, scheme->interval.is_in_months);
    put_number(&row, scheme->keys.count);
    FOR_EACH (key, &scheme->keys) {
        put_number(&row, key->ordinal);
        put_number(&row, key->type.id);
        put_number(&row, key->type.precision);
        put_number(&row, key->type.scale);
        put_number(&row, key->type.trims_zeros);
        put_number(&row, key->type.max_length);
    }
    put_number(&row, scheme->partitions.count);
    FOR_EACH (partition, &scheme->partitions) {
        put_name(&row, partition->name);
        put_name(&row, partition->tablespace);
        put_number(&row, partition->tag);
        put_number(&row, partition->values.count);
        for (size_t index = 0; index < partition->values.count; index++)
            packed_row_append(&row, class_of_value(scheme, index), partition->values.items[index]);
    }
    const Text bytes = {arena_copy(arena, row.bytes, row.length), row.length};
    buffer_destroy(&row);
    return bytes;
}

static Int128 take_number(Text *row)
{
    return packed_row_next(row, CLASS_EXACT).exact;
}

static const char *take_name(Arena *arena, Text *row)
{
    const Value name = packed_row_next(row, CLASS_TEXT);
    return name.is_null ? NULL : arena_string(arena, name.text.bytes, name.text.length);
}

static PartitionKey take_key(Text *row)
{
    PartitionKey key = {.ordinal = (uint32_t)take_number(row)};
    key.type.id = (TypeId)take_number(row);
    key.type.precision = (uint8_t)take_number(row);
    key.type.scale = (uint8_t)take_number(row);
    key.type.trims_zeros = take_number(row) != 0;
    key.type.max_length = (uint32_t)take_number(row);
    return key;
}

static Partition take_partition(Arena *arena, const PartitionScheme *scheme, Text *row)
{
    Partition partition = {.name = take_name(arena, row)};
    partition.tablespace = take_name(arena, row);
    partition.tag = (uint32_t)take_number(row);
    const size_t count = (size_t)take_number(row);
    partition.values = (PartitionValues){ARENA_ARRAY(arena, Value, count), count, count};
    for (size_t index = 0; index < count; index++)
        partition.values.items[index] = packed_row_next(row, class_of_value(scheme, index));
    return partition;
}

PartitionScheme *partition_scheme_unpack(Arena *arena, Text bytes)
{
    if (bytes.length == 0)
        return NULL;
    Text row = {arena_copy(arena, bytes.bytes, bytes.length), bytes.length};
    PartitionScheme *scheme = ARENA_NEW(arena, PartitionScheme);
    scheme->method = (PartitionMethod)take_number(&row);
    scheme->interval.origin = take_number(&row);
    scheme->interval.width = take_number(&row);
    scheme->interval.is_in_months = take_number(&row) != 0;
    for (Int128 left = take_number(&row); left > 0; left--)
        LIST_APPEND(arena, &scheme->keys, take_key(&row));
    for (Int128 left = take_number(&row); left > 0; left--)
        LIST_APPEND(arena, &scheme->partitions, take_partition(arena, scheme, &row));
    return scheme;
}
