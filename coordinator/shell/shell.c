#include "coordinator/shell/shell.h"
#include "coordinator/session/transactions.h"
#include "coordinator/upkeep/compactor.h"

#include "common/clock.h"
#include "common/descriptors.h"
#include "common/file.h"
#include "coordinator/report/report_file.h"
#include "coordinator/shell/check.h"
#include "coordinator/shell/copy_input.h"
#include "coordinator/shell/error_report.h"
#include "coordinator/shell/interrupts.h"
#include "coordinator/shell/printer.h"
#include "coordinator/shell/prompt.h"
#include "coordinator/shell/rollback_check.h"
#include "coordinator/shell/sqlplus.h"
#include "coordinator/shell/supervision.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct Shell {
    const ShellOptions *options;
    Instance *instance;
    Session *session;
    Printer printer;
    CopyInput copy_input;
    Buffer statement; /* a copy of the one that is running, where COPY may read on in its script */
    bool has_failed;
    bool must_stop;
} Shell;

static void stop_with_error(Shell *shell, const Error *err)
{
    error_report_print(err, text_of(""), 1);
    shell->has_failed = shell->must_stop = true;
}

static void report_success(const Shell *shell, const CommandTag *tag, uint64_t elapsed_ns)
{
    if (*tag->text == '\0')
        return;
    for (const char *notice = tag->notices; *notice != '\0'; notice += strlen(notice) + 1)
        (void)fprintf(stderr, "NOTICE:  %s\n", notice);
    if (shell->options->is_timing)
        (void)fprintf(stderr, "%s\nTime: %.3f ms\n", tag->text, (double)elapsed_ns / 1e6);
    else
        (void)fprintf(stderr, "%s\n", tag->text);
}

/* Reports the outcome, and returns whether it was success. */
static bool run_statement(Shell *shell, Text statement, size_t first_line)
{
    const uint64_t started_ns = clock_now_ns();
    const ResultSink sink = printer_sink(&shell->printer);
    const CopyChannel copy = copy_input_channel(&shell->copy_input);
    CommandTag tag;
    Error err;
    const bool has_succeeded =
        interrupts_check(&err) == STATUS_OK &&
        session_execute(shell->session, &(Request){.sql = statement, .sink = &sink, .copy = &copy},
                        &tag, &err) == STATUS_OK;
    shell->must_stop |= shell->instance->is_shutting_down;
    printer_reset(&shell->printer);
    if (has_succeeded)
        report_success(shell, &tag, clock_now_ns() - started_ns);
    else if (shell->printer.is_reader_gone)
        shell->has_failed = shell->must_stop = true;
    else
        error_report_print(&err, statement, first_line);
    return has_succeeded;
}

static bool run_part(Shell *shell, const ScriptPart *part)
{
    if (part->command.length > 0 && !sqlplus_run(part->command))
        shell->must_stop = true;
    Text statement = part->statement;
    if (statement.length == 0)
        return true;
    if (shell->copy_input.script != NULL) {
        shell->statement.length = 0;
        buffer_append(&shell->statement, statement.bytes, statement.length);
        statement.bytes = buffer_string(&shell->statement);
    }
    return run_statement(shell, statement, part->first_line);
}

static void run_script(Shell *shell, Script script)
{
    if (script.read == script_read_descriptor && script.descriptor == STDIN_FILENO)
        shell->copy_input.script = &script;
    while (!shell->must_stop) {
        ScriptPart part;
        Error err;
        if (script_next(&script, &part, &err) != STATUS_OK) {
            stop_with_error(shell, &err);
        } else if (part.is_end) {
            break;
        } else if (!run_part(shell, &part)) {
            shell->has_failed = true;
            shell->must_stop |=
                !shell->options->keeps_going || interrupts_pending() != INTERRUPT_NONE;
        }
    }
    shell->copy_input.script = NULL;
    script_destroy(&script);
}

static void run_descriptor(Shell *shell, int descriptor, const char *name)
{
    run_script(shell,
               (Script){.read = script_read_descriptor, .source = name, .descriptor = descriptor});
}

static bool is_standard_input(const ScriptSource *source)
{
    return source->is_file && strcmp(source->text, "-") == 0;
}

