/* Matching, extracting, splitting and replacing by regular expressions. */
#include "common/expressions/call.h"
#include "common/expressions/functions/regex.h"
#include "common/types/array.h"
#include "common/types/characters.h"

/* Where a function's optional arguments stand, after the text and the pattern; 0 if it has none. */
typedef struct Layout {
    RowFunction *row;
    uint8_t flags, start, occurrence, group;
    unsigned options; /* a set of RegexOption */
    bool takes_global;
} Layout;

static const Layout *layout_of(const Call *call);

/* A walk over the matches in one text. */
typedef struct Search {
    const Regex *regex;
    bool is_global;
    Text subject;
    size_t offset;
    RegexMatch match;
} Search;

static bool is_given(const Call *call, size_t index)
{
    return index != 0 && index < call_argument_count(call);
}

static Status read_integer(const Call *call, const Value *arguments, size_t index, int64_t least,
                           int64_t *value, Error *err)
{
    if (!is_given(call, index))
        return STATUS_OK;
    *value = clamp_count(arguments[index].exact);
    if (*value >= least)
        return STATUS_OK;
    return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "argument %zu of %s must be at least %d", index + 1,
                     call->expr->function->name, (int)least);
}

static Status compile(const Call *call, Text pattern, Text flags, Search *out, Error *err)
{
    static const char letters[] = "icmnsx";
    static const unsigned options_set[] = {REGEX_IGNORES_CASE, 0, REGEX_BY_LINE,
                                           REGEX_BY_LINE,      0, REGEX_IGNORES_SPACE};
    static const unsigned options_cleared[] = {0, REGEX_IGNORES_CASE, 0, 0, REGEX_BY_LINE, 0};
    unsigned options = layout_of(call)->options;
    out->is_global = false;
    for (size_t index = 0; index < flags.length; index++) {
        const char *letter = memchr(letters, flags.bytes[index], sizeof letters - 1);
        if (letter != NULL)
            options =
                (options & ~options_cleared[letter - letters]) | options_set[letter - letters];
        else if (flags.bytes[index] == 'g' && layout_of(call)->takes_global)
            out->is_global = true;
        else
            return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "a regular expression's flags may be only i, c, m, n, s, x and, to "
                             "replace, g");
    }
    return regex_compile(pattern, options, &out->regex, err);
}

/* The call's state, if it has one, is the search that every row of the batch starts from. */
static Status start_search(const Call *call, const Value *arguments, Search *out, Error *err)
{
    const Layout *layout = layout_of(call);
    const Search *constant = call->state;
    if (constant != NULL) {
        out->regex = constant->regex;
        out->is_global = constant->is_global;
    } else {
        TRY(compile(call, arguments[1].text,
                    is_given(call, layout->flags) ? arguments[layout->flags].text : text_of(""),
                    out, err));
    }
    out->subject = arguments[0].text;
    out->offset = 0;
    int64_t start = 1;
    TRY(read_integer(call, arguments, layout->start, 1, &start, err));
    if (start > 1)
        out->offset = first_characters(out->subject, start - 1).length +
                      (start - 1 > (int64_t)utf8_length(out->subject));
    return STATUS_OK;
}

static Status next_match(Search *search, Error *err)
{
    search->match.is_found = false;
    if (search->offset > search->subject.length)
        return STATUS_OK;
    TRY(regex_search(search->regex, search->subject, search->offset, &search->match, err));
    if (!search->match.is_found)
        return STATUS_OK;
    const Text whole = regex_group(&search->match, 0).text;
    search->offset = text_before(search->subject, whole.bytes).length + whole.length;
    if (whole.length == 0)
        search->offset +=
            MAX(first_characters(text_after(search->subject, search->offset), 1).length, 1U);
    return STATUS_OK;
}

