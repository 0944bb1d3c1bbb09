#include "storage/extents/extent_reader.h"

#include "common/memory.h"
#include "storage/cache/extent_cache.h"
#include "storage/format.h"
#include "storage/parquet/group_reader.h"

enum { RECENT_FILE_COUNT = 64 };

/* A chunk that a reader has given out. */
typedef struct Hold {
    LoadedChunk *chunk;
    ChunkSlot *slot; /* pinned; NULL if the chunk is the reader's own */
} Hold;

/* Where a column of the current extent lies. Without `info`, it is in no file. */
typedef struct ChunkPlace {
    uint64_t file_id;
    const ChunkInfo *info;
    ChunkSlot *slot;
} ChunkPlace;

enum { MARK_COLUMNS = 16 };

struct ExtentReader {
    ExtentCache *cache;
    const RowStore *store;
    const ExternalScan *external;
    GroupReader *groups; /* once that has been opened */
    CacheVisit visit;
    CachedFile *recent_files[RECENT_FILE_COUNT]; /* by id; they spare the cache's lock */
    Buffer extent_holds, statement_holds;        /* Hold */
    size_t stable_bytes;
    bool has_cached;
    /* One descriptor at a time, however many files a table has. */
    File open_file;
    uint64_t open_file_id;
    Buffer row_numbers; /* uint32_t, from 0 up */

    ExtentRef extent;
    bool may_cache;
    Arena arena; /* for the current extent */
    /* For loose rows: item k has what is left of each row after (k + 1) * MARK_COLUMNS values. */
    LIST(Text *) marks;
};

ExtentReader *extent_reader_create(ExtentCache *cache, const ScanProfile *scan)
{
    ExtentReader *reader = memory_allocate_zeroed(sizeof *reader);
    reader->cache = cache;
    reader->store = &scan->node->store;
    reader->external = scan->node->external;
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
    group_reader_destroy(reader->groups);
    buffer_destroy(&reader->extent_holds);
    buffer_destroy(&reader->statement_holds);
    buffer_destroy(&reader->row_numbers);
    arena_destroy(&reader->arena);
    file_close(&reader->open_file);
    memory_free(reader, sizeof *reader);
}

void extent_reader_seek(ExtentReader *reader, const ExtentRef *extent, bool may_cache)
{
    release_holds(&reader->extent_holds);
    arena_reset(&reader->arena);
    reader->marks.items = NULL;
    reader->marks.count = reader->marks.capacity = 0;
    reader->extent = *extent;
    reader->may_cache = may_cache;
}

void extent_reader_rest(ExtentReader *reader)
{
    extent_reader_seek(reader, &(ExtentRef){0}, false);
    arena_destroy(&reader->arena);
    buffer_destroy(&reader->row_numbers);
    group_reader_destroy(reader->groups);
    reader->groups = NULL;
}

Status extent_reader_open_external(ExtentReader *reader, Error *err)
{
    if (reader->groups == NULL)
        reader->groups = group_reader_create(reader->external, reader->store);
    return group_reader_seek(reader->groups, &reader->extent, err);
}

static Status open_file(ExtentReader *reader, uint64_t file_id, Error *err)
{
    if (file_is_open(&reader->open_file) && reader->open_file_id == file_id)
        return STATUS_OK;
    file_close(&reader->open_file);
    reader->open_file_id = file_id;
    return file_open(data_file_path(&reader->arena, extent_cache_directory(reader->cache), file_id),
                     FILE_READ, &reader->open_file, err);
}

static Status find_file(ExtentReader *reader, uint64_t file_id, CachedFile **out, Error *err)
{
    *out = extent_cache_find_file(reader->cache, file_id);
    if (*out != NULL)
        return STATUS_OK;
    TRY(open_file(reader, file_id, err));
    DataFileFooter footer;
    if (data_file_read_footer(&reader->open_file, file_id, &footer, err) != STATUS_OK) {
        buffer_destroy(&footer.chunks);
        return STATUS_FAILED;
    }
    *out = extent_cache_add_file(reader->cache, reader->visit.table, file_id, footer);
    return STATUS_OK;
}

static Status find_chunk(ExtentReader *reader, uint64_t file_id, uint32_t index, uint32_t column,
                         ChunkPlace *out, Error *err)
{
    CachedFile **recent = &reader->recent_files[file_id % RECENT_FILE_COUNT];
    if (*recent == NULL || (*recent)->id != file_id)
        TRY(find_file(reader, file_id, recent, err));
    const CachedFile *file = *recent;
    const ChunkInfo *info = data_file_find_chunk(&file->footer, index, column);
    if (info == NULL ||
        info->facts.value_count + info->facts.null_count != reader->extent.row_count) {
        TRY(open_file(reader, file_id, err));
        return format_damage(err, reader->open_file.path, "It is not what the catalog describes.");
    }
    *out = (ChunkPlace){file_id, info,
                        file->slots + (info - (const ChunkInfo *)file->footer.chunks.bytes)};
    return STATUS_OK;
}

