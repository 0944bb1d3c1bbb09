/* hints.h: the contents of hint comments. Only their form is checked here: whoever acts on a hint
 * judges its name and arguments. A bad hint never fails a statement. */
#pragma once
#include "common/list.h"
#include "common/text.h"

typedef struct Hint {
    const char *name;   /* as written; empty if the hint is malformed */
    NameList arguments; /* as written, less any double quotes; commas and blanks separate them */
    const char *text;   /* the whole hint, for reports */
    /* For the hints that the optimizer judges. If it did not use one, it may say why. */
    bool is_used;
    const char *unused_reason;
} Hint;
typedef LIST(Hint) HintList;

/* Appends the hints in the body of one comment. A malformed hint takes in the rest of the body. */
void hints_parse(Arena *arena, Text body, HintList *hints);

/* Case does not matter. */
bool hint_is(const Hint *hint, const char *name);
