/* file.h: files and directories, with errors that name them. Any number of threads may read one
 * File. Files are created with mode 0600 and directories with 0700. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include "common/list.h"

/* A zeroed File is closed. */
typedef struct File {
    char *path; /* its own copy; NULL while closed */
    int descriptor;
} File;

typedef enum {
    FILE_READ,
    FILE_READ_OR_CREATE,
    FILE_UPDATE,    /* read and write; created if absent */
    FILE_CREATE_NEW /* read and write; an error if it exists */
} FileMode;

MUST_CHECK Status file_open(const char *path, FileMode mode, File *out, Error *err);
/* A new file in the directory that has no name, so that nothing is left however the job ends. */
MUST_CHECK Status file_open_unnamed(const char *directory, File *out, Error *err);
/* Opens a user's file, for writing alone. A new one has the mode that the umask allows. Errors call
 * it `name`, now and later. */
typedef enum { OUTPUT_EXISTING, OUTPUT_NEW } OutputMode;
MUST_CHECK Status file_open_output(const char *path, const char *name, OutputMode mode, File *out,
                                   Error *err);
/* Has errors call an open file by another name. */
void file_call(File *file, const char *name);
/* Does nothing to a closed file. */
void file_close(File *file);
/* Closes a file that was written: network file systems report failed writes only now. */
MUST_CHECK Status file_close_checked(File *file, Error *err);

static inline bool file_is_open(const File *file)
{
    return file->path != NULL;
}

MUST_CHECK Status file_size(const File *file, uint64_t *out, Error *err);
/* Reads `length` bytes, or fewer only where the file ends. */
MUST_CHECK Status file_read_some(const File *file, uint64_t offset, void *bytes, size_t length,
                                 size_t *read_length, Error *err);
/* Reads exactly `length` bytes: a file that ends sooner is an error. */
MUST_CHECK Status file_read(const File *file, uint64_t offset, void *bytes, size_t length,
                            Error *err);
/* Appends all that the path holds. It may be a pipe. */
MUST_CHECK Status file_read_all(const char *path, Buffer *out, Error *err);

MUST_CHECK Status file_write(File *file, uint64_t offset, const void *bytes, size_t length,
                             Error *err);
/* For a pipe or a device, which has no offsets. */
MUST_CHECK Status file_append(File *file, const void *bytes, size_t length, Error *err);
MUST_CHECK Status file_truncate(File *file, uint64_t length, Error *err);
/* Frees a range's room on the device, where the file system can. It may then read as zeros. */
void file_discard(const File *file, uint64_t offset, uint64_t length);
/* Starts writing a range to the device, so that a later file_sync has less to wait for. */
void file_start_sync(File *file, uint64_t offset, uint64_t length);
MUST_CHECK Status file_sync(File *file, Error *err);

/* Locks belong to an open file, so they end with it or with the process, however that ends. They
 * may lie beyond the end of the file. */
typedef enum { LOCK_SHARED, LOCK_EXCLUSIVE } LockKind;
enum { TO_THE_END = 0 };
typedef struct ByteRange {
    uint64_t offset, length; /* the length may be TO_THE_END */
} ByteRange;

/* Within the kernel, or the server of a network file system. Both files are on one file system. */
MUST_CHECK Status file_copy(const File *from, ByteRange range, File *to, uint64_t offset,
                            Error *err);

/* Takes it, unless somebody's lock is in the way. */
MUST_CHECK Status file_try_lock(File *file, LockKind kind, ByteRange range, bool *is_taken,
                                Error *err);
void file_unlock(File *file, ByteRange range);
/* Whether somebody else has a lock that reaches into the range, and where one such starts. */
MUST_CHECK Status file_find_lock(const File *file, ByteRange range, bool *is_found,
                                 uint64_t *offset, Error *err);

/* Replaces `to` atomically. */
MUST_CHECK Status file_rename(const char *from, const char *to, Error *err);
/* Removes a file or an empty directory, if it can. */
void file_remove(const char *path);

/* The path of something that exists, from the root and without symbolic links. */
MUST_CHECK Status path_resolve(Arena *arena, const char *path, const char **out, Error *err);

/* Creates it durably, with its parents, unless it exists. */
MUST_CHECK Status directory_create(const char *path, Error *err);
/* Creates a user's directory unless it exists, as file_open_output does a file. */
MUST_CHECK Status directory_create_output(const char *path, const char *name, Error *err);
/* Creates a directory under `parent` with a new name that starts with "pxq-". */
MUST_CHECK Status directory_create_temporary(Arena *arena, const char *parent, const char **out,
                                             Error *err);
/* Appends the names of its entries, without "." and "..", in no order. */
MUST_CHECK Status directory_list(Arena *arena, const char *path, NameList *out, Error *err);
/* Makes the names in it durable. */
MUST_CHECK Status directory_sync(const char *path, Error *err);
