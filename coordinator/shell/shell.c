#include "coordinator/shell/shell.h"
#include "coordinator/session/transactions.h"
#include "coordinator/upkeep/compactor.h"

#include "common/clock.h"
#include "common/descriptors.h"
#include "common/file.h"
#include "coordinator/report/report_file.h"
#include "coordinator/shell/backslash.h"
#include "coordinator/shell/check.h"
#include "coordinator/shell/error_report.h"
#include "coordinator/shell/interrupts.h"
#include "coordinator/shell/output/terminal.h"
#include "coordinator/shell/prompt/prompt.h"
#include "coordinator/shell/rollback_check.h"
#include "coordinator/shell/sqlplus.h"
#include "coordinator/shell/supervision.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_INCLUSION_DEPTH = 32 };

static void stop_with_error(Shell *shell, const Error *err)
{
    error_report_print(err, text_of(""), 1);
    shell->has_failed = shell->must_stop = true;
}

static void report_success(const Shell *shell, const CommandTag *tag, uint64_t elapsed_ns)
{
    if (*tag->text == '\0')
        return;
    for (const char *notice = tag->notices; *notice != '\0'; notice += strlen(notice) + 1) {
        Buffer line = {0};
        buffer_format(&line, "NOTICE:  %s\n", notice);
        print_message((Text){line.bytes, line.length});
        buffer_destroy(&line);
    }
    if (shell->is_timing)
        (void)fprintf(stderr, "%s\nTime: %.3f ms\n", tag->text, (double)elapsed_ns / 1e6);
    else
        (void)fprintf(stderr, "%s\n", tag->text);
}

static Status execute(Shell *shell, Request request, CommandTag *tag, Error *err)
{
    TRY(interrupts_check(err));
    const ResultSink sink = printer_sink(&shell->printer);
    const CopyChannel copy = copy_input_channel(&shell->copy_input);
    request.sink = &sink;
    request.copy = &copy;
    const Status status = session_execute(shell->session, &request, tag, err);
    printer_reset(&shell->printer);
    shell->has_failed |= shell->printer.is_reader_gone;
    shell->must_stop |= shell->printer.is_reader_gone || shell->instance->is_shutting_down;
    return status;
}

Status shell_show(Shell *shell, const char *query, Arguments arguments, Error *err)
{
    CommandTag tag;
    return execute(shell, (Request){.sql = text_of(query), .arguments = arguments}, &tag, err);
}

/* Reports the outcome, and returns whether it was success. */
static bool run_statement(Shell *shell, Text statement, size_t first_line)
{
    const uint64_t started_ns = clock_now_ns();
    CommandTag tag;
    Error err;
    progress_display_begin(shell->printer.progress, started_ns);
    const Status status = execute(shell, (Request){.sql = statement}, &tag, &err);
    progress_display_end(shell->printer.progress);
    if (status == STATUS_OK) {
        report_success(shell, &tag, clock_now_ns() - started_ns);
    } else if (!shell->printer.is_reader_gone) {
        variables_explain_error(&shell->variables, statement, &err);
        error_report_print(&err, statement, first_line);
    }
    return status == STATUS_OK;
}

static bool run_part(Shell *shell, const ScriptPart *part)
{
    if (part->has_backslash)
        return backslash_run(shell, part->command);
    if (part->command.length > 0 && !sqlplus_run(part->command))
        shell->must_stop = true;
    if (part->statement.length == 0)
        return true;
    Text statement = variables_substitute(&shell->variables, part->statement, &shell->statement);
    /* COPY may read on in the script, which moves its text. */
    if (shell->copy_input.script != NULL && statement.bytes == part->statement.bytes) {
        buffer_append(&shell->statement, statement.bytes, statement.length);
        statement.bytes = buffer_string(&shell->statement);
    }
    return run_statement(shell, statement, part->first_line);
}

static bool goes_on_after_failure(const Shell *shell)
{
    return shell->options->keeps_going && interrupts_pending() == INTERRUPT_NONE;
}

