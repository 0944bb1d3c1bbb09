/* arguments.h: what a client gives for a statement's parameters. */
#pragma once
#include "common/types/type.h"

/* The values of $1, $2 and so on. One of TYPE_NULL is untyped: its value is NULL or text, and is
 * read as a quoted literal would be. */
typedef struct Arguments {
    size_t count;
    Type *types;
    const Value *values; /* NULL when the statement is only described */
} Arguments;
