/* describe.h: \d and its like, as queries of the catalog's views. */
#pragma once
#include "coordinator/shell/shell_state.h"

typedef enum {
    LIST_RELATIONS,
    LIST_TABLES,
    LIST_VIEWS,
    LIST_INDEXES,
    LIST_SCHEMAS,
    LIST_FUNCTIONS
} ListKind;

/* In a pattern, which matches in any case, * is any text and ? any character. NULL lists all but
 * the system's relations. */
MUST_CHECK Status describe_list(Shell *shell, ListKind kind, const char *pattern, Error *err);
/* `name` is as SQL would write it. One that is wrong does not fail an open transaction. */
MUST_CHECK Status describe_relation(Shell *shell, const char *name, Error *err);
