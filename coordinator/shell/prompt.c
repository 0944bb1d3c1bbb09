#include "coordinator/shell/prompt.h"

#include "common/memory.h"
#include "coordinator/shell/interrupts.h"

#include <ctype.h>
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum { HISTORY_ENTRIES = 1000 };

struct Prompt {
    EditLine *editor; /* NULL without line editing */
    History *history;
    Buffer history_path; /* empty if there is no home directory */
    const char *label;
};

static const char *current_label(EditLine *editor)
{
    Prompt *prompt = NULL;
    el_get(editor, EL_CLIENTDATA, &prompt);
    return prompt->label;
}

static void start_editor(Prompt *prompt)
{
    (void)setlocale(LC_CTYPE, "");
    HistEvent event;
    prompt->history = history_init();
    history(prompt->history, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(prompt->history, &event, H_SETUNIQUE, 1);
    const char *home = getenv("HOME");
    if (home != NULL) {
        buffer_format(&prompt->history_path, "%s/.pxq_history", home);
        history(prompt->history, &event, H_LOAD, buffer_string(&prompt->history_path));
    }
    prompt->editor = el_init("pxq", stdin, stderr, stderr);
    el_set(prompt->editor, EL_CLIENTDATA, prompt);
    el_set(prompt->editor, EL_PROMPT, current_label);
    el_set(prompt->editor, EL_EDITOR, "emacs");
    el_set(prompt->editor, EL_HIST, history, prompt->history);
    el_set(prompt->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(prompt->editor, EL_BIND, "^I", "ed-insert", NULL);
    el_source(prompt->editor, NULL);
}

Prompt *prompt_create(bool edits_lines)
{
    Prompt *prompt = memory_allocate_zeroed(sizeof *prompt);
    if (edits_lines)
        start_editor(prompt);
    return prompt;
}

void prompt_destroy(Prompt *prompt)
{
    if (prompt->editor != NULL) {
        HistEvent event;
        if (prompt->history_path.length > 0)
            history(prompt->history, &event, H_SAVE, buffer_string(&prompt->history_path));
        el_end(prompt->editor);
        history_end(prompt->history);
    }
    buffer_destroy(&prompt->history_path);
    memory_free(prompt, sizeof *prompt);
}

static Text trimmed(Text text)
{
    while (text.length > 0 && isspace((unsigned char)text.bytes[0]))
        text = (Text){text.bytes + 1, text.length - 1};
    while (text.length > 0 && isspace((unsigned char)text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static bool asks_to_quit(Text line)
{
    static const char *const commands[] = {"\\q", "exit", "exit;", "quit", "quit;"};
    line = trimmed(line);
    for (size_t index = 0; index < COUNT_OF(commands); index++)
        if (line.length == strlen(commands[index]) &&
            strncasecmp(line.bytes, commands[index], line.length) == 0)
            return true;
    return false;
}

static Status read_edited_line(const Prompt *prompt, Script *script, Error *err)
{
    TRY(interrupts_check(err));
    int length = 0;
    el_resize(prompt->editor);
    const char *line = el_gets(prompt->editor, &length);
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
    const bool continues = script_is_mid_statement(script);
    if (!continues) {
        script->text.length = script->line_ends = 0;
        script_discard(script);
    }
    prompt->label = continues ? "...> " : "pxq> ";
    if (prompt->editor != NULL) {
        TRY(read_edited_line(prompt, script, err));
    } else {
        (void)fputs(prompt->label, stderr);
        TRY(script_read_descriptor(script, err));
    }
    script->has_ended |=
        !continues && asks_to_quit((Text){script->text.bytes, script->text.length});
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
    statement = trimmed(statement);
    if (prompt->editor == NULL || statement.length == 0)
        return;
    Buffer entry = {0};
    buffer_append(&entry, statement.bytes, statement.length);
    HistEvent event;
    history(prompt->history, &event, H_ENTER, buffer_string(&entry));
    buffer_destroy(&entry);
}
