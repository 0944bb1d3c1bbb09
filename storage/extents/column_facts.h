/* column_facts.h: what is certain about one column over a run of rows, be it a chunk or a table.
 * The struct is stored as it is, so changing it changes the format. */
#pragma once
#include "common/types/type.h"

enum { BOUND_TEXT_BYTES = 31, BOUND_ABSENT = UINT8_MAX };

typedef union Bound {
    struct {
        char bytes[BOUND_TEXT_BYTES];
        uint8_t length; /* BOUND_ABSENT for a longer text */
    } text;
    Int128 exact; /* doubles too, by real_to_ordered */
} Bound;

/* From weakest to strongest. Only exact values without NULLs have an order. */
typedef enum { ORDER_NONE, ORDER_NEVER_FALLS, ORDER_RISES } ValueOrder;

/* Zeroed, it describes no rows. A chunk's bounds are values that it has, and scans rely on that. */
typedef struct ColumnFacts {
    Bound min, max; /* if value_count is not 0 */
    uint64_t value_count, null_count;
    uint64_t cached_bytes;
    uint32_t class; /* TypeClass */
    uint32_t order; /* ValueOrder */
} ColumnFacts;

Bound bound_of_text(Text text);

/* Of `count` rows, at least one, that all have the value. */
ColumnFacts column_facts_of_value(TypeClass class, Value value, uint64_t count);
/* Allows for some of the run's rows now being as `other` describes them. */
void column_facts_overlay(ColumnFacts *facts, const ColumnFacts *other, bool keeps_order);
/* Extends the run by the rows that follow it. */
void column_facts_append(ColumnFacts *facts, const ColumnFacts *next);
/* Text bounds refer to `facts`. */
ValueBounds column_facts_bounds(const ColumnFacts *facts);
