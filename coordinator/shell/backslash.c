#include "coordinator/shell/backslash.h"

#include "common/types/scanner.h"
#include "coordinator/shell/describe.h"
#include "coordinator/shell/error_report.h"
#include "coordinator/shell/output/terminal.h"

#include <stdio.h>

typedef struct Invocation {
    Shell *shell; /* NULL while a script is read ahead */
    Arena *arena; /* for this command alone */
    Arena *variable_arena;
    VariableList *variables;
    NameList arguments;
    bool has_failed; /* and has said why */
} Invocation;

typedef struct BackslashCommand {
    const char *name, *usage;
    Status (*run)(Invocation *call, Error *err);
    size_t least_arguments, most_arguments;
    ArgumentKind argument_kind;
    const char *summary;
} BackslashCommand;

/* NULL if there is none. */
static const char *first_argument(const Invocation *call)
{
    return call->arguments.count > 0 ? call->arguments.items[0] : NULL;
}

static const char *join_arguments(const Invocation *call, size_t first, const char *separator)
{
    const char *joined = "";
    for (size_t index = first; index < call->arguments.count; index++)
        joined = arena_format(call->arena, "%s%s%s", joined, index > first ? separator : "",
                              call->arguments.items[index]);
    return joined;
}

static Status quit(Invocation *call, Error *err)
{
    (void)err;
    call->shell->must_stop = true;
    return STATUS_OK;
}

static Status describe(Invocation *call, Error *err)
{
    if (call->arguments.count == 0 || strpbrk(first_argument(call), "*?") != NULL)
        return describe_list(call->shell, LIST_RELATIONS, first_argument(call), err);
    return describe_relation(call->shell, first_argument(call), err);
}

static Status list_tables(Invocation *call, Error *err)
{
    return describe_list(call->shell, LIST_TABLES, first_argument(call), err);
}

static Status list_views(Invocation *call, Error *err)
{
    return describe_list(call->shell, LIST_VIEWS, first_argument(call), err);
}

static Status list_indexes(Invocation *call, Error *err)
{
    return describe_list(call->shell, LIST_INDEXES, first_argument(call), err);
}

static Status list_schemas(Invocation *call, Error *err)
{
    return describe_list(call->shell, LIST_SCHEMAS, first_argument(call), err);
}

static Status list_functions(Invocation *call, Error *err)
{
    return describe_list(call->shell, LIST_FUNCTIONS, first_argument(call), err);
}

static Status include(Invocation *call, Error *err)
{
    return shell_include(call->shell, first_argument(call), &call->has_failed, err);
}

static Status echo(Invocation *call, Error *err)
{
    (void)err;
    print_message(text_of(arena_format(call->arena, "%s\n", join_arguments(call, 0, " "))));
    return STATUS_OK;
}

static Status set_variable(Invocation *call, Error *err)
{
    if (call->arguments.count > 0)
        return variables_set(call->variable_arena, call->variables, text_of(first_argument(call)),
                             text_of(join_arguments(call, 1, "")), err);
    FOR_EACH (variable, call->variables)
        print_message(
            text_of(arena_format(call->arena, "%s = '%s'\n", variable->name, variable->value)));
    return STATUS_OK;
}

static Status unset_variable(Invocation *call, Error *err)
{
    (void)err;
    variables_unset(call->variables, first_argument(call));
    return STATUS_OK;
}

/* `choices` start with off and on. Without an argument, on becomes off and all else on. */
static Status choose_setting(const Invocation *call, const char *title, NameList choices,
                             size_t *choice, Error *err)
{
    const char *word = first_argument(call);
    size_t index = word == NULL ? *choice != 1 : 0;
    while (word != NULL && index < choices.count && strcasecmp(word, choices.items[index]) != 0)
        index++;
    if (index == choices.count)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "\"%s\" is neither on nor off",
                         word);
    *choice = index;
    (void)fprintf(stderr, "%s is %s.\n", title, choices.items[index]);
    return STATUS_OK;
}

