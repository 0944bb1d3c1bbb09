/* Values are first collected without their NULLs: as codes while every page has codes, and else
 * as stored. They are then converted all at once, and spread over the rows. */
#include "storage/parquet/column_reader.h"

#include "common/kernels/movement.h"
#include "common/kernels/unpacking.h"
#include "common/memory.h"
#include "common/types/type_rules.h"
#include "storage/parquet/conversion.h"
#include "storage/parquet/data_page.h"
#include "storage/parquet/spreading.h"

enum { MOST_ENTRIES = 1 << 26 }; /* of a dictionary, so that even UUIDs as text stay under 4 GB */

typedef struct ChunkDictionary {
    bool is_read;
    PlainValues stored;
    uint8_t code_width;
    Arena arena;
    bool is_converted;
    Vector values;    /* of numbers */
    Dictionary texts; /* of texts */
} ChunkDictionary;

struct ColumnReader {
    ParquetInput *input;
    const ParquetColumn *column;
    const ParquetChunk *chunk; /* NULL while it is at no chunk */
    uint64_t row_count, next_row;
    Pages pages;
    DataPage page;
    ChunkDictionary dictionary;

    /* For the rows being read. */
    Arena arena;
    Buffer presence; /* a byte per row, up to the last page that has had a NULL */
    Buffer codes;
    PlainValues plain;
};

ColumnReader *column_reader_create(void)
{
    return memory_allocate_zeroed(sizeof(ColumnReader));
}

void column_reader_destroy(ColumnReader *reader)
{
    if (reader == NULL)
        return;
    pages_release(&reader->pages);
    data_page_release(&reader->page);
    plain_values_destroy(&reader->dictionary.stored);
    arena_destroy(&reader->dictionary.arena);
    arena_destroy(&reader->arena);
    buffer_destroy(&reader->presence);
    buffer_destroy(&reader->codes);
    plain_values_destroy(&reader->plain);
    memory_free(reader, sizeof *reader);
}

void column_reader_forget(ColumnReader *reader)
{
    reader->chunk = NULL;
}

static const char *column_name(ColumnReader *reader)
{
    return arena_string(&reader->arena, reader->column->name.bytes, reader->column->name.length);
}

static Status refuse_page(ColumnReader *reader, Error *err)
{
    return parquet_damage(&reader->input->source, err,
                          "A page of column \"%s\" is malformed, or has impossible sizes.",
                          column_name(reader));
}

static Status refuse_values(ColumnReader *reader, Error *err)
{
    const Type type = reader->column->type;
    const char *file = reader->input->source.name;
    if (type.id == TYPE_TEXT)
        return error_set(err, SQLSTATE_INVALID_ENCODING,
                         "column \"%s\" of Parquet file \"%s\" has text that is not UTF-8",
                         column_name(reader), file);
    return error_set(err,
                     type_is_about_time(type) ? SQLSTATE_DATETIME_OUT_OF_RANGE
                                              : SQLSTATE_NUMERIC_OUT_OF_RANGE,
                     "column \"%s\" of Parquet file \"%s\" has a value out of range for %s",
                     column_name(reader), file, type_name(type).text);
}

static Status refuse_chunk(ColumnReader *reader, ChunkState state, Error *err)
{
    static const char *const faults[] = {[CHUNK_NESTED] = "is nested",
                                         [CHUNK_ENCRYPTED] = "is encrypted",
                                         [CHUNK_ELSEWHERE] = "is stored in another file",
                                         [CHUNK_UNKNOWN_CODEC] =
                                             "is compressed with LZO or an unknown codec"};
    error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED,
               "column \"%s\" of Parquet file \"%s\" %s, which is not supported",
               column_name(reader), reader->input->source.name, faults[state]);
    return error_hint(err, "Name the other columns, or write * EXCLUDE (\"%s\").",
                      column_name(reader));
}

static Status start_chunk(ColumnReader *reader, ParquetInput *input, ChunkRows rows, Error *err)
{
    const ParquetGroup *group = &input->footer->groups[rows.group];
    const ParquetChunk *chunk = &group->chunks[rows.column];
    reader->input = input;
    reader->column = &input->footer->columns[rows.column];
    if (chunk->state != CHUNK_READABLE)
        return refuse_chunk(reader, chunk->state, err);
    reader->chunk = chunk;
    reader->row_count = group->row_count;
    reader->next_row = reader->page.rows_left = 0;
    reader->dictionary.is_read = reader->dictionary.is_converted = false;
    reader->dictionary.stored.count = 0;
    reader->dictionary.code_width = 1;
    pages_open(&reader->pages, input, chunk);
    return STATUS_OK;
}

