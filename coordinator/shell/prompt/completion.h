/* completion.h: what the word before the cursor may become. */
#pragma once
#include "coordinator/session/session.h"
#include "coordinator/shell/variables.h"

typedef struct CompletionRequest {
    Session *session;
    const VariableList *variables;
    Text input; /* the statement or command so far, with what follows the cursor */
    size_t cursor;
} CompletionRequest;

typedef struct Completion {
    Text typed;          /* the end of the input before the cursor, which a candidate replaces */
    NameList candidates; /* sorted, and each once */
} Completion;

Completion completion_find(Arena *arena, const CompletionRequest *request);
