#include "coordinator/bind/catalog/origins.h"

#include "common/expressions/column_index.h"
#include "storage/table.h"

typedef struct Search {
    Arena *arena;
    ColumnList wanted; /* for each output, the column that it is a copy of */
    ColumnOrigin *origins;
} Search;

static void follow_copies(const AssignmentList *assignments, Search *search)
{
    ColumnList assigned = {0};
    FOR_EACH (assignment, assignments)
        LIST_APPEND(search->arena, &assigned, assignment->column);
    ColumnIndex places = column_index_of(search->arena, &assigned);
    FOR_EACH (wanted, &search->wanted) {
        const size_t position = column_index_find(&places, *wanted);
        if (position != SIZE_MAX && assignments->items[position].expr->kind == EXPR_COLUMN)
            *wanted = assignments->items[position].expr->column;
    }
}

static void note_scanned(const ScanNode *scan, Search *search)
{
    ColumnIndex places = column_index_of(search->arena, &scan->columns);
    for (size_t output = 0; output < search->wanted.count; output++) {
        const size_t position = column_index_find(&places, search->wanted.items[output]);
        if (position != SIZE_MAX)
            search->origins[output] =
                (ColumnOrigin){scan->table->id, scan->ordinals.items[position] + 1};
    }
}

static void search_below(const PlanNode *node, Search *search)
{
    if (node->kind == PLAN_PROJECT)
        follow_copies(&node->project, search);
    else if (node->kind == PLAN_SCAN && node->scan.table != NULL)
        note_scanned(&node->scan, search);
    FOR_EACH (input, &node->inputs)
        search_below(*input, search);
}

const ColumnOrigin *find_origins(Arena *arena, const PlanNode *root)
{
    Search search = {.arena = arena,
                     .origins =
                         arena_allocate_zeroed(arena, root->outputs.count * sizeof(ColumnOrigin))};
    LIST_EXTEND(arena, &search.wanted, &root->outputs);
    search_below(root, &search);
    return search.origins;
}
