/* csv_sources.h: what a session keeps of CSV input. A statement may be bound several times, and
 * must then not sample its files again, drain a pipe twice or forget what all the rows have shown.
 */
#pragma once
#include "proto/csv_options.h"
#include "storage/csv/csv_table.h"

enum { CSV_REMEMBERED_TABLES = 32 };

/* Files with their options, as one or more places in the statement read them. */
typedef struct CsvSource {
    uint64_t key; /* of those, and of the files' versions */
    CsvTable table;
    const char *rejects_table; /* NULL if there is none */
    bool settles_first;        /* its guesses are not to be tried */
} CsvSource;

typedef struct CsvRemembered {
    uint64_t key;
    Buffer facts; /* CsvFacts of every row, by column */
} CsvRemembered;

typedef struct CsvSources {
    void *context;
    /* Replaces a pipe by a file that holds all that it gave, and gives the same file again. */
    Status (*save_pipe)(void *context, SourceFile *file, Error *err);

    /* For the statement. */
    Arena arena;
    LIST(CsvSource *) list;
    CsvOptions client_dialect; /* of COPY FROM STDIN */
    SourceFile upload;         /* its data; without a path until that has come */

    /* For the session. */
    CsvRemembered remembered[CSV_REMEMBERED_TABLES];
    size_t settled_count;
} CsvSources;

/* NULL if the statement has none with that key. */
CsvSource *csv_sources_find(const CsvSources *sources, uint64_t key);
/* Adds one that lives in the sources' arena, and settles it if its facts are remembered. */
void csv_sources_add(CsvSources *sources, CsvSource *source);
/* Has those that the statement has bound so far surveyed before it runs. */
void csv_sources_distrust_guesses(CsvSources *sources);
/* As csv_table_settle, and remembers the facts. */
bool csv_sources_settle(CsvSources *sources, CsvSource *source, const CsvFacts *facts);

void csv_sources_end_statement(CsvSources *sources);
void csv_sources_destroy(CsvSources *sources);
