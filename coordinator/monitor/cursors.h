/* cursors.h: the texts and plans of recent statements, with their totals. The least recently used
 * give way when the cache is full. Its user does the locking. */
#pragma once
#include "common/text.h"
#include "coordinator/explain/plan_table.h"

enum { SQL_ID_LENGTH = 13, CURSOR_BUCKET_COUNT = 1024, CURSOR_MAX_TEXT_BYTES = 32768 };

/* Empty where there is no statement. */
typedef struct SqlId {
    char text[SQL_ID_LENGTH + 1];
} SqlId;

typedef struct CursorTotals {
    uint64_t executions, server_executions, rows;
    uint64_t elapsed_ns, cpu_ns;
} CursorTotals;

typedef struct Cursor Cursor;
struct Cursor {
    Arena arena; /* holds the cursor too */
    SqlId sql_id;
    uint64_t variant; /* tells a text's children apart */
    uint32_t child_number;
    Text text;
    PlanTable plan;
    CursorTotals totals;

    size_t references;
    Cursor *next_in_bucket, *newer, *older;
};

/* A zeroed cache is empty. */
typedef struct CursorCache {
    Cursor *buckets[CURSOR_BUCKET_COUNT];
    Cursor *newest, *oldest;
    size_t bytes;
} CursorCache;

/* Without the blanks round the text, or its semicolon. */
Text sql_text_trim(Text sql);
SqlId sql_id_of(Text sql);

/* With one reference, and in no cache yet. It needs no lock. */
RETURNS_NONNULL Cursor *cursor_create(SqlId sql_id, uint64_t variant, Text text,
                                      const PlanTable *plan);
RETURNS_NONNULL Cursor *cursor_retain(Cursor *cursor);
void cursor_release(Cursor *cursor); /* NULL is allowed */

/* Marks the cursor as just used, and returns a reference to it; or NULL if there is none. */
Cursor *cursor_cache_use(CursorCache *cache, SqlId sql_id, uint64_t variant);
/* Numbers the cursor and keeps a reference to it, within about `limit_bytes` for all. */
void cursor_cache_add(CursorCache *cache, Cursor *cursor, size_t limit_bytes);
/* The child of the text with the lowest number from `first_number` up, or NULL. */
const Cursor *cursor_cache_child(const CursorCache *cache, SqlId sql_id, uint32_t first_number);
void cursor_cache_clear(CursorCache *cache);

void cursor_totals_add(CursorTotals *total, const CursorTotals *part);
