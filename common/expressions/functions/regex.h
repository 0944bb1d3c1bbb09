/* regex.h: regular expressions, by PCRE2 with its JIT and with bounds on each match's steps and
 * memory. Each thread keeps its last few patterns compiled. */
#pragma once
#include "common/error.h"
#include "common/types/type.h"

typedef struct Regex Regex;

enum { REGEX_MAX_GROUPS = 10 };

typedef enum {
    REGEX_IGNORES_CASE = 1,
    REGEX_BY_LINE = 2, /* ^ and $ match at each line's ends, and a dot does not match a newline */
    REGEX_IGNORES_SPACE = 4,
    REGEX_WHOLE = 8
} RegexOption;

/* Good on its thread until the next search. */
typedef struct RegexMatch {
    bool is_found;
    const char *subject;
    const size_t *ends; /* two offsets a group */
    size_t group_count;
} RegexMatch;

/* Group 0 is the whole match. One that took no part is NULL, with an empty text. */
static inline Value regex_group(const RegexMatch *match, size_t group)
{
    const size_t *ends = match->ends + 2 * group;
    if (group >= match->group_count || ends[0] == SIZE_MAX)
        return (Value){true, .text = {match->subject, 0}};
    return (Value){.text = {match->subject + ends[0], ends[1] - ends[0]}};
}

/* *out is good on this thread until it next calls this. */
MUST_CHECK Status regex_compile(Text pattern, unsigned options, const Regex **out, Error *err);
/* The first match that starts at or after a character's offset. The subject is valid UTF-8. */
MUST_CHECK Status regex_search(const Regex *regex, Text subject, size_t offset, RegexMatch *out,
                               Error *err);
/* Of the pattern, less the whole. */
size_t regex_group_count(const Regex *regex);
