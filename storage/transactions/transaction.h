/* transaction.h: a snapshot of a database, and changes staged on top of it.
 * Any number run at once. One thread uses each at a time. */
#pragma once
#include "storage/database.h"
#include "storage/extents/file_usage.h"

typedef struct Transaction Transaction;

/* Sees what was committed before now, and nothing committed later. It never waits for the disk. */
RETURNS_NONNULL Transaction *transaction_begin(Database *database);
/* What a session has in the temporary schema; NULL for nothing. */
typedef struct Catalog TemporaryObjects;
/* Sees those too. A commit replaces *temporary, and neither logs nor shares what it did to them. */
RETURNS_NONNULL Transaction *transaction_begin_with(Database *database,
                                                    TemporaryObjects **temporary);
/* False only if it sees no temporary object. */
bool transaction_has_temporary(const Transaction *transaction);
void temporary_objects_destroy(Database *database, TemporaryObjects *temporary);
/* Makes every staged change, durably, or none. It fails with 40001 if it conflicts with what others
 * have committed meanwhile (see README.md). It ends the transaction either way. */
MUST_CHECK Status transaction_commit(Transaction *transaction, Error *err);
void transaction_rollback(Transaction *transaction); /* ends it; NULL is allowed */

/* Runs in a commit that others have overtaken. The transaction then shows its changes on top of
 * theirs, and nobody else commits until it returns. A failure undoes the transaction. */
typedef Status CommitCheck(void *context, Error *err);
void transaction_on_overtaken(Transaction *transaction, CommitCheck *check, void *context);
/* For that check: whether the others changed the table's rows or definition. */
bool transaction_was_overtaken_on(const Transaction *transaction, uint32_t table_id);
/* Whether it changes rows of a table that has an index or a constraint, or is referred to. */
bool transaction_changes_keys(const Transaction *transaction);

size_t transaction_savepoint(Transaction *transaction);
/* Undoes the changes staged since the savepoint, which stays usable. */
void transaction_rollback_to(Transaction *transaction, size_t savepoint);

/* Names match byte for byte; NULL if none does. A transaction sees its own changes. A table stays
 * as it is, and valid, until transaction_end_statement or the transaction's end. */
const Table *transaction_find_table(Transaction *transaction, const char *name);
const Table *transaction_find_table_by_id(Transaction *transaction, uint32_t id);
/* The table that has an index of this name. */
const Table *transaction_find_index_owner(Transaction *transaction, const char *index_name);
/* Costs less than the whole table. It is valid until the next DDL, savepoint rollback or end. */
const TableDefinition *transaction_find_definition(Transaction *transaction, const char *name);
/* Likewise: a table that has only its name, id, degree, columns and definition. */
const Table *transaction_outline_table(Transaction *transaction, Arena *arena, const char *name);
/* The table as the transaction first saw it, or NULL. It is valid until the transaction ends. */
const Table *transaction_find_original(Transaction *transaction, uint32_t id);
/* Appends every table, oldest first. */
void transaction_list_tables(Transaction *transaction, Arena *arena, TableList *out);

void transaction_end_statement(Transaction *transaction);

/* Changes. Each is staged whole or not at all. Tables, views and indexes share their names: 42P07
 * if a new one is taken, 42P01 if there is no table `name`, and 42809 if that is a view. */

uint32_t transaction_new_id(Transaction *transaction);
/* A degree of 0 stands for 1. */
MUST_CHECK Status transaction_create_table(Transaction *transaction,
                                           const TableDefinition *definition, uint32_t degree,
                                           Error *err);
MUST_CHECK Status transaction_drop_table(Transaction *transaction, const char *name, Error *err);
/* Gives the table another definition, and so perhaps another name. Its column i has the values of
 * column sources[i], or for NO_SOURCE the missing value. NULL sources keep the columns. */
MUST_CHECK Status transaction_redefine_table(Transaction *transaction, const char *name,
                                             const TableDefinition *definition,
                                             const uint32_t *sources, Error *err);
/* These two conflict only with DDL. */
MUST_CHECK Status transaction_set_degree(Transaction *transaction, const char *name,
                                         uint32_t degree, Error *err);
