/* regex.h: regular expressions, by PCRE2 with its JIT and with bounds on each match's steps and
 * memory. Each thread keeps its last few patterns compiled. */
#pragma once
#include "common/error.h"
#include "common/text.h"

typedef struct Regex Regex;

enum { REGEX_MAX_GROUPS = 10 };

typedef struct RegexMatch {
    bool is_found;
    Text groups[REGEX_MAX_GROUPS]; /* the whole, then \1 to \9, which are empty if unused */
} RegexMatch;

/* *out is good on this thread until it next calls this. */
MUST_CHECK Status regex_compile(Text pattern, bool ignores_case, const Regex **out, Error *err);
/* The first match that starts at or after a character's offset. The subject is valid UTF-8. */
MUST_CHECK Status regex_search(const Regex *regex, Text subject, size_t offset, RegexMatch *out,
                               Error *err);
