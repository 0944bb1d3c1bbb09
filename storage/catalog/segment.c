#include "storage/catalog/segment.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>

static DeletedRows *keep_deleted(const RowSet *ids)
{
    DeletedRows *deleted = memory_allocate(sizeof *deleted);
    *deleted = (DeletedRows){.references = 1, .ids = row_set_keep(ids)};
    return deleted;
}

static Segment *assemble(Contents *contents, DeletedRows *deleted, LooseRows loose)
{
    Segment *segment = memory_allocate(sizeof *segment);
    *segment = (Segment){.references = 1, .contents = contents, .deleted = deleted, .loose = loose};
    return segment;
}

Segment *segment_create(FileRegistry *registry, size_t column_count)
{
    return assemble(contents_create(registry, column_count), keep_deleted(&(RowSet){0}),
                    (LooseRows){0});
}

Segment *segment_retain(Segment *segment)
{
    segment->references++;
    return segment;
}

void segment_release(Segment *segment)
{
    if (atomic_fetch_sub(&segment->references, 1) > 1)
        return;
    contents_release(segment->contents);
    if (atomic_fetch_sub(&segment->deleted->references, 1) == 1) {
        row_set_release(&segment->deleted->ids);
        memory_free(segment->deleted, sizeof *segment->deleted);
    }
    loose_rows_release(&segment->loose);
    memory_free(segment, sizeof *segment);
}

static Contents *changed_contents(Contents *source, const TableColumnList *columns,
                                  const SegmentChange *change)
{
    if (change->removes_all || change->estimates.length > 0 ||
        change->removed.count + change->added.count + change->patched_extents.count > 0)
        return contents_change(source, columns, change);
    source->references++;
    return source;
}

static DeletedRows *changed_deleted(DeletedRows *source, const SegmentChange *change)
{
    if (change->removes_all)
        return keep_deleted(&change->store.deleted);
    if (change->purged.count + change->store.deleted.count == 0) {
        source->references++;
        return source;
    }
    Arena scratch = {0};
    RowSet ids = source->ids;
    if (change->purged.count > 0)
        ids = row_set_difference(&scratch, &ids, &change->purged);
    ids = row_set_union(&scratch, &ids, &change->store.deleted);
    DeletedRows *deleted = keep_deleted(&ids);
    arena_destroy(&scratch);
    return deleted;
}

static LooseRows changed_loose(const LooseRows *source, const TableColumnList *columns,
                               const SegmentChange *change)
{
    if (change->removes_all)
        return loose_rows_append(&(LooseRows){0}, columns, &change->store.loose_rows);
    if (change->removed_loose.count == 0)
        return loose_rows_append(source, columns, &change->store.loose_rows);
    LooseRows rest = loose_rows_remove(source, columns, &change->removed_loose);
    const LooseRows result = loose_rows_append(&rest, columns, &change->store.loose_rows);
    loose_rows_release(&rest);
    return result;
}

Segment *segment_change(const Segment *source, const TableColumnList *columns,
                        const SegmentChange *change)
{
    Contents *contents = changed_contents(source->contents, columns, change);
    if (contents == NULL)
        return NULL;
    Segment *segment = assemble(contents, changed_deleted(source->deleted, change),
                                changed_loose(&source->loose, columns, change));
    if (change->removes_all || segment->loose.count + change->removed_loose.count ==
                                   source->loose.count + change->store.loose_rows.count)
        return segment;
    segment_release(segment);
    return NULL;
}

Segment *segment_reshape(const Segment *source, const Reshaping *reshaping)
{
    source->deleted->references++;
    return assemble(contents_reshape(source->contents, reshaping), source->deleted,
                    loose_rows_reshape(&source->loose, reshaping));
}

static RowStore store_of(const Segment *segment)
{
    return (RowStore){.column_count = segment->contents->summary.column_count,
                      .layouts = segment->contents->layouts,
                      .loose_rows = loose_rows_list(&segment->loose),
                      .deleted = segment->deleted->ids};
}

SegmentChange segment_image(Arena *arena, const Segment *segment, uint32_t index_id)
{
    return (SegmentChange){.index_id = index_id,
                           .added = segment->contents->extents,
                           .store = store_of(segment),
                           .summary = summary_pack(arena, &segment->contents->summary)};
}

