#include "storage/csv/csv_value.h"

#include "common/types/parse.h"
#include "common/types/type_rules.h"
#include "common/types/utf8.h"
#include "storage/csv/csv_fields.h"
#include "storage/csv/csv_spelling.h"

enum { SHOWN_BYTES = 60 };

static Status refuse(Text field, SqlState sqlstate, const char *fault, Error *err)
{
    if (!utf8_is_valid(field))
        return parse_value(field, type_of(TYPE_TEXT), &(Value){0}, err);
    const Text shown = utf8_prefix_within(field, SHOWN_BYTES);
    return error_set(err, sqlstate, "\"%.*s\" %s", (int)shown.length, shown.bytes, fault);
}

/* The user sees this only if the file changes, since the whole column is then looked at. */
static Status refuse_misfit(Text field, Error *err)
{
    return refuse(field, SQLSTATE_INVALID_TEXT_REPRESENTATION,
                  "does not fit the type that was inferred", err);
}

static bool number_fits_inference(const CsvSpelling *number, Type type)
{
    if ((number->traits & CSV_IS_CODE) != 0)
        return false;
    if (type.id == TYPE_DOUBLE)
        return (number->traits & CSV_EXCEEDS_DOUBLE) == 0;
    return number->scale <= type.scale;
}

static Status read_number(const CsvRules *rules, const CsvColumn *column, Text field, Value *out,
                          Error *err)
{
    const bool is_inferred = column->origin != CSV_TYPE_GIVEN;
    if (column->mark == CSV_MARK_PLAIN && !is_inferred)
        return parse_value(field, column->type, out, err);
    CsvSpelling number;
    const bool is_unclear = column->mark == CSV_MARK_UNCLEAR;
    if (is_unclear && (memchr(field.bytes, ',', field.length) != NULL ||
                       memchr(field.bytes, '.', field.length) != NULL)) {
        (void)refuse(field, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "is ambiguous: the file does not show whether its decimal separator is a "
                     "point or a comma",
                     err);
        return error_hint(err, "Give the option DECIMAL_SEPARATOR, as '.' or ','.");
    }
    if (!csv_respell_number(rules, column->mark, field, &number)) {
        TRY(parse_value(field, column->type, out, err));
        return refuse(field, SQLSTATE_INVALID_TEXT_REPRESENTATION,
                      "is not written as the column's other numbers are", err);
    }
    if (is_inferred && !number_fits_inference(&number, column->type))
        return refuse_misfit(field, err);
    return parse_value(number.text, column->type, out, err);
}

static bool moment_fits_inference(const CsvSpelling *moment, Type type)
{
    unsigned refused = CSV_EXCEEDS_MICROSECONDS;
    refused |= type.id != TYPE_TIMESTAMPTZ ? CSV_HAS_ZONE : 0;
    refused |= type.id == TYPE_DATE ? CSV_HAS_TIME : 0;
    return (moment->traits & refused) == 0;
}

/* Of a field that does not read in the column's order. *out is set if the order does not matter. */
static Status respell_either_way(const CsvRules *rules, Text field, CsvSpelling *out, bool *is_read,
                                 Error *err)
{
    CsvSpelling other;
    const bool is_day_first = csv_respell_moment(rules, CSV_DAY_FIRST, field, out);
    const bool is_month_first = csv_respell_moment(rules, CSV_MONTH_FIRST, field, &other);
    *is_read = is_day_first && is_month_first && text_equal(out->text, other.text);
    if (*is_read || (!is_day_first && !is_month_first))
        return STATUS_OK;
    (void)refuse(field, SQLSTATE_INVALID_PARAMETER_VALUE,
                 is_day_first && is_month_first
                     ? "is ambiguous: the file does not show whether the day or the month is first"
                     : "is among dates that have the day and the month the other way round",
                 err);
    return error_hint(err, "Give the option DATE_ORDER, as 'DMY' or 'MDY'.");
}

static Status read_moment(const CsvRules *rules, const CsvColumn *column, Text field, Value *out,
                          Error *err)
{
    CsvSpelling moment;
    bool is_read = csv_respell_moment(rules, column->order, field, &moment);
    if (!is_read && column->order == CSV_ORDER_UNCLEAR)
        TRY(respell_either_way(rules, field, &moment, &is_read, err));
    if (column->origin != CSV_TYPE_GIVEN &&
        !(is_read && moment_fits_inference(&moment, column->type)))
        return refuse_misfit(field, err);
    return parse_value(is_read ? moment.text : field, column->type, out, err);
}

static Status read_typed(const CsvRules *rules, const CsvColumn *column, Text field, Value *out,
                         Error *err)
{
    if (rules->is_strict)
        return parse_value(field, column->type, out, err);
    if (type_is_number(column->type))
        return read_number(rules, column, field, out, err);
    if (type_is_temporal(column->type))
        return read_moment(rules, column, field, out, err);
    if (column->origin != CSV_TYPE_GIVEN &&
        !(column->type.id == TYPE_TIME ? csv_is_time_of_day(field) : csv_is_truth(field)))
        return refuse_misfit(field, err);
    return parse_value(field, column->type, out, err);
}

Status csv_read_value(Arena *arena, const CsvRules *rules, const CsvColumn *column, Text field,
                      Value *out, Error *err)
{
    if (column->origin == CSV_TYPE_UNSEEN)
        return refuse_misfit(field, err);
    if (type_class(column->type) == CLASS_TEXT)
        return parse_printable(arena, field, column->type, out, err);
    /* Blanks can only mean NULL here, even in quotes. */
    field = csv_trim(field);
    *out = (Value){.is_null = true};
    if (field.length == 0 || csv_is_null_text(rules, field) ||
        (!rules->is_strict && csv_is_missing_marker(field)))
        return STATUS_OK;
    return read_typed(rules, column, field, out, err);
}
