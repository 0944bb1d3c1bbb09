/* LIKE and ILIKE. A pattern is cut at each % into segments. The first and the last are anchored,
 * and the others match as early as they can, so nothing is ever tried again. */
#include "common/expressions/call.h"
#include "common/kernels/predicates.h"
#include "common/types/utf8.h"

enum { KEEPS_CASE, IGNORES_CASE };

/* Stands for _ in a segment; UTF-8 never has this byte. */
static const char any_character = '\xff';

typedef struct Segment {
    Text text;
    bool has_wildcards;
} Segment;

typedef struct Pattern {
    LIST(Segment) segments; /* at least one */
    Text needle;            /* what every match contains and few texts do; empty until chosen */
} Pattern;

static void add_segment(Arena *arena, Pattern *pattern, Text text, bool ignores_case)
{
    const Segment segment = {ignores_case ? utf8_lower(arena, text) : text,
                             memchr(text.bytes, any_character, text.length) != NULL};
    LIST_APPEND(arena, &pattern->segments, segment);
}

static Status compile_pattern(Arena *arena, Text source, Text escape, bool ignores_case,
                              Pattern *out, Error *err)
{
    if (utf8_length(escape) > 1)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "ESCAPE must be one character");
    *out = (Pattern){0};
    char *start = arena_allocate(arena, source.length);
    char *end = start;
    for (; source.length > 0; source = text_after(source, 1)) {
        if (escape.length > 0 && text_starts_with(source, escape)) {
            source = text_after(source, escape.length);
            if (source.length == 0)
                return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                                 "LIKE pattern must not end with its escape character");
            *end++ = source.bytes[0];
        } else if (source.bytes[0] != '%') {
            *end++ = (char)(source.bytes[0] == '_' ? any_character : source.bytes[0]);
        } else if (end > start || out->segments.count == 0) {
            add_segment(arena, out, (Text){start, (size_t)(end - start)}, ignores_case);
            start = end;
        }
    }
    add_segment(arena, out, (Text){start, (size_t)(end - start)}, ignores_case);
    return STATUS_OK;
}

/* Each of the next three consumes from the text what the segment matches. */

static ALWAYS_INLINE bool match_start(Text *text, Text segment)
{
    size_t used = 0;
    for (size_t index = 0; index < segment.length; index++) {
        if (used == text->length)
            return false;
        if (segment.bytes[index] == any_character)
            used += utf8_prefix_bytes(text_after(*text, used), 1);
        else if (text->bytes[used++] != segment.bytes[index])
            return false;
    }
    *text = text_after(*text, used);
    return true;
}

static ALWAYS_INLINE bool match_end(Text *text, Text segment)
{
    size_t length = text->length;
    for (size_t index = segment.length; index-- > 0;) {
        if (length-- == 0)
            return false;
        if (segment.bytes[index] == any_character)
            while (length > 0 && utf8_is_continuation(text->bytes[length]))
                length--;
        else if (text->bytes[length] != segment.bytes[index])
            return false;
    }
    text->length = length;
    return true;
}

/* A padded text may be read past its end, as a packed vector's may. */
static ALWAYS_INLINE bool match_within(Text *text, const Segment *segment, bool is_padded)
{
    const Text part = segment->text;
    if (segment->has_wildcards) {
        for (; text->length >= part.length; *text = text_after(*text, utf8_prefix_bytes(*text, 1)))
            if (match_start(text, part))
                return true;
        return false;
    }
    const char *found = is_padded ? predicate_kernels()->find_text(*text, part)
                                  : memmem(text->bytes, text->length, part.bytes, part.length);
    if (found != NULL)
        *text = text_after(*text, (size_t)(found - text->bytes) + part.length);
    return found != NULL;
}

static ALWAYS_INLINE bool matches(const Pattern *pattern, Text text, bool is_padded)
{
    const Segment *segments = pattern->segments.items;
    const size_t last = pattern->segments.count - 1;
    if (!match_start(&text, segments[0].text))
        return false;
    if (last == 0)
        return text.length == 0;
    if (!match_end(&text, segments[last].text))
        return false;
    for (size_t index = 1; index < last; index++)
        if (!match_within(&text, &segments[index], is_padded))
            return false;
    return true;
}

static size_t count_occurrences(Text haystack, Text needle)
{
    size_t count = 0;
    const Segment segment = {.text = needle};
    while (match_within(&haystack, &segment, true))
        count++;
    return count;
}

/* Picks, from the literal runs of all segments, the one that is rarest in a sample of the texts. */
static void choose_needle(Pattern *pattern, Text heap)
{
    enum { SAMPLE_BYTES = 32 << 10, MAX_TRIED_SEGMENTS = 8 };
    heap.length = MIN(heap.length, SAMPLE_BYTES);
    size_t fewest = SIZE_MAX;
    for (size_t index = 0; index < MIN(pattern->segments.count, MAX_TRIED_SEGMENTS); index++) {
        for (Text rest = pattern->segments.items[index].text; rest.length > 0;) {
            const char *wildcard = memchr(rest.bytes, any_character, rest.length);
            const Text run = {rest.bytes,
                              wildcard != NULL ? (size_t)(wildcard - rest.bytes) : rest.length};
            const size_t count = run.length > 0 ? count_occurrences(heap, run) : SIZE_MAX;
            if (count < fewest) {
                fewest = count;
                pattern->needle = run;
            }
            rest = text_after(rest, MIN(run.length + 1, rest.length));
        }
    }
}

/* The row that holds a byte, which is `row` or a later one. */
static size_t row_at(const uint32_t *offsets, size_t count, size_t row, uint32_t position)
{
    enum { STRIDE = 16 };
    while (row + STRIDE < count && offsets[row + STRIDE] <= position)
        row += STRIDE;
    for (size_t step = STRIDE / 2; step > 0; step /= 2) {
        const size_t next = MIN(row + step, count);
        row = offsets[next] <= position ? next : row;
    }
    return row;
}

