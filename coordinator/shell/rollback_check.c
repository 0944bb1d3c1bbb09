#include "coordinator/shell/rollback_check.h"

#include "common/file.h"
#include "coordinator/session/session_state.h"
#include "coordinator/shell/backslash.h"
#include "coordinator/shell/error_report.h"
#include "coordinator/shell/script.h"

#include <sys/stat.h>
#include <unistd.h>

/* The session's state, if every statement so far succeeds. */
typedef struct Check {
    bool is_in_transaction, is_autocommit_off;
    bool is_in_block; /* BEGIN procedure(...); END; */
    bool is_refused;
    bool has_lost_track; /* as at a file that is checked only when it is included */
    Arena arena;
    VariableList variables;
} Check;

static bool is_call_of(const AstStatement *command, const char *procedure)
{
    return strcmp(command->name.text, procedure) == 0;
}

static void follow_command(Check *check, const AstStatement *command)
{
    const bool ends_block = check->is_in_block && is_call_of(command, "end");
    check->is_in_block = (check->is_in_block || command->opens_block) && !ends_block;
    if (is_call_of(command, "rollback"))
        check->is_refused = !check->is_in_transaction && !check->is_autocommit_off;
    if (is_call_of(command, "begin"))
        check->is_in_transaction = true;
    else if (is_call_of(command, "set autocommit")) {
        /* The transaction that this has opened stays open. */
        check->is_in_transaction |= check->is_autocommit_off;
        check->is_autocommit_off = strcmp(command->options.items[0].value, "off") == 0;
    } else if (is_call_of(command, "commit") || is_call_of(command, "rollback") ||
               (is_call_of(command, "end") && !ends_block))
        check->is_in_transaction = false;
}

/* Any other error is left for the run to report in its turn. */
static void check_script(Check *check, Script script)
{
    Arena arena = {0};
    ScriptPart part;
    Error err;
    Buffer space = {0};
    while (!check->is_refused && !check->has_lost_track &&
           script_next(&script, &part, &err) == STATUS_OK && !part.is_end) {
        arena_reset(&arena);
        if (part.has_backslash)
            check->has_lost_track =
                !backslash_foresee(&check->arena, &check->variables, part.command);
        part.statement = variables_substitute(&check->variables, part.statement, &space);
        const AstStatement *command = parse_if_command(&arena, part.statement);
        if (command != NULL)
            follow_command(check, command);
        if (command == NULL || !check->is_refused)
            continue;
        (void)error_at(&err, command->name.position, SQLSTATE_NO_ACTIVE_TRANSACTION,
                       "the script was not run, since it has a ROLLBACK outside any transaction");
        (void)error_hint(&err,
                         "Say BEGIN or SET AUTOCOMMIT OFF before changes that may be undone.");
        error_report_print(&err, part.statement, part.first_line);
    }
    buffer_destroy(&space);
    arena_destroy(&arena);
    script_destroy(&script);
}

static void check_descriptor(Check *check, int descriptor, const char *name)
{
    const off_t start = lseek(descriptor, 0, SEEK_CUR);
    check_script(
        check, (Script){.read = script_read_descriptor, .source = name, .descriptor = descriptor});
    (void)lseek(descriptor, start, SEEK_SET);
}

/* These return whether the input could be read. */
static bool check_standard_input(Check *check)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    check_descriptor(check, STDIN_FILENO, "standard input");
    return true;
}

static bool check_source(Check *check, const ScriptSource *source)
{
    if (!source->is_file) {
        check_script(check, (Script){.read = script_read_string, .source = source->text});
        return true;
    }
    if (strcmp(source->text, "-") == 0)
        return check_standard_input(check);
    struct stat status;
    File file = {0};
    Error err;
    if (stat(source->text, &status) != 0 || !S_ISREG(status.st_mode) ||
        file_open(source->text, FILE_READ, &file, &err) != STATUS_OK)
        return false;
    check_descriptor(check, file.descriptor, source->text);
    file_close(&file);
    return true;
}

bool scripts_roll_back_safely(const ShellOptions *options)
{
    Check check = {0};
    LIST_EXTEND(&check.arena, &check.variables, &options->variables);
    if (options->sources.count == 0)
        check_standard_input(&check);
    FOR_EACH (source, &options->sources)
        if (!check_source(&check, source))
            break;
    arena_destroy(&check.arena);
    return !check.is_refused;
}

bool script_rolls_back_safely(const char *path, const Session *session,
                              const VariableList *variables)
{
    Check check = {.is_in_transaction = session->transaction_state != TRANSACTION_IDLE,
                   .is_autocommit_off = session->is_autocommit_off};
    LIST_EXTEND(&check.arena, &check.variables, variables);
    check_source(&check, &(ScriptSource){.is_file = true, .text = path});
    arena_destroy(&check.arena);
    return !check.is_refused;
}
