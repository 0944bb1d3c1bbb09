#include "coordinator/bind/catalog/origins.h"

#include "storage/table.h"

typedef struct Search {
    ColumnList wanted; /* for each output, the column that it is a copy of */
    ColumnOrigin *origins;
} Search;

static void follow_output(const PlanNode *node, ColumnId *wanted, ColumnOrigin *origin)
{
    if (node->kind == PLAN_PROJECT) {
        FOR_EACH (assignment, &node->project)
            if (assignment->column == *wanted && assignment->expr->kind == EXPR_COLUMN)
                *wanted = assignment->expr->column;
    } else if (node->kind == PLAN_SCAN && node->scan.table != NULL) {
        const size_t position = column_position(&node->scan.columns, *wanted);
        if (position != SIZE_MAX)
            *origin = (ColumnOrigin){node->scan.table->id, node->scan.ordinals.items[position] + 1};
    }
}

static void search_below(const PlanNode *node, Search *search)
{
    for (size_t output = 0; output < search->wanted.count; output++)
        follow_output(node, &search->wanted.items[output], &search->origins[output]);
    FOR_EACH (input, &node->inputs)
        search_below(*input, search);
}

const ColumnOrigin *find_origins(Arena *arena, const PlanNode *root)
{
    Search search = {.origins =
                         arena_allocate_zeroed(arena, root->outputs.count * sizeof(ColumnOrigin))};
    LIST_EXTEND(arena, &search.wanted, &root->outputs);
    search_below(root, &search);
    return search.origins;
}
