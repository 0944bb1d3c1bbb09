/* options.h: the command line. */
#pragma once
#include "common/list.h"
#include "coordinator/pgwire/access/listeners.h"
#include "coordinator/settings.h"
#include "coordinator/shell/variables.h"

typedef enum { OUTPUT_TABLE, OUTPUT_CSV, OUTPUT_JSON } OutputFormat;
typedef enum { ACTION_RUN, ACTION_HELP, ACTION_VERSION } ShellAction;
typedef enum { COMMAND_SCRIPT, COMMAND_SERVE, COMMAND_CHECK } ShellCommand;
typedef enum { SHELL_SUCCESS, SHELL_FAILURE, SHELL_WRONG_CALL } ExitStatus;

typedef struct ScriptSource {
    bool is_file;
    const char *text; /* SQL, or a path; "-" is standard input */
} ScriptSource;

typedef struct ShellOptions {
    ShellAction action;
    const char *database_directory; /* NULL for a temporary database */
    LIST(ScriptSource) sources;
    VariableList variables;
    OutputFormat format;
    bool hides_progress;
    uint64_t progress_delay_ns; /* 0 unless --progress gives one */
    const char *report_path;    /* NULL without --report */
    bool is_timing, keeps_going;
    bool is_read_only;
    ShellCommand command;
    ListenOptions listen;
    Settings settings;
    uint32_t worker_count;   /* 0 unless --workers asks for a launcher */
    NameList rank_arguments; /* all but --workers, for the ranks that it starts */
    NameList launch_words;   /* what follows `launch`: a launcher and its arguments */
    bool launches_srun;
} ShellOptions;

/* *out refers to the arena and to `arguments`. */
MUST_CHECK Status options_parse(Arena *arena, int count, char **arguments, ShellOptions *out,
                                Error *err);

/* `option` is for the error. */
MUST_CHECK Status options_parse_format(const char *option, const char *name, OutputFormat *out,
                                       Error *err);

static inline bool options_start_launcher(const ShellOptions *options)
{
    return options->worker_count > 0 || options->launch_words.count > 0;
}

/* Prints what --help or --version asks for. */
void options_print_information(ShellAction action);
void options_report_wrong_call(const Error *err);
