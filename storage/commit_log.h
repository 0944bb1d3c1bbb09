/* commit_log.h: a file of checksummed records, each made durable by one sync.
 *
 * Its header holds a length up to which the file is known to be durable. That is written after each
 * sync and not synced itself, so it may lag but never leads. A bad record beyond it is the torn
 * tail of a commit that nobody was told of, and is dropped. Anything wrong before it is damage. */
#pragma once
#include "common/file.h"
#include "common/text.h"

#define COMMIT_LOG_NAME "catalog.pxq"
/* A checkpoint, until it is renamed. */
#define COMMIT_LOG_DRAFT_NAME "catalog.pxq.new"

/* A zeroed CommitLog is closed. */
typedef struct CommitLog {
    Arena paths;
    const char *directory, *path, *draft_path;
    File file;
    uint64_t length, checkpoint_length;
    /* A write failed in a way that hides which version the disk holds. No more are made. */
    bool is_in_doubt;
} CommitLog;

/* False for a record that makes no sense. */
typedef bool RecordReader(void *context, Text record);

/* Gives the reader each record in turn, or creates an empty log. It changes nothing in a log that
 * it refuses. The caller closes the log, after a failure too. */
MUST_CHECK Status commit_log_open(CommitLog *log, const char *directory, bool is_new,
                                  RecordReader *reader, void *context, Error *err);
void commit_log_close(CommitLog *log);

MUST_CHECK Status commit_log_append(CommitLog *log, Text record, Error *err);

/* True once the log has doubled since the last checkpoint, which keeps their cost linear. */
bool commit_log_wants_checkpoint(const CommitLog *log);
/* Replaces all the records, atomically. */
MUST_CHECK Status commit_log_checkpoint(CommitLog *log, const Text *records, size_t count,
                                        Error *err);
