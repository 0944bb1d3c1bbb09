#include "coordinator/px/join_distribution.h"

#include "coordinator/optimize/plan_columns.h"
#include "coordinator/px/adaptation.h"
#include "coordinator/px/partition_wise.h"
#include "coordinator/px/plan_nodes.h"
#include "partitioning/key_source.h"

#include <math.h>

/* Nanoseconds of work over the whole cluster; only their ratios matter. */
static const double send_byte_ns = 0.4;
static const double send_row_ns = 1;
static const double route_row_ns = 4;
static const double build_row_ns = 6;
static const double probe_row_ns = 3;
static const double merge_filter_row_ns = 0.5;
static const double queue_ns = 20000;
/* A hybrid hash holds the build side while it may yet be broadcast. */
static const double most_collected_bytes = 8e6;

/* The first two broadcast that input. */
typedef enum {
    METHOD_BROADCAST_LEFT,
    METHOD_BROADCAST_RIGHT,
    METHOD_HASH,
    METHOD_PARTITION_LEFT, /* that input goes to the other's partitions */
    METHOD_PARTITION_RIGHT,
    METHOD_PARTITION_WISE,
    METHOD_GATHER,
    METHOD_SKEWED_HASH, /* only by hint */
    METHOD_NONE
} Method;

/* Which of the join's keys both sides are hashed on, in which order. */
typedef struct HashChoice {
    JoinKeyRefs keys;
    uint32_t block_bits;
} HashChoice;

typedef struct JoinPlanner {
    Plan *plan;
    PlanNode *node;
    Fragment inputs[2];
    HashChoice hash;
    JoinKeyRefs partition_keys[2]; /* of each input that is partitioned on the join's keys */
    bool is_partitioned_alike;
} JoinPlanner;

static Method broadcast_of(size_t side)
{
    return side == 0 ? METHOD_BROADCAST_LEFT : METHOD_BROADCAST_RIGHT;
}

static Method partitioning_of(size_t side)
{
    return side == 0 ? METHOD_PARTITION_LEFT : METHOD_PARTITION_RIGHT;
}

/* Whether the method relies on that input's partitions. */
static bool keeps_partitions(Method method, size_t side)
{
    return method == METHOD_PARTITION_WISE || method == partitioning_of(1 - side);
}

static double rows_of(const JoinPlanner *planner, size_t side)
{
    return planner->inputs[side].node->estimated_rows;
}

static double row_bytes_of(const JoinPlanner *planner, size_t side)
{
    double row_bytes = 0;
    FOR_EACH (column, &planner->inputs[side].node->outputs)
        row_bytes += estimate_column_bytes(planner->plan, *column);
    return row_bytes;
}

static double send_cost(const JoinPlanner *planner, size_t side)
{
    return rows_of(planner, side) * (send_row_ns + row_bytes_of(planner, side) * send_byte_ns);
}

static double join_cost(const JoinPlanner *planner, size_t side)
{
    const bool is_build = side == planner->node->join.build_input;
    return rows_of(planner, side) * (is_build ? build_row_ns : probe_row_ns);
}

static ExprList key_sides(const JoinPlanner *planner, const JoinKeyRefs *chosen, size_t side)
{
    ExprList keys = {0};
    FOR_EACH (key, chosen)
        LIST_APPEND(planner->plan->arena, &keys, (*key)->sides[side]);
    return keys;
}

static bool is_hashed_as(const JoinPlanner *planner, const HashChoice *choice, size_t side)
{
    const Hashing *hashing = &planner->inputs[side].hashing;
    if (hashing->keys.count != choice->keys.count || hashing->block_bits != choice->block_bits)
        return false;
    for (size_t key = 0; key < choice->keys.count; key++)
        if (!hashing_key_is(hashing, key, choice->keys.items[key]->sides[side]))
            return false;
    return true;
}

static double hash_cost(const JoinPlanner *planner, const HashChoice *choice)
{
    if (choice->keys.count == 0)
        return INFINITY;
    double cost = 0;
    for (size_t side = 0; side < 2; side++)
        if (!is_hashed_as(planner, choice, side))
            cost += queue_ns + send_cost(planner, side) + rows_of(planner, side) * route_row_ns;
    return cost;
}

static HashChoice hash_on_all_keys(const JoinPlanner *planner)
{
    HashChoice choice = {0};
    FOR_EACH (key, &planner->node->join.keys)
        LIST_APPEND(planner->plan->arena, &choice.keys, key);
    const ExprList left = key_sides(planner, &choice.keys, 0);
    const ExprList right = key_sides(planner, &choice.keys, 1);
    const uint32_t left_bits = hashing_block_bits(planner->plan, &left);
    const uint32_t right_bits = hashing_block_bits(planner->plan, &right);
    choice.block_bits = MIN(left_bits, right_bits);
    return choice;
}

