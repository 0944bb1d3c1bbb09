#include "coordinator/shell/prompt/tab_key.h"

#include "common/types/utf8.h"
#include "coordinator/shell/output/terminal.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_LISTED = 120, COLUMN_GAP = 2 };

static Text common_start(const NameList *sorted)
{
    const char *first = sorted->items[0];
    const char *last = sorted->items[sorted->count - 1];
    size_t length = 0;
    while (first[length] != '\0' && first[length] == last[length])
        length++;
    return utf8_prefix_within(text_of(first), length);
}

static Text printable(Arena *arena, Text text)
{
    Buffer spelled = {0};
    append_printable(&spelled, text, SPELL_ALL_CONTROLS);
    text = text_of(arena_format(arena, "%s", buffer_string(&spelled)));
    buffer_destroy(&spelled);
    return text;
}

static void list_candidates(Arena *arena, const NameList *candidates)
{
    const size_t count = MIN(candidates->count, (size_t)MOST_LISTED);
    Text *shown = ARENA_ARRAY(arena, Text, count);
    size_t column_width = COLUMN_GAP;
    for (size_t index = 0; index < count; index++) {
        shown[index] = printable(arena, text_of(candidates->items[index]));
        column_width = MAX(column_width, display_width(shown[index]) + COLUMN_GAP);
    }
    const size_t per_line = MAX(terminal_width(STDERR_FILENO) / column_width, (size_t)1);
    for (size_t index = 0; index < count; index++) {
        const size_t gap =
            index % per_line > 0 ? column_width - display_width(shown[index - 1]) : 0;
        (void)fprintf(stderr, "%s%*s%s", gap == 0 ? "\n" : "", (int)gap, "", shown[index].bytes);
    }
    if (candidates->count > count)
        (void)fprintf(stderr, "\nand %zu more", candidates->count - count);
    (void)fputs("\n", stderr);
}

static unsigned char apply(EditLine *editor, Arena *arena, const Completion *completion)
{
    if (completion->candidates.count == 0)
        return CC_ERROR;
    const Text start = common_start(&completion->candidates);
    if (completion->candidates.count > 1 && start.length <= completion->typed.length) {
        list_candidates(arena, &completion->candidates);
        return CC_REDISPLAY;
    }
    el_deletestr(editor, (int)utf8_length(completion->typed));
    el_insertstr(editor, arena_string(arena, start.bytes, start.length));
    return CC_REFRESH;
}

unsigned char tab_key_press(EditLine *editor, CompletionRequest request)
{
    Arena arena = {0};
    const LineInfo *line = el_line(editor);
    request.cursor = request.input.length + (size_t)(line->cursor - line->buffer);
    request.input =
        text_of(arena_format(&arena, "%.*s%.*s", (int)request.input.length, request.input.bytes,
                             (int)(line->lastchar - line->buffer), line->buffer));
    request.cursor = MIN(request.cursor, request.input.length);
    const Completion completion = completion_find(&arena, &request);
    const unsigned char outcome = apply(editor, &arena, &completion);
    arena_destroy(&arena);
    return outcome;
}
