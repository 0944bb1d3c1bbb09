/* contents.h: the extents of a file, a load or a table, with the statistics of their rows. */
#pragma once
#include "storage/column_facts.h"
#include "storage/sample.h"
#include "storage/sketch.h"

typedef struct Contents {
    size_t column_count;
    Buffer extents; /* ExtentRef, in order */
    uint64_t row_count, disk_bytes;
    ColumnFacts *facts; /* per column */
    Sketch *sketches;   /* per column */
    Sample sample;
    bool has_new_sample; /* set when a stored row joins the sample */
} Contents;

Contents contents_create(size_t column_count);
Contents contents_copy(const Contents *source);
void contents_destroy(Contents *contents);

/* The caller brings the statistics up to date. */
void contents_add_extent(Contents *contents, ExtentRef extent);
/* Adds the facts, per column, of the rows that come next. */
void contents_append_facts(Contents *contents, const ColumnFacts *facts);

/* Valid until the next extent is added. */
ExtentList contents_extents(const Contents *contents);
/* Appends the uint64_t id of each file. */
void contents_list_files(const Contents *contents, Buffer *ids);
/* Its text bounds refer to the contents. */
ColumnStatistics contents_statistics(const Contents *contents, size_t column);