static Status read_dictionary(ColumnReader *reader, Error *err)
{
    ChunkDictionary *dictionary = &reader->dictionary;
    const ParquetDictionaryPage *header = &reader->pages.header.dictionary;
    PageBody body;
    TRY(pages_read_body(&reader->pages, &body, err));
    plain_values_reset(&dictionary->stored, reader->column->width);
    if (dictionary->is_read || reader->next_row > 0 || header->value_count > MOST_ENTRIES ||
        header->encoding > ENCODING_PLAIN_DICTIONARY ||
        reader->column->physical == PARQUET_BOOLEAN ||
        !plain_values_take(&dictionary->stored, &body.values, (uint32_t)header->value_count))
        return refuse_page(reader, err);
    dictionary->is_read = true;
    /* The greatest number of the width is no code, since unpacking gives it for larger ones. */
    dictionary->code_width = width_for_range(0, header->value_count);
    return STATUS_OK;
}

/* Opens the page that has the row, and passes those before it unread. */
static Status open_page_with(ColumnReader *reader, uint64_t row, Error *err)
{
    const ParquetPageHeader *header = &reader->pages.header;
    for (;;) {
        TRY(pages_next(&reader->pages, err));
        if (header->type == PAGE_DICTIONARY)
            TRY(read_dictionary(reader, err));
        const uint64_t row_count = data_page_row_count(header);
        if (row_count > reader->row_count - reader->next_row)
            return refuse_page(reader, err);
        if (reader->next_row + row_count > row)
            break;
        reader->next_row += row_count;
    }
    PageBody body;
    TRY(pages_read_body(&reader->pages, &body, err));
    return data_page_open(&reader->page, reader->column, header, body) ? STATUS_OK
                                                                       : refuse_page(reader, err);
}

static Status move_to(ColumnReader *reader, uint64_t row, Error *err)
{
    if (row >= reader->next_row + reader->page.rows_left) {
        reader->next_row += reader->page.rows_left;
        TRY(open_page_with(reader, row, err));
    }
    if (!data_page_skip(&reader->page, row - reader->next_row))
        return refuse_page(reader, err);
    reader->next_row = row;
    return STATUS_OK;
}

static size_t code_count(const ColumnReader *reader)
{
    return reader->codes.length / reader->dictionary.code_width;
}

static Status check_codes(ColumnReader *reader, Error *err)
{
    int64_t least;
    int64_t greatest;
    movement_kernels()->find_range[width_index(reader->dictionary.code_width)](
        reader->codes.bytes, code_count(reader), &least, &greatest);
    const bool are_known = least >= 0 && (size_t)greatest < reader->dictionary.stored.count;
    return are_known ? STATUS_OK : refuse_page(reader, err);
}

/* For a chunk whose writer gave up on its dictionary. */
static Status replace_codes(ColumnReader *reader, Error *err)
{
    const ChunkDictionary *dictionary = &reader->dictionary;
    const size_t count = code_count(reader);
    if (count == 0)
        return STATUS_OK;
    TRY(check_codes(reader, err));
    const uint64_t bytes = plain_values_measure(&dictionary->stored, reader->codes.bytes,
                                                dictionary->code_width, count);
    TRY(parquet_admit(&reader->input->source, bytes, err));
    if (reader->plain.bytes.length + bytes > UINT32_MAX)
        return refuse_page(reader, err);
    plain_values_append_entries(&reader->plain, &dictionary->stored, reader->codes.bytes,
                                dictionary->code_width, count);
    reader->codes.length = 0;
    return STATUS_OK;
}

/* Takes `count` rows of the open page, after the `done` rows that have been read. */
static Status take_rows(ColumnReader *reader, size_t done, size_t count, Error *err)
{
    DataPage *page = &reader->page;
    size_t value_count;
    if (!data_page_take_presence(page, count, &reader->presence, done, &value_count))
        return refuse_page(reader, err);
    reader->next_row += count;
    if (value_count == 0)
        return STATUS_OK;
    const size_t width = reader->dictionary.code_width;
    if (!page->has_codes)
        TRY(replace_codes(reader, err));
    const bool is_sound = page->has_codes
                              ? runs_read(&page->runs, value_count, width,
                                          buffer_extend(&reader->codes, value_count * width))
                              : data_page_take_values(page, value_count, &reader->plain);
    return is_sound ? parquet_admit(&reader->input->source, 0, err) : refuse_page(reader, err);
}

