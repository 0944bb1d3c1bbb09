#include "coordinator/optimize/statistics/file_statistics.h"

#include "common/expressions/walk.h"
#include "common/hash.h"
#include "common/types/type_rules.h"
#include "common/types/utf8.h"
#include "partitioning/affinity.h"
#include "storage/extents/sample.h"
#include "storage/files/memo.h"
#include "storage/parquet/group_reader.h"

#include <math.h>

enum {
    READ_ROWS = 1 << 15, /* in all; they are counted, and SAMPLE_ROWS of them kept */
    EXTENTS_PER_READ = 64,
    MOST_READS = 16,
    LONGEST_TEXT = 254,
    /* Longer values are taken to be all different. */
    MOST_COUNTED_TEXT_BYTES = 24,
    MOST_COUNTED_NUMBER_BYTES = 4
};

static const double least_mixed_overlap = 0.5;

/* A memo. Values that repeat in a run count once in `run_count`. */
typedef struct ColumnSample {
    size_t read_count, run_count, distinct_count;
    char packed[];
} ColumnSample;

typedef struct Sampler {
    Arena arena;
    const ScanNode *scan;
    uint32_t ordinal;
    ExtentList reads;
    Buffer packed;
    uint64_t *hashes; /* a hash set, with 0 for none */
    ColumnSample counts;
} Sampler;

/* The starts of evenly spaced extents: few enough that sampling costs little beside the scan. */
static ExtentList choose_reads(Arena *arena, const Table *table)
{
    const ExtentList *extents = &table->extents;
    const size_t to_fill = READ_ROWS * extents->count / MAX(table->row_count, 1U);
    const size_t count =
        MIN(MIN(MAX(extents->count / EXTENTS_PER_READ, to_fill) + 1, extents->count),
            (size_t)MOST_READS);
    ExtentList reads = {0};
    for (size_t index = 0; index < count; index++) {
        ExtentRef read = extents->items[(2 * index + 1) * extents->count / (2 * count)];
        read.row_count = (uint32_t)MIN(read.row_count, READ_ROWS / count);
        LIST_APPEND(arena, &reads, read);
    }
    return reads;
}

static size_t stride_for(size_t read_count)
{
    return (read_count + SAMPLE_ROWS - 1) / SAMPLE_ROWS;
}

static void count_values(Sampler *sampler, const Vector *values, size_t count)
{
    const uint64_t *hashes = vectors_hash(&sampler->arena, values, 1, count);
    for (size_t row = 0; row < count; row++) {
        if (row > 0 && hashes[row] == hashes[row - 1])
            continue;
        size_t slot = hash_to_range(hashes[row], 2 * READ_ROWS);
        while (sampler->hashes[slot] != 0 && sampler->hashes[slot] != (hashes[row] | 1))
            slot = (slot + 1) % (2 * (size_t)READ_ROWS);
        sampler->counts.run_count++;
        sampler->counts.distinct_count += sampler->hashes[slot] == 0;
        sampler->hashes[slot] = hashes[row] | 1;
    }
}

/* One row of every `stride`, at a place that varies, since data often has a period. */
static void keep_values(Sampler *sampler, const Vector *values, size_t count)
{
    const size_t stride = stride_for(extents_row_count(&sampler->reads));
    for (size_t first = 0; first + stride <= count; first += stride) {
        Value value = vector_value(values, first + hash_integer(first) % stride);
        if (!value.is_null && vector_class(values) == CLASS_TEXT)
            value.text = utf8_prefix_within(value.text, LONGEST_TEXT);
        packed_row_append(&sampler->packed, vector_class(values), value);
    }
}

static bool read_sample(Sampler *sampler, GroupReader *reader)
{
    sampler->hashes = ARENA_ZEROED(&sampler->arena, uint64_t, 2 * (size_t)READ_ROWS);
    buffer_reserve(&sampler->packed, 0);
    FOR_EACH (read, &sampler->reads) {
        Vector values;
        Error left_to_scan;
        if (group_reader_seek(reader, read, &left_to_scan) != STATUS_OK ||
            group_reader_column(reader, sampler->ordinal, &values, &left_to_scan) != STATUS_OK)
            return false;
        sampler->counts.read_count += read->row_count;
        count_values(sampler, &values, read->row_count);
        keep_values(sampler, &values, read->row_count);
    }
    return true;
}

static const ColumnSample *draw_sample(Sampler *sampler, uint64_t key)
{
    GroupReader *reader = group_reader_create(sampler->scan->external, &sampler->scan->store);
    ColumnSample *sample = NULL;
    if (read_sample(sampler, reader)) {
        sample = memo_create(sizeof *sample + sampler->packed.length);
        *sample = sampler->counts;
        memcpy(sample->packed, sampler->packed.bytes, sampler->packed.length);
        memo_keep(key, sample);
    }
    group_reader_destroy(reader);
    buffer_destroy(&sampler->packed);
    return sample;
}

/* For the caller to release. NULL if it cannot be read. */
static const ColumnSample *find_sample(const ScanNode *scan, uint32_t ordinal)
{
    Sampler sampler = {.scan = scan, .ordinal = ordinal};
    sampler.reads = choose_reads(&sampler.arena, scan->table);
    uint64_t key = 0;
    FOR_EACH (read, &sampler.reads)
        key = hash_combine(key, external_column_key(scan->external, &scan->store, read, ordinal));
    const ColumnSample *sample = memo_find(key);
    if (sample == NULL)
        sample = draw_sample(&sampler, key);
    arena_destroy(&sampler.arena);
    return sample;
}

