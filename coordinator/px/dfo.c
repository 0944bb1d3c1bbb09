#include "coordinator/px/dfo.h"

#include "coordinator/px/plan_nodes.h"

/* The DFO that a node belongs to. */
typedef struct Dfo {
    const PlanNode *top;
    Placement placement;
} Dfo;

typedef struct FilterSource {
    const PlanNode *node; /* a join or a top-N */
    bool is_used;
} FilterSource;

typedef struct Finisher {
    Plan *plan;
    Dfo *dfos;             /* by node id */
    FilterSource *filters; /* by filter id */
} Finisher;

/* A producer's set is not its consumer's, so that both can run at once. But where nearly all rows
 * stay on their worker, one set does both, and hands them over without a copy. */
static Dfo open_dfo(Plan *plan, PlanNode *top, TeamId consumer, bool is_coordinators)
{
    Placement *placement = top->kind == PLAN_SEND ? &top->send.placement : &top->materialize;
    if (plan->workers.count == 0 || is_coordinators) {
        placement->team = TEAM_COORDINATOR;
    } else if (top->kind == PLAN_SEND && top->send.adaptation.keeps_whole_groups) {
        placement->team = consumer;
    } else {
        placement->team = consumer == TEAM_SET_1 ? TEAM_SET_2 : TEAM_SET_1;
        plan->set_count = MAX(plan->set_count, placement->team == TEAM_SET_1 ? 1U : 2U);
    }
    return (Dfo){top, *placement};
}

/* As in Oracle, the coordinator itself deals a serial source out to a load or a union. */
static bool is_fed_by_coordinator(const PlanNode *node, const PlanNode *input)
{
    if ((node->kind != PLAN_LOAD && node->kind != PLAN_UNION_ALL) || input->kind != PLAN_RECEIVE)
        return false;
    const SendNode *send = &input->inputs.items[0]->send;
    return send->placement.is_single_server && send->distribution == DISTRIBUTE_ROUND_ROBIN;
}

static void assign_teams(Finisher *finisher, PlanNode *node, Dfo dfo, bool is_fed)
{
    if (node->kind == PLAN_SEND || node->kind == PLAN_MATERIALIZE)
        dfo = open_dfo(finisher->plan, node, dfo.placement.team, is_fed);
    finisher->dfos[node->id] = dfo;
    for (size_t turn = 0; turn < node->inputs.count; turn++) {
        PlanNode *input = plan_input_in_turn(node, turn);
        assign_teams(finisher, input, dfo,
                     node->kind == PLAN_RECEIVE ? is_fed : is_fed_by_coordinator(node, input));
    }
    if (node->kind == PLAN_SEND)
        node->send.queue_id = finisher->plan->queue_count++;
}

static void note_filter_source(Finisher *finisher, const PlanNode *node)
{
    if (node->kind == PLAN_SORT)
        finisher->filters[node->sort.filter_id].node = node;
    if (node->kind == PLAN_JOIN)
        FOR_EACH (key, &node->join.keys)
            finisher->filters[key->filter_id].node = node;
}

/* A filter exists only on the nodes that run its source. */
static bool filter_reaches(const Finisher *finisher, const PlanNode *source, const PlanNode *user)
{
    if (source == NULL)
        return false;
    const Dfo *from = &finisher->dfos[source->id];
    const Dfo *to = &finisher->dfos[user->id];
    if (from->top == to->top || finisher->plan->workers.count == 0)
        return true;
    return source->kind == PLAN_JOIN && to->placement.team != TEAM_COORDINATOR &&
           (!from->placement.is_single_worker || to->placement.is_single_worker);
}

static void keep_reachable_uses(Finisher *finisher, PlanNode *node)
{
    FilterUseList kept = {0};
    FOR_EACH (use, &node->filter_uses) {
        FilterSource *source = &finisher->filters[use->filter_id];
        if (filter_reaches(finisher, source->node, node)) {
            LIST_APPEND(finisher->plan->arena, &kept, *use);
            source->is_used = true;
        }
    }
    node->filter_uses = kept;
}

static void drop_unused_filters(const Finisher *finisher, PlanNode *node)
{
    if (node->kind == PLAN_SORT && !finisher->filters[node->sort.filter_id].is_used)
        node->sort.filter_id = 0;
    if (node->kind == PLAN_JOIN)
        FOR_EACH (key, &node->join.keys)
            if (!finisher->filters[key->filter_id].is_used)
                key->filter_id = 0;
}

void dfo_finish_plan(Plan *plan)
{
    const PlanNodeList nodes = plan_nodes(plan);
    Finisher finisher = {
        .plan = plan,
        .dfos = ARENA_ZEROED(plan->arena, Dfo, nodes.count),
        .filters = ARENA_ZEROED(plan->arena, FilterSource, plan->filter_count + 1),
    };
    FOR_EACH (node, &nodes) {
        (*node)->id = plan->node_count++;
        note_filter_source(&finisher, *node);
    }
    const Dfo coordinator = {.top = plan->root, .placement.team = TEAM_COORDINATOR};
    FOR_EACH (shared, &plan->shared)
        assign_teams(&finisher, *shared, coordinator, false);
    assign_teams(&finisher, plan->root, coordinator, false);
    FOR_EACH (node, &nodes)
        keep_reachable_uses(&finisher, *node);
    FOR_EACH (node, &nodes)
        drop_unused_filters(&finisher, *node);
}