/* The hashing that leaves one side where it is. It has no keys if there is none. */
static HashChoice hash_like_side(const JoinPlanner *planner, size_t side)
{
    const Hashing *hashing = &planner->inputs[side].hashing;
    HashChoice choice = {.block_bits = hashing->block_bits};
    for (size_t position = 0; position < hashing->keys.count; position++) {
        const JoinKey *match = NULL;
        FOR_EACH (key, &planner->node->join.keys)
            if (hashing_key_is(hashing, position, key->sides[side]))
                match = key;
        if (match == NULL)
            return (HashChoice){0};
        LIST_APPEND(planner->plan->arena, &choice.keys, match);
    }
    return choice;
}

static HashChoice cheapest_hash(const JoinPlanner *planner)
{
    HashChoice best = hash_on_all_keys(planner);
    for (size_t side = 0; side < 2; side++) {
        const HashChoice choice = hash_like_side(planner, side);
        if (hash_cost(planner, &choice) < hash_cost(planner, &best))
            best = choice;
    }
    return best;
}

static bool may_broadcast(const JoinPlanner *planner, size_t side)
{
    return planner->inputs[1 - side].site != SITE_ONE_WORKER &&
           join_may_copy_input(&planner->node->join, side);
}

static bool is_valid(const JoinPlanner *planner, Method method)
{
    if (method == METHOD_BROADCAST_LEFT || method == METHOD_BROADCAST_RIGHT)
        return may_broadcast(planner, method);
    if (method == METHOD_PARTITION_WISE)
        return planner->is_partitioned_alike;
    if (method == METHOD_PARTITION_LEFT || method == METHOD_PARTITION_RIGHT)
        return planner->partition_keys[method == METHOD_PARTITION_LEFT].count > 0;
    return method == METHOD_GATHER || method == METHOD_SKEWED_HASH ||
           (method == METHOD_HASH && planner->hash.keys.count > 0);
}

static double partitioning_cost(const JoinPlanner *planner, Method method)
{
    /* A few rows are better broadcast, which leaves the other input's work evenly shared. */
    double cost = method == METHOD_PARTITION_WISE ? 0 : queue_ns;
    double work = join_cost(planner, 0) + join_cost(planner, 1);
    double idle_share = 0;
    for (size_t side = 0; side < 2; side++) {
        const Fragment *input = &planner->inputs[side];
        if (keeps_partitions(method, side)) {
            idle_share = fmax(idle_share, partition_wise_idle_share(planner->plan, input));
            FOR_EACH (scan, &input->by_partition.pending_scans)
                work += (*scan)->estimated_cost_ns;
        } else {
            cost += queue_ns + send_cost(planner, side) + rows_of(planner, side) * route_row_ns;
        }
    }
    return cost + idle_share * work;
}

/* The work that the method adds, counting that of workers left idle. */
static double method_cost(const JoinPlanner *planner, Method method)
{
    const double workers = (double)planner->plan->workers.count;
    const size_t build = planner->node->join.build_input;
    const double merge_filters = rows_of(planner, build) * merge_filter_row_ns * (workers - 1);
    if (method == METHOD_HASH)
        return hash_cost(planner, &planner->hash) + merge_filters;
    if (keeps_partitions(method, 0) || keeps_partitions(method, 1))
        return partitioning_cost(planner, method) +
               (method == METHOD_PARTITION_WISE ? 0 : merge_filters);
    if (method != METHOD_GATHER)
        return queue_ns + send_cost(planner, method) * workers +
               join_cost(planner, method) * (workers - 1) + (method == build ? 0 : merge_filters);
    const double work = join_cost(planner, 0) + join_cost(planner, 1);
    double cost = MAX(work, planner->node->estimated_cost_ns) * (workers - 1);
    for (size_t side = 0; side < 2; side++)
        if (planner->inputs[side].site == SITE_ALL_WORKERS)
            cost += queue_ns + send_cost(planner, side) * workers;
    return cost;
}

static Method cheapest_method(const JoinPlanner *planner)
{
    if (planner->plan->workers.count == 1) {
        if (planner->is_partitioned_alike)
            return METHOD_PARTITION_WISE;
        /* Only a serial input has to move, to reach the other servers. */
        const size_t build = planner->node->join.build_input;
        const bool is_serial = planner->inputs[build].site == SITE_ONE_SERVER;
        return is_serial && is_valid(planner, broadcast_of(build)) ? broadcast_of(build)
                                                                   : METHOD_NONE;
    }
    Method best = METHOD_GATHER;
    for (Method method = METHOD_BROADCAST_LEFT; method < METHOD_GATHER; method++)
        if (is_valid(planner, method) && method_cost(planner, method) < method_cost(planner, best))
            best = method;
    return best;
}

