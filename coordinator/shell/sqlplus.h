/* sqlplus.h: the lines of a SQL*Plus script that are not SQL. They need no semicolon. */
#pragma once
#include "common/text.h"

typedef enum {
    LINE_SQL,
    LINE_SLASH, /* ends a statement */
    LINE_REMARK,
    LINE_PROMPT,
    LINE_DISPLAY /* sets how SQL*Plus lays out results */
} LineKind;

/* Only a slash counts in the middle of a statement. */
LineKind sqlplus_line_kind(Text line, bool is_mid_statement);
/* Whether the command goes on in the next line. */
bool sqlplus_line_continues(Text line);
/* Carries out a line for which sqlplus_line_kind gave neither LINE_SQL nor LINE_SLASH. */
void sqlplus_run(Text line);
