/* terminal.h: what the standard streams lead to, and text that is fit for a terminal. */
#pragma once
#include "common/buffer.h"
#include "common/text.h"

/* Whether results go to a person's terminal, and not to one that a launcher has put between. */
bool terminal_shows_results(void);
/* In cells; 0 if the descriptor is no terminal or does not know. */
size_t terminal_width(int descriptor);

/* The terminal cells that the text takes. */
size_t display_width(Text text);
/* The longest start of the text within `width` cells, but at least one character with its marks. */
Text display_prefix(Text text, size_t width);

typedef enum { SPELL_ALL_CONTROLS, KEEP_LINES_AND_TABS } ControlSpelling;

/* Spells out what would break a layout or command the terminal: control characters, those that
 * reorder text, and bytes that are not UTF-8. */
void append_printable(Buffer *out, Text text, ControlSpelling spelling);
/* Writes a text that may hold users' data to standard error. */
void print_message(Text text);