static Status read_group(const Call *call, const Value *arguments, size_t *out, Error *err)
{
    int64_t group = 0;
    TRY(read_integer(call, arguments, layout_of(call)->group, 0, &group, err));
    *out = (size_t)group;
    if (group < REGEX_MAX_GROUPS)
        return STATUS_OK;
    return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "a group's number must be below %d",
                     REGEX_MAX_GROUPS);
}

/* The wanted group of the wanted occurrence, or NULL. */
static Status find_part(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Search search;
    size_t group;
    int64_t occurrence = 1;
    TRY(start_search(call, arguments, &search, err));
    TRY(read_integer(call, arguments, layout_of(call)->occurrence, 1, &occurrence, err));
    TRY(read_group(call, arguments, &group, err));
    do {
        TRY(next_match(&search, err));
    } while (search.match.is_found && --occurrence > 0);
    *out = search.match.is_found ? regex_group(&search.match, group) : (Value){.is_null = true};
    return STATUS_OK;
}

static Status match_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Search search;
    TRY(start_search(call, arguments, &search, err));
    TRY(regex_search(search.regex, search.subject, 0, &search.match, err));
    out->exact = search.match.is_found;
    return STATUS_OK;
}

static Status extract_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    TRY(find_part(call, arguments, out, err));
    if (out->is_null)
        *out = (Value){.text = {arguments[0].text.bytes, 0}};
    return STATUS_OK;
}

static Status position_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    enum { WANTS_END = 4 };
    Value part;
    int64_t wants_end = 0;
    TRY(read_integer(call, arguments, WANTS_END, 0, &wants_end, err));
    TRY(find_part(call, arguments, &part, err));
    out->exact = 0;
    if (!part.is_null)
        out->exact =
            1 + utf8_length(text_before(arguments[0].text,
                                        part.text.bytes + (wants_end ? part.text.length : 0)));
    return STATUS_OK;
}

static Status count_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Search search;
    TRY(start_search(call, arguments, &search, err));
    out->exact = 0;
    do {
        TRY(next_match(&search, err));
        out->exact += search.match.is_found;
    } while (search.match.is_found);
    return STATUS_OK;
}

static Status finish_array(const Call *call, const ElementList *elements, Value *out, Error *err)
{
    out->text = array_write(call->scratch, type_of(TYPE_TEXT), elements->items, elements->count);
    return call_admit_text(call, out->text.length, err);
}

static Status groups_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Search search;
    TRY(start_search(call, arguments, &search, err));
    TRY(next_match(&search, err));
    out->is_null = !search.match.is_found;
    const size_t last = regex_group_count(search.regex);
    if (last >= REGEX_MAX_GROUPS)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "regexp_match takes fewer than %d groups", REGEX_MAX_GROUPS);
    ElementList groups = {0};
    for (size_t group = MIN(last, 1U); group <= last && !out->is_null; group++)
        LIST_APPEND(call->scratch, &groups, regex_group(&search.match, group));
    return finish_array(call, &groups, out, err);
}

static Status extract_all_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Search search;
    size_t group;
    TRY(start_search(call, arguments, &search, err));
    TRY(read_group(call, arguments, &group, err));
    for (ElementList parts = {0};;) {
        TRY(next_match(&search, err));
        if (!search.match.is_found)
            return finish_array(call, &parts, out, err);
        LIST_APPEND(call->scratch, &parts, regex_group(&search.match, group));
    }
}

/* An empty match splits nothing at either end, nor right after another match. */
static Status split_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Search search;
    TRY(start_search(call, arguments, &search, err));
    ElementList fields = {0};
    Text rest = search.subject;
    for (;;) {
        TRY(next_match(&search, err));
        if (!search.match.is_found)
            break;
        const Text whole = regex_group(&search.match, 0).text;
        const Text field = text_before(rest, whole.bytes);
        if (whole.length == 0 && (field.length == 0 || field.length == rest.length))
            continue;
        LIST_APPEND(call->scratch, &fields, (Value){.text = field});
        rest = text_after(rest, field.length + whole.length);
    }
    LIST_APPEND(call->scratch, &fields, (Value){.text = rest});
    return finish_array(call, &fields, out, err);
}

