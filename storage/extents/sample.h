/* sample.h: a uniform sample of rows that can be merged. Every row draws a random priority, and
 * the rows with the lowest are kept. A zeroed Sample is empty. */
#pragma once
#include "common/buffer.h"
#include "storage/table.h"

enum { SAMPLE_ROWS = 4096 };

typedef struct SampleRow {
    double priority;
    char *bytes; /* its values, packed; the sample owns them */
    size_t length;
} SampleRow;

typedef struct Sample {
    Buffer rows; /* SampleRow, as a heap with the highest priority first */
} Sample;

/* Offers every row of the batch. One seed gives one set of priorities. */
void sample_draw(Sample *sample, Arena *scratch, const Batch *batch, uint64_t seed);
/* Offers a row of another sample, and says whether it was kept. */
bool sample_offer(Sample *sample, double priority, Text packed);
void sample_destroy(Sample *sample);

static inline size_t sample_row_count(const Sample *sample)
{
    return sample->rows.length / sizeof(SampleRow);
}

static inline SampleRow *sample_rows(const Sample *sample)
{
    return (SampleRow *)sample->rows.bytes;
}

/* The rows as vectors, valid until the sample changes. */
Batch sample_batch(Arena *arena, const Sample *sample, const TableColumnList *columns);
/* The same for any packed rows, which it uses up. */
Batch sample_batch_of_rows(Arena *arena, Text *rows, size_t count, const TableColumnList *columns);