static Status locate_column(ExtentReader *reader, uint32_t ordinal, ChunkPlace *out, Error *err)
{
    const ExtentRef *extent = &reader->extent;
    *out = (ChunkPlace){0};
    if (extent->file_id == LOOSE_FILE_ID || ordinal == ORDINAL_ADDRESS ||
        ordinal == ORDINAL_PARTITION || reader->external != NULL)
        return STATUS_OK;
    for (size_t index = 0; index < extent->patch_count; index++) {
        const ColumnPatch *patch = &extent->patches[index];
        if (patch->column == ordinal)
            return find_chunk(reader, patch->file_id, patch->index, 0, out, err);
    }
    const Layout *layout = &reader->store->layouts.items[extent->layout];
    const uint32_t place = ordinal == ORDINAL_ROW_ID ? layout->id_place : layout->places[ordinal];
    if (place == NO_SOURCE)
        return STATUS_OK;
    return find_chunk(reader, extent->file_id, extent->index, place, out, err);
}

Status extent_reader_bounds(ExtentReader *reader, uint32_t ordinal, ValueBounds *out, Error *err)
{
    if (ordinal == ORDINAL_ROW_ID) {
        *out = (ValueBounds){.min.exact = reader->extent.least_id,
                             .max.exact = reader->extent.most_id,
                             .has_values = true};
        return STATUS_OK;
    }
    if (reader->external != NULL)
        return group_reader_bounds(reader->groups, ordinal, out, err);
    ChunkPlace place;
    TRY(locate_column(reader, ordinal, &place, err));
    *out =
        place.info != NULL
            ? column_facts_bounds(&place.info->facts)
            : (ValueBounds){
                  .min.is_null = true, .max.is_null = true, .has_nulls = true, .has_values = true};
    return STATUS_OK;
}

bool extent_reader_bounds_are_values(const ExtentReader *reader)
{
    return reader->external == NULL || group_reader_bounds_are_values(reader->groups);
}

bool extent_reader_caches_external(const ExtentReader *reader)
{
    return reader->external->may_cache && reader->may_cache && reader->visit.verdict.may_cache;
}

static Status load_chunk(ExtentReader *reader, const ChunkPlace *place, LoadedChunk **out,
                         Error *err)
{
    const size_t block_bytes = sizeof(LoadedChunk) + chunk_block_bytes(place->info);
    TRY(open_file(reader, place->file_id, err));
    TRY(memory_admit(block_bytes, err));
    LoadedChunk *chunk = memory_allocate(block_bytes);
    char *bytes = (char *)(chunk + 1);
    if (data_file_read_chunk(&reader->open_file, place->info, bytes, err) != STATUS_OK) {
        memory_free(chunk, block_bytes);
        return STATUS_FAILED;
    }
    *chunk = (LoadedChunk){.vector = chunk_vector(place->info, bytes), .block_bytes = block_bytes};
    *out = chunk;
    return STATUS_OK;
}

static Status hold_chunk(ExtentReader *reader, const ChunkPlace *place, Hold *hold, Error *err)
{
    hold->slot = place->slot;
    if (chunk_slot_pin(hold->slot, reader->visit.statement_id)) {
        hold->chunk = hold->slot->chunk;
        return STATUS_OK;
    }
    TRY(load_chunk(reader, place, &hold->chunk, err));
    atomic_fetch_add(&reader->visit.table->disk_bytes, hold->chunk->block_bytes);
    if (!reader->may_cache ||
        !extent_cache_admit(reader->cache, hold->slot, hold->chunk, &reader->visit)) {
        atomic_fetch_add(&reader->visit.table->direct_bytes, hold->chunk->block_bytes);
        hold->slot = NULL;
    }
    reader->has_cached |= hold->slot != NULL;
    return STATUS_OK;
}

bool extent_reader_has_cached(const ExtentReader *reader)
{
    return reader->has_cached;
}

static Vector count_from(ExtentReader *reader, int64_t first)
{
    Buffer *numbers = &reader->row_numbers;
    const uint32_t count = reader->extent.row_count;
    const uint32_t known = (uint32_t)(numbers->length / sizeof(uint32_t));
    if (known < count) {
        uint32_t *added = buffer_extend(numbers, (count - known) * sizeof(uint32_t));
        for (uint32_t row = known; row < count; row++)
            added[row - known] = row;
    }
    Vector vector = vector_of_exact(numbers->bytes, sizeof(uint32_t), first, first + count - 1);
    vector.base = first;
    return vector;
}

