/* copy_input.h: the shell's standard input, as the data of COPY FROM STDIN. Where the script comes
 * from there too, the data is its next lines, up to one of \. as in a dump of PostgreSQL's. */
#pragma once
#include "coordinator/session/session.h"
#include "coordinator/shell/output/progress_display.h"
#include "coordinator/shell/script.h"

/* Zeroed, it reads standard input to its end. */
typedef struct CopyInput {
    Script *script; /* the one that is being read from standard input, or NULL */
    Script data;    /* standard input, where that is no script */
    bool is_at_start;
    ProgressDisplay *progress; /* may be NULL */
} CopyInput;

CopyChannel copy_input_channel(CopyInput *input);
void copy_input_destroy(CopyInput *input);
