/* ordered_file.h: the file that a worker's servers fill with blocks, in the order of the blocks'
 * sequences. It is the worker's own, or its share of one that all the workers write. */
#pragma once
#include "worker/export/exporter.h"

typedef struct OrderedFile OrderedFile;

/* It lives in the operator's arena. */
RETURNS_NONNULL OrderedFile *ordered_file_create(const ExportJob *job);
void ordered_file_destroy(OrderedFile *file);

/* The server's blocks have this sequence from now on. They start with 0. */
void ordered_file_advance(OrderedFile *file, const Server *server, uint64_t sequence);
/* Finishes the block that the server's encoder is making, and adds it. */
MUST_CHECK Status ordered_file_add(OrderedFile *file, const Server *server, RowPlace place,
                                   Error *err);
/* Every server calls it, after its last block. */
MUST_CHECK Status ordered_file_finish(OrderedFile *file, Server *server, Error *err);