static Text row_from_mark(const ExtentReader *reader, size_t mark, size_t row)
{
    return mark > 0 ? reader->marks.items[mark - 1][row]
                    : reader->store->loose_rows.items[reader->extent.index + row].values;
}

/* A packed row is read from its start, so without marks each column of a wide one would pass all
 * that come before it. */
static void mark_loose_rows(ExtentReader *reader, size_t mark_count)
{
    while (reader->marks.count < mark_count) {
        Text *rests = ARENA_ARRAY(&reader->arena, Text, reader->extent.row_count);
        for (size_t row = 0; row < reader->extent.row_count; row++) {
            rests[row] = row_from_mark(reader, reader->marks.count, row);
            packed_row_skip(&rests[row], MARK_COLUMNS);
        }
        LIST_APPEND(&reader->arena, &reader->marks, rests);
    }
}

static Vector unpack_loose_column(ExtentReader *reader, uint32_t ordinal, TypeClass class)
{
    const size_t count = reader->extent.row_count;
    const LooseRow *rows = reader->store->loose_rows.items + reader->extent.index;
    const size_t mark = ordinal == ORDINAL_ROW_ID ? 0 : ordinal / MARK_COLUMNS;
    mark_loose_rows(reader, mark);
    Value *values = ARENA_ARRAY(&reader->arena, Value, count);
    for (size_t row = 0; row < count; row++)
        values[row] = ordinal == ORDINAL_ROW_ID ? (Value){.exact = rows[row].id}
                                                : packed_row_value(row_from_mark(reader, mark, row),
                                                                   ordinal % MARK_COLUMNS, class);
    return vector_from_values(&reader->arena, class, values, count);
}

static Vector make_column(ExtentReader *reader, uint32_t ordinal, TypeClass class)
{
    const ExtentRef *extent = &reader->extent;
    if (ordinal == ORDINAL_ADDRESS)
        return count_from(reader, (int64_t)extent->number << ADDRESS_ROW_BITS);
    if (extent->file_id == LOOSE_FILE_ID && ordinal != ORDINAL_PARTITION)
        return unpack_loose_column(reader, ordinal, class);
    if (ordinal == ORDINAL_ROW_ID)
        return count_from(reader, extent->least_id);
    const Value value = ordinal == ORDINAL_PARTITION
                            ? (Value){.exact = extent->partition}
                            : packed_row_value(reader->store->missing_values, ordinal, class);
    const Vector constant = vector_constant(&reader->arena, class, value);
    return vector_flatten(&reader->arena, &constant, extent->row_count);
}

static void give_out(ExtentReader *reader, Hold hold, Vector *out)
{
    *out = hold.chunk->vector;
    out->is_stable = hold.slot != NULL && vector_class(out) == CLASS_TEXT &&
                     extent_cache_reserve_stable(reader->cache, hold.chunk->block_bytes);
    if (out->is_stable)
        reader->stable_bytes += hold.chunk->block_bytes;
    Buffer *holds = out->is_stable ? &reader->statement_holds : &reader->extent_holds;
    *(Hold *)buffer_extend(holds, sizeof hold) = hold;
}

static Status read_external(ExtentReader *reader, uint32_t ordinal, Vector *out, Error *err)
{
    if (!extent_reader_caches_external(reader))
        return group_reader_column(reader->groups, ordinal, out, err);
    const uint64_t key =
        external_column_key(reader->external, reader->store, &reader->extent, ordinal);
    ChunkSlot *slot = extent_cache_find_key(reader->cache, key, &reader->visit);
    if (slot == NULL) {
        TRY(group_reader_column(reader->groups, ordinal, out, err));
        if (!vector_is_constant(out))
            slot = extent_cache_admit_key(reader->cache, key, out, reader->extent.row_count,
                                          &reader->visit);
        reader->has_cached |= slot != NULL;
    }
    if (slot != NULL)
        give_out(reader, (Hold){slot->chunk, slot}, out);
    return STATUS_OK;
}

Status extent_reader_column(ExtentReader *reader, uint32_t ordinal, TypeClass class, Vector *out,
                            Error *err)
{
    if (reader->external != NULL && ordinal != ORDINAL_ROW_ID)
        return read_external(reader, ordinal, out, err);
    ChunkPlace place;
    TRY(locate_column(reader, ordinal, &place, err));
    if (place.info == NULL) {
        *out = make_column(reader, ordinal, class);
        out->is_stable = false;
        return STATUS_OK;
    }
    Hold hold;
    TRY(hold_chunk(reader, &place, &hold, err));
    give_out(reader, hold, out);
    return STATUS_OK;
}
