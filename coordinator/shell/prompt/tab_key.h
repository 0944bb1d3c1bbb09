/* tab_key.h: completes the word at the editor's cursor, or lists what it may become. */
#pragma once
#include "coordinator/shell/prompt/completion.h"

#include <histedit.h>

/* request.input has the statement's earlier lines. Returns one of libedit's CC_ codes. */
unsigned char tab_key_press(EditLine *editor, CompletionRequest request);
