#include "coordinator/shell/variables.h"

#include "common/types/scanner.h"
#include "coordinator/sql/parser.h"

static bool is_name_byte(char byte)
{
    return scan_is_letter(byte) || scan_is_digit(byte) || byte == '_' || (byte & 0x80) != 0;
}

/* Empty unless the text starts with one. */
static Text leading_name(Text text)
{
    Text name = {text.bytes, 0};
    if (text.length > 0 && !scan_is_digit(text.bytes[0]))
        while (name.length < text.length && is_name_byte(text.bytes[name.length]))
            name.length++;
    return name;
}

static Variable *find_variable(const VariableList *variables, Text name)
{
    FOR_EACH (variable, variables)
        if (text_equal(text_of(variable->name), name))
            return variable;
    return NULL;
}

Status variables_set(Arena *arena, VariableList *variables, Text name, Text value, Error *err)
{
    if (name.length == 0 || leading_name(name).length != name.length) {
        error_fill(err, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "\"%.*s\" cannot name a variable",
                   (int)name.length, name.bytes);
        return error_hint(err, "Use letters, digits and underscores, and start with no digit.");
    }
    const Variable variable = {arena_string(arena, name.bytes, name.length),
                               arena_string(arena, value.bytes, value.length)};
    variables_unset(variables, variable.name);
    LIST_APPEND(arena, variables, variable);
    return STATUS_OK;
}

void variables_unset(VariableList *variables, const char *name)
{
    Variable *variable = find_variable(variables, text_of(name));
    if (variable != NULL)
        *variable = variables->items[--variables->count];
}

VariableReference variables_refer(const VariableList *variables, Text text)
{
    if (text.length < 2 || text.bytes[0] != ':')
        return (VariableReference){0};
    const char quote = text.bytes[1];
    const bool is_quoted = quote == QUOTE_AS_STRING || quote == QUOTE_AS_NAME;
    const Text name = leading_name(text_after(text, is_quoted ? 2 : 1));
    const size_t length = name.length + (is_quoted ? 3 : 1);
    if (name.length == 0 || length > text.length || (is_quoted && text.bytes[length - 1] != quote))
        return (VariableReference){0};
    /* A doubled quote makes it the start of a longer string. */
    if (is_quoted && length < text.length && text.bytes[length] == quote)
        return (VariableReference){0};
    const Variable *variable = find_variable(variables, name);
    return (VariableReference){.name = name,
                               .quoting = is_quoted ? (VariableQuoting)quote : QUOTE_NOT,
                               .length = length,
                               .value = variable != NULL ? variable->value : NULL};
}

void variables_append(Buffer *out, const VariableReference *reference)
{
    if (reference->quoting == QUOTE_NOT) {
        buffer_append_string(out, reference->value);
        return;
    }
    const char quote = (char)reference->quoting;
    buffer_append(out, &quote, 1);
    for (const char *byte = reference->value; *byte != '\0'; byte++) {
        if (*byte == quote)
            buffer_append(out, &quote, 1);
        buffer_append(out, byte, 1);
    }
    buffer_append(out, &quote, 1);
}

/* Whether the value would change its meaning by touching the byte before it: a string would become
 * E'...' or go on another, and a negative number would start a comment. */
static bool needs_gap(char before, const VariableReference *reference)
{
    if (reference->quoting == QUOTE_NOT)
        return before == '-' && reference->value[0] == '-';
    return is_name_byte(before) || before == '&' || before == (char)reference->quoting;
}

/* The splitter moves up to the colon at `offset`. */
static bool is_lone_colon_in_code(ScriptSplitter *splitter, Text statement, size_t offset)
{
    (void)script_next_statement(splitter, (Text){statement.bytes, offset + 1});
    return splitter->closer == 0 && splitter->comment_depth == 0 &&
           (offset == 0 || statement.bytes[offset - 1] != ':');
}

Text variables_substitute(const VariableList *variables, Text statement, Buffer *space)
{
    ScriptSplitter splitter = {0};
    size_t copied = 0;
    space->length = 0;
    for (size_t offset = 0; variables->count > 0 && offset < statement.length; offset++) {
        if (statement.bytes[offset] != ':')
            continue;
        const VariableReference reference =
            variables_refer(variables, text_after(statement, offset));
        if (reference.value == NULL || !is_lone_colon_in_code(&splitter, statement, offset))
            continue;
        buffer_append(space, statement.bytes + copied, offset - copied);
        if (space->length > 0 && needs_gap(space->bytes[space->length - 1], &reference))
            buffer_append_string(space, " ");
        variables_append(space, &reference);
        copied = offset + reference.length;
    }
    if (copied == 0)
        return statement;
    buffer_append(space, statement.bytes + copied, statement.length - copied);
    return (Text){buffer_string(space), space->length};
}

void variables_explain_error(const VariableList *variables, Text statement, Error *err)
{
    if (err->position < 1 || (size_t)err->position > statement.length)
        return;
    const VariableReference reference =
        variables_refer(variables, text_after(statement, (size_t)err->position - 1));
    if (reference.length > 0 && reference.value == NULL)
        (void)error_hint(err, "The variable %.*s is not set. Give it a value with -v or \\set.",
                         (int)reference.name.length, reference.name.bytes);
}
