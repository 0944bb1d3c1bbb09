#include "worker/change/patch_writer.h"

#include "common/memory.h"

static size_t sum_lengths(Arena *scratch, const Vector *vector, size_t count)
{
    size_t bytes = 0;
    for (size_t first = 0; first < count; first += BATCH_ROWS) {
        arena_reset(scratch);
        const size_t length = MIN(count - first, (size_t)BATCH_ROWS);
        const Vector slice = vector_slice(vector, first);
        const Text *texts = vector_texts(scratch, &slice, length);
        for (size_t row = 0; row < length; row++)
            bytes += texts[row].length;
    }
    return bytes;
}

size_t patch_text_bytes(PatchWriter *writer, const ExtentUpdate *update, size_t assigned,
                        const Vector *old)
{
    if (vector_class(old) != CLASS_TEXT)
        return 0;
    size_t bytes = sum_lengths(&writer->scratch, old, update->extent.row_count);
    FOR_EACH (piece, &update->pieces)
        bytes += sum_lengths(&writer->scratch, &piece->values.columns[assigned],
                             piece->values.row_count);
    return bytes;
}

/* A plain vector that can hold the old values and the new, with room for them all. */
static Vector make_room(Arena *arena, const ExtentUpdate *update, size_t assigned,
                        const Vector *old)
{
    Int128 min = old->min, max = old->max;
    bool has_nulls = old->nulls != NULL;
    FOR_EACH (piece, &update->pieces) {
        const Vector *values = &piece->values.columns[assigned];
        min = MIN(min, values->min);
        max = MAX(max, values->max);
        has_nulls |= values->nulls != NULL;
    }
    Vector merged = vector_class(old) == CLASS_TEXT ? vector_of_texts(NULL) : vector_of_reals(NULL);
    if (vector_class(old) == CLASS_EXACT)
        merged = vector_of_exact(NULL, MAX(width_for_range(min, max), sizeof(int64_t)), min, max);
    merged.values = arena_allocate(arena, (size_t)update->extent.row_count * merged.width);
    if (has_nulls)
        merged.nulls = arena_allocate(arena, update->extent.row_count);
    return merged;
}

static const void *plain_values(Arena *arena, const Vector *vector, size_t count, uint8_t width)
{
    if (vector_class(vector) == CLASS_EXACT)
        return vector_integers(arena, vector, count, width);
    if (vector_class(vector) == CLASS_REAL)
        return vector_reals(arena, vector, count);
    return vector_texts(arena, vector, count);
}

static void copy_old(Arena *arena, const Vector *old, size_t count, Vector *merged)
{
    for (size_t first = 0; first < count; first += BATCH_MAX_ROWS) {
        const size_t length = MIN(count - first, (size_t)BATCH_MAX_ROWS);
        const Vector slice = vector_slice(old, first);
        char *values = (char *)merged->values + first * merged->width;
        if (merged->form == FORM_EXACT)
            vector_copy_integers(&slice, length, merged->width, values);
        else if (merged->form == FORM_VIEWS)
            vector_copy_texts(&slice, length, (Text *)values);
        else
            memcpy(values, vector_reals(arena, &slice, length), length * sizeof(double));
        if (merged->nulls != NULL)
            vector_copy_nulls(&slice, length, (uint8_t *)merged->nulls + first);
    }
}

static ALWAYS_INLINE void scatter(const char *values, const uint32_t *rows, size_t count, char *out,
                                  size_t width)
{
    for (size_t index = 0; index < count; index++)
        memcpy(out + rows[index] * width, values + index * width, width);
}

static void copy_new(Arena *arena, const UpdatePiece *piece, size_t assigned, Vector *merged)
{
    const Vector *vector = &piece->values.columns[assigned];
    const size_t count = piece->values.row_count;
    const char *values = plain_values(arena, vector, count, merged->width);
    if (merged->width == sizeof(int64_t))
        scatter(values, piece->rows, count, (char *)merged->values, sizeof(int64_t));
    else
        scatter(values, piece->rows, count, (char *)merged->values, sizeof(Int128));
    if (merged->nulls == NULL)
        return;
    uint8_t *nulls = arena_allocate(arena, count);
    vector_copy_nulls(vector, count, nulls);
    scatter((const char *)nulls, piece->rows, count, (char *)merged->nulls, 1);
}

static void build_chunk(PatchWriter *writer, const ExtentUpdate *update, size_t assigned,
                        const Vector *old)
{
    Arena *scratch = &writer->scratch;
    const size_t count = update->extent.row_count;
    arena_reset(scratch);
    Vector merged = make_room(scratch, update, assigned, old);
    copy_old(scratch, old, count, &merged);
    FOR_EACH (piece, &update->pieces)
        copy_new(scratch, piece, assigned, &merged);
    for (size_t first = 0; first < count; first += BATCH_ROWS) {
        const Vector slice = vector_slice(&merged, first);
        chunk_builder_append(&writer->builder, scratch, &slice,
                             MIN(count - first, (size_t)BATCH_ROWS));
    }
}

Status patch_writer_add(PatchWriter *writer, const ExtentUpdate *update, size_t assigned,
                        const Vector *old, Error *err)
{
    const uint32_t column = writer->node->change->assigned.items[assigned];
    if (writer->summary.column_count == 0)
        writer->summary = summary_create(writer->node->columns.count);
    writer->builder.type = writer->node->columns.items[column].type;
    build_chunk(writer, update, assigned, old);
    ChunkInfo info;
    const char *block =
        chunk_builder_finish(&writer->builder, &writer->summary.sketches[column], &info);
    column_facts_append(&writer->summary.facts[column], &info.facts);
    const uint64_t start = writer->file.written_bytes + writer->file.pending.length;
    TRY(data_file_append(&writer->file, &info, block, err));
    const ColumnPatch patch = {.file_id = writer->file.file_id,
                               .bytes =
                                   writer->file.written_bytes + writer->file.pending.length - start,
                               .index = (uint32_t)writer->patches.count,
                               .column = column};
    LIST_APPEND(&writer->arena, &writer->patches,
                (PlacedPatch){update->extent.file_id, update->extent.index, patch});
    return memory_admit(0, err);
}

Status patch_writer_finish(PatchWriter *writer, LoadReport *report, Error *err)
{
    if (writer->patches.count == 0)
        return STATUS_OK;
    report->patches = writer->patches;
    report->patch_summary = summary_pack(&writer->arena, &writer->summary);
    return data_file_finish(&writer->file, err);
}

void patch_writer_destroy(PatchWriter *writer)
{
    data_file_writer_destroy(&writer->file);
    chunk_builder_destroy(&writer->builder);
    summary_destroy(&writer->summary);
    arena_destroy(&writer->arena);
    arena_destroy(&writer->scratch);
}
