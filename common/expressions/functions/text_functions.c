/* Functions of text. Positions and lengths are in characters, and positions count from 1.
 * A result that is part of its argument is a view of it. */
#include "common/expressions/call.h"
#include "common/expressions/exact.h"
#include "common/types/characters.h"

typedef enum { SIDE_LEFT = 1, SIDE_RIGHT = 2, SIDE_BOTH = 3 } Side;

/* Whether one pass over the bytes of a packed vector proves that each is a character. */
static bool is_packed_ascii(const Vector *vector, size_t count)
{
    const uint32_t *offsets = vector->values;
    return vector->form == FORM_PACKED && vector->rows == NULL &&
           utf8_is_ascii((Text){vector->heap + offsets[0], offsets[count] - offsets[0]});
}

/* Measuring. */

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

static Status resolve_bit_length(Resolution *resolution, Error *err)
{
    (void)err;
    Arena *arena = resolution->arena;
    const Expr *bytes = expr_call(arena, "strlen", expr_argument(resolution->call, 0), NULL);
    resolution->replacement = expr_call(arena, "*", bytes, expr_integer(arena, 8));
    return STATUS_OK;
}

static Status run_code_point(Call *call, Vector *out, Error *err)
{
    (void)err;
    const Text *texts = call_texts(call, 0);
    int64_t *code_points = ARENA_ARRAY(call->scratch, int64_t, call->count);
    for (size_t row = 0; row < call->count; row++) {
        Text text = texts[row];
        code_points[row] = text.length > 0 ? take_code_point(&text) : 0;
    }
    *out = call_integer_results(call, code_points);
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
static Status run_end(Call *call, Vector *out, Error *err)
{
    (void)err;
    const bool is_left = call_variant(call) == SIDE_LEFT;
    const int64_t *counts = call_integers(call, 1);
    Text *texts = ARENA_ARRAY(call->scratch, Text, call->count);
    vector_copy_texts(&call->arguments[0], call->count, texts);
    for (size_t row = 0; row < call->count; row++) {
        const Text text = texts[row];
        const int64_t count = clamp_count(counts[row]);
        if (count >= 0)
            texts[row] = is_left ? first_characters(text, count) : last_characters(text, count);
        else if (is_left)
            texts[row].length -= last_characters(text, -count).length;
        else
            texts[row] = skip_characters(text, -count);
    }
    *out = vector_of_texts(texts);
    out->is_stable = call->arguments[0].is_stable;
    return STATUS_OK;
}

static inline bool is_among(Text character, Text characters)
{
    return characters.length == 1 ? character.bytes[0] == characters.bytes[0]
                                  : text_find(characters, character) != NULL;
}

static Status run_trim(Call *call, Vector *out, Error *err)
{
    (void)err;
    const unsigned sides = call_variant(call);
    const Text *sets = call_argument_count(call) == 2 ? call_texts(call, 1) : NULL;
    Text *texts = ARENA_ARRAY(call->scratch, Text, call->count);
    vector_copy_texts(&call->arguments[0], call->count, texts);
    for (size_t row = 0; row < call->count; row++) {
        const Text unwanted = sets != NULL ? sets[row] : text_of(" ");
        Text text = texts[row];
        for (Text rest = text; (sides & SIDE_LEFT) != 0 && rest.length > 0 &&
                               is_among(take_character(&rest), unwanted);)
            text = rest;
        while ((sides & SIDE_RIGHT) != 0 && text.length > 0 &&
               is_among(last_characters(text, 1), unwanted))
            text.length -= last_characters(text, 1).length;
        texts[row] = text;
    }
    *out = vector_of_texts(texts);
    out->is_stable = call->arguments[0].is_stable;
    return STATUS_OK;
}

/* New texts. */

enum { TO_LOWER, TO_UPPER };

static Status run_change_case(Call *call, Vector *out, Error *err)
{
    (void)err;
    Text (*change)(Arena *, Text) = call_variant(call) == TO_LOWER ? utf8_lower : utf8_upper;
    const Vector *input = &call->arguments[0];
    Text *texts = ARENA_ARRAY(call->scratch, Text, call->count);
    vector_copy_texts(input, call->count, texts);
    if (is_packed_ascii(input, call->count)) {
        const char *first = texts[0].bytes;
        const Text last = texts[call->count - 1];
        const Text changed = change(call->scratch, text_before(texts[0], last.bytes + last.length));
        for (size_t row = 0; row < call->count; row++)
            texts[row].bytes = changed.bytes + (texts[row].bytes - first);
    } else {
        for (size_t row = 0; row < call->count; row++)
            texts[row] = change(call->scratch, texts[row]);
    }
    *out = vector_of_texts(texts);
    return STATUS_OK;
}

/* An argument's texts, empty where they are NULL. */
static const Text *texts_or_empty(const Call *call, size_t index)
{
    const uint8_t *nulls = vector_nulls(call->scratch, &call->arguments[index], call->count);
    if (nulls == NULL)
        return call_texts(call, index);
    Text *texts = ARENA_ARRAY(call->scratch, Text, call->count);
    vector_copy_texts(&call->arguments[index], call->count, texts);
    for (size_t row = 0; row < call->count; row++)
        texts[row].length = nulls[row] != 0 ? 0 : texts[row].length;
    return texts;
}

static Status run_concatenate(Call *call, Vector *out, Error *err)
{
    const size_t count = call->count;
    const Text **parts = ARENA_ARRAY(call->scratch, const Text *, call_argument_count(call));
    Text *results = ARENA_ZEROED(call->scratch, Text, count);
    for (size_t index = 0; index < call_argument_count(call); index++) {
        parts[index] = texts_or_empty(call, index);
        for (size_t row = 0; row < count; row++)
            results[row].length += parts[index][row].length;
    }
    TRY(call_start_texts(call, results, err));
    for (size_t index = 0; index < call_argument_count(call); index++)
        for (size_t row = 0; row < count; row++)
            text_extend(&results[row], parts[index][row]);
    *out = vector_of_texts(results);
    return STATUS_OK;
}

static Status separated_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->is_null = arguments[0].is_null;
    Int128 bytes = 0;
    for (size_t index = 1; index < call_argument_count(call); index++)
        bytes += arguments[0].text.length + arguments[index].text.length;
    TRY(call_start_text(call, bytes, &out->text, err));
    Text separator = {arguments[0].text.bytes, 0};
    for (size_t index = 1; index < call_argument_count(call); index++) {
        if (arguments[index].is_null)
            continue;
        text_extend(&out->text, separator);
        text_extend(&out->text, arguments[index].text);
        separator = arguments[0].text;
    }
    return STATUS_OK;
}

