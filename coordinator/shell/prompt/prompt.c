#include "coordinator/shell/prompt/prompt.h"

#include "common/memory.h"
#include "common/types/scanner.h"
#include "coordinator/shell/interrupts.h"
#include "coordinator/shell/prompt/history.h"
#include "coordinator/shell/prompt/tab_key.h"

#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct Prompt {
    EditLine *editor; /* NULL without line editing */
    History *history;
    Session *session;
    const VariableList *variables;
    const Script *script; /* that is reading */
    const char *label;
};

static Prompt *prompt_of(EditLine *editor)
{
    Prompt *prompt = NULL;
    el_get(editor, EL_CLIENTDATA, &prompt);
    return prompt;
}

static const char *current_label(EditLine *editor)
{
    return prompt_of(editor)->label;
}

/* A tab stays one where it indents, among COPY's data, and in pasted text, which has more behind.
 */
static bool wants_plain_tab(const Prompt *prompt)
{
    const LineInfo *line = el_line(prompt->editor);
    int waiting_bytes = 0;
    return prompt->script->wants_data ||
           scan_trim((Text){line->buffer, (size_t)(line->cursor - line->buffer)}).length == 0 ||
           (ioctl(STDIN_FILENO, FIONREAD, &waiting_bytes) == 0 && waiting_bytes > 0);
}

static unsigned char press_tab(EditLine *editor, int key)
{
    (void)key;
    const Prompt *prompt = prompt_of(editor);
    if (wants_plain_tab(prompt))
        return el_insertstr(editor, "\t") == 0 ? CC_REFRESH : CC_ERROR;
    return tab_key_press(editor, (CompletionRequest){.session = prompt->session,
                                                     .variables = prompt->variables,
                                                     .input = script_pending(prompt->script)});
}

static void start_editor(Prompt *prompt)
{
    /* pxq's text is UTF-8, and in the C locale libedit would drop all of it but ASCII. The user's
     * locale stays where the system lacks the second. */
    (void)setlocale(LC_CTYPE, "");
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    prompt->history = history_open();
    prompt->editor = el_init("pxq", stdin, stderr, stderr);
    el_set(prompt->editor, EL_CLIENTDATA, prompt);
    el_set(prompt->editor, EL_PROMPT, current_label);
    el_set(prompt->editor, EL_EDITOR, "emacs");
    el_set(prompt->editor, EL_HIST, history, prompt->history);
    el_set(prompt->editor, EL_ADDFN, "pxq-complete", "Complete a word", press_tab);
    el_set(prompt->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(prompt->editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(prompt->editor, EL_BIND, "^I", "pxq-complete", NULL);
    el_source(prompt->editor, NULL);
}

Prompt *prompt_create(Session *session, const VariableList *variables)
{
    Prompt *prompt = memory_allocate(sizeof *prompt);
    *prompt = (Prompt){.session = session, .variables = variables};
    if (isatty(STDIN_FILENO))
        start_editor(prompt);
    return prompt;
}

void prompt_destroy(Prompt *prompt)
{
    if (prompt->editor != NULL) {
        el_end(prompt->editor);
        history_end(prompt->history);
    }
    memory_free(prompt, sizeof *prompt);
}

static volatile sig_atomic_t has_resumed;

static void note_resumption(int number)
{
    (void)number;
    has_resumed = true;
}

/* Ctrl-V keeps a tab or a line end from acting as a key. */
static void type_line_again(EditLine *editor)
{
    const LineInfo *line = el_line(editor);
    Buffer keys = {0};
    for (const char *byte = line->buffer; byte < line->lastchar; byte++)
        buffer_format(&keys, "%s%c", (unsigned char)*byte < ' ' ? "\x16" : "", *byte);
    if (keys.length > 0)
        el_push(editor, buffer_string(&keys));
    buffer_destroy(&keys);
}

/* After Ctrl-Z the terminal comes back with the modes of the user's shell. The signal ends the
 * read, and the next one sets them again. NULL at the end of the input or an interrupt. */
static const char *edit_line(EditLine *editor)
{
    struct sigaction previous;
    (void)sigaction(SIGCONT, &(struct sigaction){.sa_handler = note_resumption}, &previous);
    const char *line = NULL;
    for (bool is_due = true; is_due;) {
        int length = 0;
        has_resumed = false;
        el_resize(editor);
        line = el_gets(editor, &length);
        is_due = length < 0 && has_resumed && interrupts_pending() == INTERRUPT_NONE;
        if (is_due)
            type_line_again(editor);
    }
    (void)sigaction(SIGCONT, &previous, NULL);
    return line;
}

static Status read_edited_line(const Prompt *prompt, Script *script, Error *err)
{
    TRY(interrupts_check(err));
    const char *line = edit_line(prompt->editor);
    if (line != NULL) {
        buffer_append_string(&script->text, line);
        return STATUS_OK;
    }
    (void)fputs("\n", stderr);
    TRY(interrupts_check(err));
    script->has_ended = true;
    return STATUS_OK;
}

static Status read_line(Script *script, Error *err)
{
    Prompt *prompt = script->context;
    const bool continues = script->wants_data || script_is_mid_statement(script);
    if (!continues) {
        script->text.length = script->line_ends = 0;
        script_discard(script);
    }
    prompt->script = script;
    prompt->label = script->wants_data ? "copy> " : continues ? "...> " : "pxq> ";
    if (prompt->editor != NULL) {
        TRY(read_edited_line(prompt, script, err));
    } else {
        (void)fputs(prompt->label, stderr);
        TRY(script_read_descriptor(script, err));
    }
    /* Ctrl-D abandons half a statement, rather than running it. */
    if (script->has_ended)
        script_discard(script);
    return STATUS_OK;
}

Script prompt_script(Prompt *prompt)
{
    return (Script){.read = read_line,
                    .source = "standard input",
                    .descriptor = STDIN_FILENO,
                    .context = prompt};
}

void prompt_remember(Prompt *prompt, Text statement)
{
    statement = scan_trim(statement);
    if (prompt->editor == NULL || statement.length == 0)
        return;
    Buffer entry = {0};
    buffer_append(&entry, statement.bytes, statement.length);
    history_remember(prompt->history, buffer_string(&entry));
    buffer_destroy(&entry);
}
