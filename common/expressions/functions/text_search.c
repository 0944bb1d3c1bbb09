/* Finding one text in another, splitting it there, and measuring how far two differ. */
#include "common/expressions/call.h"
#include "common/path_keys.h"
#include "common/spelling.h"
#include "common/types/array_elements.h"
#include "common/types/characters.h"

static int64_t position_of(Text text, const char *found)
{
    return found == NULL ? 0 : (int64_t)utf8_length(text_before(text, found)) + 1;
}

static Status run_position(Call *call, Vector *out, Error *err)
{
    (void)err;
    const Text *texts = call_texts(call, 0);
    const Text *parts = call_texts(call, 1);
    int64_t *positions = ARENA_ARRAY(call->scratch, int64_t, call->count);
    for (size_t row = 0; row < call->count; row++)
        positions[row] = position_of(texts[row], text_find(texts[row], parts[row]));
    *out = call_integer_results(call, positions);
    return STATUS_OK;
}

/* Occurrences may overlap. */
static const char *find_forwards(Text text, Text part, int64_t occurrence)
{
    const char *found = text_find(text, part);
    for (; found != NULL && occurrence > 1; occurrence--) {
        text = text_after(text, text_before(text, found).length);
        if (text.length == 0)
            return NULL;
        take_character(&text);
        found = text_find(text, part);
    }
    return found;
}

static const char *find_backwards(Text text, Text part, size_t last_start, int64_t occurrence)
{
    for (size_t start = last_start + 1; start-- > 0;)
        if (!utf8_is_continuation(text.bytes[start]) &&
            text_starts_with(text_after(text, start), part) && --occurrence == 0)
            return text.bytes + start;
    return NULL;
}

static Status occurrence_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text text = arguments[0].text;
    const int64_t start = clamp_count(arguments[2].exact);
    const int64_t occurrence = call_argument_count(call) > 3 ? clamp_count(arguments[3].exact) : 1;
    if (occurrence < 1)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "occurrences count from 1");
    const char *found = NULL;
    if (start > 0 && start <= (int64_t)utf8_length(text))
        found = find_forwards(skip_characters(text, start - 1), arguments[1].text, occurrence);
    else if (start < 0 && -start <= (int64_t)utf8_length(text))
        found = find_backwards(text, arguments[1].text,
                               text.length - last_characters(text, -start).length, occurrence);
    out->exact = position_of(text, found);
    return STATUS_OK;
}

enum { AT_START = 1, AT_END = 2 };

static Status run_contains(Call *call, Vector *out, Error *err)
{
    (void)err;
    const unsigned where = call_variant(call);
    const Text *texts = call_texts(call, 0);
    const Text *parts = call_texts(call, 1);
    uint8_t *marks = ARENA_ARRAY(call->scratch, uint8_t, call->count);
    for (size_t row = 0; row < call->count; row++) {
        Text text = texts[row];
        if (where == AT_END)
            text = text_after(text, text.length - MIN(text.length, parts[row].length));
        marks[row] =
            where != 0 ? text_starts_with(text, parts[row]) : text_find(text, parts[row]) != NULL;
    }
    *out = vector_of_exact(marks, 1, 0, 1);
    return STATUS_OK;
}

/* LIKE searches a whole vector at once, and prunes extents. */
static Status resolve_contains(Resolution *resolution, Error *err)
{
    (void)err;
    Arena *arena = resolution->arena;
    const Expr *part = expr_argument(resolution->call, 1);
    if (!expr_is_value(part) || memchr(part->value.text.bytes, '%', part->value.text.length) ||
        memchr(part->value.text.bytes, '_', part->value.text.length))
        return STATUS_OK;
    const unsigned where = resolution->call->function->variant;
    const char *pattern =
        arena_format(arena, "%s%.*s%s", where == AT_START ? "" : "%", (int)part->value.text.length,
                     part->value.text.bytes, where == AT_END ? "" : "%");
    resolution->replacement = expr_call(arena, "like", expr_argument(resolution->call, 0),
                                        expr_text(arena, text_of(pattern)));
    return STATUS_OK;
}

/* Moves the next field from *rest to *field, and returns whether another follows. */
static inline bool take_field(Text *rest, Text delimiter, Text *field)
{
    const char *found = delimiter.length > 0 ? text_find(*rest, delimiter) : NULL;
    *field = found != NULL ? text_before(*rest, found) : *rest;
    text_take(rest, field->length + delimiter.length);
    return found != NULL;
}

static Text field_at(Text text, Text delimiter, int64_t number)
{
    const Text none = {text.bytes, 0};
    Text field = none;
    if (number < 0) {
        number += 2;
        for (Text rest = text; take_field(&rest, delimiter, &field);)
            number++;
        field = none;
    }
    bool has_more = true;
    for (; number > 0 && has_more; number--)
        has_more = take_field(&text, delimiter, &field);
    return number == 0 ? field : none;
}

