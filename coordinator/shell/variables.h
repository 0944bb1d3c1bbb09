/* variables.h: the values of -v and \set, and their substitution in statements. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include "common/list.h"
#include "common/text.h"

typedef struct Variable {
    const char *name, *value;
} Variable;
typedef LIST(Variable) VariableList;

/* Copies both into the arena. It fails for a name that a statement could not refer to. */
MUST_CHECK Status variables_set(Arena *arena, VariableList *variables, Text name, Text value,
                                Error *err);
void variables_unset(VariableList *variables, const char *name);

typedef enum { QUOTE_NOT, QUOTE_AS_STRING = '\'', QUOTE_AS_NAME = '"' } VariableQuoting;

/* :name, :'name' or :"name". */
typedef struct VariableReference {
    Text name;
    VariableQuoting quoting;
    size_t length;     /* 0 unless the text starts with one */
    const char *value; /* NULL if there is no such variable */
} VariableReference;

VariableReference variables_refer(const VariableList *variables, Text text);
/* Appends the value, quoted as the reference asks. */
void variables_append(Buffer *out, const VariableReference *reference);

/* Replaces the references to variables that are set, outside quotes and comments, and not again in
 * what it puts in. The result is the statement itself or is in `space`. */
Text variables_substitute(const VariableList *variables, Text statement, Buffer *space);
/* Adds a hint to an error that is at a reference to a variable which is not set. */
void variables_explain_error(const VariableList *variables, Text statement, Error *err);
