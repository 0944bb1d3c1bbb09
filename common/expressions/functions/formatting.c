/* Times and numbers to text and back, by a format. The first argument is the value and the second
 * the format, which is compiled again only where it differs from that of the row before. */
#include "common/expressions/node.h"
#include "common/expressions/time/time_call.h"
#include "common/patterns/number_pattern.h"
#include "common/patterns/time_pattern.h"
#include "common/types/decimal.h"
#include "common/types/parse.h"
#include "common/types/utf8.h"

#include <math.h>

/* A row's variant is a set of these. */
enum { IS_SQL = 1, IS_OF_NUMBER = 2, READS = 4, GIVES_NULL = 8 };

typedef struct Format {
    Text text; /* NULL bytes until one is compiled */
    TimePattern time;
    NumberPattern number;
} Format;

static Status compile_format(Arena *arena, const Expr *call, Text text, Format *out, Error *err)
{
    const unsigned variant = call->function->variant;
    out->text = text;
    if ((variant & IS_OF_NUMBER) != 0) {
        TRY(number_pattern_compile(arena, text, &out->number, err));
        if ((variant & READS) != 0 && out->number.notation == NOTATION_ROMAN)
            return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                             "reading Roman numerals is not supported");
        return STATUS_OK;
    }
    TRY(time_pattern_compile(arena, (variant & IS_SQL) != 0 ? SYNTAX_SQL : SYNTAX_PERCENT, text,
                             &out->time, err));
    if ((variant & READS) != 0 && !out->time.is_readable)
        return error_set(
            err, SQLSTATE_FEATURE_NOT_SUPPORTED,
            "reading with FX, or centuries, quarters, Roman months and weeks other than ISO's is "
            "not supported");
    if (expr_argument(call, 0)->type.id == TYPE_INTERVAL && out->time.needs_calendar)
        return error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT,
                         "the format of a time of day or an interval cannot refer to the calendar");
    return STATUS_OK;
}

static ALWAYS_INLINE Status use_format(const Call *call, Text text, Format *format, Error *err)
{
    if (LIKELY(text.bytes == format->text.bytes && text.length == format->text.length) ||
        (format->text.bytes != NULL && text_equal(text, format->text)))
        return STATUS_OK;
    return compile_format(call->scratch, call->expr, text, format, err);
}

/* A constant format is checked now, and says whether what it reads has a time or a zone. */
static Status resolve_format(Resolution *resolution, Error *err)
{
    Expr *call = resolution->call;
    const unsigned variant = call->function->variant;
    const TypeId source = time_argument_id(resolution, 0);
    if (source == TYPE_DATE || source == TYPE_TIME)
        time_cast_argument(resolution, 0, source == TYPE_DATE ? TYPE_TIMESTAMP : TYPE_INTERVAL);
    if (call->type.id == TYPE_DECIMAL)
        call->type = type_number();
    const Expr *text = expr_argument(call, 1);
    Format format = {0};
    if (expr_is_value(text) &&
        compile_format(resolution->arena, call, text->value.text, &format, err) != STATUS_OK) {
        err->position = resolution->position;
        return STATUS_FAILED;
    }
    if ((variant & READS) != 0 && (format.time.has_time || format.time.has_zone))
        call->type = type_of(format.time.has_zone ? TYPE_TIMESTAMPTZ : TYPE_TIMESTAMP);
    return STATUS_OK;
}

/* Writing. */

/* Results are written one after another, in blocks. */
typedef struct Room {
    const char *next;
    size_t left;
} Room;

static ALWAYS_INLINE Text start_result(const Call *call, Room *room, size_t max_bytes)
{
    enum { BLOCK_BYTES = 16384 };
    if (UNLIKELY(room->next == NULL || room->left < max_bytes))
        *room =
            (Room){arena_allocate(call->scratch, BLOCK_BYTES + max_bytes), BLOCK_BYTES + max_bytes};
    return (Text){room->next, 0};
}

