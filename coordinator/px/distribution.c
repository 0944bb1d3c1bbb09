#include "coordinator/px/distribution.h"

#include "coordinator/dml/placement.h"
#include "coordinator/px/fragment.h"
#include "coordinator/px/join_distribution.h"
#include "coordinator/px/partition_wise.h"
#include "coordinator/px/plan_nodes.h"
#include "proto/export_node.h"

#include <math.h>

/* Sorting fewer rows in one place is quicker than sampling for ranges. */
static const double range_sort_min_rows = 10000;
/* Every worker is sent this many rows from each end of every other's range. */
static const uint64_t window_most_borrowed_rows = 4096;
/* A partial aggregate must drop the rest of its rows to pay for itself. */
static const double partial_max_kept_share = 0.7;
static const double negligible_idle_share = 0.05;

/* Where a subtree's rows are heading. */
typedef enum {
    GOAL_RESULT, /* only steps with one input lie above, so the coordinator may run them */
    GOAL_LOAD,   /* straight into a table or a file, in their order */
    GOAL_WORKERS
} Goal;

typedef struct Distributor {
    Plan *plan;
    DirectiveList *directives;
    JoinDistribution forced;
    bool loads_serially;
    LIST(Fragment) shared; /* by index in plan->shared */
} Distributor;

static Fragment distribute(Distributor *distributor, PlanNode *node, Goal goal);

/* Runs a step with one input in that input's DFO. */
static Fragment stack(PlanNode *node, Fragment input)
{
    node->inputs.items[0] = input.node;
    input.node = node;
    return input;
}

static Fragment spread_serial_rows(Plan *plan, Fragment input)
{
    return input.site == SITE_ONE_SERVER ? fragment_send(plan, input, DISTRIBUTE_ROUND_ROBIN)
                                         : input;
}

static Fragment gather(Plan *plan, Fragment input, Goal goal)
{
    if (goal == GOAL_RESULT)
        return fragment_send_to_coordinator(plan, input);
    return fragment_send(plan, input, DISTRIBUTE_SINGLE_WORKER);
}

static Fragment bring_together(Plan *plan, Fragment input)
{
    return fragment_is_together(plan, &input) ? input : gather(plan, input, GOAL_WORKERS);
}

static void note_assignments(Plan *plan, Fragment *fragment, const AssignmentList *assignments)
{
    FOR_EACH (assignment, assignments) {
        hashing_note_equal(plan->arena, &fragment->hashing, assignment->expr, assignment->column);
        hashing_note_equal(plan->arena, &fragment->by_partition.keys, assignment->expr,
                           assignment->column);
    }
}

static ColumnId add_column_like(Plan *plan, ColumnId column)
{
    LIST_APPEND(plan->arena, &plan->columns, plan->columns.items[column]);
    return (ColumnId)(plan->columns.count - 1);
}

/* How many groups the workers give in all if each aggregates its own rows. */
static double partial_group_count(const Plan *plan, const PlanNode *node, double input_rows)
{
    const double groups = MAX(node->estimated_rows, 1);
    if (node->aggregate.is_input_sorted)
        return groups;
    const double slots = groups * (double)plan->workers.count;
    return node->aggregate.keys.count == 0 ? slots : slots * -expm1(-input_rows / slots);
}