static Status convert_dictionary(ColumnReader *reader, Error *err)
{
    ChunkDictionary *dictionary = &reader->dictionary;
    Arena *arena = &dictionary->arena;
    const size_t count = dictionary->stored.count;
    TRY(parquet_admit(&reader->input->source, count * sizeof(Text), err));
    arena_reset(arena);
    if (!parquet_convert(arena, reader->column, &dictionary->stored, &dictionary->values))
        return refuse_values(reader, err);
    if (dictionary->values.form == FORM_PACKED)
        dictionary->texts = (Dictionary){dictionary_new_id(), count,
                                         vector_texts(arena, &dictionary->values, count)};
    else
        dictionary->values =
            parquet_drop_zeros(arena, &dictionary->values, count, reader->column->type.scale);
    dictionary->is_converted = true;
    return STATUS_OK;
}

/* Texts stay coded. Numbers become the dictionary's, which are already narrow. */
static Status vector_from_codes(ColumnReader *reader, Vector *out, Error *err)
{
    const ChunkDictionary *dictionary = &reader->dictionary;
    TRY(check_codes(reader, err));
    if (!dictionary->is_converted)
        TRY(convert_dictionary(reader, err));
    *out = dictionary->values;
    if (out->form == FORM_PACKED) {
        *out = vector_of_exact(reader->codes.bytes, dictionary->code_width, 0,
                               dictionary->texts.count - 1);
        out->form = FORM_CODED;
        out->dictionary = &dictionary->texts;
        return STATUS_OK;
    }
    void *values = arena_allocate(&reader->arena, code_count(reader) * out->width);
    unpacking_kernels()->look_up[width_index(dictionary->code_width)][width_index(out->width)](
        out->values, dictionary->stored.count, reader->codes.bytes, code_count(reader), values);
    out->values = values;
    return STATUS_OK;
}

static Status make_vector(ColumnReader *reader, size_t row_count, Vector *out, Error *err)
{
    const size_t value_count = reader->plain.count + code_count(reader);
    if (value_count == 0) {
        *out = spread_no_values(&reader->arena, type_class(reader->column->type), row_count);
        return STATUS_OK;
    }
    if (reader->plain.count == 0) {
        TRY(vector_from_codes(reader, out, err));
    } else {
        TRY(replace_codes(reader, err));
        if (!parquet_convert(&reader->arena, reader->column, &reader->plain, out))
            return refuse_values(reader, err);
    }
    if (value_count < row_count) {
        const size_t unmarked = row_count - reader->presence.length;
        memset(buffer_extend(&reader->presence, unmarked), 1, unmarked);
        *out = spread_values(&reader->arena, out, value_count, (uint8_t *)reader->presence.bytes,
                             row_count);
    }
    return STATUS_OK;
}

static Status read_rows(ColumnReader *reader, ChunkRows rows, Vector *out, Error *err)
{
    reader->presence.length = reader->codes.length = 0;
    plain_values_reset(&reader->plain, reader->column->width);
    for (size_t done = 0; done < rows.count && reader->column->form != STORED_NOTHING;) {
        TRY(move_to(reader, rows.first + done, err));
        const size_t count = MIN(rows.count - done, reader->page.rows_left);
        TRY(take_rows(reader, done, count, err));
        done += count;
    }
    /* The next column's reader gets the same memory, while it is in the processor's cache. */
    if (reader->page.rows_left == 0) {
        pages_release(&reader->pages);
        data_page_release(&reader->page);
    }
    return make_vector(reader, rows.count, out, err);
}

Status column_reader_read(ColumnReader *reader, ParquetInput *input, ChunkRows rows, Vector *out,
                          Error *err)
{
    arena_reset(&reader->arena);
    if (reader->chunk != &input->footer->groups[rows.group].chunks[rows.column] ||
        rows.first < reader->next_row)
        TRY(start_chunk(reader, input, rows, err));
    const Status status = read_rows(reader, rows, out, err);
    if (status != STATUS_OK)
        column_reader_forget(reader);
    return status;
}
