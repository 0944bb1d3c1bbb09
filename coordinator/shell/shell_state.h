/* shell_state.h: the shell's fields and steps, for the commands that work on them. */
#pragma once
#include "coordinator/shell/copy_input.h"
#include "coordinator/shell/output/printer.h"

typedef struct Shell {
    const ShellOptions *options;
    Instance *instance;
    Session *session;
    Printer printer;
    CopyInput copy_input;
    Arena arena;
    VariableList variables;
    Buffer statement; /* the one that is running, where it is not its script's own text */
    size_t inclusion_depth;
    bool is_timing;
    bool has_failed;
    bool must_stop;
} Shell;

/* Prints a query's result, without a tag. */
MUST_CHECK Status shell_show(Shell *shell, const char *query, Arguments arguments, Error *err);
/* Runs a file's statements as -f does. One that fails has been reported, and sets *has_failed. */
MUST_CHECK Status shell_include(Shell *shell, const char *path, bool *has_failed, Error *err);