/* Gives the aggregate's work to a new node over `input`, and leaves `node` to merge its groups. */
static Fragment split_aggregate(Plan *plan, PlanNode *node, Fragment input)
{
    PlanNode *partial = plan_node_new(plan, PLAN_AGGREGATE, input.node, NULL);
    partial->estimated_rows = partial_group_count(plan, node, input.node->estimated_rows);
    partial->estimated_cost_ns = node->estimated_cost_ns;
    partial->aggregate.is_partial = true;
    partial->aggregate.is_input_sorted = node->aggregate.is_input_sorted;
    AggregateNode merge = {0};
    FOR_EACH (key, &node->aggregate.keys) {
        const ColumnId column = add_column_like(plan, key->column);
        LIST_APPEND(plan->arena, &partial->outputs, column);
        LIST_APPEND(plan->arena, &partial->aggregate.keys, (Assignment){column, key->expr});
        LIST_APPEND(plan->arena, &merge.keys,
                    (Assignment){key->column, plan_column_expr(plan, column)});
    }
    FOR_EACH (aggregate, &node->aggregate.aggregates) {
        assert(!aggregate->is_distinct);
        Aggregate part = *aggregate;
        part.column = add_column_like(plan, aggregate->column);
        LIST_APPEND(plan->arena, &partial->outputs, part.column);
        LIST_APPEND(plan->arena, &partial->aggregate.aggregates, part);
        LIST_APPEND(plan->arena, &merge.aggregates,
                    (Aggregate){.kind = aggregate_merge_kind(aggregate->kind),
                                .column = aggregate->column,
                                .argument = plan_column_expr(plan, part.column)});
    }
    node->aggregate = merge;
    return (Fragment){.node = partial, .site = input.site};
}

static bool is_hashed_within(const Hashing *hashing, const AssignmentList *keys)
{
    for (size_t position = 0; position < hashing->keys.count; position++) {
        bool is_group_key = false;
        FOR_EACH (key, keys)
            is_group_key |= hashing_key_is(hashing, position, key->expr);
        if (!is_group_key)
            return false;
    }
    return hashing->keys.count > 0;
}

/* If it says yes, the rows of each group are sure to be on one worker. */
static bool rely_on_hashing(const Hashing *hashing, const AssignmentList *keys)
{
    const bool is_hashed = is_hashed_within(hashing, keys);
    if (is_hashed)
        hashing_rely_on(hashing);
    return is_hashed;
}

static bool has_join(const PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        if (has_join(*input))
            return true;
    return node->kind == PLAN_JOIN;
}

/* Brings the rows of each group to one node. */
static Fragment collect_groups(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    if (node->aggregate.keys.count == 0)
        return gather(plan, split_aggregate(plan, node, input), goal);
    const double input_rows = input.node->estimated_rows;
    /* Above a join the estimates are weak, and a partial aggregate that does not pay steps aside.
     */
    const bool is_sorted = node->aggregate.is_input_sorted;
    if (is_sorted || has_join(input.node) ||
        partial_group_count(plan, node, input_rows) <= input_rows * partial_max_kept_share)
        input = split_aggregate(plan, node, input);
    ExprList keys = {0};
    FOR_EACH (key, &node->aggregate.keys)
        LIST_APPEND(plan->arena, &keys, key->expr);
    Fragment hashed = fragment_send_hash(plan, input, keys, hashing_block_bits(plan, &keys));
    if (is_sorted) {
        input.node->aggregate.marks_whole_groups = node->aggregate.marks_whole_groups = true;
        hashed.node->inputs.items[0]->send.adaptation.keeps_whole_groups = true;
        hashed.hashing = (Hashing){0};
    }
    return hashed;
}

/* Uneven partitions are borne only where the alternative would send most of the rows. */
static bool groups_by_partition(const Plan *plan, const PlanNode *node, const Fragment *input)
{
    if (node->aggregate.is_partial ||
        !is_hashed_within(&input->by_partition.keys, &node->aggregate.keys))
        return false;
    const double input_rows = MAX(input->node->estimated_rows, 1);
    const double sent_share = MIN(partial_group_count(plan, node, input_rows) / input_rows, 1);
    return partition_wise_idle_share(plan, input) <= MAX(sent_share, negligible_idle_share);
}

