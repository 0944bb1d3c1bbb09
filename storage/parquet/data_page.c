#include "storage/parquet/data_page.h"

#include "common/kernels/movement.h"
#include "storage/parquet/transcoding.h"

uint64_t data_page_row_count(const ParquetPageHeader *header)
{
    if (header->type == PAGE_DATA)
        return (uint64_t)header->data.value_count;
    return header->type == PAGE_DATA_V2 ? (uint64_t)header->data_v2.value_count : 0;
}

/* Runs of single bits, after their length in bytes. */
static bool take_measured_runs(Text *rest, Runs *out)
{
    uint32_t length;
    if (rest->length < sizeof length)
        return false;
    memcpy(&length, text_take(rest, sizeof length).bytes, sizeof length);
    *out = (Runs){.rest = text_take(rest, length), .bits = 1};
    return out->rest.length == length;
}

/* The oldest encoding of levels packs them from each byte's highest bit. */
static void take_reversed_levels(DataPage *page, Text *rest)
{
    const Text packed = text_take(rest, (page->rows_left + 7) / 8);
    uint8_t *reversed =
        memset(buffer_reserve(&page->reversed_levels, packed.length), 0, packed.length);
    for (size_t bit = 0; bit < 8 * packed.length; bit++)
        reversed[bit / 8] |=
            (uint8_t)(((uint8_t)packed.bytes[bit / 8] >> (7 - bit % 8) & 1) << bit % 8);
    page->levels = runs_of_bits((Text){(const char *)reversed, packed.length});
}

static bool open_levels(DataPage *page, const ParquetPageHeader *header, PageBody *body)
{
    page->levels = (Runs){.rest = body->levels, .bits = 1};
    if (!page->column->is_optional || header->type == PAGE_DATA_V2)
        return true;
    if (header->data.definition_encoding != ENCODING_BIT_PACKED)
        return take_measured_runs(&body->values, &page->levels);
    take_reversed_levels(page, &body->values);
    return true;
}

static bool open_lengths(DataPage *page)
{
    if (page->column->width != 0 ||
        !take_deltas(&page->plain, page->rows_left, sizeof(uint32_t), &page->transcoded))
        return false;
    page->lengths = (Text){page->transcoded.bytes, page->transcoded.length};
    return true;
}

/* Takes the next texts of a page that has their lengths apart. `out` may be NULL. */
static bool take_measured_texts(DataPage *page, size_t count, PlainValues *out)
{
    if (page->lengths.length < count * sizeof(uint32_t))
        return false;
    const uint32_t *lengths =
        (const uint32_t *)text_take(&page->lengths, count * sizeof(uint32_t)).bytes;
    size_t total = 0;
    for (size_t index = 0; index < count; index++)
        total += lengths[index];
    const Text bytes = text_take(&page->plain, total);
    return bytes.length == total &&
           (out == NULL || plain_values_append_texts(out, bytes, lengths, count));
}

static bool open_values(DataPage *page, ParquetEncoding encoding, Text values)
{
    page->has_codes = encoding == ENCODING_PLAIN_DICTIONARY || encoding == ENCODING_RLE_DICTIONARY;
    page->has_lengths = encoding == ENCODING_DELTA_LENGTH_BYTE_ARRAY && values.length > 0;
    page->plain = values;
    page->runs = runs_of_bits(values);
    /* A page of NULLs may lack even its encoding's header. */
    if (encoding == ENCODING_PLAIN || values.length == 0)
        return true;
    if (page->has_codes) {
        page->runs = (Runs){.rest = text_after(values, 1), .bits = (uint8_t)values.bytes[0]};
        return page->runs.bits <= RUNS_MAX_BITS;
    }
    if (page->column->physical == PARQUET_BOOLEAN)
        return encoding == ENCODING_RLE && take_measured_runs(&values, &page->runs);
    page->transcoded.length = 0;
    if (page->has_lengths)
        return open_lengths(page);
    const bool is_sound =
        transcode_to_plain(page->column, encoding, values, page->rows_left, &page->transcoded);
    page->plain = (Text){page->transcoded.bytes, page->transcoded.length};
    return is_sound;
}

bool data_page_open(DataPage *page, const ParquetColumn *column, const ParquetPageHeader *header,
                    PageBody body)
{
    page->column = column;
    page->rows_left = data_page_row_count(header);
    return open_levels(page, header, &body) &&
           open_values(page,
                       header->type == PAGE_DATA ? header->data.encoding : header->data_v2.encoding,
                       body.values);
}

void data_page_release(DataPage *page)
{
    buffer_destroy(&page->transcoded);
    buffer_destroy(&page->reversed_levels);
}

static bool has_no_nulls_in(DataPage *page, size_t row_count)
{
    return !page->column->is_optional || runs_skip_repeats(&page->levels, 1, row_count);
}

/* Adds the values among the rows to *value_count. */
static bool read_levels(DataPage *page, size_t row_count, uint8_t *levels, size_t *value_count)
{
    int64_t least;
    int64_t greatest;
    if (!runs_read(&page->levels, row_count, 1, levels))
        return false;
    movement_kernels()->find_range[0](levels, row_count, &least, &greatest);
    *value_count += movement_kernels()->count_marks(levels, row_count);
    return greatest <= 1;
}

bool data_page_take_presence(DataPage *page, size_t row_count, Buffer *presence,
                             size_t earlier_rows, size_t *value_count)
{
    page->rows_left -= row_count;
    *value_count = row_count;
    if (has_no_nulls_in(page, row_count))
        return true;
    const size_t unmarked = earlier_rows - presence->length;
    uint8_t *levels = memset(buffer_extend(presence, unmarked + row_count), 1, unmarked);
    *value_count = 0;
    return read_levels(page, row_count, levels + unmarked, value_count);
}

bool data_page_skip(DataPage *page, size_t row_count)
{
    enum { STEP_ROWS = 4096 };
    if (row_count == 0)
        return true;
    page->rows_left -= row_count;
    size_t value_count = has_no_nulls_in(page, row_count) ? row_count : 0;
    for (size_t done = value_count; done < row_count; done += STEP_ROWS) {
        uint8_t levels[STEP_ROWS];
        if (!read_levels(page, MIN(row_count - done, (size_t)STEP_ROWS), levels, &value_count))
            return false;
    }
    if (page->has_codes || page->column->physical == PARQUET_BOOLEAN)
        return runs_skip(&page->runs, value_count);
    if (page->has_lengths)
        return take_measured_texts(page, value_count, NULL);
    return plain_values_skip(page->column->width, &page->plain, value_count);
}

bool data_page_take_values(DataPage *page, size_t count, PlainValues *out)
{
    if (page->has_lengths)
        return take_measured_texts(page, count, out);
    if (page->column->physical != PARQUET_BOOLEAN)
        return plain_values_take(out, &page->plain, count);
    out->count += count;
    return runs_read(&page->runs, count, 1, buffer_extend(&out->bytes, count));
}
