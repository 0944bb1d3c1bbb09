#include "common/kernels/csv_scan.h"

#include "common/hash.h"
#include "common/kernels/csv_numbers.h"
#include "common/types/parse.h"
#include "storage/csv/csv_blocks.h"
#include "storage/csv/csv_reader.h"
#include "storage/csv/csv_source.h"
#include "storage/csv/csv_table.h"
#include "storage/csv/csv_writer.h"
#include "tests/unit/unit.h"

#include <stdio.h>

enum { MOST_BYTES = 400 };

static uint32_t draw(uint64_t *seed, uint32_t count)
{
    return hash_to_range(hash_integer(++*seed), count);
}

/* The separators of a text, found a field at a time rather than by states. */
static size_t find_ends_simply(CsvSyntax syntax, Text text, uint32_t *ends)
{
    const char separators[] = {syntax.delimiter, '\n', '\r'};
    size_t count = 0;
    for (size_t at = 0; at < text.length; at++) {
        for (; at < text.length; at++) {
            if (syntax.skips_spaces && text.bytes[at] == ' ')
                continue;
            if (text.bytes[at] != syntax.quote)
                break;
            for (at++; at < text.length && text.bytes[at] != syntax.quote; at++)
                at += text.bytes[at] == syntax.escape;
        }
        while (at < text.length && memchr(separators, text.bytes[at], sizeof separators) == NULL)
            at++;
        if (at < text.length)
            ends[count++] = (uint32_t)at + 1;
    }
    return count;
}

static void check_scan(CsvSyntax syntax, Text text, size_t split)
{
    uint32_t expected[MOST_BYTES];
    uint32_t field_ends[MOST_BYTES + CSV_SCAN_SLACK];
    uint32_t record_ends[MOST_BYTES + CSV_SCAN_SLACK];
    const size_t count = find_ends_simply(syntax, text, expected);
    CsvScan scan = {.field_ends = field_ends, .record_ends = record_ends};
    csv_kernels()->scan(syntax, (Text){text.bytes, split}, 0, &scan);
    csv_kernels()->scan(syntax, text, split, &scan);
    CU_ASSERT_FATAL(scan.field_count == count);
    CU_ASSERT(memcmp(field_ends, expected, count * sizeof *expected) == 0);
    CU_ASSERT(csv_kernels()->advance(syntax, text, CSV_AT_BOUNDARY) == scan.state);

    size_t records = 0;
    for (size_t field = 0; field < count; field++) {
        if (text.bytes[expected[field] - 1] != syntax.delimiter)
            CU_ASSERT(record_ends[records++] == field + 1);
    }
    CU_ASSERT(scan.record_count == records);
}

UNIT_TEST(csv, every_level_finds_the_separators)
{
    static const char *const alphabets[] = {"ab,,\n\r\"\"\\", "aaaaaaaaaaaaaaaaaaaaaaaaa,,,,,\n\"",
                                            ",,\n\"", "aaaaaa,\n", "aa,,   \n\""};
    const CpuLevel best = kernel_level;
    uint64_t seed = 0;
    char bytes[MOST_BYTES + 64] = {0};
    for (size_t trial = 0; trial < 2000; trial++) {
        const Text alphabet = text_of(alphabets[trial % COUNT_OF(alphabets)]);
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = alphabet.bytes[draw(&seed, (uint32_t)alphabet.length)];
        const uint32_t length = draw(&seed, MOST_BYTES);
        const CsvSyntax syntax = {',', '"', draw(&seed, 2) == 0 ? '"' : '\\', draw(&seed, 2) == 0};
        for (CpuLevel level = CPU_V1; level <= best; level++) {
            kernel_level = level;
            check_scan(syntax, (Text){bytes, length}, draw(&seed, length + 1));
        }
    }
}

/* What a kernel accepts, it reads as the general parser does; and every level accepts the same. */
static size_t check_number(CsvNumberForm form, Text field)
{
    const CpuLevel best = kernel_level;
    assert(best < CPU_LEVEL_COUNT);
    size_t odd_counts[CPU_LEVEL_COUNT] = {0};
    for (CpuLevel level = CPU_V1; level <= best; level++) {
        kernel_level = level;
        int64_t value;
        uint32_t odd_rows[2];
        Int128 expected;
        odd_counts[level] = csv_number_kernels()->read_numbers(form, &field, 1, &value, odd_rows);
        CU_ASSERT(odd_counts[level] == odd_counts[CPU_V1]);
        CU_ASSERT(odd_counts[level] == 1 ||
                  (parse_decimal(field, form.whole_digits + form.scale, form.scale, &expected) &&
                   expected == value));
    }
    return 1 - odd_counts[CPU_V1];
}

