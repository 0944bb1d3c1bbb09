/* sqlplus.h: the lines of a SQL*Plus script that are not SQL. They need no semicolon. */
#pragma once
#include "common/text.h"

typedef enum {
    LINE_SQL,
    LINE_SLASH,     /* ends a statement */
    LINE_STATEMENT, /* is one by itself */
    LINE_BACKSLASH, /* is psql's kind of command: see backslash.h */
    LINE_EXIT,
    LINE_REMARK,
    LINE_PROMPT,
    LINE_DISPLAY /* sets how SQL*Plus lays out results, or asks for what pxq does anyway */
} LineKind;

/* Only a slash or a backslash counts in the middle of a statement. */
LineKind sqlplus_line_kind(Text line, bool is_mid_statement);
/* Whether the command goes on in the next line. */
bool sqlplus_line_continues(Text line);
/* Carries out a line for which sqlplus_line_kind gave LINE_EXIT or a later kind. False if it
 * ends the script. */
bool sqlplus_run(Text line);