static Status set_timing(Invocation *call, Error *err)
{
    const char *choices[] = {"off", "on"};
    size_t choice = call->shell->is_timing;
    TRY(choose_setting(call, "Timing", (NameList){choices, .count = COUNT_OF(choices)}, &choice,
                       err));
    call->shell->is_timing = choice == 1;
    return STATUS_OK;
}

static Status set_expansion(Invocation *call, Error *err)
{
    const char *choices[] = {"off", "on", "auto"};
    static const Expansion expansions[] = {EXPANSION_OFF, EXPANSION_ON, EXPANSION_AUTO};
    size_t choice = call->shell->printer.expansion == EXPANSION_ON;
    TRY(choose_setting(call, "Expanded display", (NameList){choices, .count = COUNT_OF(choices)},
                       &choice, err));
    call->shell->printer.expansion = expansions[choice];
    return STATUS_OK;
}

static Status set_format(Invocation *call, Error *err)
{
    return options_parse_format("\\format", first_argument(call), &call->shell->printer.format,
                                err);
}

static Status help(Invocation *call, Error *err);

static const BackslashCommand commands[] = {
    {"\\?", "", help, 0, 0, .summary = "this help"},
    {"\\d", "[NAME]", describe, 0, 1, ARGUMENT_RELATION, "list tables and views, or describe one"},
    {"\\df", "[PATTERN]", list_functions, 0, 1, ARGUMENT_FUNCTION, "list functions"},
    {"\\di", "[PATTERN]", list_indexes, 0, 1, .summary = "list indexes"},
    {"\\dn", "[PATTERN]", list_schemas, 0, 1, .summary = "list schemas"},
    {"\\dt", "[PATTERN]", list_tables, 0, 1, ARGUMENT_RELATION, "list tables"},
    {"\\dv", "[PATTERN]", list_views, 0, 1, ARGUMENT_RELATION,
     "list views; with a pattern such as v$*, the system's too"},
    {"\\echo", "[TEXT]", echo, 0, SIZE_MAX, .summary = "print text on standard error"},
    {"\\format", "FORMAT", set_format, 1, 1, .summary = "print results as table, csv or json"},
    {"\\i", "FILE", include, 1, 1, ARGUMENT_FILE, "run the statements in a file"},
    {"\\q", "", quit, 0, 0, .summary = "leave"},
    {"\\set", "[NAME VALUE]", set_variable, 0, SIZE_MAX, .summary = "set a variable, or list them"},
    {"\\timing", "[on|off]", set_timing, 0, 1, .summary = "print how long each statement takes"},
    {"\\unset", "NAME", unset_variable, 1, 1, .summary = "forget a variable"},
    {"\\x", "[on|off|auto]", set_expansion, 0, 1, .summary = "give each value a line of its own"},
};

static Status help(Invocation *call, Error *err)
{
    (void)err;
    for (const BackslashCommand *command = commands; command < commands + COUNT_OF(commands);
         command++)
        (void)fprintf(stderr, "  %-18s %s\n",
                      arena_format(call->arena, "%s %s", command->name, command->usage),
                      command->summary);
    (void)fputs("Tab completes a word, Ctrl-R searches the history, and Ctrl-C cancels.\n", stderr);
    return STATUS_OK;
}

/* psql's + asks for more of a description, and pxq gives it all anyway. */
static const BackslashCommand *find_command(Text name)
{
    if (text_starts_with(name, text_of("\\d")) && name.bytes[name.length - 1] == '+')
        name.length--;
    for (size_t index = 0; index < COUNT_OF(commands); index++)
        if (text_equal(name, text_of(commands[index].name)))
            return &commands[index];
    return NULL;
}