/* A result that grows. While it has one part it is a view of that, and nothing is copied. */
typedef struct Pieces {
    Text text;
    size_t capacity;
} Pieces;

static Status add_piece(const Call *call, Pieces *pieces, Text piece, Error *err)
{
    enum { SPARE_BYTES = 64 };
    if (pieces->text.length == 0 && pieces->capacity == 0) {
        pieces->text = piece;
        return STATUS_OK;
    }
    const size_t length = pieces->text.length + piece.length;
    if (piece.length > 0 && length > pieces->capacity) {
        const Text old = pieces->text;
        TRY(call_admit_text(call, length, err));
        pieces->capacity = length + length / 2 + SPARE_BYTES;
        pieces->text = (Text){arena_allocate(call->scratch, pieces->capacity), 0};
        text_extend(&pieces->text, old);
    }
    text_extend(&pieces->text, piece);
    return STATUS_OK;
}

/* \1 to \9 stand for groups, \0 and \& for the whole match, and \\ for a backslash. */
static Status add_replacement(const Call *call, Pieces *pieces, Text rest, const RegexMatch *match,
                              Error *err)
{
    while (rest.length > 0) {
        const char escaped = *(rest.bytes[0] == '\\' && rest.length > 1 ? rest.bytes + 1 : "");
        Text piece;
        if (escaped == '&' || (escaped >= '0' && escaped <= '9')) {
            piece = regex_group(match, escaped == '&' ? 0 : (size_t)(escaped - '0')).text;
            text_take(&rest, 2);
        } else {
            text_take(&rest, escaped == '\\');
            const char *next = memchr(rest.bytes + 1, '\\', rest.length - 1);
            piece = text_take(&rest, next != NULL ? text_before(rest, next).length : rest.length);
        }
        TRY(add_piece(call, pieces, piece, err));
    }
    return STATUS_OK;
}

static Status replace_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Search search;
    TRY(start_search(call, arguments, &search, err));
    /* Without a replacement it is Oracle's, which removes every match. */
    const bool removes = call_argument_count(call) == 2;
    int64_t wanted = search.is_global || removes ? 0 : 1;
    TRY(read_integer(call, arguments, layout_of(call)->occurrence, 0, &wanted, err));
    Text rest = search.subject;
    Pieces pieces = {.text = {rest.bytes, 0}};
    for (int64_t occurrence = 1; wanted == 0 || occurrence <= wanted; occurrence++) {
        TRY(next_match(&search, err));
        if (!search.match.is_found)
            break;
        if (occurrence < wanted)
            continue;
        const Text whole = regex_group(&search.match, 0).text;
        TRY(add_piece(call, &pieces, text_take(&rest, text_before(rest, whole.bytes).length), err));
        text_take(&rest, whole.length);
        TRY(add_replacement(call, &pieces, removes ? text_of("") : arguments[2].text, &search.match,
                            err));
    }
    TRY(add_piece(call, &pieces, rest, err));
    out->text = pieces.text;
    return STATUS_OK;
}

typedef enum {
    MATCH,
    MATCH_ANY_CASE,
    MATCH_WHOLE,
    EXTRACT,
    EXTRACT_ALL,
    GROUPS,
    SUBSTRING,
    POSITION,
    COUNT,
    SPLIT,
    REPLACE,
    REPLACE_FROM
} Purpose;

