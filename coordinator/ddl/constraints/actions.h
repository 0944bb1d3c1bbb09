/* actions.h: what ON DELETE and ON UPDATE do to the rows that refer to a changed parent. */
#pragma once
#include "coordinator/ddl/constraints/validation.h"

/* The keys that an UPDATE or MERGE takes from a parent. */
typedef struct KeyFates {
    ParentKeys deleted, updated; /* each old key is followed by its new one */
} KeyFates;

/* The edit holds no pairs of old and new rows, so this runs the command's query once more to list
 * them. The edit must not be staged yet. */
MUST_CHECK Status list_key_fates(const Command *command, const Link *link, KeyFates *out,
                                 Error *err);

typedef struct Action {
    Link link;
    ParentKeys keys;
    ReferenceAction kind; /* neither NO ACTION nor RESTRICT */
    bool follows_update;
} Action;

/* A CustomBinder for an Action: the DELETE or UPDATE of the child. */
MUST_CHECK Status bind_action(Binder *binder, const void *context, BoundStatement *out);