/* One search runs through all the texts, and only rows in which it stops are matched in full. */
static bool search_heap(Pattern *pattern, const Vector *packed, size_t count, uint8_t *marks)
{
    const uint32_t *offsets = packed->values;
    const char *heap = packed->heap;
    if (pattern->needle.length == 0)
        choose_needle(pattern, (Text){heap + offsets[0], offsets[count] - offsets[0]});
    if (pattern->needle.length == 0)
        return false;
    memset(marks, 0, count);
    for (size_t row = 0; row < count; row++) {
        const Text rest = {heap + offsets[row], offsets[count] - offsets[row]};
        const char *found = predicate_kernels()->find_text(rest, pattern->needle);
        if (found == NULL)
            break;
        row = row_at(offsets, count, row, (uint32_t)(found - heap));
        marks[row] =
            matches(pattern, (Text){heap + offsets[row], offsets[row + 1] - offsets[row]}, true);
    }
    return true;
}

/* One comparison of words rules out most of the rows that lack the pattern's first bytes. */
static void match_packed(const Pattern *pattern, Vector packed, size_t count, uint8_t *marks)
{
    const Text first = pattern->segments.items[0].text;
    size_t length = 0;
    uint64_t word = 0;
    for (; length < MIN(first.length, sizeof word - 1) && first.bytes[length] != any_character;
         length++)
        word |= (uint64_t)(uint8_t)first.bytes[length] << 8 * length;
    for (size_t row = 0; row < count; row++) {
        const Text text = vector_packed_text(&packed, row);
        marks[row] = padded_word(text.bytes, length) == word && matches(pattern, text, true);
    }
}

static void mark_matches(const Call *call, Pattern *pattern, uint8_t *marks)
{
    const Vector *input = &call->arguments[0];
    const bool ignores_case = call_variant(call) == IGNORES_CASE;
    if (input->form == FORM_PACKED && !ignores_case) {
        if (input->rows != NULL || pattern->segments.count <= 2 ||
            !search_heap(pattern, input, call->count, marks))
            match_packed(pattern, *input, call->count, marks);
        return;
    }
    const Text *texts = vector_texts(call->scratch, input, call->count);
    for (size_t row = 0; row < call->count; row++) {
        const Text text = ignores_case ? utf8_lower(call->scratch, texts[row]) : texts[row];
        marks[row] = matches(pattern, text, ignores_case);
    }
}

static Status like_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const bool ignores_case = call_variant(call) == IGNORES_CASE;
    const Text escape = call_argument_count(call) == 3 ? arguments[2].text : text_of("");
    Pattern pattern;
    TRY(compile_pattern(call->scratch, arguments[1].text, escape, ignores_case, &pattern, err));
    out->exact = matches(
        &pattern, ignores_case ? utf8_lower(call->scratch, arguments[0].text) : arguments[0].text,
        false);
    return STATUS_OK;
}

/* False if the pattern varies or is malformed. */
static bool compile_constant(Arena *arena, const Expr *call, Pattern *out)
{
    const Expr *source = expr_argument(call, 1);
    const Expr *last = expr_argument(call, call->arguments.count - 1);
    if (!expr_is_value(source) || !expr_is_value(last))
        return false;
    Error left_to_rows;
    return compile_pattern(arena, source->value.text,
                           call->arguments.count == 3 ? last->value.text : text_of(""),
                           call->function->variant == IGNORES_CASE, out,
                           &left_to_rows) == STATUS_OK;
}

static Status run_like(Call *call, Vector *out, Error *err)
{
    if (call->state == NULL) {
        call->state = ARENA_NEW(call->arena, Pattern);
        if (!compile_constant(call->arena, call->expr, call->state))
            *(Pattern *)call->state = (Pattern){0};
    }
    Pattern *pattern = call->state;
    if (pattern->segments.count == 0)
        return call_each_row(call, like_row, out, err);
    uint8_t *marks = ARENA_ARRAY(call->scratch, uint8_t, call->count);
    mark_matches(call, pattern, marks);
    *out = vector_of_exact(marks, 1, 0, 1);
    return STATUS_OK;
}

static bool has_escape(const Expr *call)
{
    return call->arguments.count == 3;
}

/* A match begins with what the pattern has before its first wildcard. */
static bool bound_like(const Expr *call, const ValueBounds *arguments, Int128 *min, Int128 *max)
{
    if (has_escape(call) || !expr_is_value(expr_argument(call, 1)))
        return false;
    const Text source = arguments[1].min.text;
    Text prefix = {source.bytes, 0};
    while (prefix.length < source.length && source.bytes[prefix.length] != '%' &&
           source.bytes[prefix.length] != '_')
        prefix.length++;
    const Text least = arguments[0].min.text;
    *min = 0;
    *max = text_compare(arguments[0].max.text, prefix) >= 0 &&
           (text_compare(least, prefix) <= 0 || text_starts_with(least, prefix));
    return true;
}

#define MATCHES                                                                             \
    .parameters = {PARAMETER_TEXT, PARAMETER_TEXT, PARAMETER_TEXT}, TYPE_BOOLEAN, run_like, \
    .can_fail = has_escape, .optional_count = 1

static const Function rows[] = {
    {"like", MATCHES, .bound = bound_like, .variant = KEEPS_CASE,
     .summary =
         "`text LIKE pattern [ESCAPE c]`, in which `%` is any run of characters and `_` any one."},
    {"ilike", MATCHES, .variant = IGNORES_CASE, .summary = "LIKE, in any case."},
};

const FunctionFamily pattern_functions = {rows, COUNT_OF(rows)};