static Fragment place_aggregate(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    AggregateNode *aggregate = &node->aggregate;
    input.is_ordered = false;
    if (input.is_shuffled)
        aggregate->is_input_sorted = false;
    node->is_partition_wise = groups_by_partition(plan, node, &input);
    if (node->is_partition_wise)
        partition_wise_commit(&input);
    else if (!aggregate->is_partial && !fragment_is_together(plan, &input) &&
             !rely_on_hashing(&input.hashing, &aggregate->keys))
        input = collect_groups(plan, node, input, goal);
    note_assignments(plan, &input, &aggregate->keys);
    return stack(node, input);
}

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
    return gather(plan, input, goal);
}

static Fragment place_sort(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    input.is_ordered = false;
    if (node->sort.is_for_index && goal == GOAL_LOAD)
        input = fragment_send_range(plan, input, node->sort.keys, false);
    else if (!fragment_is_together(plan, &input))
        input = collect_for_sort(plan, node, input, goal);
    input.is_ordered = true;
    return stack(node, input);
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
    if (rely_on_hashing(&input.hashing, &partition))
        return input;
    if (keys.count > 0)
        return fragment_send_hash(plan, input, keys, 0);
    if (input.node->estimated_rows < MIN(range_sort_min_rows, plan->options.extent_rows))
        return gather(plan, input, goal);
    window->spans_workers = can_span_workers(window);
    if (!window->spans_workers)
        return gather(plan, input, GOAL_WORKERS);
    return window->keys.count > 0 ? fragment_send_range(plan, input, window->keys,
                                                        !window_calls_need_peers(&window->calls))
                                  : input;
}

static Fragment place_window(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    input.is_ordered = false;
    input.is_shuffled = true;
    if (!node->window.is_partial && !fragment_is_together(plan, &input))
        input = collect_partitions(plan, &node->window, input, goal);
    return stack(node, input);
}

static Fragment place_limit(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    if (fragment_is_together(plan, &input))
        return stack(node, input);
    if (node->limit.limit != NO_LIMIT)
        input.node = local_window(plan, node, input.node);
    return stack(node, gather(plan, input, goal));
}

static bool spreads_load(const Distributor *distributor, const PlanNode *node,
                         const Fragment *input)
{
    FOR_EACH (directive, distributor->directives) {
        const bool is_random = directive->kind == DIRECTIVE_LOAD_RANDOM;
        if ((!is_random && directive->kind != DIRECTIVE_LOAD_LOCAL) ||
            !plan_node_is_named(node, directive->table))
            continue;
        if (is_random && input->is_ordered) {
            directive->reason = "it would lose the order of the rows";
            continue;
        }
        directive->outcome = HINT_USED;
        return is_random;
    }
    return input->site == SITE_ONE_WORKER && !input->is_ordered;
}

static bool loads_by_partition(const Distributor *distributor, const PlanNode *node,
                               const Fragment *input)
{
    FOR_EACH (directive, distributor->directives) {
        const bool is_asked = directive->kind == DIRECTIVE_LOAD_BY_PARTITION;
        if ((!is_asked && directive->kind != DIRECTIVE_LOAD_RANDOM &&
             directive->kind != DIRECTIVE_LOAD_LOCAL) ||
            !plan_node_is_named(node, directive->table))
            continue;
        if (!is_asked || node->load.partitioning == NULL)
            return false;
        directive->outcome = HINT_USED;
        return true;
    }
    return partition_wise_load_pays(distributor->plan, &node->load, input);
}

static Fragment place_load(const Distributor *distributor, PlanNode *node, Fragment input)
{
    if (node->load.index_id != 0 && !distributor->loads_serially)
        return stack(node, input); /* its entries must stay in their order */
    if (distributor->loads_serially)
        input = fragment_send_to_coordinator(distributor->plan, input);
    else if (node->load.change != NULL)
        input = change_place_input(distributor->plan, node->load.change, input);
    else if (loads_by_partition(distributor, node, &input))
        input = partition_wise_load(distributor->plan, &node->load, input);
    else if (spreads_load(distributor, node, &input))
        input = fragment_send(distributor->plan, input, DISTRIBUTE_ROUND_ROBIN);
    input.is_ordered = false;
    return stack(node, input);
}

