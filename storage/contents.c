#include "storage/contents.h"

#include "common/memory.h"

#include <math.h>

Contents contents_create(size_t column_count)
{
    return (Contents){.column_count = column_count,
                      .facts = memory_allocate_zeroed(column_count * sizeof(ColumnFacts)),
                      .sketches = memory_allocate_zeroed(column_count * sizeof(Sketch))};
}

Contents contents_copy(const Contents *source)
{
    Contents copy = contents_create(source->column_count);
    buffer_append(&copy.extents, source->extents.bytes, source->extents.length);
    copy.row_count = source->row_count;
    copy.disk_bytes = source->disk_bytes;
    memcpy(copy.facts, source->facts, source->column_count * sizeof(ColumnFacts));
    memcpy(copy.sketches, source->sketches, source->column_count * sizeof(Sketch));
    for (size_t index = 0; index < sample_row_count(&source->sample); index++) {
        const SampleRow *row = &sample_rows(&source->sample)[index];
        sample_offer(&copy.sample, row->priority, (Text){row->bytes, row->length});
    }
    return copy;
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

void contents_list_files(const Contents *contents, Buffer *ids)
{
    const ExtentList extents = contents_extents(contents);
    FOR_EACH (extent, &extents)
        if (extent->index == 0)
            buffer_append(ids, &extent->file_id, sizeof extent->file_id);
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