static Status run_split_part(Call *call, Vector *out, Error *err)
{
    (void)err;
    const Text *texts = call_texts(call, 0);
    const Text *delimiters = call_texts(call, 1);
    const int64_t *numbers = call_integers(call, 2);
    Text *fields = ARENA_ARRAY(call->scratch, Text, call->count);
    for (size_t row = 0; row < call->count; row++)
        fields[row] = field_at(texts[row], delimiters[row], numbers[row]);
    *out = vector_of_texts(fields);
    out->is_stable = call->arguments[0].is_stable;
    return STATUS_OK;
}

static Text split_text(Text text, Text delimiter, Text array)
{
    Text plain = array;
    text_append(&plain, ",", 1);
    if (delimiter.length == 1 && array_swap_separators(text, delimiter.bytes[0], ',', &plain)) {
        array_close(&plain);
        return plain;
    }
    for (bool has_more = true; has_more;) {
        Text field;
        has_more = take_field(&text, delimiter, &field);
        array_append_text(&array, field);
    }
    array_close(&array);
    return array;
}

static Status run_split(Call *call, Vector *out, Error *err)
{
    const Text *texts = call_texts(call, 0);
    const Text *delimiters = call_texts(call, 1);
    Text *arrays = ARENA_ARRAY(call->scratch, Text, call->count);
    size_t room = 0;
    for (size_t row = 0; row < call->count; row++) {
        TRY(call_admit_text(call, texts[row].length, err));
        /* An empty field takes three bytes for the one of its delimiter, and no other more. */
        room += 3 * (texts[row].length + 1) + ARRAY_END_BYTES;
    }
    const char *next = arena_allocate(call->scratch, room + ARRAY_SWAP_SLACK);
    for (size_t row = 0; row < call->count; next += arrays[row++].length)
        arrays[row] = split_text(texts[row], delimiters[row], (Text){next, 0});
    *out = vector_of_texts(arrays);
    return STATUS_OK;
}

static Status distance_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    enum { MOST_STEPS = 1 << 26 };
    const Text left = arguments[0].text;
    const Text right = arguments[1].text;
    if (left.length * right.length > MOST_STEPS)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the lengths of texts for levenshtein may multiply to at most %d",
                         MOST_STEPS);
    out->exact = edit_distance(call->scratch, left, right);
    return STATUS_OK;
}

static Status mismatches_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call;
    Text left = arguments[0].text;
    Text right = arguments[1].text;
    int64_t count = 0;
    while (left.length > 0 && right.length > 0)
        count += take_code_point(&left) != take_code_point(&right);
    out->exact = count;
    if (left.length != right.length)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "hamming needs texts of one length");
    return STATUS_OK;
}

static Status path_key_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    *out = arguments[0].is_null || arguments[1].is_null
               ? (Value){.is_null = true}
               : path_key_value(call->scratch, arguments[0].text, arguments[1].text);
    return STATUS_OK;
}

#define TWO_TEXTS .parameters = {PARAMETER_TEXT, PARAMETER_TEXT}
#define CONTAINS(where) \
    TWO_TEXTS, TYPE_BOOLEAN, run_contains, .resolve = resolve_contains, .variant = (where)

static const Function rows[] = {
    {"instr", TWO_TEXTS, TYPE_INTEGER, run_position,
     .summary = "Where the second text first occurs in the first, or 0."},
    {"strpos", TWO_TEXTS, TYPE_INTEGER, run_position,
     .summary = "The same. Also `POSITION(part IN text)`."},
    {"instr", .parameters = {PARAMETER_TEXT, PARAMETER_TEXT, PARAMETER_INTEGER, PARAMETER_INTEGER},
     TYPE_INTEGER, .run_row = occurrence_row, .can_fail = call_always_can_fail, .optional_count = 1,
     .summary = "Searches from a position, backwards if it is negative, for the nth occurrence."},
    {"contains", CONTAINS(0), .summary = "Whether the second text occurs in the first."},
    {"starts_with", "prefix", CONTAINS(AT_START),
     .summary = "Whether the first text begins with the second."},
    {"ends_with", "suffix", CONTAINS(AT_END),
     .summary = "Whether the first text ends with the second."},
    {"split_part", .parameters = {PARAMETER_TEXT, PARAMETER_TEXT, PARAMETER_INTEGER}, TYPE_TEXT,
     run_split_part,
     .summary = "The nth field between delimiters, from the end if negative; else an empty text."},
    {"string_split", "string_to_array", TWO_TEXTS, .run = run_split, .resolve = resolve_text_array,
     .can_fail = call_always_can_fail, .summary = "The fields between delimiters, as an array."},
    {"path_key", TWO_TEXTS, TYPE_TEXT, .run_row = path_key_row, .handles_nulls = true,
     .makes_nulls = true,
     .summary = "The value in a path's `key=value` folder for that key, or NULL."},
    {"levenshtein", "editdist3", TWO_TEXTS, TYPE_INTEGER, .run_row = distance_row,
     .can_fail = call_always_can_fail,
     .summary = "The fewest characters to insert, delete or replace to make one text the other."},
    {"hamming", "mismatches", TWO_TEXTS, TYPE_INTEGER, .run_row = mismatches_row,
     .can_fail = call_always_can_fail,
     .summary = "The positions at which two texts of one length differ."},
};

const FunctionFamily search_functions = {rows, COUNT_OF(rows)};
