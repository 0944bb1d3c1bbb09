#include "storage/extents/summary.h"

#include "common/memory.h"
#include "proto/stored_codec.h"

#include <stdlib.h>

Summary summary_create(size_t column_count)
{
    return (Summary){.column_count = column_count,
                     .facts = memory_allocate_zeroed(column_count * sizeof(ColumnFacts)),
                     .sketches = memory_allocate_zeroed(column_count * sizeof(Sketch))};
}

static void describe_constant(Summary *summary, size_t column, TypeClass class, Value value,
                              uint64_t row_count)
{
    if (row_count == 0)
        return;
    summary->facts[column] = column_facts_of_value(class, value, row_count);
    if (!value.is_null)
        sketch_add(&summary->sketches[column], UINT64_MAX);
}

static Sample rearrange_sample(const Sample *sample, const uint32_t *sources, size_t column_count,
                               Text defaults)
{
    Sample rearranged = {0};
    Arena scratch = {0};
    Text rows = sample_rows(sample);
    for (SampleRow row; sample_take_row(&rows, &row);) {
        row.values = packed_row_rearrange(&scratch, row.values, sources, column_count, defaults);
        sample_append(&rearranged, row);
    }
    arena_destroy(&scratch);
    return rearranged;
}

Summary summary_copy(const Summary *source, const TableColumnList *columns, const uint32_t *sources,
                     Text defaults, uint64_t row_count)
{
    Summary copy = summary_create(columns->count);
    Text next_default = defaults;
    for (size_t column = 0; column < columns->count; column++) {
        const TypeClass class = type_class(columns->items[column].type);
        const Value value = packed_row_next(&next_default, class);
        const size_t place = sources != NULL ? sources[column] : column;
        if (place == NO_SOURCE) {
            describe_constant(&copy, column, class, value, row_count);
        } else {
            copy.facts[column] = source->facts[place];
            copy.sketches[column] = source->sketches[place];
        }
    }
    copy.sample = sources != NULL
                      ? rearrange_sample(&source->sample, sources, columns->count, defaults)
                      : sample_share(&source->sample);
    return copy;
}

void summary_destroy(Summary *summary)
{
    memory_free(summary->facts, summary->column_count * sizeof(ColumnFacts));
    memory_free(summary->sketches, summary->column_count * sizeof(Sketch));
    sample_destroy(&summary->sample);
}

void summary_append_facts(Summary *summary, const ColumnFacts *facts)
{
    for (size_t column = 0; column < summary->column_count; column++)
        column_facts_append(&summary->facts[column], &facts[column]);
}

Text summary_pack(Arena *arena, const Summary *summary)
{
    Stored__Summary stored = STORED__SUMMARY__INIT;
    stored.facts = protobuf_bytes(
        (Text){(const char *)summary->facts, summary->column_count * sizeof(ColumnFacts)});
    stored.n_sketches = summary->column_count;
    stored.sketches = ARENA_ARRAY(arena, ProtobufCBinaryData, summary->column_count);
    for (size_t column = 0; column < summary->column_count; column++)
        stored.sketches[column] = protobuf_bytes(sketch_pack(arena, &summary->sketches[column]));
    stored.has_sample = true;
    stored.sample = protobuf_bytes(sample_rows(&summary->sample));
    return protobuf_pack_text(arena, &stored.base);
}

static int compare_priorities(const void *left_item, const void *right_item)
{
    const double left = (*(Stored__SampleRow *const *)left_item)->priority;
    const double right = (*(Stored__SampleRow *const *)right_item)->priority;
    return (left > right) - (left < right);
}

/* The sample as format versions up to 4 hold it. */
static void merge_unordered_rows(Sample *sample, Stored__SampleRow **rows, size_t count)
{
    if (count == 0)
        return;
    qsort(rows, count, sizeof(Stored__SampleRow *), compare_priorities);
    Sample ordered = {0};
    for (size_t index = 0; index < count; index++)
        sample_append(&ordered,
                      (SampleRow){rows[index]->priority, protobuf_text(rows[index]->values)});
    sample_merge(sample, sample_rows(&ordered));
    sample_destroy(&ordered);
}

static void merge_stored(Summary *summary, const Stored__Summary *stored, const TextList *sample,
                         MergeKind kind)
{
    const ColumnFacts *facts = (const ColumnFacts *)stored->facts.data;
    if (kind == MERGE_MEASURED) {
        memset(summary->sketches, 0, summary->column_count * sizeof(Sketch));
        sample_destroy(&summary->sample);
    }
    for (size_t column = 0; column < summary->column_count; column++) {
        sketch_merge_packed(&summary->sketches[column], protobuf_text(stored->sketches[column]));
        if (kind == MERGE_APPENDED)
            column_facts_append(&summary->facts[column], &facts[column]);
        else if (kind != MERGE_MEASURED)
            column_facts_overlay(&summary->facts[column], &facts[column], kind == MERGE_MOVED);
    }
    if (kind == MERGE_APPENDED || kind == MERGE_MEASURED) {
        FOR_EACH (rows, sample)
            sample_merge(&summary->sample, *rows);
        merge_unordered_rows(&summary->sample, stored->unordered_sample,
                             stored->n_unordered_sample);
    }
}

bool summary_merge(Summary *summary, Text packed, MergeKind kind)
{
    if (packed.length == 0)
        return true;
    Arena scratch = {0};
    TextList sample = {0};
    const Stored__Summary *stored =
        protobuf_unpack_without(&scratch, &stored__summary__descriptor, packed, "sample", &sample);
    const bool fits = stored != NULL && stored->n_sketches == summary->column_count &&
                      stored->facts.len == summary->column_count * sizeof(ColumnFacts);
    if (fits)
        merge_stored(summary, stored, &sample, kind);
    arena_destroy(&scratch);
    return fits;
}
