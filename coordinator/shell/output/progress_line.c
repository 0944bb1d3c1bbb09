#include "coordinator/shell/output/progress_line.h"

#include "coordinator/shell/output/terminal.h"

enum { NS_PER_SECOND = 1000000000, BAR_CELLS = 20, LEAST_WIDTH_FOR_BAR = 70 };

static const char *duration(Arena *arena, uint64_t time_ns)
{
    const size_t seconds = time_ns / NS_PER_SECOND;
    if (seconds < 60)
        return arena_format(arena, "%zu s", seconds);
    if (seconds < 3600)
        return arena_format(arena, "%zu min %02zu s", seconds / 60, seconds % 60);
    return arena_format(arena, "%zu h %02zu min", seconds / 3600, seconds / 60 % 60);
}

static const char *activity(Arena *arena, const StatementProgress *progress)
{
    const LongOperation *operation = progress->operation;
    if (progress->queue_place > 0)
        return arena_format(arena, "queued at place %zu of %zu", progress->queue_place,
                            progress->queue_length);
    if (operation == NULL)
        return "running";
    Buffer words = {0};
    if (progress->step_count > 1)
        buffer_format(&words, "step %zu of %zu, ", progress->step, progress->step_count);
    buffer_append_string(&words, operation->activity);
    if (operation->target != NULL) {
        buffer_append_string(&words, " ");
        append_printable(&words, text_of(operation->target), SPELL_ALL_CONTROLS);
    }
    const char *kept = arena_string(arena, words.bytes, words.length);
    buffer_destroy(&words);
    return kept;
}

static bool is_measured(const StatementProgress *progress)
{
    return progress->operation != NULL && progress->operation->total > 0;
}

/* Rounded down, so that only what is done shows as done. */
static int share_done(const LongOperation *operation, unsigned whole)
{
    return (int)((Int128)operation->done * whole / operation->total);
}

static const char *figures(Arena *arena, const LongOperation *operation)
{
    const int percent = share_done(operation, 100);
    uint64_t left_ns = 0;
    if (!long_operation_time_left(operation, &left_ns) || left_ns == 0)
        return arena_format(arena, "%d%%", percent);
    return arena_format(arena, "%d%%, %s left", percent,
                        duration(arena, left_ns + NS_PER_SECOND - 1));
}

const char *progress_sentence(Arena *arena, const StatementProgress *progress, uint64_t elapsed_ns)
{
    const char *state =
        arena_format(arena, "after %s, %s", duration(arena, elapsed_ns), activity(arena, progress));
    if (!is_measured(progress))
        return state;
    return arena_format(arena, "%s: %s", state, figures(arena, progress->operation));
}

static const char *bar(Arena *arena, const LongOperation *operation)
{
    char cells[BAR_CELLS];
    memset(cells, '.', sizeof cells);
    memset(cells, '#', (size_t)share_done(operation, BAR_CELLS));
    return arena_format(arena, "[%.*s] ", BAR_CELLS, cells);
}

Text progress_bar(Arena *arena, const StatementProgress *progress, uint64_t elapsed_ns,
                  size_t width)
{
    const char *measure = "";
    if (is_measured(progress))
        measure = arena_format(arena, "%s%s  ",
                               width >= LEAST_WIDTH_FOR_BAR ? bar(arena, progress->operation) : "",
                               figures(arena, progress->operation));
    const char *line = arena_format(arena, "%s  %s%s", duration(arena, elapsed_ns), measure,
                                    activity(arena, progress));
    return display_prefix(text_of(line), width);
}
