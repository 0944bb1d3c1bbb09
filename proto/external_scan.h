/* external_scan.h: what makes a scan read users' Parquet files.
 *
 * Its extents are row groups, or even parts of large ones, and its row ids count the rows from 0.
 * An extent's layout says which of its file's columns is each of the table's. The ordinal after
 * those gives the file's name. */
#pragma once
#include "proto/source_files.h"
#include "proto/stored_rows.h"

/* The rest of such an extent's file id is a hash of the path, for affinity. */
#define EXTERNAL_FILE_BIT (UINT64_C(1) << 63)
/* For the one extent of a file whose footer cannot be read. Scanning it gives the reason. */
#define UNREADABLE_GROUP UINT32_MAX

typedef struct GroupPlace {
    uint32_t file, group;
    RowId first_id; /* of the whole row group */
} GroupPlace;

typedef struct ExternalScan {
    SourceFileList files;
    LIST(GroupPlace) places; /* by ExtentRef.number */
    LIST(Type) types;        /* by ordinal */
    bool may_cache;
    /* It has a row for each file instead, whose one column is the bytes of a ParquetDigest. */
    bool gives_digests;
    const struct ColumnClues *clues; /* on the coordinator alone; by ordinal */
} ExternalScan;

static inline bool extent_is_external(const ExtentRef *extent)
{
    return (extent->file_id & EXTERNAL_FILE_BIT) != 0;
}
