/* commit_log.h: a file of records, which one job appends to while others may read it.
 *
 * Records are appended in frames (log_frame.h). A frame takes one write and one sync, into space
 * that already holds zeros, so that the file system has no metadata to sync.
 *
 * 1. A frame is written only once all before it are durable, so only the last can be torn.
 * 2. The header holds a length below which nothing is torn. Closing sets it, and cuts off the spare
 *    space: a longer file means that its last writer did not end cleanly.
 * 3. The writer keeps a lock on all the bytes that are not yet durable. Other jobs read up to that
 *    lock, so they see every acknowledged commit, and none that may still fail.
 *
 * One thread uses a CommitLog at a time. */
#pragma once
#include "common/file.h"
#include "common/text.h"

#define COMMIT_LOG_NAME "catalog.pxq"
/* A checkpoint, until it is renamed. */
#define COMMIT_LOG_DRAFT_NAME "catalog.pxq.new"

typedef enum { LOG_CREATE, LOG_UPDATE, LOG_READ } LogMode;

/* A zeroed CommitLog is closed. */
typedef struct CommitLog {
    Arena paths;
    const char *directory, *path, *draft_path;
    File file;
    uint64_t seal;
    uint64_t first_position; /* the sum of the lengths of the files that this one replaced */
    uint64_t length, checkpoint_length;
    uint64_t file_length; /* with the spare space */
    Buffer frame;
    bool was_interrupted; /* its last writer ended without closing it */
    bool must_be_closed;
    /* A write failed in a way that hides which version the disk holds. No more are made. */
    bool is_in_doubt;
} CommitLog;

/* False for a record that makes no sense. */
typedef bool RecordReader(void *context, Text record);

/* Refuses a log of another format, before anything in its directory is touched. */
MUST_CHECK Status commit_log_check_format(Arena *scratch, const char *directory, Error *err);
/* Gives the reader each record in turn, or creates an empty log. It changes nothing in a log that
 * it refuses. The caller closes the log, after a failure too. */
MUST_CHECK Status commit_log_open(CommitLog *log, const char *directory, LogMode mode,
                                  RecordReader *reader, void *context, Error *err);
void commit_log_close(CommitLog *log);

/* It rises with every append, through the life of the database. */
uint64_t commit_log_position(const CommitLog *log);

/* Makes all the records durable, or none. */
MUST_CHECK Status commit_log_append(CommitLog *log, const Text *records, size_t count, Error *err);

/* True once the log has doubled since the last checkpoint, which keeps their cost linear. */
bool commit_log_wants_checkpoint(const CommitLog *log);
/* Replaces all the records, atomically. */
MUST_CHECK Status commit_log_checkpoint(CommitLog *log, const Text *records, size_t count,
                                        Error *err);
