#include "storage/export/line_writer.h"

#include "common/memory.h"
#include "common/types/format.h"
#include "common/vectors/vector_format.h"

enum {
    PIECE_ROWS = 128, /* few enough that the fields of all the columns stay in the cache */
    SHORT_COPY_BYTES = 32,
    /* A larger dictionary would not repay the table of its fields. */
    MOST_ENTRIES_PER_ROW = 8
};

/* The fields of a dictionary's entries, each made when a row first has it. */
typedef struct EntryFields {
    uint64_t dictionary_id;
    Buffer fields; /* Text by code, with NULL bytes until it is made */
    Arena bytes;
} EntryFields;

struct LineWriter {
    LineStyle style;
    size_t fixed_bytes;   /* of each line */
    EntryFields *entries; /* by column */
    Arena arena, scratch;
};

LineWriter *line_writer_create(const LineStyle *style)
{
    LineWriter *writer = memory_allocate_zeroed(sizeof(LineWriter));
    Arena *arena = &writer->arena;
    Text *before = ARENA_ARRAY(arena, Text, style->column_count);
    writer->fixed_bytes = style->line_end.length;
    for (size_t column = 0; column < style->column_count; column++) {
        before[column] = text_copy(arena, style->before[column]);
        writer->fixed_bytes += before[column].length;
    }
    writer->style = *style;
    writer->style.before = before;
    writer->style.line_end = text_copy(arena, style->line_end);
    writer->style.null_text = text_copy(arena, style->null_text);
    writer->entries = ARENA_ZEROED(arena, EntryFields, style->column_count);
    return writer;
}

void line_writer_destroy(LineWriter *writer)
{
    if (writer == NULL)
        return;
    for (size_t column = 0; column < writer->style.column_count; column++) {
        buffer_destroy(&writer->entries[column].fields);
        arena_destroy(&writer->entries[column].bytes);
    }
    arena_destroy(&writer->arena);
    arena_destroy(&writer->scratch);
    memory_free(writer, sizeof(LineWriter));
}

/* Copies them, so that they are padded. */
static void print_texts(Arena *arena, Type type, Text *texts, size_t count)
{
    if (type.id == TYPE_BINARY) {
        char unused[FORMAT_MAX_BYTES];
        for (size_t row = 0; row < count; row++)
            texts[row] = format_printable(arena, type, (Value){.text = texts[row]}, unused);
        return;
    }
    texts_gather(texts, count, arena_allocate(arena, texts_length(texts, count)));
}

/* Whether the column's fields are to come from the table of its dictionary's. */
static bool prepare_entries(EntryFields *entries, const Vector *vector, size_t row_count)
{
    if (vector->form != FORM_CODED)
        return false;
    const Dictionary *dictionary = vector->dictionary;
    if (dictionary->id != entries->dictionary_id) {
        if (dictionary->count > MOST_ENTRIES_PER_ROW * row_count)
            return false;
        entries->dictionary_id = dictionary->id;
        entries->fields.length = 0;
        arena_reset(&entries->bytes);
    }
    buffer_pad(&entries->fields, dictionary->count * sizeof(Text));
    return true;
}

static void look_up_fields(LineWriter *writer, size_t column, const Vector *vector, size_t count,
                           Text *out)
{
    const LineStyle *style = &writer->style;
    EntryFields *entries = &writer->entries[column];
    Text *fields = (Text *)entries->fields.bytes;
    const uint32_t *codes = vector_integers(&writer->scratch, vector, count, sizeof(uint32_t));
    for (size_t row = 0; row < count; row++) {
        Text *field = &fields[codes[row]];
        if (UNLIKELY(field->bytes == NULL)) {
            *field = vector->dictionary->entries[codes[row]];
            print_texts(&entries->bytes, style->types[column], field, 1);
            style->escape(style->dialect, &entries->bytes, style->types[column], field, 1);
        }
        out[row] = *field;
    }
}

static void compute_fields(LineWriter *writer, Type type, const Vector *vector, size_t count,
                           Text *out)
{
    Arena *scratch = &writer->scratch;
    if (vector_class(vector) != CLASS_TEXT) {
        vector_format(scratch, type, vector, count, out);
    } else {
        vector_copy_texts(vector, count, out);
        if (vector->form != FORM_PACKED || type.id == TYPE_BINARY)
            print_texts(scratch, type, out, count);
    }
    writer->style.escape(writer->style.dialect, scratch, type, out, count);
}

/* Returns the fields' length. */
static size_t make_fields(LineWriter *writer, const Batch *batch, size_t column, size_t first,
                          size_t count, Text *out)
{
    const Vector piece = vector_slice(&batch->columns[column], first);
    if (prepare_entries(&writer->entries[column], &piece, batch->row_count))
        look_up_fields(writer, column, &piece, count, out);
    else
        compute_fields(writer, writer->style.types[column], &piece, count, out);
    const uint8_t *nulls = vector_nulls(&writer->scratch, &piece, count);
    for (size_t row = 0; nulls != NULL && row < count; row++)
        out[row] = nulls[row] != 0 ? writer->style.null_text : out[row];
    return texts_length(out, count);
}

/* It may write MEMORY_PADDING_BYTES too many, which saves a branch on most lengths. */
static ALWAYS_INLINE char *put_field(char *out, Text field)
{
    memcpy(out, field.bytes, SHORT_COPY_BYTES);
    if (UNLIKELY(field.length > SHORT_COPY_BYTES)) {
        memcpy(out + SHORT_COPY_BYTES, field.bytes + SHORT_COPY_BYTES,
               MEMORY_PADDING_BYTES - SHORT_COPY_BYTES);
        if (field.length > MEMORY_PADDING_BYTES)
            memcpy(out, field.bytes, field.length);
    }
    return out + field.length;
}

/* `fields` holds one column after another. */
static void join_fields(const LineStyle style, const Text *fields, size_t count, Buffer *out,
                        size_t *line_ends)
{
    char *next = out->bytes + out->length;
    for (size_t row = 0; row < count; row++) {
        for (size_t column = 0; column < style.column_count; column++)
            next = put_field(put_field(next, style.before[column]), fields[column * count + row]);
        next = put_field(next, style.line_end);
        if (line_ends != NULL)
            line_ends[row] = (size_t)(next - out->bytes);
    }
    out->length = (size_t)(next - out->bytes);
}

void line_writer_write(LineWriter *writer, const Batch *batch, Buffer *out, size_t *line_ends)
{
    const size_t column_count = writer->style.column_count;
    for (size_t first = 0; first < batch->row_count; first += PIECE_ROWS) {
        const size_t count = MIN(batch->row_count - first, (size_t)PIECE_ROWS);
        arena_reset(&writer->scratch);
        Text *fields = ARENA_ARRAY(&writer->scratch, Text, column_count * count);
        size_t bytes = count * writer->fixed_bytes;
        for (size_t column = 0; column < column_count; column++)
            bytes += make_fields(writer, batch, column, first, count, fields + column * count);
        buffer_reserve(out, bytes + MEMORY_PADDING_BYTES);
        join_fields(writer->style, fields, count, out,
                    line_ends != NULL ? line_ends + first : NULL);
    }
}