static const Layout *layout_of(const Call *call)
{
    static const Layout layouts[] = {
        [MATCH] = {match_row, .flags = 2},
        [MATCH_ANY_CASE] = {match_row, .options = REGEX_IGNORES_CASE},
        [MATCH_WHOLE] = {match_row, .flags = 2, .options = REGEX_WHOLE},
        [EXTRACT] = {extract_row, .group = 2, .flags = 3},
        [EXTRACT_ALL] = {extract_all_row, .group = 2, .flags = 3},
        [GROUPS] = {groups_row, .flags = 2},
        [SUBSTRING] = {find_part, .start = 2, .occurrence = 3, .flags = 4, .group = 5},
        [POSITION] = {position_row, .start = 2, .occurrence = 3, .flags = 5, .group = 6},
        [COUNT] = {count_row, .start = 2, .flags = 3},
        [SPLIT] = {split_row, .flags = 2},
        [REPLACE] = {replace_row, .flags = 3, .takes_global = true},
        [REPLACE_FROM] = {replace_row, .start = 3, .occurrence = 4, .flags = 5,
                          .takes_global = true}};
    return &layouts[call_variant(call)];
}

static Status run_regex(Call *call, Vector *out, Error *err)
{
    const Layout *layout = layout_of(call);
    const Expr *pattern = expr_argument(call->expr, 1);
    const Expr *flags =
        is_given(call, layout->flags) ? expr_argument(call->expr, layout->flags) : NULL;
    Call batch = *call;
    Search constant;
    /* A bad pattern is an error only for a row that is not NULL. */
    if (expr_is_value(pattern) && (flags == NULL || expr_is_value(flags)) &&
        compile(call, pattern->value.text, flags != NULL ? flags->value.text : text_of(""),
                &constant, err) == STATUS_OK)
        batch.state = &constant;
    if (call->expr->function->makes_nulls)
        batch.nulls = call_null_arguments(call);
    return call_each_row(&batch, layout->row, out, err);
}

/* As PostgreSQL's: the first group if the pattern has one, else the whole match. */
static Status resolve_substring(Resolution *resolution, Error *err)
{
    Arena *arena = resolution->arena;
    const Expr *groups;
    TRY(build_call(arena, "regexp_match", &resolution->call->arguments, resolution->position,
                   &groups, err));
    resolution->replacement = expr_call(arena, "array_element", groups, expr_integer(arena, 1));
    return STATUS_OK;
}

static Status similar_pattern_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text escape = call_argument_count(call) == 2 ? arguments[1].text : text_of("\\");
    if (utf8_length(escape) > 1)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "an escape must be one character");
    Text rest = arguments[0].text;
    TRY(call_start_text(call, 2 * (Int128)rest.length, &out->text, err));
    for (bool is_in_brackets = false; rest.length > 0;) {
        Text next = take_character(&rest);
        const char first = next.bytes[0];
        if (text_equal(next, escape)) {
            text_extend(&out->text, text_of("\\"));
            next = rest.length > 0 ? take_character(&rest) : rest;
        } else if (first == '\\' || (!is_in_brackets && strchr(".^$", first) != NULL)) {
            text_extend(&out->text, text_of("\\"));
        } else if (!is_in_brackets && (first == '%' || first == '_')) {
            next = text_of(first == '%' ? ".*" : ".");
        } else {
            is_in_brackets = first == '[' || (is_in_brackets && first != ']');
        }
        text_extend(&out->text, next);
    }
    return STATUS_OK;
}

static Status resolve_similar(Resolution *resolution, Error *err)
{
    (void)err;
    const Expr *call = resolution->call;
    const Expr *pattern = expr_call(resolution->arena, "$similar_pattern", expr_argument(call, 1),
                                    call->arguments.count == 3 ? expr_argument(call, 2) : NULL);
    resolution->replacement =
        expr_call(resolution->arena, "regexp_full_match", expr_argument(call, 0), pattern);
    return STATUS_OK;
}

#define TEXT PARAMETER_TEXT
#define INTEGER PARAMETER_INTEGER
#define REGEX(purpose, optional)                                                      \
    .run = run_regex, .can_fail = call_always_can_fail, .optional_count = (optional), \
    .variant = (purpose)
#define MAY_BE_NULL .handles_nulls = true, .makes_nulls = true

