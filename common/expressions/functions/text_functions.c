/* Functions of text. Positions and lengths are in characters, and positions count from 1.
 * A result that is part of its argument is a view of it. */
#include "common/expressions/call.h"
#include "common/expressions/exact.h"
#include "common/types/utf8.h"

typedef enum { SIDE_LEFT = 1, SIDE_RIGHT = 2, SIDE_BOTH = 3 } Side;

/* Any count beyond the longest text acts alike, so this keeps sums of counts from overflowing. */
static int64_t clamp_count(Int128 count)
{
    const int64_t limit = INT64_C(1) << 40;
    return (int64_t)MAX(MIN(count, limit), -limit);
}

static Text first_characters(Text text, int64_t count)
{
    return (Text){text.bytes, utf8_prefix_bytes(text, (size_t)MAX(count, 0))};
}

static Text skip_characters(Text text, int64_t count)
{
    return text_after(text, first_characters(text, count).length);
}

/* Whether one pass over the bytes of a packed vector proves that each is a character. */
static bool is_packed_ascii(const Vector *vector, size_t count)
{
    const uint32_t *offsets = vector->values;
    return vector->form == FORM_PACKED && vector->rows == NULL &&
           utf8_is_ascii((Text){vector->heap + offsets[0], offsets[count] - offsets[0]});
}

/* Measuring and searching. */

enum { IN_CHARACTERS, IN_BYTES };

static Status run_length(Call *call, Vector *out, Error *err)
{
    (void)err;
    const bool counts_bytes =
        call_variant(call) == IN_BYTES || is_packed_ascii(&call->arguments[0], call->count);
    const Text *texts = vector_texts(call->scratch, &call->arguments[0], call->count);
    int32_t *lengths = ARENA_ARRAY(call->scratch, int32_t, call->count);
    int32_t longest = 0;
    for (size_t row = 0; row < call->count; row++) {
        lengths[row] = (int32_t)(counts_bytes ? texts[row].length : utf8_length(texts[row]));
        longest = MAX(longest, lengths[row]);
    }
    *out = vector_of_exact(lengths, sizeof(int32_t), 0, longest);
    return STATUS_OK;
}

static const char *find(Text text, Text part)
{
    return memmem(text.bytes, text.length, part.bytes, part.length);
}

static Status position_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call, (void)err;
    const Text text = arguments[0].text;
    const char *found = find(text, arguments[1].text);
    out->exact = found == NULL
                     ? 0
                     : (Int128)utf8_length((Text){text.bytes, (size_t)(found - text.bytes)}) + 1;
    return STATUS_OK;
}

static Status starts_with_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call, (void)err;
    out->exact = text_starts_with(arguments[0].text, arguments[1].text);
    return STATUS_OK;
}

static Status code_point_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call, (void)err;
    int32_t code_point = 0;
    out->exact = arguments[0].text.length > 0 && utf8_decode(arguments[0].text, &code_point) > 0
                     ? code_point
                     : 0;
    return STATUS_OK;
}

/* Parts of a text. */

static Status substring_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const int64_t length =
        clamp_count(call_argument_count(call) == 3 ? arguments[2].exact : INT64_MAX);
    if (length < 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "substring length must not be negative");
    const Text text = arguments[0].text;
    const int64_t start = clamp_count(arguments[1].exact);
    const int64_t skipped = start < 0 ? (int64_t)utf8_length(text) + start : start - 1;
    out->text = first_characters(skip_characters(text, skipped), length + MIN(skipped, 0));
    return STATUS_OK;
}

static bool substring_can_fail(const Expr *call)
{
    Int128 min = 0, max;
    if (call->arguments.count == 3)
        expr_range(expr_argument(call, 2), &min, &max);
    return min < 0;
}

static Status run_substring(Call *call, Vector *out, Error *err)
{
    const Vector *start = &call->arguments[1];
    const Vector length = call_argument_count(call) == 3 ? call->arguments[2]
                                                         : exact_constant(call->scratch, INT64_MAX);
    if (!exact_is_uniform(start) || !exact_is_uniform(&length) || start->min < 1 || length.min < 0)
        return call_each_row(call, substring_row, out, err);

    const int64_t skipped = clamp_count(start->min - 1);
    const int64_t kept = clamp_count(length.min);
    Text *texts = ARENA_ARRAY(call->scratch, Text, call->count);
    vector_copy_texts(&call->arguments[0], call->count, texts);
    if (is_packed_ascii(&call->arguments[0], call->count)) {
        for (size_t row = 0; row < call->count; row++) {
            const Text rest = text_after(texts[row], MIN((size_t)skipped, texts[row].length));
            texts[row] = (Text){rest.bytes, MIN((size_t)kept, rest.length)};
        }
    } else {
        for (size_t row = 0; row < call->count; row++)
            texts[row] = first_characters(skip_characters(texts[row], skipped), kept);
    }
    *out = vector_of_texts(texts);
    out->is_stable = call->arguments[0].is_stable;
    return STATUS_OK;
}