/* Where that input's heavy keys cannot be found and spread, all its rows stay. */
static Method method_for_skew(const JoinPlanner *planner, size_t skewed)
{
    const HashChoice choice = hash_on_all_keys(planner);
    const ExprList keys = key_sides(planner, &choice.keys, skewed);
    const bool can_spread =
        keys.count > 0 && planner->plan->workers.count > 1 && may_broadcast(planner, 1 - skewed) &&
        planner->inputs[0].site == SITE_ALL_WORKERS &&
        planner->inputs[1].site == SITE_ALL_WORKERS &&
        key_source_find(planner->plan->arena, planner->inputs[skewed].node, &keys).node != NULL;
    return can_spread ? METHOD_SKEWED_HASH : broadcast_of(1 - skewed);
}

static Method method_for_directive(const JoinPlanner *planner, const Directive *directive)
{
    for (size_t inner = 0; inner < 2 && directive->table != NULL; inner++) {
        if (!plan_leads_to_table(planner->inputs[inner].node, directive->table))
            continue;
        if (directive->kind == DIRECTIVE_HASH_BOTH)
            return METHOD_HASH;
        if (directive->kind == DIRECTIVE_SKEW)
            return method_for_skew(planner, inner);
        if (directive->kind == DIRECTIVE_BROADCAST_INNER)
            return broadcast_of(inner);
        if (directive->kind == DIRECTIVE_BROADCAST_OUTER)
            return broadcast_of(1 - inner);
        if (directive->kind == DIRECTIVE_PARTITION_INNER)
            return partitioning_of(inner);
        if (directive->kind == DIRECTIVE_PARTITION_OUTER)
            return partitioning_of(1 - inner);
        if (directive->kind == DIRECTIVE_PARTITION_WISE)
            return METHOD_PARTITION_WISE;
    }
    return METHOD_NONE;
}

static Method hinted_method(const JoinPlanner *planner, DirectiveList *directives)
{
    Method chosen = METHOD_NONE;
    FOR_EACH (directive, directives) {
        const Method method = method_for_directive(planner, directive);
        if (method == METHOD_NONE)
            continue;
        if (!is_valid(planner, method)) {
            directive->reason = "the join cannot be distributed that way";
        } else if (chosen != METHOD_NONE && chosen != method) {
            directive->reason = "an earlier hint distributes the same join";
        } else {
            directive->outcome = HINT_USED;
            chosen = method;
        }
    }
    return chosen;
}

static Method forced_method(const JoinPlanner *planner, JoinDistribution forced)
{
    const size_t build = planner->node->join.build_input;
    const Method methods[] = {
        [JOIN_DISTRIBUTION_AUTO] = METHOD_NONE,
        [JOIN_DISTRIBUTION_HASH] = METHOD_HASH,
        [JOIN_DISTRIBUTION_BROADCAST] = broadcast_of(build),
        [JOIN_DISTRIBUTION_BROADCAST_PROBE] = broadcast_of(1 - build),
        [JOIN_DISTRIBUTION_HYBRID] = METHOD_HASH,
    };
    return is_valid(planner, methods[forced]) ? methods[forced] : METHOD_NONE;
}

static Fragment move_input(const JoinPlanner *planner, Method method, size_t side)
{
    Fragment input = planner->inputs[side];
    if (keeps_partitions(method, side))
        partition_wise_commit(&input);
    if (method == partitioning_of(side))
        return fragment_send_partition(
            planner->plan, input, planner->inputs[1 - side].by_partition.scheme,
            key_sides(planner, &planner->partition_keys[1 - side], side));
    if (method == broadcast_of(side))
        return fragment_send(planner->plan, input, DISTRIBUTE_BROADCAST);
    if (method == METHOD_GATHER && input.site != SITE_ONE_WORKER)
        return fragment_send(planner->plan, input, DISTRIBUTE_SINGLE_WORKER);
    if (method == METHOD_HASH && !is_hashed_as(planner, &planner->hash, side))
        return fragment_send_hash(planner->plan, input,
                                  key_sides(planner, &planner->hash.keys, side),
                                  planner->hash.block_bits);
    if (input.site == SITE_ONE_SERVER)
        return fragment_send(planner->plan, input, DISTRIBUTE_ROUND_ROBIN);
    return input;
}

/* The build rows whose broadcast costs what it saves: routing the probe side, and half of sending
 * it, since its rows still pass through a queue. As in Oracle, they are at least twice the DOP. */
static uint64_t most_rows_to_broadcast(const JoinPlanner *planner)
{
    const size_t build = planner->node->join.build_input;
    const double row_bytes = MAX(row_bytes_of(planner, build), 1);
    const double copy_ns = (send_row_ns + row_bytes * send_byte_ns + build_row_ns) *
                           (double)MAX(planner->plan->workers.count - 1, 1U);
    const double saved_ns =
        send_cost(planner, 1 - build) / 2 + rows_of(planner, 1 - build) * route_row_ns;
    uint64_t degree = 0;
    FOR_EACH (worker, &planner->plan->workers)
        degree += worker->server_count;
    return MAX((uint64_t)fmin(saved_ns / copy_ns, most_collected_bytes / row_bytes), 2 * degree);
}