static void write_real(const NumberPattern *pattern, double real, Text *out)
{
    if (!isfinite(real)) {
        text_extend(out, text_of(isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity"));
        return;
    }
    uint64_t digits;
    int exponent;
    real_shortest_digits(real, &digits, &exponent);
    number_pattern_write(pattern, real < 0 ? -(Int128)digits : digits, exponent, out);
}

static Status run_writing(Call *call, Vector *out, Error *err)
{
    const Type type = expr_argument(call->expr, 0)->type;
    const bool is_number = (call_variant(call) & IS_OF_NUMBER) != 0;
    const double *reals = type.id == TYPE_DOUBLE ? call_reals(call, 0) : NULL;
    const Int128 *values = reals != NULL ? NULL
                                         : vector_integers(call->scratch, &call->arguments[0],
                                                           call->count, sizeof(Int128));
    const Text *formats = call_texts(call, 1);
    Text *results = ARENA_ARRAY(call->scratch, Text, call->count);
    Format format = {0};
    Room room = {0};
    for (size_t row = 0; row < call->count; row++) {
        Text *result = &results[row];
        *result = text_of("");
        if (call_is_null(call, row))
            continue;
        TRY(use_format(call, formats[row], &format, err));
        *result =
            start_result(call, &room, is_number ? format.number.max_bytes : format.time.max_bytes);
        if (reals != NULL)
            write_real(&format.number, reals[row], result);
        else if (is_number)
            number_pattern_write(&format.number, values[row], -type.scale, result);
        else if (type.id == TYPE_INTERVAL)
            time_pattern_write_duration(&format.time, duration_unpack(values[row]), result);
        else
            time_pattern_write(&format.time, (int64_t)values[row], type.zone, result);
        room = (Room){room.next + result->length, room.left - result->length};
    }
    *out = vector_of_texts(results);
    return STATUS_OK;
}

/* Reading. */

static Status refuse_text(const Call *call, Text text, Text format, Error *err)
{
    enum { QUOTED_CHARACTERS = 50 };
    return error_set(err,
                     type_is_number(call->expr->type) ? SQLSTATE_INVALID_TEXT_REPRESENTATION
                                                      : SQLSTATE_INVALID_DATETIME_FORMAT,
                     "\"%.*s\" is not a valid %s of the format \"%.*s\"",
                     (int)utf8_prefix_bytes(text, QUOTED_CHARACTERS), text.bytes,
                     type_name(call->expr->type).text,
                     (int)utf8_prefix_bytes(format, QUOTED_CHARACTERS), format.bytes);
}

static bool read_value(const Format *format, TypeId id, Text text, Int128 *out)
{
    if (id == TYPE_DECIMAL)
        return number_pattern_read(&format->number, text, out);
    int64_t time;
    if (!time_pattern_read(&format->time, text, &time))
        return false;
    *out = id == TYPE_DATE ? calendar_day_of(time) : time;
    return id != TYPE_DATE || calendar_time_of(time) == 0;
}

static Status run_reading(Call *call, Vector *out, Error *err)
{
    const Text *texts = call_texts(call, 0);
    const Text *formats = call_texts(call, 1);
    Int128 *results = ARENA_ARRAY(call->scratch, Int128, call->count);
    uint8_t *nulls = ARENA_ZEROED(call->scratch, uint8_t, call->count);
    const uint8_t *given =
        nulls_union(call->scratch, vector_nulls(call->scratch, &call->arguments[0], call->count),
                    vector_nulls(call->scratch, &call->arguments[1], call->count), call->count);
    Format format = {0};
    for (size_t row = 0; row < call->count; row++) {
        if (given == NULL || given[row] == 0) {
            TRY(use_format(call, formats[row], &format, err));
            if (read_value(&format, call->expr->type.id, texts[row], &results[row]))
                continue;
            if ((call_variant(call) & GIVES_NULL) == 0)
                return refuse_text(call, texts[row], formats[row], err);
        }
        results[row] = 0;
        nulls[row] = true;
    }
    *out = exact_from_wide(call->scratch, results, call->count);
    out->nulls = memchr(nulls, true, call->count) != NULL ? nulls : NULL;
    return STATUS_OK;
}

static Status resolve_exchanged(Resolution *resolution, Error *err)
{
    const Expr *call = resolution->call;
    return time_replace(resolution, call->function->name, expr_argument(call, 1),
                        expr_argument(call, 0), err);
}

static Status resolve_cast(Resolution *resolution, Error *err)
{
    const TypeId id = resolution->call->function->result;
    return build_cast(resolution->arena, expr_argument(resolution->call, 0),
                      id == TYPE_DECIMAL ? type_number() : type_of(id), CAST_EXPLICIT,
                      resolution->position, &resolution->replacement, err);
}

#define WRITES(kind, flags)                                                                    \
    .parameters = {PARAMETER_##kind, PARAMETER_TEXT}, .result = TYPE_TEXT, .run = run_writing, \
    .resolve = resolve_format, MAY_FAIL, .variant = (flags)
#define READS_AS(type, flags)                                                                     \
    .parameters = {PARAMETER_PRINTED, PARAMETER_TEXT}, .result = TYPE_##type, .run = run_reading, \
    .resolve = resolve_format, MAY_FAIL, .variant = READS | (flags)
#define CASTS_TO(type) .parameters = {PARAMETER_ANY}, .result = TYPE_##type, .resolve = resolve_cast

static const Function rows[] = {
    {"strftime", WRITES(MOMENT, 0), .summary = "The time by a format such as '%Y-%m-%d'."},
    {"strftime", .parameters = {PARAMETER_TEXT, PARAMETER_MOMENT}, TYPE_TEXT,
     .resolve = resolve_exchanged, .summary = "The same, with the format first."},
    {"strptime", READS_AS(TIMESTAMP, 0), .summary = "Reads a time by such a format."},
    {"try_strptime", READS_AS(TIMESTAMP, GIVES_NULL), .handles_nulls = true, .makes_nulls = true,
     .summary = "As strptime, but NULL for text that does not match."},
    {"to_char", WRITES(MOMENT, IS_SQL), .summary = "The time by a format such as 'YYYY-MM-DD'."},
    {"to_char", WRITES(EXACT, IS_OF_NUMBER),
     .summary = "The number by a format such as 'FM9,990.00'."},
    {"to_char", WRITES(DOUBLE, IS_OF_NUMBER),
     .summary = "The number by a format such as 'FM9,990.00'."},
    {"to_char", CASTS_TO(TEXT), .summary = "The value cast to text."},
    {"to_date", READS_AS(DATE, IS_SQL),
     .summary = "Reads by a format of to_char. If that has a time of day, it gives a TIMESTAMP."},
    {"to_date", "date", CASTS_TO(DATE), .summary = "The value cast to DATE."},
    {"to_timestamp", "to_timestamp_tz", READS_AS(TIMESTAMP, IS_SQL),
     .summary = "Reads by a format of to_char. If that has a zone, it gives a TIMESTAMPTZ."},
    {"to_timestamp", CASTS_TO(TIMESTAMP), .summary = "The value cast to TIMESTAMP."},
    {"to_number", READS_AS(DECIMAL, IS_OF_NUMBER),
     .summary = "Reads a NUMBER by a format of to_char."},
    {"to_number", CASTS_TO(DECIMAL), .summary = "The value cast to NUMBER."},
};

const FunctionFamily formatting_functions = {rows, COUNT_OF(rows)};
