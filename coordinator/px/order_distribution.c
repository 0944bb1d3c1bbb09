#include "coordinator/px/order_distribution.h"

/* Sorting fewer rows in one place is quicker than sampling for ranges. */
static const double range_sort_min_rows = 10000;
/* Every worker is sent this many rows from each end of every other's range. */
static const uint64_t window_most_borrowed_rows = 4096;

/* A copy of a top-N or a limit, by which each worker drops the rows that cannot be in the window.
 */
static PlanNode *local_window(Plan *plan, const PlanNode *node, PlanNode *input)
{
    const LimitNode whole = node->kind == PLAN_SORT ? node->sort.window : node->limit;
    const LimitNode window = {.limit = whole.offset + MIN(whole.limit, NO_LIMIT - whole.offset)};
    PlanNode *local = plan_node_new(plan, node->kind, input, NULL);
    local->outputs = input->outputs;
    local->estimated_rows =
        MIN(input->estimated_rows, (double)window.limit * (double)plan->workers.count);
    if (node->kind == PLAN_SORT)
        local->sort = (SortNode){
            .keys = node->sort.keys, .window = window, .filter_id = node->sort.filter_id};
    else
        local->limit = window;
    return local;
}

static Fragment collect_for_sort(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    SortNode *sort = &node->sort;
    if (sort->window.limit != NO_LIMIT) {
        input.node = local_window(plan, node, input.node);
        sort->filter_id = 0;
    } else if (sort->window.offset == 0 && goal != GOAL_WORKERS &&
               input.node->estimated_rows >= range_sort_min_rows) {
        return fragment_send_range(plan, input, sort->keys, !sort->is_for_index);
    }
    return fragment_gather(plan, input, goal);
}

Fragment place_sort(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    input.is_ordered = false;
    if (node->sort.is_for_index && goal == GOAL_LOAD)
        input = fragment_send_range(plan, input, node->sort.keys, false);
    else if (!fragment_is_together(plan, &input))
        input = collect_for_sort(plan, node, input, goal);
    input.is_ordered = true;
    return fragment_stack(node, input);
}

static bool can_span_workers(const WindowNode *window)
{
    /* Without an order all rows are peers, which must be together if that matters. */
    return (window->keys.count > 0 || !window_calls_need_peers(&window->calls)) &&
           window_calls_reach(&window->calls) <= window_most_borrowed_rows;
}

static Fragment collect_partitions(Plan *plan, WindowNode *window, Fragment input, Goal goal)
{
    AssignmentList partition = {0};
    ExprList keys = {0};
    for (size_t key = 0; key < window->partition_count; key++) {
        const ColumnId column = window->keys.items[key].column;
        LIST_APPEND(plan->arena, &keys, plan_column_expr(plan, column));
        LIST_APPEND(plan->arena, &partition, (Assignment){column, keys.items[key]});
    }
    if (hashing_rely_on_groups(&input.hashing, &partition))
        return input;
    if (keys.count > 0)
        return fragment_send_hash(plan, input, keys, 0);
    if (input.node->estimated_rows < MIN(range_sort_min_rows, plan->options.extent_rows))
        return fragment_gather(plan, input, goal);
    window->spans_workers = can_span_workers(window);
    if (!window->spans_workers)
        return fragment_gather(plan, input, GOAL_WORKERS);
    return window->keys.count > 0 ? fragment_send_range(plan, input, window->keys,
                                                        !window_calls_need_peers(&window->calls))
                                  : input;
}

Fragment place_window(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    input.is_ordered = false;
    input.is_shuffled |= !node->window.is_partial;
    if (!node->window.is_partial && !fragment_is_together(plan, &input))
        input = collect_partitions(plan, &node->window, input, goal);
    return fragment_stack(node, input);
}

Fragment place_limit(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    if (fragment_is_together(plan, &input))
        return fragment_stack(node, input);
    if (node->limit.limit != NO_LIMIT)
        input.node = local_window(plan, node, input.node);
    return fragment_stack(node, fragment_gather(plan, input, goal));
}