static void append_repeated(Text *text, Text part, size_t times)
{
    const Text run = {text->bytes + text->length, part.length * times};
    text_append(text, part.bytes, MIN(part.length, run.length));
    for (size_t done = part.length; done < run.length; done *= 2)
        text_append(text, run.bytes, MIN(done, run.length - done));
}

static Status repeat_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Int128 bytes = arguments[0].text.length * MAX(arguments[1].exact, 0);
    TRY(call_start_text(call, bytes, &out->text, err));
    append_repeated(&out->text, arguments[0].text, (size_t)MAX(arguments[1].exact, 0));
    return STATUS_OK;
}

static Status replace_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text old = arguments[1].text;
    const Text replacement = call_argument_count(call) == 3 ? arguments[2].text : text_of("");
    Int128 found_count = 0;
    Text rest = out->text = arguments[0].text;
    for (const char *found; old.length > 0 && (found = text_find(rest, old)) != NULL; found_count++)
        rest = text_after(rest, (size_t)(found - rest.bytes) + old.length);
    if (found_count == 0)
        return STATUS_OK;

    rest = arguments[0].text;
    TRY(call_start_text(call, rest.length + found_count * ((Int128)replacement.length - old.length),
                        &out->text, err));
    for (; found_count > 0; found_count--) {
        const Text before = {rest.bytes, (size_t)(text_find(rest, old) - rest.bytes)};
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
    append_repeated(&out->text, fill, (size_t)repeats);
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
#define TRIMS(side) TWO_TEXTS, TYPE_TEXT, run_trim, .optional_count = 1, .variant = (side)
#define PADS(side)                                                                \
    .parameters = {PARAMETER_TEXT, PARAMETER_INTEGER, PARAMETER_TEXT}, TYPE_TEXT, \
    .run_row = pad_row, .can_fail = call_always_can_fail, .optional_count = 1, .variant = (side)

static const Function rows[] = {
    {"length", "character_length", ONE_TEXT, TYPE_INTEGER, run_length, .variant = IN_CHARACTERS,
     .summary = "Characters in a text."},
    {"char_length", "len", ONE_TEXT, TYPE_INTEGER, run_length, .variant = IN_CHARACTERS,
     .summary = "Characters in a text."},
    {"strlen", "octet_length", ONE_TEXT, TYPE_INTEGER, run_length, .variant = IN_BYTES,
     .summary = "Bytes in a text."},
    {"lengthb", ONE_TEXT, TYPE_INTEGER, run_length, .variant = IN_BYTES,
     .summary = "Bytes in a text."},
    {"bit_length", ONE_TEXT, .resolve = resolve_bit_length, .summary = "Bits in a text."},
    {"ascii", "unicode", ONE_TEXT, TYPE_INTEGER, run_code_point,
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
     .summary = "The text from a position, which counts from the end if negative, up to a length."},
    {"left", TEXT_AND_COUNT, TYPE_TEXT, run_end, .variant = SIDE_LEFT,
     .summary = "The first n characters, or if negative all but the last -n."},
    {"right", TEXT_AND_COUNT, TYPE_TEXT, run_end, .variant = SIDE_RIGHT,
     .summary = "The last n characters, or if negative all but the first -n."},
    {"trim", "btrim", TRIMS(SIDE_BOTH),
     .summary = "Without spaces, or the given characters, at either end."},
    {"ltrim", TRIMS(SIDE_LEFT),
     .summary = "Without spaces, or the given characters, at the start."},
    {"rtrim", TRIMS(SIDE_RIGHT), .summary = "Without spaces, or the given characters, at the end."},
    {"lower", "lcase", ONE_TEXT, TYPE_TEXT, run_change_case, .variant = TO_LOWER,
     .summary = "In lower case."},
    {"upper", "ucase", ONE_TEXT, TYPE_TEXT, run_change_case, .variant = TO_UPPER,
     .summary = "In upper case."},
    {"||", .parameters = {PARAMETER_PRINTED, PARAMETER_PRINTED}, TYPE_TEXT, run_concatenate,
     .summary = "One text after the other."},
    {"concat", .parameters = {PARAMETER_PRINTED}, TYPE_TEXT, run_concatenate, .is_variadic = true,
     .handles_nulls = true, .summary = "The arguments that are not NULL, one after another."},
    {"concat_ws", .parameters = {PARAMETER_TEXT, PARAMETER_PRINTED}, TYPE_TEXT,
     .run_row = separated_row, .is_variadic = true, .handles_nulls = true, .makes_nulls = true,
     .summary = "The same, with the first argument between them."},
    {"repeat", TEXT_AND_COUNT, TYPE_TEXT, .run_row = repeat_row, .can_fail = call_always_can_fail,
     .summary = "The text some number of times."},
    {"replace", .parameters = {PARAMETER_TEXT, PARAMETER_TEXT, PARAMETER_TEXT}, TYPE_TEXT,
     .run_row = replace_row, .optional_count = 1,
     .summary = "The first text, with the third, or nothing, wherever the second occurs."},
    {"lpad", PADS(SIDE_LEFT), .summary = "Cut to a length, or filled to it at the start."},
    {"rpad", PADS(SIDE_RIGHT), .summary = "Cut to a length, or filled to it at the end."},
};

const FunctionFamily text_functions = {rows, COUNT_OF(rows)};
