/* csv_head.h: the start of a CSV file's text, as far as it has been needed. */
#pragma once
#include "storage/csv/csv_request.h"
#include "storage/files/text_stream.h"

/* Zeroed, it is closed. */
typedef struct CsvHead {
    TextStream *stream;
    Buffer buffer;
    uint64_t buffer_offset; /* in the file's text */
    size_t start;           /* of what follows the byte order mark and the lines to skip */
} CsvHead;

/* Refuses a file that is plainly not text. Close the head even after a failure. */
MUST_CHECK Status csv_head_open(CsvHead *head, const CsvRequest *request, const SourceFile *source,
                                Error *err);
void csv_head_close(CsvHead *head);

/* Makes the text at least that long, or else whole. */
MUST_CHECK Status csv_head_extend(CsvHead *head, size_t length, Error *err);
/* Moves the text's start past a line end. */
MUST_CHECK Status csv_head_skip_line(CsvHead *head, Error *err);

static inline Text csv_head_text(const CsvHead *head)
{
    return (Text){head->buffer.bytes + head->start, head->buffer.length - head->start};
}

/* Where a byte of that text lies in the file's. */
static inline uint64_t csv_head_offset(const CsvHead *head, const char *byte)
{
    return head->buffer_offset + (uint64_t)(byte - head->buffer.bytes);
}

static inline bool csv_head_is_whole(const CsvHead *head)
{
    return text_stream_has_ended(head->stream);
}