static void adapt_hashing(JoinPlanner *planner, const AdaptationRequest *request)
{
    PlanNodeList sends = {0};
    for (size_t side = 0; side < 2; side++) {
        if (request->sends[side] != NULL)
            LIST_APPEND(planner->plan->arena, &sends, request->sends[side]);
        else
            hashing_rely_on(&planner->inputs[side].hashing);
    }
    adapt_join_sends(planner->plan, &planner->node->join, request);
    for (size_t side = 0; side < 2; side++) {
        planner->inputs[side].hashing.adaptive_sends = sends;
        if (request->is_hinted)
            planner->inputs[side].hashing = (Hashing){0};
    }
}

/* Joined rows stay where those of the side that was not broadcast are. A full join pads that side
 * with NULLs, which are not where hashing would put them. */
static Hashing output_hashing(const JoinPlanner *planner, const Hashing *input, size_t side)
{
    const JoinNode *join = &planner->node->join;
    if (join->kind == JOIN_FULL)
        return (Hashing){0};
    Arena *arena = planner->plan->arena;
    Hashing hashing = hashing_copy(arena, input);
    FOR_EACH (key, &join->keys) {
        const Expr *other = key->sides[1 - side];
        if (join->kind == JOIN_INNER && other->kind == EXPR_COLUMN)
            hashing_note_equal(arena, &hashing, key->sides[side], other->column);
    }
    return hashing;
}

static Fragment output_fragment(const JoinPlanner *planner, Method method)
{
    const JoinNode *join = &planner->node->join;
    const size_t side = method == METHOD_BROADCAST_LEFT ? 1 : 0;
    const Fragment *staying = &planner->inputs[side];
    Fragment output = {.node = planner->node,
                       .site = planner->inputs[0].site,
                       .is_shuffled =
                           planner->inputs[1 - join->build_input].is_shuffled || join->is_merge};
    if (method == METHOD_NONE)
        return output;
    output.hashing = output_hashing(planner, &staying->hashing, side);
    if (join->kind != JOIN_FULL) {
        output.by_partition = staying->by_partition;
        output.by_partition.keys = output_hashing(planner, &staying->by_partition.keys, side);
    }
    return output;
}

static bool has_queue(const PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        if (has_queue(*input))
            return true;
    return node->kind == PLAN_RECEIVE;
}

Fragment distribute_join(Plan *plan, PlanNode *join, const Fragment inputs[2],
                         DirectiveList *directives, JoinDistribution forced)
{
    JoinPlanner planner = {.plan = plan, .node = join, .inputs = {inputs[0], inputs[1]}};
    planner.hash = cheapest_hash(&planner);
    for (size_t side = 0; side < 2; side++)
        planner.partition_keys[side] = partition_wise_join_keys(plan, &join->join, inputs, side);
    planner.is_partitioned_alike = partition_wise_join_is_full(plan, &join->join, inputs);
    Method method = hinted_method(&planner, directives);
    AdaptationRequest request = {.is_hinted = method == METHOD_SKEWED_HASH,
                                 .directives = directives};
    if (request.is_hinted || (method == METHOD_NONE && forced != JOIN_DISTRIBUTION_HASH))
        request.broadcast_rows = most_rows_to_broadcast(&planner);
    if (request.is_hinted) {
        method = METHOD_HASH;
        planner.hash = hash_on_all_keys(&planner);
        planner.inputs[0].hashing = planner.inputs[1].hashing = (Hashing){0};
    }
    if (method == METHOD_NONE)
        method = forced_method(&planner, forced);
    if (method == METHOD_NONE)
        method = cheapest_method(&planner);

    for (size_t side = 0; side < 2; side++) {
        planner.inputs[side] = move_input(&planner, method, side);
        join->inputs.items[side] = planner.inputs[side].node;
        if (planner.inputs[side].node != inputs[side].node)
            request.sends[side] = planner.inputs[side].node->inputs.items[0];
    }
    if (method == METHOD_HASH)
        adapt_hashing(&planner, &request);
    const size_t build = join->join.build_input;
    join->is_partition_wise = method == METHOD_PARTITION_WISE;
    /* Rows that stay on their worker need only its own part of a filter. */
    const bool probes_at_home =
        join->is_partition_wise && !has_queue(join->inputs.items[1 - build]);
    join->join.is_build_partial = plan->workers.count > 1 && method != METHOD_GATHER &&
                                  method != broadcast_of(build) && !probes_at_home;
    return output_fragment(&planner, method);
}
