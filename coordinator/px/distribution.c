#include "coordinator/px/distribution.h"

#include "coordinator/dml/placement.h"
#include "coordinator/px/aggregate_distribution.h"
#include "coordinator/px/fragment.h"
#include "coordinator/px/join_distribution.h"
#include "coordinator/px/order_distribution.h"
#include "coordinator/px/partition_wise.h"
#include "coordinator/px/plan_nodes.h"
#include "proto/export_node.h"

typedef struct Distributor {
    Plan *plan;
    DirectiveList *directives;
    JoinDistribution forced;
    bool loads_serially;
    LIST(Fragment) shared; /* by index in plan->shared */
} Distributor;

static Fragment distribute(Distributor *distributor, PlanNode *node, Goal goal);

static Fragment spread_serial_rows(Plan *plan, Fragment input)
{
    return input.site == SITE_ONE_SERVER ? fragment_send(plan, input, DISTRIBUTE_ROUND_ROBIN)
                                         : input;
}

static Fragment bring_together(Plan *plan, Fragment input)
{
    return fragment_is_together(plan, &input) ? input : fragment_gather(plan, input, GOAL_WORKERS);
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
        return fragment_stack(node, input); /* its entries must stay in their order */
    if (distributor->loads_serially)
        input = fragment_send_to_coordinator(distributor->plan, input);
    else if (node->load.change != NULL)
        input = change_place_input(distributor->plan, node->load.change, input);
    else if (loads_by_partition(distributor, node, &input))
        input = partition_wise_load(distributor->plan, &node->load, input);
    else if (spreads_load(distributor, node, &input))
        input = fragment_send(distributor->plan, input, DISTRIBUTE_ROUND_ROBIN);
    input.is_ordered = false;
    return fragment_stack(node, input);
}

static Fragment place_export(Plan *plan, PlanNode *node, Fragment input)
{
    if (node->export->target == EXPORT_TO_STREAM)
        input = fragment_send_to_coordinator(plan, input);
    input.is_ordered = false;
    return fragment_stack(node, input);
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
        fragment_note_assignments(plan, &input, &node->project);
        return fragment_stack(node, input);
    case PLAN_AGGREGATE:
        return place_aggregate(plan, node, input, goal);
    case PLAN_SORT:
        return place_sort(plan, node, input, goal);
    case PLAN_WINDOW:
        return place_window(plan, node, input, goal);
    case PLAN_REPEAT:
        input.is_shuffled = true;
        return fragment_stack(node, input);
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
        return fragment_stack(node, input);
    case PLAN_RESULT:
        return fragment_stack(node, fragment_send_to_coordinator(plan, input));
    default:
        return fragment_stack(node, input);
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
