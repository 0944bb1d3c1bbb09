/* chunk.h: one column of one extent, as the bytes that a scan reads. They are four parts, each
 * aligned to 16 bytes and any of them empty:
 *
 *     heap     text bytes
 *     offsets  where each text starts in the heap: per row if packed, per entry if coded
 *     values   exact values, doubles or codes
 *     nulls    a byte per row, if any row is NULL
 */
#pragma once
#include "common/vectors/vector.h"
#include "storage/extents/column_facts.h"

/* A data file's footer stores it as it is, so changing it changes the format. */
typedef struct ChunkInfo {
    ColumnFacts facts;
    int64_t base;
    uint64_t offset;       /* in the file */
    uint64_t checksum;     /* of the bytes in the file */
    uint64_t stored_bytes; /* in the file */
    uint32_t heap_bytes, text_count;
    uint8_t form; /* VectorForm */
    uint8_t width, shift;
    /* As encoding/chunk_encoding.h says. Otherwise it is plain or, if it is stored in fewer than
     * facts.cached_bytes, as format 3 wrote some, one LZ4 block. */
    uint8_t is_encoded;
    uint8_t unused[4];
} ChunkInfo;

/* Where each part after the heap starts. */
typedef struct ChunkLayout {
    size_t offsets, values, nulls, end;
} ChunkLayout;

ChunkLayout chunk_layout(const ChunkInfo *info);

/* The room that chunk_vector needs: the chunk's bytes and, after them, its dictionary. */
size_t chunk_block_bytes(const ChunkInfo *info);
/* A view of a block that starts with the chunk's bytes. Each call makes a new dictionary id. */
Vector chunk_vector(const ChunkInfo *info, char *block);
