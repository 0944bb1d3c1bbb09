/* entries.h: the plans that write an index's entries. */
#pragma once
#include "coordinator/bind/binding.h"

/* The entries that `rows`, a table or some of it, need in the index. If `rows` is the index itself,
 * they are its own entries, sorted anew. */
typedef struct EntrySource {
    const Table *rows;
    const IndexDefinition *index;
} EntrySource;

/* A CustomBinder for an EntrySource. It sets the plan, the kind and the degree. */
MUST_CHECK Status bind_index_entries(Binder *binder, const void *source, BoundStatement *out);
