#include "storage/csv/csv_source.h"

#include "common/file.h"

#include <sys/stat.h>

enum { HEAD_BYTES = 512 };

/* A kind of file that people mistake for CSV, known by how it starts. */
typedef struct ForeignFormat {
    const char *magic;
    const char *description, *hint;
} ForeignFormat;

#define DECOMPRESS_HINT "Decompress it first."
#define EXPORT_HINT "Export it as CSV in UTF-8."
#define ENCODING_HINT "Save it as UTF-8, or convert it with iconv."

static const ForeignFormat foreign_formats[] = {
    {"\x1f\x8b", "compressed with gzip", DECOMPRESS_HINT},
    {"\x28\xb5\x2f\xfd", "compressed with Zstandard", DECOMPRESS_HINT},
    {"\xfd\x37\x7a\x58\x5a", "compressed with xz", DECOMPRESS_HINT},
    {"\x04\x22\x4d\x18", "compressed with LZ4", DECOMPRESS_HINT},
    {"BZh91AY&SY", "compressed with bzip2", DECOMPRESS_HINT},
    {"PK\x03\x04", "a ZIP archive or a spreadsheet", "Unpack it, or export it as CSV in UTF-8."},
    {"\xd0\xcf\x11\xe0", "a spreadsheet", EXPORT_HINT},
    {"PAR1\x15", "in the Parquet format", EXPORT_HINT},
    {"\xff\xfe", "encoded in UTF-16", ENCODING_HINT},
    {"\xfe\xff", "encoded in UTF-16", ENCODING_HINT},
};

CsvOptions csv_default_options(void)
{
    return (CsvOptions){.delimiter = ',', .quote = '"', .escape = '"', .null_text = ""};
}

static Status check_special_character(const char *role, char character, Error *err)
{
    if (character == '\0' || character == '\n' || character == '\r' || (character & 0x80) != 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the CSV %s must be one ASCII character other than a line end", role);
    return STATUS_OK;
}

Status csv_check_options(const CsvOptions *options, Error *err)
{
    TRY(check_special_character("delimiter", options->delimiter, err));
    TRY(check_special_character("quote", options->quote, err));
    TRY(check_special_character("escape", options->escape, err));
    if (options->delimiter == options->quote || options->delimiter == options->escape)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the CSV delimiter must differ from the quote and the escape");
    const char forbidden[] = {options->delimiter, options->quote, '\n', '\r', '\0'};
    if (strpbrk(options->null_text, forbidden) != NULL)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the CSV NULL marker cannot hold the delimiter, the quote or a line end");
    return STATUS_OK;
}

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

static Status check_contents(const char *path, Error *err)
{
    File file;
    TRY(file_open(path, FILE_READ, &file, err));
    char head[HEAD_BYTES];
    size_t length = 0;
    const Status status = file_read_some(&file, 0, head, sizeof head, &length, err);
    file_close(&file);
    TRY(status);
    return check_head(path, (Text){head, length}, err);
}

Status csv_add_file(Arena *arena, const char *path, CsvNode *node, Error *err)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return error_system(err, "could not open file \"%s\"", path);
    if (!S_ISREG(facts.st_mode)) {
        error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED,
                   "cannot read CSV from \"%s\", which is a pipe or a device", path);
        return error_hint(err, "Workers read a file in parallel, so save the data to one first.");
    }
    TRY(check_contents(path, err));
    CsvFile file = {.bytes = (uint64_t)facts.st_size};
    TRY(path_resolve(arena, path, &file.path, err));
    LIST_APPEND(arena, &node->files, file);
    return STATUS_OK;
}
