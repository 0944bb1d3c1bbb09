/* Matching and replacing by regular expressions. */
#include "common/buffer.h"
#include "common/expressions/call.h"
#include "common/expressions/functions/regex.h"
#include "common/types/utf8.h"

enum { KEEPS_CASE, IGNORES_CASE };

typedef struct Search {
    const Regex *regex;
    bool is_global;
} Search;

/* The pattern is the second argument, and any flags are at `flags_index`. */
static Status prepare_search(const Call *call, const Value *arguments, size_t flags_index,
                             Search *out, Error *err)
{
    const Text flags =
        flags_index < call_argument_count(call) ? arguments[flags_index].text : text_of("");
    bool ignores_case = call_variant(call) == IGNORES_CASE;
    out->is_global = false;
    for (size_t index = 0; index < flags.length; index++) {
        const char flag = flags.bytes[index];
        if (flag == 'i' || flag == 'c')
            ignores_case = flag == 'i';
        else if (flag == 'g' && call->expr->type.id == TYPE_TEXT)
            out->is_global = true;
        else
            return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "a regular expression's flags may be only i, c and, to replace, g");
    }
    return regex_compile(arguments[1].text, ignores_case, &out->regex, err);
}

static Status match_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Search search;
    RegexMatch match;
    TRY(prepare_search(call, arguments, 2, &search, err));
    TRY(regex_search(search.regex, arguments[0].text, 0, &match, err));
    out->exact = match.is_found;
    return STATUS_OK;
}

/* \1 to \9 stand for groups, \& for the whole match and \\ for a backslash. */
static Status append_replacement(const Call *call, Buffer *out, Text replacement,
                                 const RegexMatch *match, Error *err)
{
    TRY(call_admit_text(call, out->length + replacement.length, err));
    for (size_t offset = 0; offset < replacement.length; offset++) {
        Text part = {replacement.bytes + offset, 1};
        const bool is_escape = part.bytes[0] == '\\' && offset + 1 < replacement.length;
        const char escaped = *(is_escape ? part.bytes + 1 : "");
        const bool is_group = escaped == '&' || (escaped >= '1' && escaped <= '9');
        if (is_group) {
            part = match->groups[escaped == '&' ? 0 : escaped - '0'];
            TRY(call_admit_text(call, out->length + part.length, err));
        }
        offset += is_group || escaped == '\\';
        buffer_append(out, part.bytes, part.length);
    }
    return STATUS_OK;
}

static Status replace_matches(const Call *call, const Search *search, Text subject,
                              Text replacement, Buffer *out, Error *err)
{
    size_t copied = 0;
    for (size_t offset = 0; offset <= subject.length;) {
        RegexMatch match;
        TRY(regex_search(search->regex, subject, offset, &match, err));
        if (!match.is_found)
            break;
        const Text whole = match.groups[0];
        const size_t start = (size_t)(whole.bytes - subject.bytes);
        buffer_append(out, subject.bytes + copied, start - copied);
        TRY(append_replacement(call, out, replacement, &match, err));
        offset = copied = start + whole.length;
        if (!search->is_global)
            break;
        if (whole.length == 0)
            offset +=
                offset < subject.length ? utf8_prefix_bytes(text_after(subject, offset), 1) : 1;
    }
    buffer_append(out, subject.bytes + copied, subject.length - copied);
    return STATUS_OK;
}

static Status replace_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Search search;
    TRY(prepare_search(call, arguments, 3, &search, err));
    Buffer result = {0};
    const Status status =
        replace_matches(call, &search, arguments[0].text, arguments[2].text, &result, err);
    if (status == STATUS_OK)
        out->text = text_copy(call->scratch, (Text){buffer_string(&result), result.length});
    buffer_destroy(&result);
    return status;
}

#define MATCHES TYPE_BOOLEAN, .run_row = match_row, .can_fail = call_always_can_fail

static const Function rows[] = {
    {"~", .parameters = {PARAMETER_TEXT, PARAMETER_TEXT}, MATCHES,
     .summary = "Whether a regular expression matches somewhere in a text."},
    {"~*", .parameters = {PARAMETER_TEXT, PARAMETER_TEXT}, MATCHES, .variant = IGNORES_CASE,
     .summary = "~, in any case."},
    {"regexp_like",
     "regexp_matches",
     {PARAMETER_TEXT, PARAMETER_TEXT, PARAMETER_TEXT},
     MATCHES,
     .optional_count = 1,
     .summary = "~, with optional flags."},
    {"regexp_replace",
     .parameters = {PARAMETER_TEXT, PARAMETER_TEXT, PARAMETER_TEXT, PARAMETER_TEXT}, TYPE_TEXT,
     .run_row = replace_row, .can_fail = call_always_can_fail, .optional_count = 1,
     .summary = "Replaces the first match of a regular expression, or with the flag g, all."},
};

const FunctionFamily regex_functions = {rows, COUNT_OF(rows)};