static void run_source(Shell *shell, const ScriptSource *source)
{
    File file = {0};
    Error err;
    if (!source->is_file)
        run_script(shell, (Script){.read = script_read_string, .source = source->text});
    else if (is_standard_input(source))
        run_descriptor(shell, STDIN_FILENO, "standard input");
    else if (file_open(source->text, FILE_READ, &file, &err) == STATUS_OK)
        run_descriptor(shell, file.descriptor, source->text);
    else
        stop_with_error(shell, &err);
    file_close(&file);
}

/* A failed statement does not count against the exit status here: its user has seen it. */
static void run_prompt(Shell *shell, bool edits_lines)
{
    (void)fputs("End statements with a semicolon. Ctrl-D leaves.\n", stderr);
    Prompt *prompt = prompt_create(edits_lines);
    Script script = prompt_script(prompt);
    shell->copy_input.script = &script;
    while (!shell->must_stop) {
        ScriptPart part;
        Error err;
        if (script_next(&script, &part, &err) == STATUS_OK) {
            if (part.is_end)
                break;
            prompt_remember(prompt, part.command.length > 0 ? part.command : part.statement);
            (void)run_part(shell, &part);
        } else if (interrupts_pending() == INTERRUPT_NONE) {
            stop_with_error(shell, &err);
        }
        if (interrupts_pending() == INTERRUPT_TERMINATE)
            shell->has_failed = shell->must_stop = true;
        if (interrupts_pending() == INTERRUPT_CANCEL) {
            script_discard(&script);
            interrupts_clear();
        }
    }
    shell->copy_input.script = NULL;
    script_destroy(&script);
    prompt_destroy(prompt);
}

static void run_input(Shell *shell)
{
    if (!scripts_roll_back_safely(shell->options)) {
        shell->has_failed = true;
    } else if (shell->options->sources.count > 0) {
        FOR_EACH (source, &shell->options->sources)
            if (!shell->must_stop)
                run_source(shell, source);
    } else if (isatty(STDIN_FILENO) || supervision_relays_terminal()) {
        run_prompt(shell, isatty(STDIN_FILENO));
    } else {
        run_descriptor(shell, STDIN_FILENO, "standard input");
    }
}

static void run_reported_input(Shell *shell)
{
    ReportFile *report = NULL;
    Error err;
    if (report_file_open(shell->session, shell->options->report_path, &report, &err) != STATUS_OK) {
        stop_with_error(shell, &err);
        return;
    }
    run_input(shell);
    if (report_file_close(report, &err) != STATUS_OK)
        stop_with_error(shell, &err);
}

/* A mistyped script name is found before anything runs. */
static Status check_scripts(const ShellOptions *options, Error *err)
{
    FOR_EACH (source, &options->sources) {
        if (!source->is_file || is_standard_input(source))
            continue;
        TRY(descriptor_check_path(source->text, err));
        if (access(source->text, R_OK) != 0)
            return error_system(err, "could not read \"%s\"", source->text);
    }
    return STATUS_OK;
}

static void run_session(Shell *shell)
{
    const struct passwd *account = getpwuid(geteuid());
    const SessionIdentity identity = {
        .user = account != NULL ? account->pw_name : "", .program = "pxq", .service = "pxq"};
    Error err;
    if (session_open(shell->instance, &identity, &shell->session, &err) != STATUS_OK) {
        stop_with_error(shell, &err);
        return;
    }
    interrupts_watch(shell->session);
    (shell->options->report_path != NULL ? run_reported_input : run_input)(shell);
    copy_input_destroy(&shell->copy_input);
    buffer_destroy(&shell->statement);
    if (session_has_uncommitted_writes(shell->session) && !shell->has_failed) {
        error_fill(&err, 0, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                   "the input ended without COMMIT, so its transaction was rolled back");
        stop_with_error(shell, &err);
    }
    transactions_roll_back(shell->session);
    compactor_finish(shell->session);
    interrupts_watch(NULL);
    session_close(shell->session);
}

ExitStatus shell_run(const ShellOptions *options, Cluster *cluster)
{
    Error err;
    if (check_scripts(options, &err) != STATUS_OK) {
        options_report_wrong_call(&err);
        return SHELL_WRONG_CALL;
    }
    Shell shell = {.options = options, .printer.format = options->format};
    if (interrupts_install(&err) != STATUS_OK ||
        check_open_instance(options, cluster, &shell.instance, &err) != STATUS_OK) {
        stop_with_error(&shell, &err);
        return SHELL_FAILURE;
    }
    run_session(&shell);
    instance_close(shell.instance);
    return shell.has_failed ? SHELL_FAILURE : SHELL_SUCCESS;
}
