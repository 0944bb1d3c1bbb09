/* spelling.h: how far texts differ, and the name that a misspelt one may have meant. */
#pragma once
#include "common/error.h"
#include "common/text.h"

/* Levenshtein's, in characters. It takes time in proportion to the product of the lengths. */
size_t edit_distance(Arena *scratch, Text left, Text right);

/* Start with `written` alone, and offer it every name that would have been valid. */
typedef struct Suggestion {
    const char *written;
    const char *best; /* NULL while none is near enough */
    size_t distance;
} Suggestion;

/* The name must outlive the suggestion. NULL is ignored. */
void suggestion_offer(Suggestion *suggestion, const char *name);
/* Gives an error that is filled in the hint "Did you mean ...?", if there is a best name. Fails. */
MUST_CHECK Status suggestion_hint(const Suggestion *suggestion, Error *err);

/* Whether the name, in any case, is among spellings that have bars between them. */
bool spellings_have(const char *spellings, const char *name);
