/* fault_library.c: preloaded into pxq, it fails or delays chosen calls on the files of one
 * directory. Its orders are in a file that every rank maps, and that injector.py changes. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* injector.py has the same numbers and layout. */
typedef enum { CALL_WRITE = 1, CALL_SYNC, CALL_NAME, CALL_MORE_ZEROS } CallKind;
typedef enum { FAULT_NONE, FAULT_ONCE, FAULT_LASTING, FAULT_FULL, FAULT_KILL, FAULT_STALL } Fault;

typedef struct Orders {
    _Atomic int64_t fault, kind;
    _Atomic int64_t target; /* the fault starts at this call of that kind, counted from 1 */
    _Atomic int64_t count;  /* of the calls of that kind so far */
} Orders;

enum { STALL_STEP_US = 500 };

static Orders *orders;
static const char *directory;

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

__attribute__((constructor)) static void map_orders(void)
{
    const char *path = getenv("FAULT_ORDERS");
    const int descriptor = path == NULL ? -1 : NEXT(open)(path, O_RDWR);
    orders = mmap(NULL, sizeof *orders, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    directory = getenv("FAULT_DIRECTORY");
    if (orders == MAP_FAILED || directory == NULL)
        abort();
    close(descriptor);
}

static bool is_watched_path(const char *path)
{
    return directory != NULL && strncmp(path, directory, strlen(directory)) == 0;
}

static bool is_watched(int descriptor)
{
    char link[32];
    char path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && is_watched_path(path);
}

/* A stalled call then meets whatever fault has taken the stall's place. */
static bool must_fail(CallKind kind)
{
    const bool is_counted = orders->kind == kind;
    const int64_t count = is_counted ? ++orders->count : orders->count;
    if (count < orders->target)
        return false;
    while (is_counted && count == orders->target && orders->fault == FAULT_STALL)
        usleep(STALL_STEP_US);
    switch (atomic_load(&orders->fault)) {
    case FAULT_ONCE:
    case FAULT_KILL:
        return is_counted && count == orders->target;
    case FAULT_LASTING:
        return true;
    case FAULT_FULL:
        return is_counted || kind == CALL_WRITE || kind == CALL_MORE_ZEROS;
    default:
        return false;
    }
}

static int fail(void)
{
    if (orders->fault == FAULT_KILL)
        (void)raise(SIGKILL);
    errno = orders->fault == FAULT_FULL ? ENOSPC : EIO;
    return -1;
}

/* The many writes that fill the log's spare space count as one. */
static CallKind kind_of_write(const char *bytes, size_t length)
{
    static _Thread_local bool was_zeros;
    const bool is_zeros = length > 0 && *bytes == 0 && memcmp(bytes, bytes + 1, length - 1) == 0;
    const CallKind kind = was_zeros && is_zeros ? CALL_MORE_ZEROS : CALL_WRITE;
    was_zeros = is_zeros;
    return kind;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset)
{
    if (!is_watched(descriptor) || !must_fail(kind_of_write(bytes, length)))
        return NEXT(pwrite)(descriptor, bytes, length, offset);
    /* Whole sectors of it may reach the file. */
    const off_t end = (offset + (off_t)length / 2) / 512 * 512;
    if (end > offset)
        (void)NEXT(pwrite)(descriptor, bytes, (size_t)(end - offset), offset);
    return fail();
}

int fdatasync(int descriptor)
{
    return is_watched(descriptor) && must_fail(CALL_SYNC) ? fail() : NEXT(fdatasync)(descriptor);
}

int fsync(int descriptor)
{
    return is_watched(descriptor) && must_fail(CALL_SYNC) ? fail() : NEXT(fsync)(descriptor);
}

int ftruncate(int descriptor, off_t length)
{
    return is_watched(descriptor) && must_fail(CALL_NAME) ? fail()
                                                          : NEXT(ftruncate)(descriptor, length);
}

int rename(const char *from, const char *to)
{
    return is_watched_path(to) && must_fail(CALL_NAME) ? fail() : NEXT(rename)(from, to);
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = has_mode ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return has_mode && is_watched_path(path) && must_fail(CALL_NAME)
               ? fail()
               : NEXT(open)(path, flags, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
