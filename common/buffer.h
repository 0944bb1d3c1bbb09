/* buffer.h: a growable run of bytes from the memory pool. A zeroed Buffer is empty and ready. */
#pragma once
#include "common/compiler.h"

typedef struct Buffer {
    char *bytes;
    size_t length, capacity;
} Buffer;

/* Makes room for `extra` bytes and returns where they go. The length does not change. */
RETURNS_NONNULL void *buffer_reserve(Buffer *buffer, size_t extra);
/* As buffer_reserve, and counts the new, uninitialised bytes in the length. */
RETURNS_NONNULL void *buffer_extend(Buffer *buffer, size_t extra);
/* Adds zero bytes until the buffer is at least `length` long. */
void buffer_pad(Buffer *buffer, size_t length);
void buffer_append(Buffer *buffer, const void *bytes, size_t length);
/* Appends all of `from` and empties it. An empty buffer swaps blocks with it instead of copying. */
void buffer_take(Buffer *buffer, Buffer *from);
void buffer_append_string(Buffer *buffer, const char *string);
PRINTF_LIKE(2, 3) void buffer_format(Buffer *buffer, const char *format, ...);
/* The contents with a terminator, valid until the buffer next changes. */
RETURNS_NONNULL const char *buffer_string(Buffer *buffer);
void buffer_destroy(Buffer *buffer);
