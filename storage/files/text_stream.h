/* text_stream.h: a file's text from its start, decompressed and in UTF-8. gzip and zstd are known
 * by their first bytes. One thread uses a stream at a time. */
#pragma once
#include "common/file.h"
#include "proto/source_files.h"
#include "storage/files/compression.h"

typedef struct TextStream TextStream;

/* The file must still have the size that it was listed with. The caller closes *out. */
MUST_CHECK Status source_file_open(const SourceFile *source, File *out, Error *err);

/* `encoding` is one of iconv's, or NULL to leave the bytes as they are. Input that is not in that
 * encoding becomes a byte that is not UTF-8, for the reader to refuse at its place. */
MUST_CHECK Status text_stream_open(const SourceFile *source, const char *encoding, TextStream **out,
                                   Error *err);
void text_stream_close(TextStream *stream); /* NULL is allowed */

/* Appends at least `length` bytes, or else all that are left. */
MUST_CHECK Status text_stream_read(TextStream *stream, size_t length, Buffer *out, Error *err);
bool text_stream_has_ended(const TextStream *stream);

Codec text_stream_codec(const TextStream *stream);
/* How many of the file's bytes have gone into the text so far. */
uint64_t text_stream_consumed(const TextStream *stream);