static const Function rows[] = {
    {"~", .parameters = {TEXT, TEXT}, TYPE_BOOLEAN, REGEX(MATCH, 0),
     .summary = "Whether a pattern matches somewhere in a text. `!~` is the opposite."},
    {"~*", .parameters = {TEXT, TEXT}, TYPE_BOOLEAN, REGEX(MATCH_ANY_CASE, 0),
     .summary = "`~`, in any case."},
    {"regexp_like", "regexp_matches", .parameters = {TEXT, TEXT, TEXT}, TYPE_BOOLEAN,
     REGEX(MATCH, 1), .summary = "`~`, with flags."},
    {"regexp_full_match", .parameters = {TEXT, TEXT, TEXT}, TYPE_BOOLEAN, REGEX(MATCH_WHOLE, 1),
     .summary = "Whether the pattern, with flags, matches the whole text."},
    {"similar_to", .parameters = {TEXT, TEXT, TEXT}, .resolve = resolve_similar,
     .optional_count = 1,
     .summary = "`text SIMILAR TO pattern [ESCAPE c]`: a whole match, with LIKE's `%` and `_`."},
    {"$similar_pattern", .parameters = {TEXT, TEXT}, TYPE_TEXT, .run_row = similar_pattern_row,
     .can_fail = call_always_can_fail, .optional_count = 1,
     .summary = "A pattern of SIMILAR TO as a regular expression."},
    {"regexp_extract", .parameters = {TEXT, TEXT, INTEGER, TEXT}, TYPE_TEXT, REGEX(EXTRACT, 2),
     .summary = "The first match or a group of it, with flags; else an empty text."},
    {"regexp_extract_all", .parameters = {TEXT, TEXT, INTEGER, TEXT}, REGEX(EXTRACT_ALL, 2),
     .resolve = resolve_text_array, .summary = "The same of every match, as an array."},
    {"regexp_match", .parameters = {TEXT, TEXT, TEXT}, REGEX(GROUPS, 1), MAY_BE_NULL,
     .resolve = resolve_text_array,
     .summary = "The first match's groups, or the match if it has none, as an array; else NULL."},
    {"substring", .parameters = {TEXT, TEXT}, .resolve = resolve_substring,
     .summary = "The first element of `regexp_match`."},
    {"regexp_substr", .parameters = {TEXT, TEXT, INTEGER, INTEGER, TEXT, INTEGER}, TYPE_TEXT,
     REGEX(SUBSTRING, 4), MAY_BE_NULL,
     .summary = "A match, or NULL, by its starting position, occurrence, flags and group."},
    {"regexp_instr", .parameters = {TEXT, TEXT, INTEGER, INTEGER, INTEGER, TEXT, INTEGER},
     TYPE_INTEGER, REGEX(POSITION, 5),
     .summary = "Where that begins, or 0. With 1 as the fifth argument, the position after it."},
    {"regexp_count", .parameters = {TEXT, TEXT, INTEGER, TEXT}, TYPE_INTEGER, REGEX(COUNT, 2),
     .summary = "How many matches there are from a position on, with flags."},
    {"regexp_split_to_array", "string_split_regex", .parameters = {TEXT, TEXT, TEXT},
     REGEX(SPLIT, 1), .resolve = resolve_text_array,
     .summary = "The parts between the matches, with flags."},
    {"regexp_replace", .parameters = {TEXT, TEXT, TEXT, TEXT}, TYPE_TEXT, REGEX(REPLACE, 2),
     .summary =
         "Replaces the first match, or with the flag `g` all. With no replacement, removes all."},
    {"regexp_replace", .parameters = {TEXT, TEXT, TEXT, INTEGER, INTEGER, TEXT}, TYPE_TEXT,
     REGEX(REPLACE_FROM, 2),
     .summary = "From a position on, replaces the nth match, or with 0 all, with flags."},
};

const FunctionFamily regex_functions = {rows, COUNT_OF(rows)};
