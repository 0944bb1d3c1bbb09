#include "coordinator/report/amounts.h"

#include <inttypes.h>

const char *amount_of_rows(Arena *arena, uint64_t count)
{
    if (count < 1000)
        return arena_format(arena, "%" PRIu64, count);
    return arena_format(arena, "%s,%03" PRIu64, amount_of_rows(arena, count / 1000), count % 1000);
}

const char *amount_of_bytes(Arena *arena, uint64_t bytes)
{
    static const char *const units[] = {"KB", "MB", "GB", "TB"};
    double amount = (double)bytes / 1024;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    return arena_format(arena, "%.1f %s", amount, units[unit]);
}

const char *amount_of_time(Arena *arena, uint64_t time_ns)
{
    const double time_ms = (double)time_ns / 1e6;
    return time_ms < 1000 ? arena_format(arena, "%.1f ms", time_ms)
                          : arena_format(arena, "%.2f s", time_ms / 1000);
}
