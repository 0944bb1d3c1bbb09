#include "common/file.h"

#include "common/descriptors.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_PERMISSIONS = 0600, STREAM_READ_BYTES = 1 << 16 };

static File file_of(const char *path, int descriptor)
{
    const size_t path_bytes = strlen(path) + 1;
    return (File){memcpy(memory_allocate(path_bytes), path, path_bytes), descriptor};
}

Status file_open(const char *path, FileMode mode, File *out, Error *err)
{
    static const int flags[] = {[FILE_READ] = O_RDONLY,
                                [FILE_READ_OR_CREATE] = O_RDONLY | O_CREAT,
                                [FILE_UPDATE] = O_RDWR | O_CREAT,
                                [FILE_CREATE_NEW] = O_RDWR | O_CREAT | O_EXCL};
    const int descriptor = open(path, flags[mode] | O_CLOEXEC, FILE_PERMISSIONS);
    if (descriptor < 0)
        return error_system(err, "could not open \"%s\"", path);
    *out = file_of(path, descriptor);
    return STATUS_OK;
}

Status file_open_unnamed(const char *directory, File *out, Error *err)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/pxq-XXXXXX", directory);
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return error_system(err, "could not create a file in \"%s\"", directory);
    file_remove(path);
    *out = file_of(path, descriptor);
    return STATUS_OK;
}

static void forget_file(File *file)
{
    memory_free(file->path, strlen(file->path) + 1);
    *file = (File){0};
}

/* A descriptor's file would get an offset of its own if it were opened by name, and its socket
 * cannot be. A pipe is opened anew, since the descriptor may be non-blocking. */
static int open_or_share(const char *path, int flags)
{
    const int given = descriptor_named_by(path);
    struct stat facts;
    if (given >= 0 && fstat(given, &facts) == 0 &&
        (S_ISREG(facts.st_mode) || S_ISSOCK(facts.st_mode)))
        return fcntl(given, F_DUPFD_CLOEXEC, 0);
    return open(path, flags, DEFFILEMODE);
}

Status file_open_output(const char *path, const char *name, OutputMode mode, File *out, Error *err)
{
    const int flags = O_WRONLY | O_CLOEXEC | (mode == OUTPUT_NEW ? O_CREAT | O_EXCL : 0);
    const int descriptor = open_or_share(path, flags);
    if (descriptor < 0)
        return error_system(err, "could not write \"%s\"", name);
    *out = file_of(name, descriptor);
    return STATUS_OK;
}

void file_call(File *file, const char *name)
{
    const File renamed = file_of(name, file->descriptor);
    forget_file(file);
    *file = renamed;
}

void file_close(File *file)
{
    if (!file_is_open(file))
        return;
    (void)close(file->descriptor);
    forget_file(file);
}

Status file_close_checked(File *file, Error *err)
{
    Status status = STATUS_OK;
    if (close(file->descriptor) != 0)
        status = error_system(err, "could not write \"%s\"", file->path);
    forget_file(file);
    return status;
}

Status file_size(const File *file, uint64_t *out, Error *err)
{
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0)
        return error_system(err, "could not examine \"%s\"", file->path);
    *out = (uint64_t)facts.st_size;
    return STATUS_OK;
}

Status file_read_some(const File *file, uint64_t offset, void *bytes, size_t length,
                      size_t *read_length, Error *err)
{
    size_t done = 0;
    while (done < length) {
        const ssize_t step =
            pread(file->descriptor, (char *)bytes + done, length - done, (off_t)(offset + done));
        if (step == 0)
            break;
        if (step > 0)
            done += (size_t)step;
        else if (errno != EINTR)
            return error_system(err, "could not read \"%s\"", file->path);
    }
    *read_length = done;
    return STATUS_OK;
}

Status file_read(const File *file, uint64_t offset, void *bytes, size_t length, Error *err)
{
    size_t read_length;
    TRY(file_read_some(file, offset, bytes, length, &read_length, err));
    if (read_length < length)
        return error_set(err, SQLSTATE_IO_ERROR, "file \"%s\" is shorter than expected",
                         file->path);
    return STATUS_OK;
}

static Status read_stream(const File *file, Buffer *out, Error *err)
{
    for (;;) {
        const ssize_t step =
            read(file->descriptor, buffer_reserve(out, STREAM_READ_BYTES), STREAM_READ_BYTES);
        if (step == 0)
            return STATUS_OK;
        if (step > 0)
            out->length += (size_t)step;
        else if (errno != EINTR)
            return error_system(err, "could not read \"%s\"", file->path);
        TRY(memory_admit(0, err));
    }
}

