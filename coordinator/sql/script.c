/* script.c: finds where statements end. It agrees with the scanner on quotes and comments. */
#include "common/types/scanner.h"
#include "coordinator/sql/parser.h"

#include <ctype.h>

/* A function's BEGIN ... END holds one statement, whose semicolon does not end the function. */
enum { STAGE_START, STAGE_CREATE, STAGE_FUNCTION, STAGE_BLOCK, STAGE_NONE };

static unsigned stage_after(unsigned stage, Text word)
{
    if (stage == STAGE_START)
        return scan_is_word(word, "create") ? STAGE_CREATE : STAGE_NONE;
    if (stage == STAGE_CREATE && !scan_is_word(word, "or") && !scan_is_word(word, "replace"))
        return scan_is_word(word, "function") ? STAGE_FUNCTION : STAGE_NONE;
    return stage == STAGE_FUNCTION && scan_is_word(word, "begin") ? STAGE_BLOCK : stage;
}

static bool starts_pair(const ScriptSplitter *splitter, char byte)
{
    if (splitter->closer != 0)
        return splitter->has_escapes && byte == '\\';
    return byte == '-' || byte == '/' || byte == '*';
}

/* The steps examine `byte`, which `following` comes after, and return how many bytes they took. */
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

/* Keeps track of the word at hand, since E opens a string and $ a tag only at the start of one. */
static void follow_word(ScriptSplitter *splitter, Text script, char byte)
{
    const bool is_letter = isalpha((unsigned char)byte) || byte == '_' || (byte & 0x80) != 0;
    const bool is_digit = isdigit((unsigned char)byte);
    if (splitter->word_length == 0) {
        splitter->word_start = splitter->offset;
        splitter->word_length = is_letter || byte == '$';
        return;
    }
    const bool is_tag = script.bytes[splitter->word_start] == '$';
    const bool continues = is_tag ? is_digit && splitter->word_length > 1 : is_digit || byte == '#';
    const Text word = {script.bytes + splitter->word_start, splitter->word_length};
    splitter->word_length = is_letter || byte == '$' || continues ? splitter->word_length + 1 : 0;
    if (splitter->word_length == 0)
        splitter->function_stage = (uint8_t)stage_after(splitter->function_stage, word);
    if (is_tag && byte == '$')
        splitter->closer = '$';
}

/* Whether the tag that opened the string ends again at this byte. */
static bool ends_tag(const ScriptSplitter *splitter, Text script)
{
    const size_t length = splitter->word_length;
    const size_t start = splitter->offset + 1 - length;
    return start >= splitter->word_start + length &&
           memcmp(script.bytes + start, script.bytes + splitter->word_start, length) == 0;
}

static size_t step_in_quotation(ScriptSplitter *splitter, Text script, char byte)
{
    if (byte == '\\' && splitter->has_escapes)
        return 2;
    if (byte != splitter->closer || (byte == '$' && !ends_tag(splitter, script)))
        return 1;
    /* The E stays at hand, in case this quote is a doubled one. */
    splitter->word_length = splitter->has_escapes;
    splitter->has_escapes = false;
    splitter->closer = 0;
    return 1;
}

static size_t step_in_code(ScriptSplitter *splitter, Text script, char byte, char following)
{
    splitter->has_escapes = byte == '\'' && splitter->word_length == 1 &&
                            tolower((unsigned char)script.bytes[splitter->word_start]) == 'e';
    follow_word(splitter, script, byte);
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
        if (is_last && starts_pair(splitter, *next))
            break;
        if (splitter->closer != 0) {
            splitter->offset += step_in_quotation(splitter, script, *next);
        } else if (splitter->comment_depth > 0) {
            splitter->offset += step_in_comment(splitter, *next, following);
        } else if (*next == ';' && splitter->function_stage == STAGE_BLOCK) {
            splitter->function_stage = STAGE_NONE;
            splitter->offset += step_in_code(splitter, script, *next, following);
        } else if (*next != ';') {
            splitter->offset += step_in_code(splitter, script, *next, following);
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
