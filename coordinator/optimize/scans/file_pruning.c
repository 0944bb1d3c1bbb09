#include "coordinator/optimize/scans/file_pruning.h"

#include "common/expressions/evaluator.h"
#include "common/expressions/walk.h"

const bool *files_that_may_pass(Arena *arena, const SourceFileList *files, ColumnId file_name,
                                const ExprList *conditions)
{
    bool *may_pass = ARENA_ARRAY(arena, bool, files->count);
    memset(may_pass, true, files->count);
    const ColumnList layout = {&file_name, 1, 1};
    ExprList on_names = {0};
    FOR_EACH (condition, conditions)
        if (expr_uses_only(*condition, &layout) && !expr_is_volatile(*condition))
            LIST_APPEND(arena, &on_names, *condition);
    if (on_names.count == 0)
        return may_pass;

    Evaluator *evaluator = evaluator_create(arena, &on_names, &layout);
    for (size_t first = 0; first < files->count; first += BATCH_ROWS) {
        const size_t count = MIN(files->count - first, (size_t)BATCH_ROWS);
        Text *names = ARENA_ARRAY(arena, Text, count);
        for (size_t index = 0; index < count; index++)
            names[index] = text_of(files->items[first + index].name);
        Vector column = vector_of_texts(names);
        const Batch batch = {.columns = &column, .column_count = 1, .row_count = count};
        uint8_t *marks = ARENA_ARRAY(arena, uint8_t, count);
        /* Whether a row reaches a failing condition is for the scan to find out. */
        Error ignored;
        if (evaluator_mark(evaluator, &batch, arena, marks, &ignored) == STATUS_OK)
            memcpy(may_pass + first, marks, count);
    }
    return may_pass;
}
