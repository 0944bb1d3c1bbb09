#include "storage/export/encoder.h"

#include "common/memory.h"
#include "storage/export/text_encoder.h"
#include "storage/parquet/write/encoder.h"

#include <stdlib.h>

static const EncoderOps *const formats[EXPORT_FORMAT_COUNT] = {
    [EXPORT_CSV] = &text_encoder_ops,
    [EXPORT_JSON] = &text_encoder_ops,
    [EXPORT_PARQUET] = &parquet_encoder_ops,
};

/* In a contents list, the description follows it. */
typedef struct ContentsEntry {
    RowPlace place;
    uint64_t offset, description_bytes;
} ContentsEntry;

void block_destroy(Block *block)
{
    buffer_destroy(&block->bytes);
    buffer_destroy(&block->description);
}

void contents_add(Buffer *contents, const Block *block, uint64_t offset)
{
    if (block->description.length == 0)
        return;
    const ContentsEntry entry = {block->place, offset, block->description.length};
    buffer_append(contents, &entry, sizeof entry);
    buffer_append(contents, block->description.bytes, block->description.length);
}

static int compare_places(const void *first, const void *second)
{
    const PlacedBlock *left = first;
    const PlacedBlock *right = second;
    if (left->place.sequence != right->place.sequence)
        return left->place.sequence < right->place.sequence ? -1 : 1;
    if (left->place.row != right->place.row)
        return left->place.row < right->place.row ? -1 : 1;
    return (left->offset > right->offset) - (left->offset < right->offset);
}

static PlacedBlockList read_contents(Arena *arena, Text contents)
{
    PlacedBlockList blocks = {0};
    ContentsEntry entry;
    while (contents.length >= sizeof entry) {
        memcpy(&entry, text_take(&contents, sizeof entry).bytes, sizeof entry);
        LIST_APPEND(arena, &blocks,
                    (PlacedBlock){entry.place, entry.offset,
                                  text_take(&contents, entry.description_bytes)});
    }
    if (blocks.count > 1)
        qsort(blocks.items, blocks.count, sizeof *blocks.items, compare_places);
    return blocks;
}

Encoder *encoder_create(const ExportNode *node, const Type *types)
{
    Encoder *encoder = memory_allocate(sizeof(Encoder));
    *encoder = (Encoder){.ops = formats[node->format], .node = node, .types = types};
    encoder->state = arena_allocate_zeroed(&encoder->arena, encoder->ops->state_bytes);
    encoder->ops->prepare(encoder);
    return encoder;
}

void encoder_destroy(Encoder *encoder)
{
    if (encoder == NULL)
        return;
    encoder->ops->destroy(encoder);
    arena_destroy(&encoder->arena);
    memory_free(encoder, sizeof(Encoder));
}

bool encoder_add(Encoder *encoder, const Batch *batch)
{
    return encoder->ops->add(encoder, batch);
}

Status encoder_finish_block(Encoder *encoder, Block *out, Error *err)
{
    return encoder->ops->finish_block(encoder, out, err);
}

void encoder_write_head(Encoder *encoder, Buffer *out)
{
    encoder->ops->write_head(encoder, out);
}

Status encoder_write_tail(Encoder *encoder, Text contents, Buffer *out, Error *err)
{
    if (encoder->ops->write_tail == NULL)
        return STATUS_OK;
    Arena arena = {0};
    const PlacedBlockList blocks = read_contents(&arena, contents);
    const Status status = encoder->ops->write_tail(encoder, &arena, &blocks, out, err);
    arena_destroy(&arena);
    return status;
}