Status file_read_all(const char *path, Buffer *out, Error *err)
{
    File file;
    TRY(file_open(path, FILE_READ, &file, err));
    const Status status = read_stream(&file, out, err);
    file_close(&file);
    return status;
}

Status file_write(File *file, uint64_t offset, const void *bytes, size_t length, Error *err)
{
    size_t done = 0;
    while (done < length) {
        const ssize_t step = pwrite(file->descriptor, (const char *)bytes + done, length - done,
                                    (off_t)(offset + done));
        if (step >= 0)
            done += (size_t)step;
        else if (errno != EINTR)
            return error_system(err, "could not write \"%s\"", file->path);
    }
    return STATUS_OK;
}

Status file_append(File *file, const void *bytes, size_t length, Error *err)
{
    for (size_t done = 0; done < length;) {
        const ssize_t step = write(file->descriptor, (const char *)bytes + done, length - done);
        if (step >= 0)
            done += (size_t)step;
        else if (errno != EINTR)
            return error_system(err, "could not write \"%s\"", file->path);
    }
    return STATUS_OK;
}

Status file_copy(const File *from, ByteRange range, File *to, uint64_t offset, Error *err)
{
    off_t from_offset = (off_t)range.offset;
    off_t to_offset = (off_t)offset;
    for (uint64_t done = 0; done < range.length;) {
        const ssize_t step = copy_file_range(from->descriptor, &from_offset, to->descriptor,
                                             &to_offset, range.length - done, 0);
        if (step == 0)
            return error_set(err, SQLSTATE_IO_ERROR, "file \"%s\" is shorter than expected",
                             from->path);
        if (step > 0)
            done += (uint64_t)step;
        else if (errno != EINTR)
            return error_system(err, "could not write \"%s\"", to->path);
    }
    return STATUS_OK;
}

Status file_truncate(File *file, uint64_t length, Error *err)
{
    if (ftruncate(file->descriptor, (off_t)length) != 0)
        return error_system(err, "could not truncate \"%s\"", file->path);
    return STATUS_OK;
}

void file_discard(const File *file, uint64_t offset, uint64_t length)
{
    (void)fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                    (off_t)length);
}

void file_start_sync(File *file, uint64_t offset, uint64_t length)
{
    /* A failed write-back is reported by file_sync. */
    (void)sync_file_range(file->descriptor, (off_t)offset, (off_t)length, SYNC_FILE_RANGE_WRITE);
}

Status file_sync(File *file, Error *err)
{
    if (fdatasync(file->descriptor) != 0)
        return error_system(err, "could not sync \"%s\"", file->path);
    return STATUS_OK;
}

static struct flock describe_lock(short type, ByteRange range)
{
    return (struct flock){.l_type = type,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)range.offset,
                          .l_len = (off_t)range.length};
}

Status file_try_lock(File *file, LockKind kind, ByteRange range, bool *is_taken, Error *err)
{
    struct flock lock = describe_lock(kind == LOCK_SHARED ? F_RDLCK : F_WRLCK, range);
    *is_taken = fcntl(file->descriptor, F_OFD_SETLK, &lock) == 0;
    if (!*is_taken && errno != EAGAIN && errno != EACCES)
        return error_system(err, "could not lock \"%s\"", file->path);
    return STATUS_OK;
}

void file_unlock(File *file, ByteRange range)
{
    struct flock lock = describe_lock(F_UNLCK, range);
    (void)fcntl(file->descriptor, F_OFD_SETLK, &lock);
}

Status file_find_lock(const File *file, ByteRange range, bool *is_found, uint64_t *offset,
                      Error *err)
{
    struct flock lock = describe_lock(F_WRLCK, range);
    if (fcntl(file->descriptor, F_OFD_GETLK, &lock) != 0)
        return error_system(err, "could not examine the locks of \"%s\"", file->path);
    *is_found = lock.l_type != F_UNLCK;
    *offset = (uint64_t)lock.l_start;
    return STATUS_OK;
}

Status file_rename(const char *from, const char *to, Error *err)
{
    if (rename(from, to) != 0)
        return error_system(err, "could not rename \"%s\" to \"%s\"", from, to);
    return STATUS_OK;
}

void file_remove(const char *path)
{
    (void)remove(path);
}

Status path_resolve(Arena *arena, const char *path, const char **out, Error *err)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved) == NULL)
        return error_system(err, "could not find \"%s\"", path);
    *out = arena_string(arena, resolved, strlen(resolved));
    return STATUS_OK;
}
