#include "common/expressions/functions/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>

enum {
    CACHED_PATTERNS = 16,
    MATCH_MAX_STEPS = 10000000,
    MATCH_FIRST_BYTES = 32 << 10,
    MATCH_MAX_BYTES = 16 << 20
};

typedef struct RegexCache RegexCache;

struct Regex {
    RegexCache *cache;
    pcre2_code *code; /* NULL in a free slot */
    Arena arena;
    Text pattern;
    unsigned options;
    bool is_machine_code;
};

struct RegexCache {
    Arena arena;
    Regex patterns[CACHED_PATTERNS];
    size_t next_evicted;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
};

/* JIT code cannot live in an evaluator's arena, so it belongs to the thread and ends with it. */
static pthread_key_t cache_key;
static pthread_once_t cache_key_once = PTHREAD_ONCE_INIT;

static void destroy_cache(void *pointer)
{
    RegexCache *cache = pointer;
    for (size_t slot = 0; slot < CACHED_PATTERNS; slot++) {
        pcre2_code_free(cache->patterns[slot].code);
        arena_destroy(&cache->patterns[slot].arena);
    }
    pcre2_match_data_free(cache->match);
    pcre2_match_context_free(cache->limits);
    pcre2_jit_stack_free(cache->stack);
    Arena arena = cache->arena;
    arena_destroy(&arena);
}

static void create_cache_key(void)
{
    pthread_key_create(&cache_key, destroy_cache);
}

static Status thread_cache(RegexCache **out, Error *err)
{
    pthread_once(&cache_key_once, create_cache_key);
    *out = pthread_getspecific(cache_key);
    if (*out != NULL)
        return STATUS_OK;
    Arena arena = {0};
    RegexCache *cache = ARENA_NEW(&arena, RegexCache);
    cache->arena = arena;
    cache->match = pcre2_match_data_create(REGEX_MAX_GROUPS, NULL);
    cache->limits = pcre2_match_context_create(NULL);
    cache->stack = pcre2_jit_stack_create(MATCH_FIRST_BYTES, MATCH_MAX_BYTES, NULL);
    if (cache->match == NULL || cache->limits == NULL) {
        destroy_cache(cache);
        return error_set(err, SQLSTATE_OUT_OF_MEMORY, "no memory for regular expressions");
    }
    pcre2_set_match_limit(cache->limits, MATCH_MAX_STEPS);
    pcre2_set_heap_limit(cache->limits, MATCH_MAX_BYTES >> 10);
    pcre2_jit_stack_assign(cache->limits, NULL, cache->stack);
    pthread_setspecific(cache_key, cache);
    *out = cache;
    return STATUS_OK;
}

static Status fail_with_code(Error *err, SqlState sqlstate, const char *fault, int code)
{
    char reason[128];
    pcre2_get_error_message(code, (PCRE2_UCHAR *)reason, sizeof reason);
    return error_set(err, sqlstate, "regular expression %s: %s", fault, reason);
}

static Status compile_into(Regex *regex, Text pattern, unsigned options, Error *err)
{
    /* As in PostgreSQL, a newline is an ordinary character. */
    const uint32_t library_options =
        PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C |
        (options & REGEX_BY_LINE ? PCRE2_MULTILINE : PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY) |
        (options & REGEX_IGNORES_CASE ? PCRE2_CASELESS : 0) |
        (options & REGEX_IGNORES_SPACE ? PCRE2_EXTENDED : 0) |
        (options & REGEX_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0);
    int code;
    size_t offset;
    pcre2_code_free(regex->code);
    regex->code = pcre2_compile((PCRE2_SPTR)pattern.bytes, pattern.length, library_options, &code,
                                &offset, NULL);
    if (regex->code == NULL)
        return fail_with_code(err, SQLSTATE_INVALID_REGULAR_EXPRESSION, "is not valid", code);
    /* Where this fails, matching is interpreted. */
    regex->is_machine_code = pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0;
    arena_reset(&regex->arena);
    regex->pattern = text_copy(&regex->arena, pattern);
    regex->options = options;
    return STATUS_OK;
}

Status regex_compile(Text pattern, unsigned options, const Regex **out, Error *err)
{
    RegexCache *cache;
    TRY(thread_cache(&cache, err));
    for (const Regex *known = cache->patterns; known < cache->patterns + CACHED_PATTERNS; known++) {
        *out = known;
        if (known->code != NULL && known->options == options && text_equal(known->pattern, pattern))
            return STATUS_OK;
    }
    Regex *regex = &cache->patterns[cache->next_evicted++ % CACHED_PATTERNS];
    regex->cache = cache;
    *out = regex;
    return compile_into(regex, pattern, options, err);
}

Status regex_search(const Regex *regex, Text subject, size_t offset, RegexMatch *out, Error *err)
{
    const RegexCache *cache = regex->cache;
    const int result = (regex->is_machine_code ? pcre2_jit_match : pcre2_match)(
        regex->code, (PCRE2_SPTR)subject.bytes, subject.length, offset, PCRE2_NO_UTF_CHECK,
        cache->match, cache->limits);
    out->is_found = result >= 0;
    if (result == PCRE2_ERROR_NOMATCH)
        return STATUS_OK;
    if (result < 0)
        return fail_with_code(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "is too costly", result);
    out->subject = subject.bytes;
    out->ends = pcre2_get_ovector_pointer(cache->match);
    out->group_count = result == 0 ? REGEX_MAX_GROUPS : (size_t)result;
    return STATUS_OK;
}

size_t regex_group_count(const Regex *regex)
{
    uint32_t count = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}
