/* file_pruning.h: drops the files whose names alone show that no row of theirs is wanted. */
#pragma once
#include "proto/plan.h"
#include "proto/source_files.h"

/* For each file, whether it may have a row on which all the conditions are true. Only conditions
 * on no other column than `file_name` count. */
RETURNS_NONNULL const bool *files_that_may_pass(Arena *arena, const SourceFileList *files,
                                                ColumnId file_name, const ExprList *conditions);