static int compare_partitions(const void *left_item, const void *right_item)
{
    const LooseRow *left = left_item;
    const LooseRow *right = right_item;
    if (left->partition != right->partition)
        return left->partition < right->partition ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

/* Brings each partition's rows together, and says whether that changed their order. */
static bool group_loose_rows(Arena *arena, LooseRowList *rows)
{
    bool is_grouped = true;
    for (size_t index = 1; index < rows->count; index++)
        is_grouped &= rows->items[index - 1].partition <= rows->items[index].partition;
    if (is_grouped)
        return false;
    rows->items = arena_copy(arena, rows->items, rows->count * sizeof *rows->items);
    qsort(rows->items, rows->count, sizeof *rows->items, compare_partitions);
    return true;
}

static void append_loose_extents(Arena *arena, const LooseRowList *rows, ExtentList *extents)
{
    for (uint32_t next = 0; next < rows->count;) {
        ExtentRef extent = {.file_id = LOOSE_FILE_ID,
                            .index = next,
                            .least_id = INT64_MAX,
                            .partition = rows->items[next].partition,
                            .number = (uint32_t)extents->count};
        for (; next < rows->count && rows->items[next].partition == extent.partition &&
               extent.row_count < BATCH_MAX_ROWS;
             next++) {
            extent.least_id = MIN(extent.least_id, rows->items[next].id);
            extent.most_id = MAX(extent.most_id, rows->items[next].id);
            extent.row_count++;
        }
        LIST_APPEND(arena, extents, extent);
    }
}

/* Says whether the extents have the rows in another order than they came in. */
static bool describe_loose_rows(Arena *arena, const LooseRows *loose, Table *table)
{
    LooseRowList *rows = &table->store.loose_rows;
    bool is_regrouped = false;
    if (loose->has_several_partitions || loose->count > BATCH_MAX_ROWS) {
        is_regrouped = group_loose_rows(arena, rows);
        append_loose_extents(arena, rows, &table->extents);
    } else if (loose->count > 0) {
        /* Every insert makes a new version, so the usual case must not read the rows. */
        LIST_APPEND(arena, &table->extents,
                    (ExtentRef){.file_id = LOOSE_FILE_ID,
                                .row_count = (uint32_t)loose->count,
                                .least_id = loose->least_id,
                                .most_id = loose->most_id,
                                .partition = rows->items[0].partition,
                                .number = (uint32_t)table->extents.count});
    }
    table->extents.capacity = table->extents.count;
    return is_regrouped;
}

static double count_distinct(Arena *arena, const Vector *vector, size_t count)
{
    const uint64_t *hashes = vectors_hash(arena, vector, 1, count);
    Sketch sketch = {0};
    for (size_t row = 0; row < count; row++)
        sketch_add(&sketch, hashes[row]);
    return round(sketch_estimate(&sketch));
}

/* For a table that is mostly loose, and so small. */
static ContentsEstimates estimate_from_loose(Arena *arena, const Table *table)
{
    TextList rows = {0};
    FOR_EACH (row, &table->store.loose_rows)
        if (rows.count < SAMPLE_ROWS && !row_set_contains(&table->store.deleted, row->id))
            LIST_APPEND(arena, &rows, row->values);
    const ContentsEstimates estimates = {
        ARENA_ARRAY(arena, double, table->columns.count),
        sample_batch_of_rows(arena, rows.items, rows.count, &table->columns)};
    for (size_t column = 0; column < table->columns.count; column++)
        estimates.distinct_counts[column] =
            rows.count == 0 ? 0
                            : count_distinct(arena, &estimates.sample.columns[column], rows.count);
    return estimates;
}

static ColumnStatistics statistics_of(const ColumnFacts *facts, double distinct_count,
                                      uint64_t row_count)
{
    double most = (double)MIN(facts->value_count, row_count);
    if (facts->class == CLASS_EXACT)
        most = fmin(most, (double)((UInt128)facts->max.exact - (UInt128)facts->min.exact) + 1);
    return (ColumnStatistics){
        .bounds = column_facts_bounds(facts),
        .null_count = MIN(facts->null_count, row_count),
        .distinct_count = facts->order == ORDER_RISES ? most : fmin(distinct_count, most),
        .stored_bytes =
            (double)facts->cached_bytes / (double)MAX(facts->value_count + facts->null_count, 1),
        .is_sorted = facts->order >= ORDER_NEVER_FALLS,
        .is_unique = facts->order == ORDER_RISES};
}

void segment_describe(const Segment *segment, Arena *arena, Table *table)
{
    Contents *contents = segment->contents;
    table->store = store_of(segment);
    table->extents = contents->extents;
    const bool is_regrouped = describe_loose_rows(arena, &segment->loose, table);
    table->row_count = contents->row_count + segment->loose.count - table->store.deleted.count;
    table->disk_bytes = contents->disk_bytes;
    table->summary = &contents->summary;

    const ContentsEstimates estimates = segment->loose.count > contents->row_count
                                            ? estimate_from_loose(arena, table)
                                            : contents_estimates(contents, &table->columns);
    table->sample = estimates.sample;
    ColumnFacts *facts =
        arena_copy(arena, contents->summary.facts, table->columns.count * sizeof *facts);
    for (size_t column = 0; column < table->columns.count; column++) {
        if (segment->loose.count > 0)
            column_facts_append(&facts[column], &segment->loose.facts[column]);
        ColumnStatistics *statistics = &table->columns.items[column].statistics;
        *statistics =
            statistics_of(&facts[column], estimates.distinct_counts[column], table->row_count);
        statistics->is_sorted &= !is_regrouped;
    }
}
