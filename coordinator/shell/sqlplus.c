#include "coordinator/shell/sqlplus.h"

#include "common/types/scanner.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

/* As in Oracle's manual, the capitals are the shortest abbreviation. */
static const char *const display_commands[] = {"BREak", "BTItle", "CLear", "COLumn", "TTItle"};
static const char *const display_settings[] = {
    "ARRAYsize", "COLSEP",  "DEFine",        "ECHO",          "FEEDback",  "HEAding",
    "LINesize",  "LONG",    "LONGChunksize", "NEWPage",       "NUMFormat", "NUMWidth",
    "PAGESize",  "PAUse",   "SERVEROUTput",  "SQLBLanklines", "TAB",       "TERMout",
    "TIMIng",    "TRIMout", "TRIMSpool",     "UNDerline",     "VERify",    "WRAp"};

static Text take_word(Text *line)
{
    Text word = *line = scan_trim(*line);
    for (word.length = 0; word.length < line->length; word.length++)
        if (isspace((unsigned char)word.bytes[word.length]) || word.bytes[word.length] == ';')
            break;
    *line = scan_trim(text_after(*line, word.length));
    return word;
}

static bool abbreviates(Text word, const char *name)
{
    /* Every statement's first word comes here for each name, and nearly all differ at once. */
    if (word.length == 0 || (word.bytes[0] & ~0x20) != name[0])
        return false;
    return word.length <= strlen(name) && !isupper((unsigned char)name[word.length]) &&
           strncasecmp(word.bytes, name, word.length) == 0;
}

static bool abbreviates_any(Text word, const char *const *names, size_t count)
{
    for (size_t index = 0; index < count; index++)
        if (abbreviates(word, names[index]))
            return true;
    return false;
}

static bool is_blank_but_for_semicolon(Text rest)
{
    return rest.length == 0 || text_equal(rest, text_of(";"));
}

/* What follows WHENEVER, if it says to stop at an error and roll back. */
static bool stops_at_errors(Text rest)
{
    const Text event = take_word(&rest);
    if (!abbreviates(event, "SQLERROR") && !abbreviates(event, "OSERROR"))
        return false;
    if (!abbreviates(take_word(&rest), "EXIT"))
        return false;
    for (Text word = take_word(&rest); word.length > 0; word = take_word(&rest))
        if (abbreviates(word, "COMMIT"))
            return false;
    return is_blank_but_for_semicolon(rest);
}

/* What follows SET, if it is all of SET AUTOCOMMIT but a semicolon. */
static bool sets_autocommit(Text rest)
{
    return abbreviates(take_word(&rest), "AUTOCOMMIT") &&
           abbreviates_any(take_word(&rest), (const char *const[]){"ON", "OFF"}, 2) &&
           rest.length == 0;
}

LineKind sqlplus_line_kind(Text line, bool is_mid_statement)
{
    if (text_equal(scan_trim(line), text_of("/")))
        return LINE_SLASH;
    if (text_starts_with(scan_trim(line), text_of("\\")))
        return LINE_BACKSLASH;
    if (is_mid_statement)
        return LINE_SQL;
    const Text command = take_word(&line);
    if (abbreviates(command, "REMark"))
        return LINE_REMARK;
    if (abbreviates(command, "PROmpt"))
        return LINE_PROMPT;
    if ((abbreviates(command, "EXIT") || abbreviates(command, "QUIT")) &&
        is_blank_but_for_semicolon(line))
        return LINE_EXIT;
    if (abbreviates(command, "WHENEVER") && stops_at_errors(line))
        return LINE_DISPLAY;
    if (abbreviates(command, "SET") && sets_autocommit(line))
        return LINE_STATEMENT;
    const bool is_display =
        abbreviates(command, "SET")
            ? abbreviates_any(take_word(&line), display_settings, COUNT_OF(display_settings))
            : abbreviates_any(command, display_commands, COUNT_OF(display_commands));
    return is_display ? LINE_DISPLAY : LINE_SQL;
}

bool sqlplus_line_continues(Text line)
{
    line = scan_trim(line);
    return line.length >= 2 && memcmp(line.bytes + line.length - 2, " -", 2) == 0;
}

bool sqlplus_run(Text line)
{
    const LineKind kind = sqlplus_line_kind(line, false);
    if (kind == LINE_PROMPT)
        take_word(&line);
    line = scan_trim(line);
    if (kind == LINE_PROMPT)
        (void)fprintf(stderr, "%.*s\n", (int)line.length, line.bytes);
    else if (kind == LINE_DISPLAY)
        (void)fprintf(stderr, "NOTICE:  SQL*Plus's \"%.*s\" has no effect here\n", (int)line.length,
                      line.bytes);
    return kind != LINE_EXIT;
}
