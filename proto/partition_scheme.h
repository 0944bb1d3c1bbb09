/* partition_scheme.h: how a table's rows are divided into partitions.
 *
 * A partition has two integers. Its *tag* is on its extents and loose rows, and lasts as long as
 * it does. Its *number* is its place in the scheme, so it is the same in tables that are
 * partitioned alike. Interval partitions are not declared: both follow from the key's value, and
 * one exists while it has extents. */
#pragma once
#include "common/list.h"
#include "common/types/type.h"

typedef enum { PARTITION_BY_RANGE, PARTITION_BY_HASH, PARTITION_BY_LIST } PartitionMethod;

enum { MOST_PARTITION_KEYS = 16, MOST_DECLARED_PARTITIONS = 65535 };
#define NO_PARTITION UINT32_MAX
#define FIRST_INTERVAL_TAG (UINT32_C(1) << 31)
#define MOST_INTERVALS (UINT32_C(1) << 30)

typedef LIST(Value) PartitionValues;
typedef LIST(uint32_t) TagList;

typedef struct PartitionKey {
    uint32_t ordinal; /* among the table's columns */
    Type type;
} PartitionKey;

typedef struct Partition {
    const char *name;
    const char *tablespace; /* NULL for the table's */
    uint32_t tag;           /* never 0 */
    /* Range: the bound that its keys are below, where NULL stands for MAXVALUE.
     * List: its values, or none for DEFAULT. */
    PartitionValues values;
} Partition;
typedef LIST(Partition) PartitionList;

/* Interval n holds the keys from origin + n * width on, once they are past the declared bounds. */
typedef struct PartitionInterval {
    Int128 origin;
    Int128 width; /* 0 without INTERVAL; in months, or as the key is held */
    bool is_in_months;
} PartitionInterval;

typedef struct PartitionScheme {
    PartitionMethod method;
    LIST(PartitionKey) keys;
    PartitionList partitions; /* at least one; ranges rise */
    PartitionInterval interval;
} PartitionScheme;

static inline uint32_t partition_tag(const PartitionScheme *scheme, uint32_t number)
{
    const uint32_t declared = (uint32_t)scheme->partitions.count;
    return number < declared ? scheme->partitions.items[number].tag
                             : FIRST_INTERVAL_TAG + (number - declared);
}

/* "RANGE", "HASH" or "LIST". */
RETURNS_NONNULL const char *partition_method_name(PartitionMethod method);
/* Whether the column is a key. A NULL scheme has none. */
bool partition_scheme_has_key(const PartitionScheme *scheme, uint32_t ordinal);
/* Whether equal keys get the same partition number in both. */
bool partition_schemes_are_alike(const PartitionScheme *first, const PartitionScheme *second);

/* A NULL scheme is no bytes, and the other way round. */
Text partition_scheme_pack(Arena *arena, const PartitionScheme *scheme);
/* The result refers to nothing outside the arena. */
PartitionScheme *partition_scheme_unpack(Arena *arena, Text bytes);
