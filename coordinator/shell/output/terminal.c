#include "coordinator/shell/output/terminal.h"

#include "common/types/utf8.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

enum { NOT_UTF8 = -1 };

/* mpirun gives a rank a terminal for its output whatever its own is, but pipes for the others. */
bool terminal_shows_results(void)
{
    return isatty(STDOUT_FILENO) && (isatty(STDERR_FILENO) || isatty(STDIN_FILENO));
}

size_t terminal_width(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

/* Consumes a character, or one byte that is none. */
static int32_t take_character(Text *rest)
{
    int32_t character = (unsigned char)rest->bytes[0];
    const size_t length = character < 0x80 ? 1 : utf8_decode(*rest, &character);
    *rest = text_after(*rest, MAX(length, (size_t)1));
    return length > 0 ? character : NOT_UTF8;
}

static size_t character_width(int32_t character)
{
    /* Terminals give a cell to a mark that has its own space, where utf8proc gives none. */
    if (character < 0x80 || utf8proc_category(character) == UTF8PROC_CATEGORY_MC)
        return 1;
    return (size_t)utf8proc_charwidth(character);
}

size_t display_width(Text text)
{
    size_t width = 0;
    while (text.length > 0)
        width += character_width(take_character(&text));
    return width;
}

Text display_prefix(Text text, size_t width)
{
    Text prefix = {text.bytes, 0};
    size_t used = 0;
    for (Text rest = text; rest.length > 0; prefix.length = text.length - rest.length) {
        const size_t cells = character_width(take_character(&rest));
        if (cells > 0 && used > 0 && used + cells > width)
            break;
        used += cells;
    }
    return prefix;
}

static bool is_printable(int32_t character, ControlSpelling spelling)
{
    if (character < 0x7f)
        return character >= ' ' ||
               (spelling == KEEP_LINES_AND_TABS && (character == '\n' || character == '\t'));
    const bool breaks_or_reorders = (character >= 0x2028 && character <= 0x202e) ||
                                    (character >= 0x2066 && character <= 0x2069);
    return character >= 0xa0 && !breaks_or_reorders;
}

static void append_spelled(Buffer *out, int32_t character, unsigned char first_byte)
{
    static const char *const escapes[' '] = {['\t'] = "\\t", ['\n'] = "\\n", ['\r'] = "\\r"};
    if (character >= 0x80)
        buffer_format(out, "\\u%04x", (unsigned)character);
    else if (first_byte < ' ' && escapes[first_byte] != NULL)
        buffer_append_string(out, escapes[first_byte]);
    else
        buffer_format(out, "\\x%02x", first_byte);
}

void append_printable(Buffer *out, Text text, ControlSpelling spelling)
{
    const char *uncopied = text.bytes;
    while (text.length > 0) {
        const char *start = text.bytes;
        const int32_t character = take_character(&text);
        if (is_printable(character, spelling))
            continue;
        buffer_append(out, uncopied, (size_t)(start - uncopied));
        append_spelled(out, character, (unsigned char)*start);
        uncopied = text.bytes;
    }
    buffer_append(out, uncopied, (size_t)(text.bytes - uncopied));
}

void print_message(Text text)
{
    Buffer printable = {0};
    append_printable(&printable, text, KEEP_LINES_AND_TABS);
    (void)fputs(buffer_string(&printable), stderr);
    buffer_destroy(&printable);
}
