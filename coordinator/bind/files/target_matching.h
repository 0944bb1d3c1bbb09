/* target_matching.h: which column of the files goes to which column of a COPY FROM. */
#pragma once
#include "coordinator/bind/files/path_columns.h"

/* Each key that stays takes its target's type. */
void keep_keys_that_are_targets(const TableColumnList *targets, PathColumns *columns);
/* The targets that the files' names do not fill. */
TableColumnList targets_left_to_fields(Binder *binder, const TableColumnList *targets,
                                       const PathColumns *columns);

/* Matches by name or, where the names say nothing against it, by position. A column of the files
 * is left out only if the statement lists its targets. See CopiedRows for *values. */
MUST_CHECK Status match_targets(Binder *binder, const Relation *files,
                                const TableColumnList *targets, bool are_targets_listed,
                                const Expr ***values);