/* How many equally likely values there are, if so many draws have given so many different ones. */
static double population_of(double draws, double distinct, double most)
{
    double low = distinct;
    double high = fmax(most, low);
    while (high > 1.01 * low) {
        const double middle = sqrt(low * high);
        *(middle * -expm1(-draws / middle) < distinct ? &low : &high) = middle;
    }
    return low;
}

static bool is_worth_counting(Type type, const ColumnClues *clues)
{
    if (type_class(type) == CLASS_TEXT)
        return clues->plain_row_bytes < MOST_COUNTED_TEXT_BYTES;
    return type_is_integer(type) || type.id == TYPE_DATE ||
           clues->plain_row_bytes < MOST_COUNTED_NUMBER_BYTES;
}

/* Row groups that overlap little have mostly values of their own. */
static double estimate_distinct(const ScanNode *scan, uint32_t ordinal)
{
    const ColumnClues *clues = &scan->external->clues[ordinal];
    const double rows = (double)scan->table->row_count;
    const double overlap = clues->overlap < least_mixed_overlap ? clues->overlap : 1;
    if (clues->group_rows > 0)
        return population_of(clues->group_rows, clues->group_distinct, rows) / overlap;
    const ColumnSample *sample = is_worth_counting(scan->table->columns.items[ordinal].type, clues)
                                     ? find_sample(scan, ordinal)
                                     : NULL;
    if (sample == NULL)
        return rows;
    const double runs = (double)sample->run_count;
    const double distinct = (double)sample->distinct_count;
    const double all_runs = rows * runs / (double)sample->read_count;
    const bool is_whole = sample->read_count == scan->table->row_count;
    memo_release(sample);
    return is_whole ? distinct : fmin(population_of(runs, distinct, all_runs) / overlap, all_runs);
}

void measure_files(Arena *arena, const ScanNode *scan, Table *table)
{
    if (table->row_count == 0)
        return;
    const ExtentList reads = choose_reads(arena, table);
    table->sample = (Batch){.columns = ARENA_ZEROED(arena, Vector, table->columns.count),
                            .column_count = table->columns.count};
    FOR_EACH (read, &reads)
        table->sample.row_count += read->row_count / stride_for(extents_row_count(&reads));
    table->columns.items =
        arena_copy(arena, table->columns.items, table->columns.count * sizeof(TableColumn));
    FOR_EACH (ordinal, &scan->ordinals) {
        if (*ordinal >= scan->store.column_count)
            continue;
        ColumnStatistics *statistics = &table->columns.items[*ordinal].statistics;
        statistics->distinct_count = estimate_distinct(scan, *ordinal);
        statistics->seems_sorted =
            scan->external->clues[*ordinal].overlap * (double)table->extents.count < 2 &&
            table->extents.count > 1;
    }
}

static Vector unpack_sample(Arena *arena, const Table *table, uint32_t ordinal, Text packed)
{
    Text *rows = ARENA_ARRAY(arena, Text, table->sample.row_count);
    for (size_t row = 0; row < table->sample.row_count; row++)
        rows[row] = packed_row_skip(&packed, 1);
    const TableColumnList column = {&table->columns.items[ordinal], 1, 1};
    return sample_batch_of_rows(arena, rows, table->sample.row_count, &column).columns[0];
}

static bool sample_column(Arena *arena, const ScanNode *scan, uint32_t ordinal, Vector *out)
{
    const Table *table = scan->table;
    if (ordinal >= table->sample.column_count)
        return false;
    const bool is_clustered = ordinal < scan->store.column_count &&
                              scan->external->clues[ordinal].overlap < least_mixed_overlap;
    if (is_clustered && table->sample.row_count < table->row_count)
        return false;
    Vector *kept = &table->sample.columns[ordinal];
    const ColumnSample *sample = kept->values == NULL ? find_sample(scan, ordinal) : NULL;
    if (sample != NULL)
        *kept = unpack_sample(
            arena, table, ordinal,
            text_copy(arena, (Text){sample->packed, memo_bytes(sample) - sizeof *sample}));
    memo_release(sample);
    *out = *kept;
    return kept->values != NULL;
}

bool sample_files(Arena *arena, const ScanNode *scan, const Expr *condition, Batch *rows)
{
    ColumnList columns = {0};
    expr_collect_columns(arena, condition, &columns);
    FOR_EACH (column, &columns) {
        const size_t position = column_position(&scan->columns, *column);
        if (!sample_column(arena, scan, scan->ordinals.items[position], &rows->columns[position]))
            return false;
    }
    return true;
}

double file_reading_ns(const ScanNode *scan)
{
    const double file_ns = 10000;
    const double byte_ns = 1;
    const double rows = (double)scan->table->row_count;
    if (scan->external->gives_digests)
        return rows * 4 * file_ns;
    double cost = 0;
    FOR_EACH (ordinal, &scan->ordinals)
        if (*ordinal < scan->store.column_count)
            cost += (double)scan->extents.count * file_ns +
                    rows * byte_ns * (1 + scan->external->clues[*ordinal].plain_row_bytes);
    return cost;
}
