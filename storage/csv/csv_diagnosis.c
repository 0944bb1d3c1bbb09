#include "storage/csv/csv_diagnosis.h"

#include "common/types/parse.h"
#include "common/types/scanner.h"
#include "common/types/type_rules.h"
#include "common/types/utf8.h"

#include <ctype.h>
#include <inttypes.h>

enum { SHOWN_CHARACTERS = 80 };

#define QUOTE_HINT \
    "Look for a missing closing quote. If quotes are ordinary text here, choose another QUOTE."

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
        if (scan_is_word(field, markers[index]))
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

void csv_explain_field(Text field, const CsvColumn *column, const CsvRules *rules, CsvPlace place,
                       Error *err)
{
    const SqlState sqlstate = err->sqlstate;
    if (field.length > 0 && err->detail[0] == '\0' &&
        memmem(err->message, strlen(err->message), field.bytes, field.length) == NULL)
        show_text("field", field, err);

    const Text value = csv_trim(field);
    const bool is_misspelled = sqlstate == SQLSTATE_INVALID_TEXT_REPRESENTATION ||
                               sqlstate == SQLSTATE_INVALID_DATETIME_FORMAT;
    if (sqlstate == SQLSTATE_INVALID_ENCODING && rules->encoding != NULL)
        error_fill(err, 0, sqlstate, "text is not valid in the encoding %s", rules->encoding);
    else if (sqlstate == SQLSTATE_INVALID_ENCODING)
        error_fill_hint(err, CSV_ENCODING_HINT);
    else if (type_is_temporal(column->type) && is_misspelled && has_digit(value) &&
             !rules->is_strict && !parse_timestamp(value, &(int64_t){0}))
        error_fill_hint(err, "Say how dates are written, as in DATEFORMAT '%%d/%%m/%%y'.");
    else if (is_misspelled && is_common_null_marker(value))
        error_fill_hint(err, "If the file writes NULL that way, add NULL '%.*s'.",
                        (int)value.length, value.bytes);
    else if (place == CSV_PLACE_FIRST_LINE &&
             (scan_is_word(value, column->name) || (is_misspelled && !has_digit(value))))
        error_fill_hint(err, "If this line holds the column names, add HEADER true.");
    else if (is_misspelled && err->hint[0] == '\0' && has_digit(value) &&
             column->type.id != TYPE_BOOLEAN)
        error_fill_hint(
            err, "Load a value with units, or in any other form, as text and convert it in SQL.");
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
        error_fill_hint(err, "Pass over any title lines with SKIP, and check that the file has the "
                             "table's columns, or list those that it has: COPY t (a, b) FROM ...");
    else if (field_count > column_count)
        error_fill_hint(err, "A field that holds the delimiter must be quoted.");
    else
        error_fill_hint(
            err, "NULL_PADDING fills short rows with NULL, and IGNORE_ERRORS leaves them out.");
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

void csv_place_error(const CsvRules *rules, const SourceFile *file, uint64_t line, uint32_t field,
                     const char *column, Error *err)
{
    Buffer place = {0};
    if (rules->is_strict)
        buffer_append_string(&place, "STDIN");
    else
        buffer_format(&place, "file \"%s\"", file->name);
    buffer_format(&place, ", line %" PRIu64, line);
    if (field != CSV_NO_FIELD)
        buffer_format(&place, ", column %" PRIu32, field + 1);
    if (column != NULL)
        buffer_format(&place, " (\"%s\")", column);
    const Error cause = *err;
    error_fill(err, 0, cause.sqlstate, "%s: %s", buffer_string(&place), cause.message);
    error_fill_detail(err, "%s", cause.detail);
    error_fill_hint(err, "%s", cause.hint);
    buffer_destroy(&place);
}

Text csv_make_storable(Arena *arena, Text text)
{
    Buffer made = {0};
    while (text.length > 0) {
        const size_t length = utf8_decode(text, &(int32_t){0});
        if (length == 0)
            buffer_format(&made, "\\x%02x", (unsigned char)text.bytes[0]);
        else
            buffer_append(&made, text.bytes, length);
        text = text_after(text, MAX(length, (size_t)1));
    }
    const Text copy = text_copy(arena, (Text){buffer_string(&made), made.length});
    buffer_destroy(&made);
    return copy;
}
