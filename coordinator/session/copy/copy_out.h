/* copy_out.h: COPY TO a file or a folder. The servers write under a hidden name beside it, which
 * becomes the user's only once all is written. */
#pragma once
#include "coordinator/session/command.h"

/* Runs the command's PLAN_EXPORT, and sets its row_count. */
MUST_CHECK Status run_export(Command *command, Error *err);
