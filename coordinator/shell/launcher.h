/* launcher.h: the command that `pxq launch` or --workers runs. */
#pragma once
#include "coordinator/shell/options.h"

/* Its words, ending with NULL. They include the options that let the job outlive a worker. */
MUST_CHECK Status launcher_command(Arena *arena, const ShellOptions *options, NameList *out,
                                   Error *err);