UNIT_TEST(csv, every_level_reads_the_usual_numbers)
{
    const Text alphabet = text_of("01234567890123456789000..-/:");
    uint64_t seed = 0;
    size_t read_count = 0;
    char bytes[32 + 64];
    for (size_t trial = 0; trial < 40000; trial++) {
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = alphabet.bytes[draw(&seed, (uint32_t)alphabet.length)];
        const CsvNumberForm form = {'.', (uint8_t)draw(&seed, 19),
                                    (uint8_t)draw(&seed, CSV_USUAL_DIGITS), draw(&seed, 2) == 0};
        read_count += check_number(form, (Text){bytes, draw(&seed, 20)});
    }
    CU_ASSERT(read_count > 4000);
}

/* Writes a range's rows of text in the default dialect. */
static Status copy_range(Arena *arena, CsvReader *reader, CsvRange range, CsvState state,
                         Buffer *out, Error *err)
{
    const Type types[] = {type_of(TYPE_TEXT), type_of(TYPE_TEXT)};
    const CsvOptions plain = csv_default_options();
    TRY(csv_reader_open(reader, range, state, err));
    while (!csv_reader_has_ended(reader)) {
        Batch batch;
        TRY(csv_reader_next(reader, arena, &batch, err));
        batch.column_count--; /* the file's name */
        if (batch.row_count > 0)
            csv_write_batch(out, &plain, &batch, types);
    }
    return STATUS_OK;
}

static Status copy_granules(Arena *arena, const CsvInput *input, CsvReader *reader, uint64_t bytes,
                            Buffer *out, Error *err)
{
    const CsvGranuleList granules = csv_split_files(arena, input, bytes);
    CsvState state = CSV_AT_BOUNDARY;
    FOR_EACH (granule, &granules) {
        TRY(copy_range(arena, reader, csv_granule_range(*granule, 0), state, out, err));
        CsvTransition transition;
        TRY(csv_summarise_granule(input, *granule, &transition, err));
        state = transition.next[state];
    }
    return STATUS_OK;
}

static Status copy_blocks(Arena *arena, const CsvInput *input, CsvReader *reader, uint64_t bytes,
                          Buffer *out, Error *err)
{
    CsvBlocks blocks = {.input = input, .file = input->files.items};
    Buffer block = {0};
    Status status = STATUS_OK;
    while (status == STATUS_OK && !blocks.has_ended) {
        CsvRange range;
        status = csv_blocks_next(&blocks, bytes, &block, &range, err);
        if (status == STATUS_OK)
            status = copy_range(arena, reader, range, CSV_AT_BOUNDARY, out, err);
    }
    csv_blocks_close(&blocks);
    buffer_destroy(&block);
    return status;
}

static CsvInput write_file(Arena *arena, const char *path, CsvOptions options, size_t column_count,
                           Text contents)
{
    File file;
    Error err;
    CU_ASSERT_FATAL(file_open(path, FILE_CREATE_NEW, &file, &err) == STATUS_OK);
    CU_ASSERT(file_write(&file, 0, contents.bytes, contents.length, &err) == STATUS_OK);
    file_close(&file);
    CsvColumn columns[] = {{"a", .type = type_of(TYPE_TEXT)}, {"b", .type = type_of(TYPE_TEXT)}};
    const CsvRequest request = {.syntax = {options.delimiter, options.quote, options.escape, false},
                                .header =
                                    options.has_header ? CSV_HEADER_PRESENT : CSV_HEADER_ABSENT,
                                .targets = {columns, column_count, column_count}};
    SourceFile source = {path, path, .bytes = contents.length};
    CsvTable table;
    CU_ASSERT_FATAL(csv_table_open(arena, &request, &(SourceFileList){&source, 1, 1}, &table,
                                   &err) == STATUS_OK);
    return table.input;
}

static void check_split(Arena *arena, const CsvInput *input, uint64_t bytes, bool is_streamed,
                        const char *expected)
{
    CsvReader *reader = csv_reader_create(input, NULL);
    Buffer rows = {0};
    Error err;
    if ((is_streamed ? copy_blocks : copy_granules)(arena, input, reader, bytes, &rows, &err) ==
        STATUS_OK) {
        CU_ASSERT_STRING_EQUAL(buffer_string(&rows), expected);
    } else {
        csv_reader_locate_error(reader, &err);
        CU_ASSERT_STRING_EQUAL(strstr(err.message, "line"), expected);
    }
    buffer_destroy(&rows);
    csv_reader_destroy(reader);
}

