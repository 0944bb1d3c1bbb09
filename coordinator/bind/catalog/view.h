/* view.h: views that are defined by a query. A definition is SQL text, which is parsed and bound
 * wherever the view is named. */
#pragma once
#include "coordinator/bind/binding.h"

MUST_CHECK Status bind_create_view(Binder *binder, const AstStatement *tree, BoundStatement *out);
MUST_CHECK Status bind_drop_view(Binder *binder, const AstStatement *tree, BoundStatement *out);

/* NULL if there is no such view. */
const char *find_view_definition(const Binder *binder, const char *name);
/* Errors point at `position`, where the statement names the view. */
MUST_CHECK Status bind_view(Binder *binder, const char *name, const char *definition,
                            int32_t position, Relation *out);

/* Tables and views share their names. */
bool is_name_taken(const Binder *binder, const char *name);
MUST_CHECK Status refuse_taken_name(Binder *binder, const AstName *name);
/* Fails if a statement that needs a table names a view. */
MUST_CHECK Status refuse_view(Binder *binder, const AstName *name);

/* To be told of each column that a `*` stands for. */
void view_note_star_column(Binder *binder, const char *name);
/* The query of a definition, to show to a user. */
Text view_definition_query(const char *definition);
