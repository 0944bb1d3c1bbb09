#include "worker/host_memory.h"

#include "common/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An absent file, or one that says "max", sets no limit. */
static size_t read_limit(const char *path)
{
    Buffer contents = {0};
    Error ignored;
    size_t limit = 0;
    if (file_read_all(path, &contents, &ignored) == STATUS_OK)
        limit = strtoull(buffer_string(&contents), NULL, 10);
    buffer_destroy(&contents);
    return limit != 0 ? limit : SIZE_MAX;
}

/* Of the group that follows `marker` in /proc/self/cgroup, and of the groups above it. */
static size_t lowest_limit(Arena *arena, const char *groups, const char *marker, const char *mount,
                           const char *file_name)
{
    const char *found = strstr(groups, marker);
    if (found == NULL)
        return SIZE_MAX;
    found += strlen(marker);
    char *group = arena_string(arena, found, strcspn(found, "\n"));
    size_t lowest = SIZE_MAX;
    for (;;) {
        const size_t limit = read_limit(arena_format(arena, "%s%s/%s", mount, group, file_name));
        lowest = MIN(lowest, limit);
        char *slash = strrchr(group, '/');
        if (slash == NULL)
            return lowest;
        *slash = '\0';
    }
}

size_t host_memory_bytes(void)
{
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    Arena arena = {0};
    Buffer groups = {0};
    Error ignored;
    if (file_read_all("/proc/self/cgroup", &groups, &ignored) == STATUS_OK) {
        const size_t version_2 =
            lowest_limit(&arena, buffer_string(&groups), "0::", "/sys/fs/cgroup", "memory.max");
        const size_t version_1 =
            lowest_limit(&arena, buffer_string(&groups), ":memory:", "/sys/fs/cgroup/memory",
                         "memory.limit_in_bytes");
        bytes = MIN(bytes, MIN(version_1, version_2));
    }
    buffer_destroy(&groups);
    arena_destroy(&arena);
    return bytes;
}
