#include "storage/csv/csv_fields.h"

bool csv_is_null_text(const CsvRules *rules, Text field)
{
    FOR_EACH (marker, &rules->null_texts) {
        if (field.length == 0 ? **marker == '\0'
                              : **marker == field.bytes[0] && text_equal(field, text_of(*marker)))
            return true;
    }
    return false;
}

static void set_null(CsvFields *fields, size_t row)
{
    fields->texts[row].length = 0;
    fields->nulls[row] = true;
    fields->has_nulls = true;
}

/* Returns whether any is empty. */
static bool locate_fields(const CsvRows *rows, uint32_t field, Text *restrict texts)
{
    const char *bytes = rows->piece->bytes;
    const uint32_t *starts = rows->piece->field_starts + field;
    const uint32_t *first_fields = rows->first_fields;
    const size_t count = rows->count;
    uint32_t shortest = UINT32_MAX;
    for (size_t row = 0; row < count; row++) {
        const uint32_t *start = starts + first_fields[row];
        const uint32_t length = start[1] - start[0] - 1;
        texts[row] = (Text){bytes + start[0], length};
        shortest = MIN(shortest, length);
    }
    return shortest == 0;
}

static void locate_or_pad(const CsvRows *rows, uint32_t field, CsvFields *fields)
{
    for (size_t row = 0; row < rows->count; row++) {
        if (field != CSV_NO_FIELD && field < rows->field_counts[row]) {
            fields->texts[row] = csv_piece_field(rows->piece, rows->first_fields[row] + field);
        } else {
            fields->texts[row].bytes = rows->piece->bytes;
            set_null(fields, row);
        }
    }
}

static void find_nulls(const CsvRules *rules, bool may_be_empty, CsvFields *fields)
{
    if (rules->null_texts.count > 1 || *rules->null_texts.items[0] != '\0') {
        for (size_t row = 0; row < fields->count; row++) {
            if (csv_is_null_text(rules, fields->texts[row]))
                set_null(fields, row);
        }
    } else if (may_be_empty) {
        uint8_t any = 0;
        for (size_t row = 0; row < fields->count; row++) {
            fields->nulls[row] = fields->texts[row].length == 0;
            any |= fields->nulls[row];
        }
        fields->has_nulls = any != 0;
    }
}

static void remove_quotes(Arena *arena, CsvSyntax syntax, CsvFields *fields)
{
    for (size_t row = 0; row < fields->count; row++) {
        const Text field = fields->texts[row];
        if (field.bytes[0] == syntax.quote && field.length > 0 &&
            !csv_unquote(syntax, arena, field, &fields->texts[row])) {
            set_null(fields, row);
            LIST_APPEND(arena, &fields->misquoted, (uint32_t)row);
        }
    }
}

CsvFields csv_take_fields(Arena *arena, const CsvRows *rows, uint32_t field)
{
    const CsvSyntax syntax = rows->layout->syntax;
    CsvFields fields = {.texts = ARENA_ARRAY(arena, Text, rows->count),
                        .nulls = ARENA_ZEROED(arena, uint8_t, rows->count),
                        .count = rows->count};
    bool may_be_empty = true;
    if (field == CSV_NO_FIELD || rows->field_counts != NULL)
        locate_or_pad(rows, field, &fields);
    else
        may_be_empty = locate_fields(rows, field, fields.texts) || syntax.skips_spaces;
    for (size_t row = 0; syntax.skips_spaces && row < rows->count; row++)
        fields.texts[row] = csv_skip_spaces(syntax, fields.texts[row]);
    find_nulls(rows->rules, may_be_empty, &fields);
    if (rows->piece->has_quotes)
        remove_quotes(arena, syntax, &fields);
    return fields;
}
