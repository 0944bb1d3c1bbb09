/* script.h: cuts input into statements as it arrives. */
#pragma once
#include "common/buffer.h"
#include "coordinator/sql/parser.h"

typedef struct Script Script;

/* Appends some input to script->text, or sets script->has_ended. */
typedef Status ScriptReader(Script *script, Error *err);

/* The caller sets `read`, and whichever of the next three fields it uses, and zeroes the rest. */
struct Script {
    ScriptReader *read;
    const char *source; /* the SQL itself, or the name of the file */
    int descriptor;
    void *context;

    Buffer text;
    size_t consumed;  /* bytes of `text` already given out */
    size_t line_ends; /* in all that was given out */
    ScriptSplitter splitter;
    /* The line at hand: where it starts after `consumed`, and the splitter's state there. */
    size_t line_start;
    ScriptSplitter at_line_start;
    bool has_ended;
    bool wants_data; /* for readers: the lines are being taken by script_take_line */
};

ScriptReader script_read_string, script_read_descriptor;

/* A statement, or a line for backslash_run or sqlplus_run; the other is empty. */
typedef struct ScriptPart {
    Text statement, command;
    size_t first_line;
    bool has_backslash; /* the command starts with one */
    bool is_end;        /* of the script; both are empty */
} ScriptPart;

/* *out is valid until the next call. */
MUST_CHECK Status script_next(Script *script, ScriptPart *out, Error *err);

/* Takes what follows the last part up to and with a line end, as data. It is empty at the end of
 * the script. That part is then no longer valid, and *out is until the next call. */
MUST_CHECK Status script_take_line(Script *script, Text *out, Error *err);

/* For readers: the input that has not been given out. */
Text script_pending(const Script *script);
/* For readers: whether a statement has begun and not ended. */
bool script_is_mid_statement(const Script *script);
/* Forgets the input that has not been given out. */
void script_discard(Script *script);
void script_destroy(Script *script);
