#include "storage/extent_reader.h"

#include "common/memory.h"
#include "storage/extent_cache.h"
#include "storage/format.h"

enum { RECENT_FILE_COUNT = 64 };

/* A chunk that a reader has given out. */
typedef struct Hold {
    LoadedChunk *chunk;
    ChunkSlot *slot; /* pinned; NULL if the chunk is the reader's own */
} Hold;

struct ExtentReader {
    ExtentCache *cache;
    CacheVisit visit;
    CachedFile *recent_files[RECENT_FILE_COUNT]; /* by id; they spare the cache's lock */
    Buffer extent_holds, statement_holds;        /* Hold */
    size_t stable_bytes;
    /* One descriptor at a time, however many files a table has. */
    File open_file;
    uint64_t open_file_id;

    /* The current extent. */
    uint64_t file_id;
    const ChunkInfo *infos;
    ChunkSlot *slots;
    size_t column_count;
    bool may_cache;
};

ExtentReader *extent_reader_create(ExtentCache *cache, const ScanProfile *scan)
{
    ExtentReader *reader = memory_allocate_zeroed(sizeof *reader);
    reader->cache = cache;
    reader->visit = extent_cache_enter(cache, scan);
    return reader;
}

static void release_holds(Buffer *holds)
{
    for (size_t index = 0; index < holds->length / sizeof(Hold); index++) {
        const Hold *hold = (const Hold *)holds->bytes + index;
        if (hold->slot != NULL)
            chunk_slot_unpin(hold->slot);
        else
            memory_free(hold->chunk, hold->chunk->block_bytes);
    }
    holds->length = 0;
}

void extent_reader_destroy(ExtentReader *reader)
{
    if (reader == NULL)
        return;
    release_holds(&reader->extent_holds);
    release_holds(&reader->statement_holds);
    extent_cache_release_stable(reader->cache, reader->stable_bytes);
    extent_cache_leave(reader->cache, &reader->visit);
    buffer_destroy(&reader->extent_holds);
    buffer_destroy(&reader->statement_holds);
    file_close(&reader->open_file);
    memory_free(reader, sizeof *reader);
}

static Status open_current_file(ExtentReader *reader, Error *err)
{
    if (file_is_open(&reader->open_file) && reader->open_file_id == reader->file_id)
        return STATUS_OK;
    file_close(&reader->open_file);
    reader->open_file_id = reader->file_id;
    Arena arena = {0};
    const char *path =
        data_file_path(&arena, extent_cache_directory(reader->cache), reader->file_id);
    const Status status = file_open(path, FILE_READ, &reader->open_file, err);
    arena_destroy(&arena);
    return status;
}

static Status find_current_file(ExtentReader *reader, CachedFile **out, Error *err)
{
    *out = extent_cache_find_file(reader->cache, reader->file_id);
    if (*out != NULL)
        return STATUS_OK;
    TRY(open_current_file(reader, err));
    DataFileFooter footer;
    if (data_file_read_footer(&reader->open_file, reader->file_id, &footer, err) != STATUS_OK) {
        buffer_destroy(&footer.chunks);
        return STATUS_FAILED;
    }
    *out = extent_cache_add_file(reader->cache, reader->visit.table, reader->file_id, footer);
    return STATUS_OK;
}

static Status refuse_foreign_file(ExtentReader *reader, Error *err)
{
    TRY(open_current_file(reader, err));
    return format_damage(err, reader->open_file.path, "It is not what the catalog describes.");
}

Status extent_reader_seek(ExtentReader *reader, ExtentRef extent, bool may_cache, Error *err)
{
    release_holds(&reader->extent_holds);
    reader->file_id = extent.file_id;
    reader->may_cache = may_cache;
    CachedFile **recent = &reader->recent_files[extent.file_id % RECENT_FILE_COUNT];
    if (*recent == NULL || (*recent)->id != extent.file_id)
        TRY(find_current_file(reader, recent, err));

    const CachedFile *file = *recent;
    if (extent.index >= file->footer.extent_count)
        return refuse_foreign_file(reader, err);
    reader->column_count = file->footer.column_count;
    const size_t first_chunk = extent.index * reader->column_count;
    reader->infos = (const ChunkInfo *)file->footer.chunks.bytes + first_chunk;
    reader->slots = file->slots + first_chunk;
    if (reader->infos->facts.value_count + reader->infos->facts.null_count != extent.row_count)
        return refuse_foreign_file(reader, err);
    return STATUS_OK;
}

ValueBounds extent_reader_bounds(const ExtentReader *reader, uint32_t ordinal)
{
    if (ordinal < reader->column_count)
        return column_facts_bounds(&reader->infos[ordinal].facts);
    /* Nothing is ruled out, so the scan goes on to read the column, and that fails. */
    return (ValueBounds){
        .min.is_null = true, .max.is_null = true, .has_nulls = true, .has_values = true};
}

static Status load_chunk(ExtentReader *reader, const ChunkInfo *info, LoadedChunk **out, Error *err)
{
    const size_t block_bytes = sizeof(LoadedChunk) + chunk_block_bytes(info);
    TRY(open_current_file(reader, err));
    TRY(memory_admit(block_bytes, err));
    LoadedChunk *chunk = memory_allocate(block_bytes);
    char *bytes = (char *)(chunk + 1);
    if (data_file_read_chunk(&reader->open_file, info, bytes, err) != STATUS_OK) {
        memory_free(chunk, block_bytes);
        return STATUS_FAILED;
    }
    *chunk = (LoadedChunk){chunk_vector(info, bytes), block_bytes};
    *out = chunk;
    return STATUS_OK;
}

static Status hold_chunk(ExtentReader *reader, uint32_t ordinal, Hold *hold, Error *err)
{
    hold->slot = &reader->slots[ordinal];
    if (chunk_slot_pin(hold->slot, reader->visit.statement_id)) {
        hold->chunk = hold->slot->chunk;
        return STATUS_OK;
    }
    TRY(load_chunk(reader, &reader->infos[ordinal], &hold->chunk, err));
    atomic_fetch_add(&reader->visit.table->disk_bytes, hold->chunk->block_bytes);
    if (!reader->may_cache ||
        !extent_cache_admit(reader->cache, hold->slot, hold->chunk, &reader->visit)) {
        atomic_fetch_add(&reader->visit.table->direct_bytes, hold->chunk->block_bytes);
        hold->slot = NULL;
    }
    return STATUS_OK;
}

Status extent_reader_column(ExtentReader *reader, uint32_t ordinal, Vector *out, Error *err)
{
    if (ordinal >= reader->column_count)
        return refuse_foreign_file(reader, err);
    Hold hold;
    TRY(hold_chunk(reader, ordinal, &hold, err));
    *out = hold.chunk->vector;
    out->is_stable = hold.slot != NULL && vector_class(out) == CLASS_TEXT &&
                     extent_cache_reserve_stable(reader->cache, hold.chunk->block_bytes);
    if (out->is_stable)
        reader->stable_bytes += hold.chunk->block_bytes;
    Buffer *holds = out->is_stable ? &reader->statement_holds : &reader->extent_holds;
    *(Hold *)buffer_extend(holds, sizeof hold) = hold;
    return STATUS_OK;
}
