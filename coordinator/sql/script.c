/* script.c: finds where statements end. It agrees with the scanner on quotes and comments. */
#include "coordinator/sql/parser.h"

#include <ctype.h>

static bool starts_pair(char byte)
{
    return byte == '-' || byte == '/' || byte == '*';
}

/* These two examine `byte`, which `following` comes after, and return how many bytes they took. */
static size_t step_in_comment(ScriptSplitter *splitter, char byte, char following)
{
    if (byte == '/' && following == '*')
        splitter->comment_depth++;
    else if (byte == '*' && following == '/')
        splitter->comment_depth--;
    else
        return 1;
    return 2;
}

static size_t step_in_code(ScriptSplitter *splitter, char byte, char following)
{
    if (byte == '/' && following == '*') {
        splitter->comment_depth = 1;
        return 2;
    }
    if (byte == '-' && following == '-') {
        splitter->closer = '\n';
        return 2;
    }
    /* A doubled quote needs no case of its own: it closes the quotation and opens it again. */
    if (byte == '\'' || byte == '"')
        splitter->closer = byte;
    splitter->has_statement |= !isspace((unsigned char)byte);
    return 1;
}

size_t script_next_statement(ScriptSplitter *splitter, Text script)
{
    while (splitter->offset < script.length) {
        const char *next = script.bytes + splitter->offset;
        const bool is_last = splitter->offset + 1 == script.length;
        const char following = *(is_last ? "" : next + 1);
        if (splitter->closer != 0) {
            if (*next == splitter->closer)
                splitter->closer = 0;
            splitter->offset++;
        } else if (is_last && starts_pair(*next)) {
            break;
        } else if (splitter->comment_depth > 0) {
            splitter->offset += step_in_comment(splitter, *next, following);
        } else if (*next != ';') {
            splitter->offset += step_in_code(splitter, *next, following);
        } else {
            const size_t length = splitter->offset + 1;
            *splitter = (ScriptSplitter){0};
            return length;
        }
    }
    return 0;
}

bool script_is_blank(const ScriptSplitter *splitter, Text script)
{
    return !splitter->has_statement && splitter->comment_depth == 0 &&
           splitter->offset == script.length;
}
