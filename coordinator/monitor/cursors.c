#include "coordinator/monitor/cursors.h"

#include "common/hash.h"
#include "common/types/utf8.h"

#include <ctype.h>

Text sql_text_trim(Text sql)
{
    while (sql.length > 0 && isspace((unsigned char)sql.bytes[0]))
        sql = text_after(sql, 1);
    while (sql.length > 0 &&
           (isspace((unsigned char)sql.bytes[sql.length - 1]) || sql.bytes[sql.length - 1] == ';'))
        sql.length--;
    return sql;
}

SqlId sql_id_of(Text sql)
{
    enum { DIGIT_BITS = 5 };
    static const char digits[] = "0123456789abcdfghjkmnpqrstuvwxyz";
    SqlId id = {""};
    uint64_t hash = hash_bytes(sql.bytes, sql.length);
    for (size_t place = SQL_ID_LENGTH; place-- > 0; hash >>= DIGIT_BITS)
        id.text[place] = digits[hash % (1U << DIGIT_BITS)];
    return id;
}

Cursor *cursor_create(SqlId sql_id, uint64_t variant, Text text, const PlanTable *plan)
{
    Arena arena = {0};
    Cursor *cursor = ARENA_NEW(&arena, Cursor);
    *cursor = (Cursor){.arena = arena, .sql_id = sql_id, .variant = variant, .references = 1};
    cursor->text = text_copy(&cursor->arena, utf8_prefix_within(text, CURSOR_MAX_TEXT_BYTES));
    cursor->plan = plan_table_copy(&cursor->arena, plan);
    return cursor;
}

Cursor *cursor_retain(Cursor *cursor)
{
    cursor->references++;
    return cursor;
}

void cursor_release(Cursor *cursor)
{
    if (cursor == NULL || --cursor->references > 0)
        return;
    Arena arena = cursor->arena;
    arena_destroy(&arena);
}

static size_t bucket_of(SqlId sql_id)
{
    return hash_bytes(sql_id.text, SQL_ID_LENGTH) % CURSOR_BUCKET_COUNT;
}

static bool has_id(const Cursor *cursor, SqlId sql_id)
{
    return strcmp(cursor->sql_id.text, sql_id.text) == 0;
}

static void unlink_by_age(CursorCache *cache, const Cursor *cursor)
{
    *(cursor->newer != NULL ? &cursor->newer->older : &cache->newest) = cursor->older;
    *(cursor->older != NULL ? &cursor->older->newer : &cache->oldest) = cursor->newer;
}

static void link_as_newest(CursorCache *cache, Cursor *cursor)
{
    cursor->newer = NULL;
    cursor->older = cache->newest;
    *(cache->newest != NULL ? &cache->newest->newer : &cache->oldest) = cursor;
    cache->newest = cursor;
}

static void evict(CursorCache *cache, Cursor *cursor)
{
    Cursor **link = &cache->buckets[bucket_of(cursor->sql_id)];
    while (*link != cursor)
        link = &(*link)->next_in_bucket;
    *link = cursor->next_in_bucket;
    unlink_by_age(cache, cursor);
    cache->bytes -= arena_bytes(&cursor->arena);
    cursor_release(cursor);
}

Cursor *cursor_cache_use(CursorCache *cache, SqlId sql_id, uint64_t variant)
{
    Cursor *cursor = cache->buckets[bucket_of(sql_id)];
    while (cursor != NULL && (cursor->variant != variant || !has_id(cursor, sql_id)))
        cursor = cursor->next_in_bucket;
    if (cursor == NULL)
        return NULL;
    unlink_by_age(cache, cursor);
    link_as_newest(cache, cursor);
    return cursor_retain(cursor);
}

/* A bucket is in order of arrival, so a text's children are in order of number. */
void cursor_cache_add(CursorCache *cache, Cursor *cursor, size_t limit_bytes)
{
    Cursor **link = &cache->buckets[bucket_of(cursor->sql_id)];
    for (; *link != NULL; link = &(*link)->next_in_bucket)
        if (has_id(*link, cursor->sql_id))
            cursor->child_number = (*link)->child_number + 1;
    *link = cursor_retain(cursor);
    link_as_newest(cache, cursor);
    cache->bytes += arena_bytes(&cursor->arena);
    while (cache->bytes > limit_bytes && cache->oldest != cursor)
        evict(cache, cache->oldest);
}

const Cursor *cursor_cache_child(const CursorCache *cache, SqlId sql_id, uint32_t first_number)
{
    const Cursor *cursor = cache->buckets[bucket_of(sql_id)];
    while (cursor != NULL && (cursor->child_number < first_number || !has_id(cursor, sql_id)))
        cursor = cursor->next_in_bucket;
    return cursor;
}

void cursor_cache_clear(CursorCache *cache)
{
    while (cache->oldest != NULL)
        evict(cache, cache->oldest);
}

void cursor_totals_add(CursorTotals *total, const CursorTotals *part)
{
    total->executions += part->executions;
    total->server_executions += part->server_executions;
    total->rows += part->rows;
    total->elapsed_ns += part->elapsed_ns;
    total->cpu_ns += part->cpu_ns;
}
