/* Numbers compress well only once their bytes are sorted into planes: all the lowest bytes, then
 * all the next. A message is a Preface, the arrays that were so treated, and a zstd block. */
#include "worker/exchange/compressor.h"

#include "common/memory.h"
#include "proto/batch_codec.h"

enum { ZSTD_LEVEL = 1, LEAST_SAVED_FRACTION = 8 };

typedef struct Preface {
    uint32_t plain_length, array_count;
} Preface;

typedef struct NumberArray {
    uint32_t offset, count, width;
} NumberArray;
typedef LIST(NumberArray) NumberArrayList;

void compressor_destroy(Compressor *compressor)
{
    codec_state_destroy(&compressor->codec);
    buffer_destroy(&compressor->block);
}

static NumberArrayList find_arrays(Arena *arena, const Message *rows, size_t column_count)
{
    NumberArrayList arrays = {0};
    Batch batch;
    Error ignored;
    if (batch_decode(arena, message_text(rows), rows->header.source, column_count, &batch,
                     &ignored) != STATUS_OK)
        return arrays;
    for (const Vector *column = batch.columns; column < batch.columns + column_count; column++)
        if (column->width > 1)
            LIST_APPEND(arena, &arrays,
                        (NumberArray){(uint32_t)((const char *)column->values - rows->body),
                                      (uint32_t)batch.row_count, column->width});
    return arrays;
}

static void split_into_planes(NumberArray array, const char *restrict numbers,
                              char *restrict planes)
{
    for (size_t plane = 0; plane < array.width; plane++)
        for (size_t row = 0; row < array.count; row++)
            *planes++ = numbers[row * array.width + plane];
}

static void join_planes(NumberArray array, const char *restrict planes, char *restrict numbers)
{
    for (size_t plane = 0; plane < array.width; plane++)
        for (size_t row = 0; row < array.count; row++)
            numbers[row * array.width + plane] = *planes++;
}

Message *compress_rows(Compressor *compressor, Arena *scratch, const Message *rows,
                       size_t column_count)
{
    if (rows->length > CODEC_MAX_BLOCK_BYTES)
        return NULL;
    const NumberArrayList arrays = find_arrays(scratch, rows, column_count);
    char *planes = arena_copy(scratch, rows->body, rows->length);
    Buffer *block = &compressor->block;
    block->length = 0;
    buffer_append(block, &(Preface){(uint32_t)rows->length, (uint32_t)arrays.count},
                  sizeof(Preface));
    FOR_EACH (array, &arrays) {
        buffer_append(block, array, sizeof *array);
        split_into_planes(*array, rows->body + array->offset, planes + array->offset);
    }
    compress_block(&compressor->codec, CODEC_ZSTD, ZSTD_LEVEL, (Text){planes, rows->length}, block);
    if (block->length > rows->length - rows->length / LEAST_SAVED_FRACTION)
        return NULL;
    Message *compressed = message_create(rows->header, block->length);
    memcpy(compressed->body, block->bytes, block->length);
    return compressed;
}

static bool restore_arrays(Arena *arena, const Preface *preface, char *plain)
{
    const NumberArray *arrays = (const NumberArray *)(preface + 1);
    for (const NumberArray *array = arrays; array < arrays + preface->array_count; array++) {
        const size_t bytes = (size_t)array->count * array->width;
        if (bytes > preface->plain_length || array->offset > preface->plain_length - bytes)
            return false;
        join_planes(*array, arena_copy(arena, plain + array->offset, bytes), plain + array->offset);
    }
    return true;
}

Status decompress_rows(Compressor *compressor, Arena *arena, const Message *compressed, Text *out,
                       Error *err)
{
    static const char what[] = "compressed batch of rows";
    const uint32_t rank = compressed->header.source;
    const Preface *preface = (const Preface *)compressed->body;
    if (compressed->length < sizeof *preface)
        return message_refuse(rank, what, err);
    const size_t start = sizeof *preface + preface->array_count * sizeof(NumberArray);
    if (start > compressed->length)
        return message_refuse(rank, what, err);
    TRY(memory_admit(preface->plain_length, err));
    char *plain = arena_allocate(arena, preface->plain_length);
    const Text block = {compressed->body + start, compressed->length - start};
    if (!decompress_block(&compressor->codec, CODEC_ZSTD, block, plain, preface->plain_length) ||
        !restore_arrays(arena, preface, plain))
        return message_refuse(rank, what, err);
    *out = (Text){plain, preface->plain_length};
    return STATUS_OK;
}