/* Returns whether all of it succeeded. Only --keep-going takes it past a failure. */
static bool run_script(Shell *shell, Script script)
{
    Script *outer_data = shell->copy_input.script;
    if (script.read == script_read_descriptor && script.descriptor == STDIN_FILENO)
        shell->copy_input.script = &script;
    bool has_failed = false;
    while (!shell->must_stop && (!has_failed || goes_on_after_failure(shell))) {
        ScriptPart part;
        Error err;
        if (script_next(&script, &part, &err) != STATUS_OK) {
            error_report_print(&err, text_of(""), 1);
            shell->must_stop |= shell->inclusion_depth == 0;
            has_failed = true;
            break;
        }
        if (part.is_end)
            break;
        has_failed |= !run_part(shell, &part);
    }
    shell->copy_input.script = outer_data;
    script_destroy(&script);
    return !has_failed;
}

Status shell_include(Shell *shell, const char *path, bool *has_failed, Error *err)
{
    if (shell->inclusion_depth == MOST_INCLUSION_DEPTH)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "files include each other more than %d deep", MOST_INCLUSION_DEPTH);
    File file = {0};
    TRY(file_open(path, FILE_READ, &file, err));
    shell->inclusion_depth++;
    *has_failed = !script_rolls_back_safely(path, shell->session, &shell->variables) ||
                  !run_script(shell, (Script){.read = script_read_descriptor,
                                              .source = path,
                                              .descriptor = file.descriptor});
    shell->inclusion_depth--;
    file_close(&file);
    return STATUS_OK;
}

static void run_given_script(Shell *shell, Script script)
{
    if (run_script(shell, script))
        return;
    shell->has_failed = true;
    shell->must_stop |= !goes_on_after_failure(shell);
}

static void run_descriptor(Shell *shell, int descriptor, const char *name)
{
    run_given_script(
        shell, (Script){.read = script_read_descriptor, .source = name, .descriptor = descriptor});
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
        run_given_script(shell, (Script){.read = script_read_string, .source = source->text});
    else if (is_standard_input(source))
        run_descriptor(shell, STDIN_FILENO, "standard input");
    else if (file_open(source->text, FILE_READ, &file, &err) == STATUS_OK)
        run_descriptor(shell, file.descriptor, source->text);
    else
        stop_with_error(shell, &err);
    file_close(&file);
}

/* A failed statement does not count against the exit status here: its user has seen it. */
static void run_prompt(Shell *shell)
{
    (void)fputs("End statements with a semicolon. \\? gives help, and Ctrl-D leaves.\n", stderr);
    Prompt *prompt = prompt_create(shell->session, &shell->variables);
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
        run_prompt(shell);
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

static void run_watched_input(Shell *shell)
{
    const ShellOptions *options = shell->options;
    ProgressDisplay *progress = NULL;
    Error err;
    if (!options->hides_progress &&
        progress_display_open(shell->session, options->progress_delay_ns, &progress, &err) !=
            STATUS_OK) {
        stop_with_error(shell, &err);
        return;
    }
    shell->printer.progress = shell->copy_input.progress = progress;
    (options->report_path != NULL ? run_reported_input : run_input)(shell);
    progress_display_close(progress);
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
    LIST_EXTEND(&shell->arena, &shell->variables, &shell->options->variables);
    run_watched_input(shell);
    arena_destroy(&shell->arena);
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
    Shell shell = {.options = options,
                   .printer = {.format = options->format,
                               .cpu_count = options->settings.cpu_count,
                               .is_for_terminal = terminal_shows_results()},
                   .is_timing = options->is_timing};
    if (interrupts_install(&err) != STATUS_OK ||
        check_open_instance(options, cluster, &shell.instance, &err) != STATUS_OK) {
        stop_with_error(&shell, &err);
        return SHELL_FAILURE;
    }
    run_session(&shell);
    instance_close(shell.instance);
    return shell.has_failed ? SHELL_FAILURE : SHELL_SUCCESS;
}
