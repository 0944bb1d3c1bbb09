/* encoder.h: rows as the bytes of an exported file, in any format.
 *
 * A file is a head, blocks of rows, and a tail. Blocks are encoded apart, by any number of
 * encoders, and may lie anywhere. One thread uses an encoder at a time. */
#pragma once
#include "common/buffer.h"
#include "common/vectors/vector.h"
#include "proto/export_node.h"

/* Where a row stands in the input: a batch's sequence, and the rows that had it before. */
typedef struct RowPlace {
    uint64_t sequence, row;
} RowPlace;

typedef struct Block {
    Buffer bytes;
    Buffer description; /* for the tail; empty in a format that has none */
    RowPlace place;     /* of its first row; the tail lists blocks in this order */
} Block;

void block_destroy(Block *block);

/* A file's contents list says where its blocks lie, for the tail. Lists may be run together. */
void contents_add(Buffer *contents, const Block *block, uint64_t offset);

typedef struct Encoder Encoder;

/* It takes batches that start with the node's written columns, of these types. */
RETURNS_NONNULL Encoder *encoder_create(const ExportNode *node, const Type *types);
void encoder_destroy(Encoder *encoder); /* NULL is allowed */

/* Adds rows to the block in the making, and says whether that is now large enough. In a format with
 * row groups, the caller decides that, and the batch must last until the block is finished. */
bool encoder_add(Encoder *encoder, const Batch *batch);
/* The block has some rows. The caller destroys the empty *out that it gives, on failure too. */
MUST_CHECK Status encoder_finish_block(Encoder *encoder, Block *out, Error *err);

void encoder_write_head(Encoder *encoder, Buffer *out);
MUST_CHECK Status encoder_write_tail(Encoder *encoder, Text contents, Buffer *out, Error *err);

/* For the formats. */

typedef struct PlacedBlock {
    RowPlace place;
    uint64_t offset;
    Text description;
} PlacedBlock;
typedef LIST(PlacedBlock) PlacedBlockList;

typedef struct EncoderOps {
    size_t state_bytes; /* zeroed, at encoder->state */
    void (*prepare)(Encoder *encoder);
    void (*destroy)(Encoder *encoder);
    void (*write_head)(Encoder *encoder, Buffer *out);
    bool (*add)(Encoder *encoder, const Batch *batch);
    Status (*finish_block)(Encoder *encoder, Block *out, Error *err);
    /* NULL in a format that has none. The blocks are in the order of their rows. */
    Status (*write_tail)(Encoder *encoder, Arena *arena, const PlacedBlockList *blocks, Buffer *out,
                         Error *err);
} EncoderOps;

struct Encoder {
    const EncoderOps *ops;
    const ExportNode *node;
    const Type *types;
    Arena arena;
    void *state;
};
