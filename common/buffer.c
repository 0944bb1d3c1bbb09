#include "common/buffer.h"

#include "common/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

void *buffer_reserve(Buffer *buffer, size_t extra)
{
    if (UNLIKELY(buffer->bytes == NULL || extra > buffer->capacity - buffer->length)) {
        const size_t capacity =
            power_of_two_above(MAX(buffer->length + extra, (size_t)FIRST_CAPACITY));
        char *bytes = memory_allocate(capacity);
        if (buffer->bytes != NULL)
            memcpy(bytes, buffer->bytes, buffer->length);
        memory_free(buffer->bytes, buffer->capacity);
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    return buffer->bytes + buffer->length;
}

void *buffer_extend(Buffer *buffer, size_t extra)
{
    void *start = buffer_reserve(buffer, extra);
    buffer->length += extra;
    return start;
}

void buffer_pad(Buffer *buffer, size_t length)
{
    const size_t missing = length > buffer->length ? length - buffer->length : 0;
    memset(buffer_extend(buffer, missing), 0, missing);
}

void buffer_append(Buffer *buffer, const void *bytes, size_t length)
{
    if (length > 0)
        memcpy(buffer_extend(buffer, length), bytes, length);
}

void buffer_take(Buffer *buffer, Buffer *from)
{
    if (buffer->length == 0) {
        const Buffer empty = *buffer;
        *buffer = *from;
        *from = empty;
        return;
    }
    buffer_append(buffer, from->bytes, from->length);
    from->length = 0;
}

void buffer_append_string(Buffer *buffer, const char *string)
{
    buffer_append(buffer, string, strlen(string));
}

void buffer_format(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    (void)vsnprintf(buffer_reserve(buffer, length + 1), length + 1, format, arguments);
    va_end(arguments);
    buffer->length += length;
}

const char *buffer_string(Buffer *buffer)
{
    *(char *)buffer_reserve(buffer, 1) = '\0';
    return buffer->bytes;
}

void buffer_destroy(Buffer *buffer)
{
    memory_free(buffer->bytes, buffer->capacity);
    *buffer = (Buffer){0};
}
