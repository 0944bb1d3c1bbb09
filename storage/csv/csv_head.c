#include "storage/csv/csv_head.h"

#include "common/memory.h"

enum { CHECKED_BYTES = 512, FIRST_BYTES = 4096 };

/* A kind of file that people mistake for CSV, known by how it starts. */
typedef struct ForeignFormat {
    const char *magic;
    const char *description, *hint;
} ForeignFormat;

#define DECOMPRESS_HINT \
    "Decompress it first, or through a pipe. gzip and zstd are read as they are."
#define EXPORT_HINT "Export it as CSV in UTF-8."
#define ENCODING_HINT "If it is text, name its encoding, as in ENCODING 'utf-16'."

static const ForeignFormat foreign_formats[] = {
    {"\xfd\x37\x7a\x58\x5a", "compressed with xz", DECOMPRESS_HINT},
    {"\x04\x22\x4d\x18", "compressed with LZ4", DECOMPRESS_HINT},
    {"BZh91AY&SY", "compressed with bzip2", DECOMPRESS_HINT},
    {"PK\x03\x04", "a ZIP archive or a spreadsheet", "Unpack it, or export it as CSV in UTF-8."},
    {"\xd0\xcf\x11\xe0", "a spreadsheet", EXPORT_HINT},
    {"PAR1\x15", "in the Parquet format", "Use read_parquet, or FORMAT parquet."},
    {"\xff\xfe", "encoded in UTF-16", ENCODING_HINT},
    {"\xfe\xff", "encoded in UTF-16", ENCODING_HINT},
};

static Status check_head(const char *path, Text head, Error *err)
{
    for (size_t index = 0; index < COUNT_OF(foreign_formats); index++) {
        const ForeignFormat *format = &foreign_formats[index];
        const Text magic = text_of(format->magic);
        if (text_equal((Text){head.bytes, MIN(head.length, magic.length)}, magic)) {
            error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "cannot read file \"%s\" as CSV: it is %s", path, format->description);
            return error_hint(err, "%s", format->hint);
        }
    }
    if (memchr(head.bytes, '\0', head.length) != NULL) {
        error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED,
                   "cannot read file \"%s\" as CSV: it holds zero bytes, as UTF-16 and binary "
                   "files do",
                   path);
        return error_hint(err, ENCODING_HINT);
    }
    return STATUS_OK;
}

Status csv_head_extend(CsvHead *head, size_t length, Error *err)
{
    const size_t held = head->buffer.length - head->start;
    if (length <= held)
        return STATUS_OK;
    TRY(memory_admit(0, err));
    return text_stream_read(head->stream, length - held, &head->buffer, err);
}

Status csv_head_skip_line(CsvHead *head, Error *err)
{
    for (char last = '\0';; last = head->buffer.bytes[head->start++]) {
        if (head->start == head->buffer.length) {
            head->buffer_offset += head->start;
            head->start = head->buffer.length = 0;
            TRY(csv_head_extend(head, FIRST_BYTES, err));
        }
        if (head->buffer.length == 0 || last == '\n' ||
            (last == '\r' && head->buffer.bytes[head->start] != '\n'))
            return STATUS_OK;
    }
}

static Status check_codec(const CsvHead *head, const CsvRequest *request, const char *path,
                          Error *err)
{
    const Codec codec = text_stream_codec(head->stream);
    if (codec == (request->has_codec ? request->codec : codec))
        return STATUS_OK;
    if (request->rules.is_strict)
        return error_set(err, SQLSTATE_BAD_COPY_FILE_FORMAT, "STDIN: the data is compressed");
    return error_set(err, SQLSTATE_BAD_COPY_FILE_FORMAT,
                     "file \"%s\" is not compressed as the option COMPRESSION says", path);
}

Status csv_head_open(CsvHead *head, const CsvRequest *request, const SourceFile *source, Error *err)
{
    TRY(text_stream_open(source, request->rules.encoding, &head->stream, err));
    TRY(check_codec(head, request, source->name, err));
    (void)buffer_reserve(&head->buffer, FIRST_BYTES);
    TRY(csv_head_extend(head, FIRST_BYTES, err));
    Text text = csv_head_text(head);
    if (text_starts_with(text, text_of(CSV_BYTE_ORDER_MARK)))
        head->start = strlen(CSV_BYTE_ORDER_MARK);
    if (!request->rules.is_strict)
        TRY(check_head(source->name, text_take(&text, CHECKED_BYTES), err));
    for (uint64_t line = 0; line < request->skipped_lines && head->buffer.length > 0; line++)
        TRY(csv_head_skip_line(head, err));
    return STATUS_OK;
}

void csv_head_close(CsvHead *head)
{
    text_stream_close(head->stream);
    buffer_destroy(&head->buffer);
    *head = (CsvHead){0};
}