/* `expected` is the rows or, for bad input, what follows the file's name in the message. */
static void check_every_split(CsvOptions options, size_t column_count, const char *contents,
                              const char *expected)
{
    Arena arena = {0};
    Error err;
    const char *directory = NULL;
    CU_ASSERT_FATAL(directory_create_temporary(&arena, P_tmpdir, &directory, &err) == STATUS_OK);
    const char *path = arena_format(&arena, "%s/input.csv", directory);
    const size_t length = strlen(contents);
    const CsvInput input = write_file(&arena, path, options, column_count, text_of(contents));
    for (uint64_t bytes = length > MOST_BYTES ? length / 7 : 1; bytes <= length;
         bytes += length / MOST_BYTES * 50 + 1) {
        check_split(&arena, &input, bytes, false, expected);
        check_split(&arena, &input, bytes, true, expected);
    }
    file_remove(path);
    file_remove(directory);
    arena_destroy(&arena);
}

UNIT_TEST(csv, quoted_lines_are_not_records)
{
    const char *text = "1,\"x\n2,y\n\"\"3\"\",z\n\"\n\"\n4,\",\"\"\n5,\",\"\n";
    check_every_split(csv_default_options(), 2, text, text);
}

UNIT_TEST(csv, a_stray_quote_opens_nothing)
{
    check_every_split(csv_default_options(), 2, "1,5\" nail\n2,\"a\nb\"\n3,6\"\n4,x\n",
                      "1,\"5\"\" nail\"\n2,\"a\nb\"\n3,\"6\"\"\"\n4,x\n");
}

UNIT_TEST(csv, escapes)
{
    CsvOptions options = csv_default_options();
    options.escape = '\\';
    check_every_split(options, 2, "1,\"a\\\"\n,\"\n2,\"b\\\\\"\n3,c\\\n4,\"\\d\"\n",
                      "1,\"a\"\"\n,\"\n2,b\\\n3,c\\\n4,\\d\n");
}

UNIT_TEST(csv, line_ends_blank_lines_and_trailing_delimiters)
{
    check_every_split(csv_default_options(), 2, "1,a\r\n\r\n2,b,\r3,\n \n\n4,\"d\" ",
                      "1,a\n2,b\n3,\n4,d\n");
}

UNIT_TEST(csv, a_blank_line_is_null_in_a_lone_column)
{
    check_every_split(csv_default_options(), 1, "\r\na\r\n\r\n\"\"\r\nb\n\nc\r",
                      "\na\n\n\"\"\nb\n\nc\n");
}

UNIT_TEST(csv, header_after_a_byte_order_mark)
{
    CsvOptions options = csv_default_options();
    check_every_split(options, 2, "\xef\xbb\xbf\"x\ny\",z\n1,2\n", "\"x\ny\",z\n1,2\n");
    options.has_header = true;
    check_every_split(options, 2, "\xef\xbb\xbf\r\n\"x\ny\",z\n1,2\n", "1,2\n");
    check_every_split(options, 2, "a,b", "");
}

UNIT_TEST(csv, a_field_longer_than_a_piece)
{
    Buffer text = {0};
    buffer_append_string(&text, "1,a\n2,\"");
    while (text.length < 3 * (size_t)CSV_PIECE_BYTES)
        buffer_append_string(&text, "8,decoy\n");
    buffer_append_string(&text, "\"\n3,c\n");
    const char *contents = buffer_string(&text);
    check_every_split(csv_default_options(), 2, contents, contents);
    buffer_destroy(&text);
}

UNIT_TEST(csv, errors_name_the_line_and_column)
{
    const CsvOptions options = csv_default_options();
    check_every_split(options, 2, "1,\"a\r\nb\"\r\n2\r\n",
                      "line 3, column 2 (\"b\"): expected 2 fields, but the line has 1");
    check_every_split(options, 2, "1,a\r2,b,c\r",
                      "line 2, column 3: expected 2 fields, but the line has 3");
    check_every_split(options, 2, "1,a\n\n2,\"b\n3,c\n",
                      "line 3, column 2 (\"b\"): the file ends inside a quoted field");
    check_every_split(options, 2, "1,a\n\"2\"x,b\n",
                      "line 2, column 1 (\"a\"): text follows the closing quote of a field");
    check_every_split(options, 2, "1,a\n2,caf\xe9\n\xff,c\n",
                      "line 2, column 2 (\"b\"): text is not valid UTF-8");
}
