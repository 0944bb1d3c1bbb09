/* stored_rows.h: where the rows of one version of a table or index lie. storage/README.md explains
 * the parts. */
#pragma once
#include "common/row_set.h"
#include "common/vectors/packed_row.h"

enum { LOOSE_FILE_ID = 0, FILE_ROW_BITS = 32 };
/* Loose rows are numbered from 1, below the ids of every file. */
#define FIRST_FILE_ROW_ID ((RowId)1 << 52)
#define LAST_FILE_ID ((uint64_t)(INT64_MAX - FIRST_FILE_ROW_ID) >> FILE_ROW_BITS)

static inline RowId file_row_id(uint64_t file_id, uint64_t place)
{
    return FIRST_FILE_ROW_ID + (RowId)(file_id << FILE_ROW_BITS | place);
}

/* Ordinals that a scan takes beside those of the table's columns. Each gives a BIGINT. */
#define ORDINAL_ROW_ID (UINT32_MAX - 1)
#define ORDINAL_ADDRESS (UINT32_MAX - 2)   /* ExtentRef.number << ADDRESS_ROW_BITS | row */
#define ORDINAL_PARTITION (UINT32_MAX - 3) /* the tag */
enum { ADDRESS_ROW_BITS = 32 };

/* All an extent's values of one column, as extent `index` of a file that has one column. */
typedef struct ColumnPatch {
    uint64_t file_id, bytes;
    uint32_t index, column;
} ColumnPatch;

typedef struct ExtentRef {
    uint64_t file_id;
    uint32_t index;              /* within the file; for LOOSE_FILE_ID, of its first loose row */
    uint32_t row_count;          /* deleted rows included */
    RowId least_id, most_id;     /* every id between them, in order, unless the layout stores ids */
    int64_t first_key, last_key; /* the key_prefix of the first column's ends, for an index */
    uint64_t bytes;              /* on the disk, without its patches */
    uint64_t load_id;            /* shared by the extents that one statement wrote */
    uint32_t partition;          /* a tag; 0 in a table without partitions */
    uint32_t layout;             /* in RowStore.layouts */
    uint32_t number;             /* its place among the table's extents */
    uint32_t patch_count;
    const ColumnPatch *patches;
} ExtentRef;
typedef LIST(ExtentRef) ExtentList;

/* Where a file has each of the table's present columns: NO_SOURCE for one that it lacks. */
typedef struct Layout {
    const uint32_t *places;
    uint32_t id_place;
} Layout;
typedef LIST(Layout) LayoutList;

typedef struct LooseRow {
    RowId id;
    uint32_t partition;
    Text values; /* packed */
} LooseRow;
typedef LIST(LooseRow) LooseRowList;

/* What a reader needs beside the extents. */
typedef struct RowStore {
    size_t column_count;
    LayoutList layouts;
    LooseRowList loose_rows; /* partition by partition */
    RowSet deleted;
    Text missing_values; /* packed: what a column is in the files that lack it */
} RowStore;

static inline uint64_t extent_disk_bytes(const ExtentRef *extent)
{
    uint64_t bytes = extent->bytes;
    for (size_t index = 0; index < extent->patch_count; index++)
        bytes += extent->patches[index].bytes;
    return bytes;
}

static inline bool extent_stores_ids(const RowStore *store, const ExtentRef *extent)
{
    return extent->file_id == LOOSE_FILE_ID ||
           store->layouts.items[extent->layout].id_place != NO_SOURCE;
}
