/* csv_ranges.h: cuts CSV files into granules that can be read in any order.
 *
 * A record belongs to the range that holds the line end before it, and a file's first record to
 * the range where its data starts. Whether a line end is real or quoted depends on every byte
 * before it. So each granule is first summarised as a transition, which needs nothing from the
 * others; applying the transitions in order then gives each granule its exact first state. */
#pragma once
#include "common/file.h"
#include "proto/csv_input.h"

/* What is read at a time: it stays in the cache, with its fields' positions and values. */
enum { CSV_PIECE_BYTES = 128 * 1024, CSV_RECORD_MAX_BYTES = 64 * 1024 * 1024 };

#define CSV_BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct CsvRange {
    const CsvFile *file;
    uint64_t begin, end;
    /* If not NULL, the bytes from `begin`, where a record starts, to `end`. No file is read. */
    const char *bytes;
    bool is_cut; /* those bytes may end within a record, which is then left out */
} CsvRange;

/* A part of one file that is not streamed, or else whole files. */
typedef struct CsvGranule {
    const CsvFile *files;
    size_t file_count;
    uint64_t begin, end; /* the bytes of the part; `end` is 0 for whole files */
    bool is_shared;      /* one large streamed file, whose blocks several servers should parse */
} CsvGranule;
typedef LIST(CsvGranule) CsvGranuleList;

/* What reading it costs, as bytes of text. */
uint64_t csv_file_weight(const CsvFile *file);
/* In order, of about `granule_bytes` at most. */
CsvGranuleList csv_split_files(Arena *arena, const CsvInput *input, uint64_t granule_bytes);
/* What the granule has of one of its files that is not streamed. */
CsvRange csv_granule_range(CsvGranule granule, size_t file);

/* The CsvState after a granule, by the state before it. */
typedef struct CsvTransition {
    uint8_t next[CSV_STATE_COUNT];
} CsvTransition;

/* One that ends a file is not read: it leads to the state in which the next file starts. */
MUST_CHECK Status csv_summarise_granule(const CsvInput *input, CsvGranule granule,
                                        CsvTransition *out, Error *err);

static inline const CsvLayout *csv_layout_of(const CsvInput *input, const CsvFile *file)
{
    return &input->layouts.items[file->layout];
}
