#include "worker/allocation.h"

#include "common/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

/* A group's own limit, or SIZE_MAX. */
typedef size_t LimitReader(Arena *arena, const char *directory);

/* Empty if it cannot be read. */
static const char *read_text(Arena *arena, const char *directory, const char *name)
{
    Buffer contents = {0};
    Error ignored;
    const char *text = "";
    if (file_read_all(arena_format(arena, "%s/%s", directory, name), &contents, &ignored) ==
        STATUS_OK)
        text = arena_format(arena, "%s", buffer_string(&contents));
    buffer_destroy(&contents);
    return text;
}

/* NULL, "max", -1 and 0 all mean that there is no limit. */
static size_t parse_limit(const char *text)
{
    const long long limit = text != NULL ? strtoll(text, NULL, 10) : 0;
    return limit > 0 ? (size_t)limit : SIZE_MAX;
}

static size_t multiply_limits(size_t left, size_t right)
{
    size_t product = 0;
    return __builtin_mul_overflow(left, right, &product) ? SIZE_MAX : product;
}

static size_t cpus_of_quota(const char *quota_text, const char *period_text)
{
    const size_t quota = parse_limit(quota_text);
    const size_t period = parse_limit(period_text);
    return quota == SIZE_MAX || period == SIZE_MAX ? SIZE_MAX : (quota + period - 1) / period;
}

static size_t read_memory_v1(Arena *arena, const char *directory)
{
    return parse_limit(read_text(arena, directory, "memory.limit_in_bytes"));
}

static size_t read_memory_v2(Arena *arena, const char *directory)
{
    return parse_limit(read_text(arena, directory, "memory.max"));
}

static size_t read_cpus_v1(Arena *arena, const char *directory)
{
    return cpus_of_quota(read_text(arena, directory, "cpu.cfs_quota_us"),
                         read_text(arena, directory, "cpu.cfs_period_us"));
}

static size_t read_cpus_v2(Arena *arena, const char *directory)
{
    const char *quota_and_period = read_text(arena, directory, "cpu.max");
    return cpus_of_quota(quota_and_period, strchr(quota_and_period, ' '));
}

/* Of the group that follows `marker` in /proc/self/cgroup, and of the groups above it. */
static size_t lowest_group_limit(const char *marker, const char *mount, LimitReader *read_limit)
{
    Arena arena = {0};
    size_t lowest = SIZE_MAX;
    const char *found = strstr(read_text(&arena, "/proc/self", "cgroup"), marker);
    if (found != NULL) {
        found += strlen(marker);
        char *group = arena_string(&arena, found, strcspn(found, "\n"));
        for (char *end = group + strlen(group); end != NULL; end = strrchr(group, '/')) {
            *end = '\0';
            const size_t limit = read_limit(&arena, arena_format(&arena, "%s%s", mount, group));
            lowest = MIN(lowest, limit);
        }
    }
    arena_destroy(&arena);
    return lowest;
}

static size_t least(const size_t *limits, size_t count)
{
    size_t lowest = SIZE_MAX;
    for (size_t index = 0; index < count; index++)
        lowest = MIN(lowest, limits[index]);
    return lowest;
}

static size_t slurm_limit(const char *name)
{
    return parse_limit(getenv(name));
}

size_t allocation_memory_bytes(void)
{
    const size_t megabytes_of_cpus =
        multiply_limits(slurm_limit("SLURM_MEM_PER_CPU"), slurm_limit("SLURM_CPUS_ON_NODE"));
    const size_t limits[] = {
        (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
        lowest_group_limit("0::", "/sys/fs/cgroup", read_memory_v2),
        lowest_group_limit(":memory:", "/sys/fs/cgroup/memory", read_memory_v1),
        multiply_limits(slurm_limit("SLURM_MEM_PER_NODE"), MEGABYTE),
        multiply_limits(megabytes_of_cpus, MEGABYTE)};
    return least(limits, COUNT_OF(limits));
}

size_t allocation_cpu_count(void)
{
    const size_t limits[] = {
        lowest_group_limit("0::", "/sys/fs/cgroup", read_cpus_v2),
        lowest_group_limit(":cpu:", "/sys/fs/cgroup/cpu", read_cpus_v1),
        lowest_group_limit(":cpu,cpuacct:", "/sys/fs/cgroup/cpu,cpuacct", read_cpus_v1),
        slurm_limit("SLURM_CPUS_ON_NODE")};
    return least(limits, COUNT_OF(limits));
}