static Fragment place_export(Plan *plan, PlanNode *node, Fragment input)
{
    if (node->export->target == EXPORT_TO_STREAM)
        input = fragment_send_to_coordinator(plan, input);
    input.is_ordered = false;
    return stack(node, input);
}

static Fragment distribute_union(Distributor *distributor, PlanNode *node)
{
    Fragment result = {.node = node, .site = SITE_ONE_WORKER, .is_shuffled = true};
    Fragment *branches = ARENA_ARRAY(distributor->plan->arena, Fragment, node->inputs.count);
    for (size_t index = 0; index < node->inputs.count; index++) {
        branches[index] = spread_serial_rows(
            distributor->plan, distribute(distributor, node->inputs.items[index], GOAL_WORKERS));
        if (branches[index].site == SITE_ALL_WORKERS)
            result.site = SITE_ALL_WORKERS;
    }
    for (size_t index = 0; index < node->inputs.count; index++) {
        Fragment branch = branches[index];
        if (branch.site != result.site)
            branch = fragment_send(distributor->plan, branch, DISTRIBUTE_ROUND_ROBIN);
        node->inputs.items[index] = branch.node;
    }
    return result;
}

/* One worker runs it. Its step reads only the last round, and subplans that are kept there. */
static Fragment distribute_recursion(Distributor *distributor, PlanNode *node)
{
    Plan *plan = distributor->plan;
    const Fragment seed = bring_together(
        plan,
        spread_serial_rows(plan, distribute(distributor, node->inputs.items[0], GOAL_WORKERS)));
    node->inputs.items[0] = seed.node;
    return (Fragment){.node = node, .site = seed.site, .is_shuffled = true};
}

/* Each worker reads back what it wrote, under new column ids. */
static Fragment place_shared_scan(const Distributor *distributor, PlanNode *node)
{
    Plan *plan = distributor->plan;
    assert(node->shared_scan.index < distributor->shared.count);
    const Fragment *source = &distributor->shared.items[node->shared_scan.index];
    Hashing hashing = {.block_bits = source->hashing.block_bits,
                       .adaptive_sends = source->hashing.adaptive_sends};
    FOR_EACH (key, &source->hashing.keys) {
        ColumnList equals = {0};
        for (size_t position = 0; position < node->outputs.count; position++)
            if (column_position(key, node->shared_scan.sources.items[position]) != SIZE_MAX)
                LIST_APPEND(plan->arena, &equals, node->outputs.items[position]);
        LIST_APPEND(plan->arena, &hashing.keys, equals);
    }
    return (Fragment){.node = node, .site = source->site, .hashing = hashing, .is_shuffled = true};
}

static Goal input_goal(const Distributor *distributor, const PlanNode *node, Goal goal)
{
    if (node->kind == PLAN_LOAD)
        return distributor->loads_serially ? GOAL_RESULT : GOAL_LOAD;
    if (node->kind == PLAN_EXPORT)
        return node->export->target == EXPORT_TO_STREAM ? GOAL_RESULT : GOAL_LOAD;
    /* Only the coordinator can read ranges in turn. */
    const bool streams = node->kind == PLAN_PROJECT || node->kind == PLAN_FILTER;
    return goal == GOAL_LOAD && !streams ? GOAL_WORKERS : goal;
}

/* The steps that run on one server with their input, or see to a table queue themselves. */
static bool takes_serial_rows(const PlanNode *node)
{
    return node->kind == PLAN_PROJECT || node->kind == PLAN_FILTER || node->kind == PLAN_DRAW ||
           node->kind == PLAN_EXPORT || (node->kind == PLAN_LOAD && node->load.change != NULL);
}