/* Single quotes are taken off. Double ones stay, for the sake of names in SQL. */
static Status take_quotation(Text *line, Buffer *word, Error *err)
{
    const char quote = line->bytes[0];
    const char *end = memchr(line->bytes + 1, quote, line->length - 1);
    if (end == NULL)
        return error_set(err, SQLSTATE_SYNTAX_ERROR, "a quotation does not end on its line");
    const Text quoted = text_take(line, (size_t)(end - line->bytes) + 1);
    const bool is_doubled = line->length > 0 && line->bytes[0] == quote;
    if (quote == '"')
        buffer_append(word, quoted.bytes, quoted.length);
    else
        buffer_append(word, quoted.bytes + 1, quoted.length - (is_doubled ? 1 : 2));
    return STATUS_OK;
}

static Status take_argument(const VariableList *variables, Text *line, Buffer *word, Error *err)
{
    while (line->length > 0 && !scan_is_space(line->bytes[0])) {
        const VariableReference reference = variables_refer(variables, *line);
        if (reference.value != NULL) {
            variables_append(word, &reference);
            text_take(line, reference.length);
        } else if (line->bytes[0] == '\'' || line->bytes[0] == '"') {
            TRY(take_quotation(line, word, err));
        } else {
            buffer_append(word, text_take(line, 1).bytes, 1);
        }
    }
    return STATUS_OK;
}

static Status take_arguments(Invocation *call, Text line, Error *err)
{
    Buffer word = {0};
    Status status = STATUS_OK;
    for (scan_spaces(&line); line.length > 0 && status == STATUS_OK; scan_spaces(&line)) {
        word.length = 0;
        status = take_argument(call->variables, &line, &word, err);
        LIST_APPEND(call->arena, &call->arguments,
                    arena_format(call->arena, "%s", buffer_string(&word)));
    }
    buffer_destroy(&word);
    return status;
}

/* A semicolon at the end, typed from habit, is ignored. */
static Status parse_line(Invocation *call, Text line, const BackslashCommand **out, Error *err)
{
    line = scan_trim(line);
    line.length -= line.bytes[line.length - 1] == ';';
    size_t name_length = 0;
    while (name_length < line.length && !scan_is_space(line.bytes[name_length]))
        name_length++;
    const Text name = text_take(&line, name_length);
    const BackslashCommand *command = *out = find_command(name);
    if (command == NULL) {
        error_fill(err, 0, SQLSTATE_SYNTAX_ERROR, "there is no command %.*s", (int)name.length,
                   name.bytes);
        (void)error_hint(err, "\\? lists the commands.");
        return STATUS_FAILED;
    }
    TRY(take_arguments(call, line, err));
    if (call->arguments.count >= command->least_arguments &&
        call->arguments.count <= command->most_arguments)
        return STATUS_OK;
    return error_set(err, SQLSTATE_SYNTAX_ERROR, "%s takes %s", command->name,
                     *command->usage != '\0' ? command->usage : "no argument");
}

bool backslash_run(Shell *shell, Text line)
{
    Arena arena = {0};
    Invocation call = {shell, &arena, &shell->arena, .variables = &shell->variables};
    const BackslashCommand *command = NULL;
    Error err;
    if (parse_line(&call, line, &command, &err) != STATUS_OK ||
        command->run(&call, &err) != STATUS_OK) {
        error_report_print(&err, text_of(""), 1);
        call.has_failed = true;
    }
    arena_destroy(&arena);
    return !call.has_failed;
}

bool backslash_foresee(Arena *arena, VariableList *variables, Text line)
{
    Invocation call = {NULL, arena, arena, .variables = variables};
    const BackslashCommand *command = NULL;
    Error ignored;
    if (parse_line(&call, line, &command, &ignored) != STATUS_OK)
        return true;
    if ((command->run == set_variable || command->run == unset_variable) &&
        call.arguments.count > 0)
        (void)command->run(&call, &ignored);
    return command->run != include && command->run != quit;
}

NameList backslash_names(Arena *arena)
{
    NameList names = {0};
    for (size_t index = 0; index < COUNT_OF(commands); index++)
        LIST_APPEND(arena, &names, commands[index].name);
    return names;
}

ArgumentKind backslash_argument_kind(Text name)
{
    const BackslashCommand *command = find_command(name);
    return command != NULL ? command->argument_kind : ARGUMENT_OTHER;
}
