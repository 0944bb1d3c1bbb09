/* change.h: the operations on a catalog, and their form in the log. */
#pragma once
#include "storage/extents/load_report.h"

/* What happens to one segment, in the order of the fields. Any part may be empty. */
typedef struct SegmentChange {
    uint32_t index_id; /* 0 for the table's rows */
    bool removes_all;
    bool is_moved;     /* `added` has the removed rows */
    bool is_unordered; /* `summary` is of more rows than `added`, so its order says nothing */
    ExtentList removed;
    RowSet removed_loose;
    RowSet purged; /* the deleted ones among the rows removed */

    ExtentList added;
    RowStore store; /* their layouts; new loose rows; ids to delete */
    Text summary;   /* of `added` */

    ExtentList patched_extents; /* each with new patches */
    Text patch_summary;

    Text estimates; /* a summary whose sketches and sample replace the segment's */
} SegmentChange;
typedef LIST(SegmentChange) SegmentChangeList;

/* It may add none. */
static inline bool segment_change_only_adds_loose_rows(const SegmentChange *change)
{
    const size_t other_parts = change->removed.count + change->removed_loose.count +
                               change->added.count + change->patched_extents.count +
                               change->store.deleted.count + change->estimates.length;
    return other_parts == 0 && !change->removes_all;
}

/* These numbers are stored. */
typedef enum {
    CHANGE_PUT, /* makes an object, in place of any that has its id */
    CHANGE_DROP,
    CHANGE_DEFINE,
    CHANGE_SET, /* the degree or the time of analysis, whichever is not 0 */
    CHANGE_EDIT
} ChangeKind;

/* Names are unique within a space. Each kind of entry has its own, after that of the tables.
 * Tables, their indexes and the first kind, views, share their names too. */
enum { SPACE_TABLES, SPACE_OF_FIRST_ENTRY_KIND, SPACE_VIEWS = SPACE_OF_FIRST_ENTRY_KIND };

typedef struct Change {
    ChangeKind kind;
    uint32_t id, space, degree;
    int64_t changed_at, analyzed_at;
    Text name;           /* of an entry */
    Text value;          /* of an entry, or a table's packed definition */
    OrdinalList sources; /* DEFINE: empty if the columns stay */
    SegmentChangeList segments;
} Change;

Text change_pack(Arena *arena, const Change *change);
/* False if the bytes are no such record. The results of unpacking refer to the bytes. */
bool change_unpack(Arena *arena, Text bytes, Change *out);

/* The next ids to give, but for highest_id, which is the last one given. */
typedef struct IdCounters {
    uint32_t highest_id;
    uint64_t next_file_id;
    RowId next_loose_id;
} IdCounters;

/* Changes that are made together or not at all. */
typedef struct CommitRecord {
    TextList changes; /* packed */
    IdCounters counters;
} CommitRecord;

Text commit_record_pack(Arena *arena, const CommitRecord *record);
bool commit_record_unpack(Arena *arena, Text bytes, CommitRecord *out);