static Fragment distribute_unary(Distributor *distributor, PlanNode *node, Goal goal)
{
    Plan *plan = distributor->plan;
    Fragment input =
        distribute(distributor, node->inputs.items[0], input_goal(distributor, node, goal));
    if (!takes_serial_rows(node))
        input = spread_serial_rows(plan, input);
    switch (node->kind) {
    case PLAN_PROJECT:
        note_assignments(plan, &input, &node->project);
        return stack(node, input);
    case PLAN_AGGREGATE:
        return place_aggregate(plan, node, input, goal);
    case PLAN_SORT:
        return place_sort(plan, node, input, goal);
    case PLAN_WINDOW:
        return place_window(plan, node, input, goal);
    case PLAN_REPEAT:
        input.is_shuffled = true;
        return stack(node, input);
    case PLAN_LIMIT:
        return place_limit(plan, node, input, goal);
    case PLAN_LOAD:
        return place_load(distributor, node, input);
    case PLAN_EXPORT:
        return place_export(plan, node, input);
    case PLAN_MATERIALIZE:
        if (node->materialize.is_single_worker)
            input = bring_together(plan, input);
        node->materialize.is_single_worker = input.site == SITE_ONE_WORKER;
        return stack(node, input);
    case PLAN_RESULT:
        return stack(node, fragment_send_to_coordinator(plan, input));
    default:
        return stack(node, input);
    }
}

/* Every worker can read the whole table, so the join runs where its build rows are. */
static Fragment distribute_index_join(Distributor *distributor, PlanNode *node)
{
    PlanNode **build = &node->inputs.items[node->join.build_input];
    Fragment input =
        spread_serial_rows(distributor->plan, distribute(distributor, *build, GOAL_WORKERS));
    /* Two workers with one key would each give its matches. */
    if (node->join.kind == JOIN_SEMI && node->join.build_input == 1)
        input = bring_together(distributor->plan, input);
    *build = input.node;
    return (Fragment){.node = node, .site = input.site, .is_shuffled = true};
}

static Fragment place_scan(Plan *plan, PlanNode *node)
{
    if (node->scan.is_serial)
        return (Fragment){.node = node, .site = SITE_ONE_SERVER};
    Fragment fragment = partition_wise_scan(plan, node);
    if (node->scan.access != NULL)
        partition_wise_commit(&fragment);
    return fragment;
}

static Fragment distribute(Distributor *distributor, PlanNode *node, Goal goal)
{
    if (node->kind == PLAN_JOIN && plan_scan_is_driven(plan_input_in_turn(node, 1)))
        return distribute_index_join(distributor, node);
    if (node->kind == PLAN_JOIN) {
        Fragment inputs[2];
        for (size_t side = 0; side < 2; side++)
            inputs[side] = distribute(distributor, node->inputs.items[side], GOAL_WORKERS);
        return distribute_join(distributor->plan, node, inputs, distributor->directives,
                               distributor->forced);
    }
    if (node->kind == PLAN_UNION_ALL)
        return distribute_union(distributor, node);
    if (node->kind == PLAN_RECURSION)
        return distribute_recursion(distributor, node);
    if (node->kind == PLAN_SHARED_SCAN)
        return place_shared_scan(distributor, node);
    if (node->kind == PLAN_SCAN)
        return place_scan(distributor->plan, node);
    if (node->inputs.count == 0)
        return (Fragment){.node = node, .site = SITE_ALL_WORKERS};
    return distribute_unary(distributor, node, goal);
}

void distribute_plan(Plan *plan, DirectiveList *directives, JoinDistribution forced,
                     bool loads_serially)
{
    Distributor distributor = {
        .loads_serially = loads_serially, .plan = plan, .directives = directives, .forced = forced};
    FOR_EACH (shared, &plan->shared)
        LIST_APPEND(plan->arena, &distributor.shared,
                    distribute(&distributor, *shared, GOAL_WORKERS));
    distribute(&distributor, plan->root, GOAL_RESULT);
}
