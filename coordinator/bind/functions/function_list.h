/* function_list.h: every built-in function, from whichever registry has it. V$FUNCTION, the
 * reference page and suggestions read this. */
#pragma once
#include "coordinator/bind/binding.h"

typedef struct FunctionEntry {
    const char *family, *name;
    const char *parameters; /* in parentheses */
    const char *summary;
} FunctionEntry;
typedef LIST(FunctionEntry) FunctionEntryList;

/* The names of one function are together. */
FunctionEntryList list_built_in_functions(Arena *arena);
bool is_built_in_function(Arena *arena, const char *name);

/* Fails, and suggests a name. */
MUST_CHECK Status refuse_unknown_function(Binder *binder, const AstExpr *call);

/* The binder's other registries add their rows. */
void list_window_functions(Arena *arena, FunctionEntryList *out);
void list_macros(Arena *arena, FunctionEntryList *out);
void list_clocks(Arena *arena, FunctionEntryList *out);
void list_catalog_functions(Arena *arena, FunctionEntryList *out);
