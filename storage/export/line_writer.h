/* line_writer.h: rows as lines of text, for CSV and JSON alike. Fields are made a column at a time,
 * and a dictionary's entries once each. One thread uses a writer at a time.
 *
 * Every field may be read MEMORY_PADDING_BYTES past its end, as an arena's memory may. */
#pragma once
#include "common/buffer.h"
#include "common/vectors/vector.h"

/* Turns values as they print into fields as they are written, new ones in the arena. */
typedef void FieldEscaper(const void *dialect, Arena *arena, Type type, Text *fields, size_t count);

/* The writer copies the texts. The rest must outlive it. */
typedef struct LineStyle {
    size_t column_count;
    const Type *types;
    const Text *before; /* each column's field */
    Text line_end, null_text;
    FieldEscaper *escape;
    const void *dialect;
} LineStyle;

typedef struct LineWriter LineWriter;

RETURNS_NONNULL LineWriter *line_writer_create(const LineStyle *style);
void line_writer_destroy(LineWriter *writer); /* NULL is allowed */

/* Appends a line per row, of the first style->column_count columns of a batch of any size. Unless
 * it is NULL, `line_ends` gets for each row the length that `out` had after it. */
void line_writer_write(LineWriter *writer, const Batch *batch, Buffer *out, size_t *line_ends);

/* Whether a field has a control character or one of three other bytes. */
static ALWAYS_INLINE bool field_has_special(Text field, char first, char second, char third)
{
    typedef uint8_t Bytes __attribute__((vector_size(16)));
    typedef uint64_t Words __attribute__((vector_size(16)));
    const Bytes places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Words found = {0};
    for (size_t at = 0; at < field.length; at += sizeof(Bytes)) {
        Bytes bytes;
        memcpy(&bytes, field.bytes + at, sizeof bytes);
        const uint8_t count = (uint8_t)MIN(field.length - at, sizeof bytes);
        found |= (Words)(((bytes < ' ') | (bytes == (uint8_t)first) | (bytes == (uint8_t)second) |
                          (bytes == (uint8_t)third)) &
                         (places < count));
    }
    return (found[0] | found[1]) != 0;
}
