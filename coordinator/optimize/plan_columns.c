#include "coordinator/optimize/plan_columns.h"

/* A recursion around the node at hand. */
typedef struct OpenRecursion {
    ColumnId name;
    const struct OpenRecursion *outer;
} OpenRecursion;

static bool reads_other_rows(const PlanNode *node, const OpenRecursion *open)
{
    if (node->kind == PLAN_WORKING_SCAN) {
        while (open != NULL && open->name != node->shared_scan.index)
            open = open->outer;
        return open == NULL;
    }
    const bool opens = node->kind == PLAN_RECURSION;
    const OpenRecursion own = {opens ? node->union_all.recursion : 0, open};
    FOR_EACH (input, &node->inputs)
        if (reads_other_rows(*input, opens ? &own : open))
            return true;
    return false;
}

bool reads_working_rows(const PlanNode *node)
{
    return reads_other_rows(node, NULL);
}

double estimate_distinct_count(const Plan *plan, const PlanNode *node, ColumnId column)
{
    const double defined = plan->columns.items[column].distinct_count;
    const double count = defined > 0 ? MIN(defined, node->estimated_rows) : node->estimated_rows;
    return MAX(count, 1);
}

double estimate_column_bytes(const Plan *plan, ColumnId column)
{
    enum { USUAL_TEXT_BYTES = 24 };
    const PlanColumn *described = &plan->columns.items[column];
    if (described->stored_bytes > 0)
        return described->stored_bytes;
    return type_class(described->type) == CLASS_TEXT ? USUAL_TEXT_BYTES : sizeof(int64_t);
}
