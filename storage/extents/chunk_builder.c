#include "storage/extents/chunk_builder.h"

#include "common/kernels/movement.h"

void chunk_builder_append(ChunkBuilder *builder, Arena *scratch, const Vector *vector, size_t count)
{
    const uint8_t *nulls = vector_nulls(scratch, vector, count);
    if (nulls != NULL) {
        buffer_pad(&builder->nulls, builder->row_count);
        buffer_append(&builder->nulls, nulls, count);
    }
    switch (type_class(builder->type)) {
    case CLASS_EXACT:
        exact_chunk_append(builder, vector, count);
        break;
    case CLASS_REAL:
        buffer_append(&builder->values, vector_reals(scratch, vector, count),
                      count * sizeof(double));
        break;
    case CLASS_TEXT:
        text_chunk_append(builder, scratch, vector, nulls, count);
        break;
    }
    builder->row_count += count;
}

ChunkLayout chunk_builder_lay_out(ChunkBuilder *builder, ChunkInfo *info)
{
    const ChunkLayout layout = chunk_layout(info);
    info->facts.cached_bytes = layout.end;
    buffer_pad(&builder->block, chunk_block_bytes(info));
    return layout;
}

void chunk_choose_width(ChunkInfo *info, Int128 min, Int128 max)
{
    info->width = width_for_range(min, max);
    info->base = 0;
    if (info->width == sizeof(Int128))
        return;
    const Int128 middle = min + (max - min + 1) / 2;
    const uint8_t based_width = width_for_range(min - middle, max - middle);
    if (based_width < info->width) {
        info->width = based_width;
        info->base = (int64_t)middle;
    }
}

static size_t count_nulls(ChunkBuilder *builder)
{
    if (builder->nulls.length == 0)
        return 0;
    buffer_pad(&builder->nulls, builder->row_count);
    return movement_kernels()->count_marks((const uint8_t *)builder->nulls.bytes,
                                           builder->row_count);
}

char *chunk_builder_finish(ChunkBuilder *builder, Sketch *sketch, ChunkInfo *info)
{
    static void (*const finish[])(ChunkBuilder *, Sketch *,
                                  ChunkInfo *) = {[CLASS_EXACT] = exact_chunk_finish,
                                                  [CLASS_REAL] = real_chunk_finish,
                                                  [CLASS_TEXT] = text_chunk_finish};
    memset(info, 0, sizeof *info);
    info->facts.class = type_class(builder->type);
    info->facts.null_count = count_nulls(builder);
    info->facts.value_count = builder->row_count - info->facts.null_count;
    finish[info->facts.class](builder, sketch, info);
    if (info->facts.null_count > 0)
        memcpy(builder->block.bytes + chunk_layout(info).nulls, builder->nulls.bytes,
               builder->row_count);

    builder->row_count = builder->block.length = builder->values.length = builder->nulls.length = 0;
    builder->is_wide = builder->is_packed = false;
    builder->source_id = 0;
    return builder->block.bytes;
}

void chunk_builder_destroy(ChunkBuilder *builder)
{
    buffer_destroy(&builder->block);
    buffer_destroy(&builder->values);
    buffer_destroy(&builder->nulls);
    buffer_destroy(&builder->source_codes);
    text_set_destroy(&builder->dictionary);
}
