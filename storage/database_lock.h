/* database_lock.h: one job at a time writes a database. The lock belongs to an open file, so it
 * ends with the process, however that ends. */
#pragma once
#include "common/file.h"

#define DATABASE_LOCK_NAME "lock.pxq"

/* Fails with 55006 if another job has it. The caller closes *lock, after a failure too. */
MUST_CHECK Status database_lock_take(Arena *scratch, const char *directory, File *lock, Error *err);
/* Leaves this process's id and host for the jobs that are refused. */
MUST_CHECK Status database_lock_sign(Arena *scratch, File *lock, Error *err);