MUST_CHECK Status transaction_note_analyzed(Transaction *transaction, const char *name, Error *err);

typedef enum {
    EDIT_CHANGE,   /* DML */
    EDIT_MOVE,     /* the same rows, under the same ids, lie elsewhere */
    EDIT_EXCLUSIVE /* DDL: it conflicts with any change of the table's rows */
} EditKind;

/* New loose rows and deletions reach every usable index by themselves. Rows in new extents reach
 * an index only through reports for it. */
typedef struct TableEdit {
    EditKind kind;
    TextList reports;        /* the rows that a plan emitted, in any order; see load_report.h */
    LooseRowList loose_rows; /* as a report's */
    RowSet deleted;          /* likewise */
    bool refuses_repeats;    /* 21000 if two input rows changed one row */
    bool only_measures; /* the reports are of all the table's rows, and only renew its estimates */

    /* Extents that leave segment `index_id`, or the table's rows if that is 0, with their deleted
     * rows. No other segment changes: to drop rows from the indexes too, put them in `deleted`. */
    uint32_t index_id;
    ExtentList removed;
    const RowSet *only_loose; /* if given, other loose rows of those extents stay */
    bool removes_all;
    bool is_moved; /* the reports' extents have the removed rows, and take their place */

    /* Extents of another table that has the same columns and missing values. They join with their
     * deleted rows, under the partition tags given here, and reach no index. */
    ExtentList adopted;
    const Table *donor;
} TableEdit;

/* On success the transaction owns the reports' files, and *row_count is the sum of their counts. */
MUST_CHECK Status transaction_edit(Transaction *transaction, Arena *arena, const char *name,
                                   const TableEdit *edit, uint64_t *row_count, Error *err);
/* Removes every row and index entry. */
MUST_CHECK Status transaction_truncate(Transaction *transaction, const char *name, Error *err);

/* Whether the table has loose rows, with ids from *first_id up, that should go to a file. Once a
 * transaction has staged a change, it is told only of its own. */
bool transaction_has_loose_excess(Transaction *transaction, const char *name, RowId *first_id);

/* Asks for the right to patch or move the table's extents, until the transaction ends. False if
 * another transaction has it, or has used it since this one's snapshot. */
bool transaction_claim(Transaction *transaction, uint32_t table_id);

/* The ids that some of a table's extents store, deleted rows included. It may read files. */
MUST_CHECK Status transaction_read_ids(Transaction *transaction, Arena *arena, const Table *table,
                                       const ExtentList *extents, RowSet *out, Error *err);

MUST_CHECK Status transaction_measure_files(Transaction *transaction, Arena *arena,
                                            const Table *segment, FileUsageList *out, Error *err);

/* What the transaction has done to one table's rows. The sets are valid until it changes. */
typedef struct RowChanges {
    uint32_t table_id;
    RowSet added, deleted; /* a row that came and went is in both */
} RowChanges;
typedef LIST(RowChanges) RowChangesList;
/* One for each table whose rows it has changed since the savepoint; 0 is its start. */
RowChangesList transaction_row_changes(Transaction *transaction, Arena *arena, size_t savepoint);

/* Entries are small named texts, stored for other parts of the program. */
typedef enum {
    ENTRY_VIEW,
    ENTRY_SERVICE,
    ENTRY_PARAMETER,
    ENTRY_CALIBRATION,
    ENTRY_FUNCTION,
    ENTRY_SCHEMA,
    ENTRY_ON_COMMIT,
    ENTRY_TASK,
    ENTRY_TASK_CHUNKS,
    ENTRY_TABLESPACE
} EntryKind;

/* NULL if there is none. Valid until the transaction next changes or ends. */
const char *transaction_find_entry(Transaction *transaction, EntryKind kind, const char *name);
/* Appends the name of every entry of the kind, oldest first. */
void transaction_list_entries(Transaction *transaction, EntryKind kind, Arena *arena,
                              NameList *out);
/* A NULL value removes the entry, if there is one. */
void transaction_put_entry(Transaction *transaction, EntryKind kind, const char *name,
                           const char *value);
