#include "storage/csv/csv_diagnosis.h"

#include "common/types/utf8.h"

#include <ctype.h>
#include <strings.h>

enum { SHOWN_CHARACTERS = 80 };

#define QUOTE_HINT \
    "Look for a missing closing quote. If quotes are ordinary text here, choose another QUOTE."

static bool equals_in_any_case(Text text, const char *word)
{
    return strlen(word) == text.length && strncasecmp(word, text.bytes, text.length) == 0;
}

/* Gives the start of the text as the detail, with what a terminal cannot show spelled out. */
static void show_text(const char *what, Text text, Error *err)
{
    const Text head = {text.bytes, utf8_prefix_bytes(text, SHOWN_CHARACTERS)};
    const bool is_utf8 = utf8_is_valid(head);
    Buffer shown = {0};
    for (size_t at = 0; at < head.length; at++) {
        const unsigned char byte = (unsigned char)head.bytes[at];
        if (byte < ' ' || (byte > '~' && !is_utf8))
            buffer_format(&shown, "\\x%02x", byte);
        else
            buffer_append(&shown, &byte, 1);
    }
    error_fill_detail(err, "The %s %s: %s", what, head.length < text.length ? "starts" : "is",
                      buffer_string(&shown));
    buffer_destroy(&shown);
}

static bool is_common_null_marker(Text field)
{
    static const char *const markers[] = {"NA",  "N/A", "#N/A", "NULL", "\\N", "None",
                                          "nil", "NaN", "NaT",  "-",    "?",   "."};
    for (size_t index = 0; index < COUNT_OF(markers); index++) {
        if (equals_in_any_case(field, markers[index]))
            return true;
    }
    return false;
}

static bool has_digit(Text field)
{
    for (size_t at = 0; at < field.length; at++) {
        if (isdigit((unsigned char)field.bytes[at]))
            return true;
    }
    return false;
}

void csv_explain_field(Text field, const CsvColumn *column, CsvPlace place, Error *err)
{
    const SqlState sqlstate = err->sqlstate;
    if (field.length > 0 && err->detail[0] == '\0' &&
        memmem(err->message, strlen(err->message), field.bytes, field.length) == NULL)
        show_text("field", field, err);

    const Text value = csv_trim(field);
    const bool is_misspelled = sqlstate == SQLSTATE_INVALID_TEXT_REPRESENTATION ||
                               sqlstate == SQLSTATE_INVALID_DATETIME_FORMAT;
    if (sqlstate == SQLSTATE_INVALID_ENCODING)
        error_fill_hint(err, "Save the file as UTF-8, or convert it with iconv.");
    else if (is_misspelled && is_common_null_marker(value))
        error_fill_hint(err, "If the file writes NULL that way, add NULL '%.*s'.",
                        (int)value.length, value.bytes);
    else if (place == CSV_PLACE_FIRST_LINE &&
             (equals_in_any_case(value, column->name) || (is_misspelled && !has_digit(value))))
        error_fill_hint(err, "If this line holds the column names, add HEADER true.");
    else if (is_misspelled && err->hint[0] == '\0' && has_digit(value) &&
             column->type.id != TYPE_BOOLEAN)
        error_fill_hint(err, "Numbers have a decimal point, and no thousands separators or units. "
                             "Load any other form as text, and convert it in SQL.");
}

/* The common delimiter, other than the one in use, that would give enough fields; or 0. */
static char likely_delimiter(Text record, size_t column_count, char delimiter)
{
    char best = '\0';
    size_t best_count = MAX(column_count, (size_t)2) - 2;
    for (const char *candidate = ",;\t|"; *candidate != '\0'; candidate++) {
        size_t count = 0;
        for (size_t at = 0; at < record.length; at++)
            count += record.bytes[at] == *candidate;
        if (*candidate != delimiter && count > best_count) {
            best = *candidate;
            best_count = count;
        }
    }
    return best;
}

void csv_explain_field_count(Text record, size_t field_count, size_t column_count, char delimiter,
                             CsvPlace place, Error *err)
{
    error_fill(err, 0, SQLSTATE_BAD_COPY_FILE_FORMAT, "expected %zu field%s, but the %s has %zu",
               column_count, column_count == 1 ? "" : "s",
               place == CSV_PLACE_HEADER ? "header" : "line", field_count);
    show_text("line", record, err);
    const char other = likely_delimiter(record, column_count, delimiter);
    if (other == '\t')
        error_fill_hint(err, "If tabs separate the fields, add DELIMITER '\\t'.");
    else if (other != '\0')
        error_fill_hint(err, "If \"%c\" separates the fields, add DELIMITER '%c'.", other, other);
    else if (place != CSV_PLACE_DATA)
        error_fill_hint(err, "Remove any title lines, and check that the file has the table's "
                             "columns, or list those that it has: COPY t (a, b) FROM ...");
    else if (field_count > column_count)
        error_fill_hint(err, "A field that holds the delimiter must be quoted.");
}

void csv_explain_break(CsvBreakKind kind, Error *err)
{
    if (kind == CSV_BREAK_OPEN_QUOTE)
        error_fill(err, 0, SQLSTATE_BAD_COPY_FILE_FORMAT, "the file ends inside a quoted field");
    else
        error_fill(err, 0, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                   "the record is longer than the limit of %d MiB", CSV_RECORD_MAX_BYTES >> 20);
    error_fill_hint(err, QUOTE_HINT);
}

static bool names_a_column(Text name, const CsvColumn *columns, size_t count)
{
    for (size_t ordinal = 0; ordinal < count; ordinal++) {
        if (equals_in_any_case(name, columns[ordinal].name))
            return true;
    }
    return false;
}

Status csv_check_header_order(const Text *names, const CsvColumn *columns, size_t count,
                              size_t *ordinal, Error *err)
{
    *ordinal = 0;
    while (*ordinal < count && equals_in_any_case(names[*ordinal], columns[*ordinal].name))
        ++*ordinal;
    if (*ordinal == count)
        return STATUS_OK;
    for (size_t index = *ordinal; index < count; index++) {
        if (!names_a_column(names[index], columns + *ordinal, count - *ordinal))
            return STATUS_OK;
    }
    error_fill(err, 0, SQLSTATE_BAD_COPY_FILE_FORMAT,
               "the header has the same columns in another order, with \"%.*s\" here",
               (int)names[*ordinal].length, names[*ordinal].bytes);
    return error_hint(err, "Fields are matched by position. List the columns in the file's order: "
                           "COPY t (b, a) FROM ...");
}
