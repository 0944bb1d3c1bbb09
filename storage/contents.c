#include "storage/contents.h"

#include "common/memory.h"

#include <math.h>

Contents contents_create(size_t column_count)
{
    return (Contents){.column_count = column_count,
                      .facts = memory_allocate_zeroed(column_count * sizeof(ColumnFacts)),
                      .sketches = memory_allocate_zeroed(column_count * sizeof(Sketch))};
}

void contents_destroy(Contents *contents)
{
    buffer_destroy(&contents->extents);
    memory_free(contents->facts, contents->column_count * sizeof(ColumnFacts));
    memory_free(contents->sketches, contents->column_count * sizeof(Sketch));
    sample_destroy(&contents->sample);
}

void contents_add_extent(Contents *contents, ExtentRef extent)
{
    buffer_append(&contents->extents, &extent, sizeof extent);
    contents->row_count += extent.row_count;
}

void contents_append_facts(Contents *contents, const ColumnFacts *facts)
{
    for (size_t column = 0; column < contents->column_count; column++)
        column_facts_append(&contents->facts[column], &facts[column]);
}

ExtentList contents_extents(const Contents *contents)
{
    const size_t count = contents->extents.length / sizeof(ExtentRef);
    /* Without spare capacity, a list that somebody appends to moves first. */
    return (ExtentList){(ExtentRef *)contents->extents.bytes, count, count};
}

static double estimate_distinct(const ColumnFacts *facts, const Sketch *sketch)
{
    double most = (double)facts->value_count;
    if (facts->order == ORDER_RISES)
        return most;
    if (facts->class == CLASS_EXACT)
        most = fmin(most, (double)((UInt128)facts->max.exact - (UInt128)facts->min.exact) + 1);
    return fmin(round(sketch_estimate(sketch)), most);
}

ColumnStatistics contents_statistics(const Contents *contents, size_t column)
{
    const ColumnFacts *facts = &contents->facts[column];
    return (ColumnStatistics){
        .bounds = column_facts_bounds(facts),
        .null_count = facts->null_count,
        .distinct_count = estimate_distinct(facts, &contents->sketches[column]),
        .stored_bytes = (double)facts->cached_bytes / (double)MAX(contents->row_count, 1),
        .is_sorted = facts->order >= ORDER_NEVER_FALLS,
        .is_unique = facts->order == ORDER_RISES};
}
