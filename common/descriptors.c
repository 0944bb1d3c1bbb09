#include "common/descriptors.h"

#include "common/file.h"
#include "common/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Written only at start-up, and kept for the life of the process. */
static Arena given_arena;
static LIST(int) given;

static int parse_descriptor(const char *digits)
{
    if (*digits == '\0' || digits[strspn(digits, "0123456789")] != '\0')
        return -1;
    return (int)MIN(strtol(digits, NULL, 10), (long)INT_MAX);
}

void descriptors_note_given(void)
{
    NameList names = {0};
    Error ignored; /* without /proc, no path names a descriptor */
    if (directory_list(&given_arena, "/proc/self/fd", &names, &ignored) != STATUS_OK)
        return;
    FOR_EACH (name, &names) {
        const int descriptor = parse_descriptor(*name);
        if (fcntl(descriptor, F_GETFD) >= 0) /* the listing's own is closed by now */
            LIST_APPEND(&given_arena, &given, descriptor);
    }
}

static bool starts_with(const char *path, const char *start)
{
    return text_starts_with(text_of(path), text_of(start));
}

int descriptor_named_by(const char *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t stream = 0; stream < COUNT_OF(streams); stream++)
        if (strcmp(path, streams[stream]) == 0)
            return (int)stream;
    for (size_t folder = 0; folder < COUNT_OF(folders); folder++)
        if (starts_with(path, folders[folder]))
            return parse_descriptor(path + strlen(folders[folder]));
    return -1;
}

Status descriptor_check_path(const char *path, Error *err)
{
    const int descriptor = descriptor_named_by(path);
    if (descriptor <= STDERR_FILENO)
        return STATUS_OK;
    FOR_EACH (open_one, &given)
        if (*open_one == descriptor)
            return STATUS_OK;
    error_fill(err, 0, SQLSTATE_UNDEFINED_FILE, "\"%s\" was not open when this process started",
               path);
    return error_hint(err, "A launcher passes on only the standard streams. Use one of those, a "
                           "file or a named pipe.");
}

bool path_is_process_local(const char *path)
{
    return descriptor_named_by(path) >= 0 || starts_with(path, "/dev/fd/") ||
           starts_with(path, "/proc/self/");
}

bool path_is_stream(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode) &&
           (!S_ISREG(facts.st_mode) || descriptor_named_by(path) >= 0);
}
