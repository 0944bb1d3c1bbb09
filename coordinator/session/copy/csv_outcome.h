/* csv_outcome.h: accounts for what a statement has left out of its CSV files. */
#pragma once
#include "coordinator/session/command.h"

/* For a command that has run. Adds to the tag's notices. */
void csv_add_notices(const Command *command, CommandTag *tag);

/* The rejects table of a COPY FROM that has run, or NULL. */
const char *csv_rejects_table(const Command *command);
/* The statement that creates it if it is absent. */
MUST_CHECK Status csv_rejects_definition(Arena *arena, const char *name, AstStatement **out,
                                         Error *err);
/* Reads the files again for the rows that the COPY left out, and stores those in that table. */
MUST_CHECK Status csv_store_rejects(const Command *copy, const char *table_name, Error *err);
