/* sample.h: a uniform sample of rows that can be merged. Every row draws a random priority, and
 * the rows with the lowest are kept. A zeroed Sample is empty. */
#pragma once
#include "storage/table.h"

enum { SAMPLE_ROWS = 4096 };

typedef struct SampleRow {
    double priority;
    Text values; /* packed */
} SampleRow;

typedef struct SampleBytes SampleBytes;

/* The bytes are stored as they lie, and the versions of a table share them until a row gets in. */
typedef struct Sample {
    SampleBytes *bytes;
    size_t row_count;
    double highest_priority;
} Sample;

/* Offers every row of the batch. One seed gives one set of priorities. */
void sample_draw(Sample *sample, Arena *scratch, const Batch *batch, uint64_t seed);
/* Offers the rows of another sample. */
void sample_merge(Sample *sample, Text rows);
/* Adds a row whose priority is no lower than any other's, to a sample that is not shared. */
void sample_append(Sample *sample, SampleRow row);
/* Both are destroyed, on any threads. */
Sample sample_share(const Sample *sample);
void sample_destroy(Sample *sample);

/* By rising priority: each is its priority, a 32-bit length and its values. */
Text sample_rows(const Sample *sample);

/* Takes the first of the rows, or returns false if they hold no whole one. */
bool sample_take_row(Text *rows, SampleRow *out);

/* The rows as vectors, valid until the sample changes. */
Batch sample_batch(Arena *arena, const Sample *sample, const TableColumnList *columns);
/* The same for any packed rows, which it uses up. */
Batch sample_batch_of_rows(Arena *arena, Text *rows, size_t count, const TableColumnList *columns);
