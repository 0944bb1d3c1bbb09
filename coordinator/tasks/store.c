/* The chunks' entries are named PART/TASK. */
#include "coordinator/tasks/store.h"

#include "storage/catalog/entry_fields.h"

#include <stdlib.h>

/* A journal is a few entries, each of which overflows into one this many times as large. So the
 * usual commit logs little, and the entries, which every commit walks, stay few. */
enum { FIRST_JOURNAL_BYTES = 1024, JOURNAL_GROWTH = 8 };

bool task_read(Transaction *transaction, Arena *arena, const char *name, Task *out)
{
    const char *next = transaction_find_entry(transaction, ENTRY_TASK, name);
    if (next == NULL)
        return false;
    out->name = name;
    out->status = (TaskStatus)entry_take_number(&next);
    out->chunk_type = (ChunkType)entry_take_number(&next);
    out->parallel_level = entry_take_number(&next);
    out->comment = entry_take_string(arena, &next);
    out->table_name = entry_take_string(arena, &next);
    out->column_name = entry_take_string(arena, &next);
    out->statement = entry_take_string(arena, &next);
    return true;
}

void task_write(Transaction *transaction, const Task *task)
{
    Buffer entry = {0};
    entry_put_number(&entry, task->status);
    entry_put_number(&entry, task->chunk_type);
    entry_put_number(&entry, task->parallel_level);
    entry_put_string(&entry, task->comment);
    entry_put_string(&entry, task->table_name);
    entry_put_string(&entry, task->column_name);
    entry_put_string(&entry, task->statement);
    transaction_put_entry(transaction, ENTRY_TASK, task->name, buffer_string(&entry));
    buffer_destroy(&entry);
}

void task_remove(Transaction *transaction, Arena *arena, const char *name)
{
    task_write_chunks(transaction, arena, name, &(TaskChunkList){0});
    transaction_put_entry(transaction, ENTRY_TASK, name, NULL);
}

static void put_chunk(Buffer *out, const TaskChunk *chunk)
{
    const int64_t numbers[] = {chunk->id,     chunk->start,      chunk->end,
                               chunk->status, chunk->started_at, chunk->ended_at};
    for (size_t index = 0; index < COUNT_OF(numbers); index++)
        entry_put_number(out, numbers[index]);
    entry_put_string(out, chunk->error_code);
    entry_put_string(out, chunk->error_message);
}

static TaskChunk take_chunk(Arena *arena, const char **next)
{
    TaskChunk chunk = {.id = entry_take_number(next)};
    chunk.start = entry_take_number(next);
    chunk.end = entry_take_number(next);
    chunk.status = (ChunkStatus)entry_take_number(next);
    chunk.started_at = entry_take_number(next);
    chunk.ended_at = entry_take_number(next);
    chunk.error_code = entry_take_string(arena, next);
    chunk.error_message = entry_take_string(arena, next);
    return chunk;
}

static const char *list_name(Arena *arena, const char *task_name)
{
    return arena_format(arena, "/%s", task_name);
}

static NameList list_journals(Transaction *transaction, Arena *arena, const char *task_name)
{
    NameList all = {0};
    NameList journals = {0};
    transaction_list_entries(transaction, ENTRY_TASK_CHUNKS, arena, &all);
    FOR_EACH (name, &all)
        if (**name != '/' && strcmp(*name + strcspn(*name, "/") + 1, task_name) == 0)
            LIST_APPEND(arena, &journals, *name);
    return journals;
}

static int compare_ids(const void *id, const void *item)
{
    const int64_t left = *(const int64_t *)id;
    const int64_t right = ((const TaskChunk *)item)->id;
    return (left > right) - (left < right);
}

TaskChunk *task_chunks_find(const TaskChunkList *chunks, int64_t id)
{
    return chunks->count == 0
               ? NULL
               : bsearch(&id, chunks->items, chunks->count, sizeof *chunks->items, compare_ids);
}

TaskChunkList task_read_chunks(Transaction *transaction, Arena *arena, const char *name)
{
    TaskChunkList chunks = {0};
    const char *next =
        transaction_find_entry(transaction, ENTRY_TASK_CHUNKS, list_name(arena, name));
    while (next != NULL && *next != '\0') {
        const TaskChunk chunk = take_chunk(arena, &next);
        LIST_APPEND(arena, &chunks, chunk);
    }
    const NameList journals = list_journals(transaction, arena, name);
    FOR_EACH (journal, &journals) {
        for (next = transaction_find_entry(transaction, ENTRY_TASK_CHUNKS, *journal);
             *next != '\0';) {
            const TaskChunk result = take_chunk(arena, &next);
            TaskChunk *chunk = task_chunks_find(&chunks, result.id);
            if (chunk != NULL)
                *chunk = result;
        }
    }
    return chunks;
}

void task_write_chunks(Transaction *transaction, Arena *arena, const char *name,
                       const TaskChunkList *chunks)
{
    const NameList journals = list_journals(transaction, arena, name);
    FOR_EACH (journal, &journals)
        transaction_put_entry(transaction, ENTRY_TASK_CHUNKS, *journal, NULL);
    Buffer entry = {0};
    FOR_EACH (chunk, chunks)
        put_chunk(&entry, chunk);
    transaction_put_entry(transaction, ENTRY_TASK_CHUNKS, list_name(arena, name),
                          chunks->count > 0 ? buffer_string(&entry) : NULL);
    buffer_destroy(&entry);
}

void task_note_chunk(Transaction *transaction, const char *name, size_t lane,
                     const TaskChunk *chunk)
{
    Arena arena = {0};
    Buffer results = {0};
    put_chunk(&results, chunk);
    bool fits = false;
    for (size_t most = FIRST_JOURNAL_BYTES; !fits; most *= JOURNAL_GROWTH) {
        const char *part = arena_format(&arena, "%zu.%zu/%s", lane, most, name);
        const char *earlier = transaction_find_entry(transaction, ENTRY_TASK_CHUNKS, part);
        buffer_append_string(&results, earlier != NULL ? earlier : "");
        fits = results.length <= most;
        transaction_put_entry(transaction, ENTRY_TASK_CHUNKS, part,
                              fits ? buffer_string(&results) : NULL);
    }
    buffer_destroy(&results);
    arena_destroy(&arena);
}
