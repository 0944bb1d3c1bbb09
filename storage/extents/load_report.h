/* load_report.h: what one server did to one segment, as it tells the coordinator. */
#pragma once
#include "storage/extents/summary.h"

/* A patch, and the extent that it is for. */
typedef struct PlacedPatch {
    uint64_t file_id;
    uint32_t index;
    ColumnPatch patch;
} PlacedPatch;
typedef LIST(PlacedPatch) PlacedPatchList;

/* Each as an extent that has only its place and that patch. */
ExtentList placed_patches_as_extents(Arena *arena, const PlacedPatchList *patches);

/* Any part may be empty. */
typedef struct LoadReport {
    uint32_t index_id; /* 0 for the table's rows */

    ExtentList extents;
    bool stores_ids;   /* its files have the rows' ids, after the segment's columns */
    Text sequences;    /* a uint64_t per extent, never falling: its place in the input */
    Text extent_facts; /* a ColumnFacts per extent and column */
    Text summary;      /* of those extents, packed, without facts */

    LooseRowList loose_rows; /* the coordinator gives them their ids */
    RowSet deleted;

    PlacedPatchList patches;
    RowSet patched;     /* the rows that they change */
    Text patch_summary; /* packed, with the facts and sketches of the patched columns */

    /* The input rows that asked to delete or patch a row: more than those sets hold, if two asked
     * for the same row. */
    uint64_t target_count;
    uint64_t row_count; /* what the command's tag counts */
} LoadReport;

Text load_report_pack(Arena *arena, const LoadReport *report);
/* False if the bytes are no such report. */
bool load_report_unpack(Arena *arena, Text bytes, LoadReport *out);