/* A negative count leaves out that many characters at the other end. */
static Status end_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    const Text text = arguments[0].text;
    const int64_t count = clamp_count(arguments[1].exact);
    if (call_variant(call) == SIDE_LEFT)
        out->text = first_characters(text, count < 0 ? (int64_t)utf8_length(text) + count : count);
    else
        out->text = skip_characters(text, count < 0 ? -count : (int64_t)utf8_length(text) - count);
    return STATUS_OK;
}

static Text last_character(Text text)
{
    size_t start = text.length - 1;
    while (start > 0 && utf8_is_continuation(text.bytes[start]))
        start--;
    return text_after(text, start);
}

static Status trim_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    const Text unwanted = call_argument_count(call) == 2 ? arguments[1].text : text_of(" ");
    Text text = arguments[0].text;
    while ((call_variant(call) & SIDE_LEFT) != 0 && text.length > 0 &&
           find(unwanted, first_characters(text, 1)) != NULL)
        text = skip_characters(text, 1);
    while ((call_variant(call) & SIDE_RIGHT) != 0 && text.length > 0 &&
           find(unwanted, last_character(text)) != NULL)
        text.length -= last_character(text).length;
    out->text = text;
    return STATUS_OK;
}

/* New texts. */

enum { TO_LOWER, TO_UPPER };

static Status change_case_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    out->text = (call_variant(call) == TO_LOWER ? utf8_lower : utf8_upper)(call->scratch,
                                                                           arguments[0].text);
    return STATUS_OK;
}

static Status concatenate_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Int128 bytes = 0;
    for (size_t index = 0; index < call_argument_count(call); index++)
        bytes += arguments[index].is_null ? 0 : arguments[index].text.length;
    TRY(call_start_text(call, bytes, &out->text, err));
    for (size_t index = 0; index < call_argument_count(call); index++)
        if (!arguments[index].is_null)
            text_extend(&out->text, arguments[index].text);
    return STATUS_OK;
}

static Status repeat_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Int128 bytes = arguments[0].text.length * MAX(arguments[1].exact, 0);
    TRY(call_start_text(call, bytes, &out->text, err));
    while (out->text.length < bytes)
        text_extend(&out->text, arguments[0].text);
    return STATUS_OK;
}

static Status replace_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text old = arguments[1].text;
    const Text replacement = arguments[2].text;
    Int128 found_count = 0;
    Text rest = out->text = arguments[0].text;
    for (const char *found; old.length > 0 && (found = find(rest, old)) != NULL; found_count++)
        rest = text_after(rest, (size_t)(found - rest.bytes) + old.length);
    if (found_count == 0)
        return STATUS_OK;

    rest = arguments[0].text;
    TRY(call_start_text(call, rest.length + found_count * ((Int128)replacement.length - old.length),
                        &out->text, err));
    for (; found_count > 0; found_count--) {
        const Text before = {rest.bytes, (size_t)(find(rest, old) - rest.bytes)};
        text_extend(&out->text, before);
        text_extend(&out->text, replacement);
        rest = text_after(rest, before.length + old.length);
    }
    text_extend(&out->text, rest);
    return STATUS_OK;
}

static Status pad_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const int64_t length = clamp_count(arguments[1].exact);
    const Text text = out->text = first_characters(arguments[0].text, length);
    const Text fill = call_argument_count(call) == 3 ? arguments[2].text : text_of(" ");
    const int64_t missing = length - (int64_t)utf8_length(text);
    const int64_t fill_length = (int64_t)utf8_length(fill);
    if (missing <= 0 || fill_length == 0)
        return STATUS_OK;

    const int64_t repeats = missing / fill_length;
    const Text last_fill = first_characters(fill, missing % fill_length);
    TRY(call_start_text(call, text.length + (Int128)repeats * fill.length + last_fill.length,
                        &out->text, err));
    if (call_variant(call) == SIDE_RIGHT)
        text_extend(&out->text, text);
    for (int64_t repeat = 0; repeat < repeats; repeat++)
        text_extend(&out->text, fill);
    text_extend(&out->text, last_fill);
    if (call_variant(call) == SIDE_LEFT)
        text_extend(&out->text, text);
    return STATUS_OK;
}

