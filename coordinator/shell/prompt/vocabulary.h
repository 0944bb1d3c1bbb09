/* vocabulary.h: the names that a session knows, as SQL would write them. Reading them runs no
 * statement, and leaves the session's transaction as it was. The lists are in the arena. */
#pragma once
#include "coordinator/session/session.h"

/* Those that need no schema, or else those of `schema`. The system's come with the schemas' own
 * names, each with a dot. */
NameList vocabulary_relations(Session *session, Arena *arena, const char *schema,
                              bool includes_system);
/* Of the relations with these names. */
NameList vocabulary_columns(Session *session, Arena *arena, const NameList *relations);
/* Of all users' tables. */
NameList vocabulary_all_columns(Session *session, Arena *arena);
NameList vocabulary_functions(Session *session, Arena *arena);
NameList vocabulary_parameters(Arena *arena);
NameList vocabulary_keywords(Arena *arena);
/* The paths that start so. A folder's ends in a slash. */
NameList vocabulary_files(Arena *arena, const char *start);
