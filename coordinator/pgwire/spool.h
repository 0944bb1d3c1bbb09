/* spool.h: a queue of bytes that keeps its front in memory and the rest in a file without a name.
 * One thread uses a spool. It is ready when zeroed but for `settings`. */
#pragma once
#include "common/file.h"
#include "common/text.h"
#include "coordinator/settings.h"

typedef struct Spool {
    const Settings *settings; /* they say where the file goes */
    Buffer front;
    size_t front_offset; /* of the first byte not yet consumed */
    File file;           /* open only while it holds bytes, all of which follow the front's */
    uint64_t read_offset, write_offset;
} Spool;

/* Leaves it empty and ready. */
void spool_clear(Spool *spool);

static inline bool spool_is_empty(const Spool *spool)
{
    return spool->front_offset == spool->front.length && !file_is_open(&spool->file);
}

/* A failure adds nothing. An empty spool never fails, and spool_peek then gives all the bytes. */
MUST_CHECK Status spool_append(Spool *spool, Text bytes, Error *err);
/* Some bytes from the front: none only if the spool is empty. Valid until the spool changes. */
MUST_CHECK Status spool_peek(Spool *spool, Text *out, Error *err);
void spool_consume(Spool *spool, size_t length);
/* Moves `length` bytes, which the spool must hold, to the end of the buffer. */
MUST_CHECK Status spool_take(Spool *spool, size_t length, Buffer *out, Error *err);
