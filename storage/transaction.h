/* transaction.h: a snapshot of a database, and changes staged on top of it.
 * Any number run at once. One thread uses each at a time. */
#pragma once
#include "storage/database.h"

typedef struct Transaction Transaction;
typedef LIST(const Table *) TableList;

/* Sees what was committed before now, and nothing committed later. It never waits for the disk. */
RETURNS_NONNULL Transaction *transaction_begin(Database *database);
/* Makes every staged change, durably, or none. It fails with 40001 if another transaction has
 * meanwhile made, dropped or replaced what this one changes. It ends the transaction either way. */
MUST_CHECK Status transaction_commit(Transaction *transaction, Error *err);
void transaction_rollback(Transaction *transaction); /* ends it; NULL is allowed */

size_t transaction_savepoint(Transaction *transaction);
/* Undoes the changes staged since the savepoint, which stays usable. */
void transaction_rollback_to(Transaction *transaction, size_t savepoint);

/* Names match byte for byte; NULL if none does. A transaction sees its own changes. A table is
 * valid until the transaction next changes or ends. */
const Table *transaction_find_table(Transaction *transaction, const char *name);
/* Appends every table, oldest first. */
void transaction_list_tables(Transaction *transaction, Arena *arena, TableList *out);
/* Stages the whole change or none of it. On success the transaction owns the change's files, and
 * *row_count is the number of their rows. */
MUST_CHECK Status transaction_change(Transaction *transaction, Arena *arena,
                                     const TableChange *change, uint64_t *row_count, Error *err);

/* Entries are small named texts, stored for other parts of the program. */
typedef enum { ENTRY_VIEW, ENTRY_SERVICE, ENTRY_PARAMETER, ENTRY_CALIBRATION } EntryKind;

/* NULL if there is none. Valid as long as a table is. */
const char *transaction_find_entry(Transaction *transaction, EntryKind kind, const char *name);
/* Appends the name of every entry of the kind, oldest first. */
void transaction_list_entries(Transaction *transaction, EntryKind kind, Arena *arena,
                              NameList *out);
/* A NULL value removes the entry, if there is one. */
void transaction_put_entry(Transaction *transaction, EntryKind kind, const char *name,
                           const char *value);
