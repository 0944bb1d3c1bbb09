/* transaction_state.h: the inside of a Transaction, for its own files.
 *
 * A transaction applies each change to a private copy of its snapshot, and keeps its record.
 * Undoing to a savepoint applies fewer records to a new copy. Committing applies them all to a copy
 * of the latest catalog, unless that is still the snapshot. */
#pragma once
#include "storage/database_state.h"
#include "storage/transactions/transaction.h"

typedef struct StagedChange {
    uint32_t id;
    unsigned effects; /* Effect */
    const char *name; /* for errors */
    Text record;
    Text touched; /* the packed set of the rows that it deletes or patches */
} StagedChange;

/* The catalog that a rollback to a savepoint came to. Later rollbacks start from it, so that a long
 * transaction does not apply all its records again for each. */
typedef struct Checkpoint {
    size_t staged_count; /* never 0 */
    Catalog *catalog;
} Checkpoint;

enum { MOST_CHECKPOINTS = 4 };

struct Transaction {
    Database *database;
    Catalog *snapshot;
    Catalog *changed; /* the snapshot with the staged changes; NULL if there are none */
    Arena arena, scratch;
    LIST(StagedChange) staged;
    Checkpoint checkpoints[MOST_CHECKPOINTS]; /* the latest last */
    size_t checkpoint_count;
    LIST(CatalogObject *) lent; /* whose tables the statement has been given */
    FileIdList files;           /* that it wrote, and holds to its end */
    LIST(uint32_t) claims;
    RowId first_loose_id; /* its snapshot's loose rows are below this, and its own are not */
    TemporaryObjects **temporary; /* may be NULL if it makes none */
    bool has_temporary;
    CommitCheck *check;
    void *check_context;
};

static inline const Catalog *transaction_catalog(const Transaction *transaction)
{
    return transaction->changed != NULL ? transaction->changed : transaction->snapshot;
}

/* 42P01 or 42809 unless there is such a table. */
MUST_CHECK Status transaction_require_table(const Transaction *transaction, const char *name,
                                            CatalogObject **out, Error *err);
/* `staged` says all but the record. It fails only on a bug, or on reports that make no sense. */
MUST_CHECK Status transaction_stage(Transaction *transaction, Change change, StagedChange staged,
                                    Error *err);
/* Releases all that it holds, and frees it. */
void transaction_end(Transaction *transaction);
