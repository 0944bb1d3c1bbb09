/* batch_codec.h: a batch as a message, laid out so that the receiver reads its vectors in place.
 * Numbers keep their width, text is contiguous, and a dictionary comes along unless it has more
 * entries than the batch has rows, or is large and has more bytes than they. */
#pragma once
#include "common/vectors/vector.h"
#include "proto/transport/message.h"

/* It fails only if the batch is too large for a message. */
MUST_CHECK Status batch_encode(Arena *scratch, const Batch *batch, MessageHeader header,
                               Message **out, Error *err);

/* `bytes` came from `rank`, and are aligned to 16 and padded. *out refers to them and to the arena.
 * No row of it leads outside them, whatever they hold. */
MUST_CHECK Status batch_decode(Arena *arena, Text bytes, uint32_t rank, size_t column_count,
                               Batch *out, Error *err);