static Status character_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    if (arguments[0].exact == 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "text cannot hold a zero byte");
    char *bytes = arena_allocate(call->scratch, UTF8_MAX_BYTES);
    out->text = (Text){bytes, utf8_encode((int64_t)arguments[0].exact, bytes)};
    if (out->text.length == 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "%lld is not a Unicode code point",
                         (long long)arguments[0].exact);
    return STATUS_OK;
}

#define ONE_TEXT .parameters = {PARAMETER_TEXT}
#define TWO_TEXTS .parameters = {PARAMETER_TEXT, PARAMETER_TEXT}
#define TEXT_AND_COUNT .parameters = {PARAMETER_TEXT, PARAMETER_INTEGER}
#define TRIMS(side) \
    TWO_TEXTS, TYPE_TEXT, .run_row = trim_row, .optional_count = 1, .variant = (side)
#define PADS(side)                                                                \
    .parameters = {PARAMETER_TEXT, PARAMETER_INTEGER, PARAMETER_TEXT}, TYPE_TEXT, \
    .run_row = pad_row, .can_fail = call_always_can_fail, .optional_count = 1, .variant = (side)

static const Function rows[] = {
    {"length", "character_length", ONE_TEXT, TYPE_INTEGER, run_length, .variant = IN_CHARACTERS,
     .summary = "Characters in a text."},
    {"char_length", ONE_TEXT, TYPE_INTEGER, run_length, .variant = IN_CHARACTERS,
     .summary = "Characters in a text."},
    {"strlen", "octet_length", ONE_TEXT, TYPE_INTEGER, run_length, .variant = IN_BYTES,
     .summary = "Bytes in a text."},
    {"strpos", "instr", TWO_TEXTS, TYPE_INTEGER, .run_row = position_row,
     .summary = "Where the second text first occurs in the first, or 0."},
    {"starts_with", TWO_TEXTS, TYPE_BOOLEAN, .run_row = starts_with_row,
     .summary = "Whether the first text begins with the second."},
    {"ascii", ONE_TEXT, TYPE_INTEGER, .run_row = code_point_row,
     .summary = "The first character's code point, or 0."},
    {"chr", .parameters = {PARAMETER_INTEGER}, TYPE_TEXT, .run_row = character_row,
     .can_fail = call_always_can_fail, .summary = "The character with a code point."},
    {"substring",
     "substr",
     {PARAMETER_TEXT, PARAMETER_INTEGER, PARAMETER_INTEGER},
     TYPE_TEXT,
     run_substring,
     .can_fail = substring_can_fail,
     .optional_count = 1,
     .summary = "Some characters from a position, which counts from the end if negative."},
    {"left", TEXT_AND_COUNT, TYPE_TEXT, .run_row = end_row, .variant = SIDE_LEFT,
     .summary = "The first characters."},
    {"right", TEXT_AND_COUNT, TYPE_TEXT, .run_row = end_row, .variant = SIDE_RIGHT,
     .summary = "The last characters."},
    {"trim", "btrim", TRIMS(SIDE_BOTH),
     .summary = "Without spaces, or the given characters, at either end."},
    {"ltrim", TRIMS(SIDE_LEFT),
     .summary = "Without spaces, or the given characters, at the start."},
    {"rtrim", TRIMS(SIDE_RIGHT), .summary = "Without spaces, or the given characters, at the end."},
    {"lower", ONE_TEXT, TYPE_TEXT, .run_row = change_case_row, .variant = TO_LOWER,
     .summary = "In lower case."},
    {"upper", ONE_TEXT, TYPE_TEXT, .run_row = change_case_row, .variant = TO_UPPER,
     .summary = "In upper case."},
    {"||", .parameters = {PARAMETER_PRINTED, PARAMETER_PRINTED}, TYPE_TEXT,
     .run_row = concatenate_row, .summary = "One text after the other."},
    {"concat", .parameters = {PARAMETER_PRINTED}, TYPE_TEXT, .run_row = concatenate_row,
     .is_variadic = true, .handles_nulls = true,
     .summary = "The arguments that are not NULL, one after another."},
    {"repeat", TEXT_AND_COUNT, TYPE_TEXT, .run_row = repeat_row, .can_fail = call_always_can_fail,
     .summary = "The text some number of times."},
    {"replace", .parameters = {PARAMETER_TEXT, PARAMETER_TEXT, PARAMETER_TEXT}, TYPE_TEXT,
     .run_row = replace_row,
     .summary = "The first text, with the third wherever the second occurs."},
    {"lpad", PADS(SIDE_LEFT), .summary = "Cut to a length, or filled to it at the start."},
    {"rpad", PADS(SIDE_RIGHT), .summary = "Cut to a length, or filled to it at the end."},
};

const FunctionFamily text_functions = {rows, COUNT_OF(rows)};
