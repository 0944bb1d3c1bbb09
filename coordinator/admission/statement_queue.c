#include "coordinator/admission/statement_queue.h"

static bool is_usable(const StatementQueue *queue, const bool *may_use, size_t node)
{
    return may_use[node] && queue->nodes[node].is_active;
}

QueueLoad queue_load(const StatementQueue *queue, const bool *may_use)
{
    QueueLoad load = {0};
    for (size_t node = 0; node < queue->node_count; node++) {
        if (!is_usable(queue, may_use, node))
            continue;
        load.cpus += queue->nodes[node].cpus;
        load.target += queue->nodes[node].target;
        load.busy += queue->nodes[node].busy;
    }
    return load;
}

/* The largest share that the node could give. A lowered maximum may be less than what is busy. */
static uint32_t node_room(const StatementQueue *queue, const Claim *claim, size_t index)
{
    const QueueNode *node = &queue->nodes[index];
    if (!is_usable(queue, claim->may_use, index) || node->busy >= node->max)
        return 0;
    return (node->max - node->busy) / claim->demand.set_count;
}

static uint32_t possible_dop(const StatementQueue *queue, const Claim *claim)
{
    uint64_t room = 0;
    for (size_t node = 0; node < queue->node_count; node++)
        room += node_room(queue, claim, node);
    if (room >= claim->demand.dop)
        return claim->demand.dop;
    return room < 2 ? 0 : (uint32_t)room;
}

/* The planner's spread stands if it reaches every node, and each has room for its share. */
static bool can_follow_plan(const StatementQueue *queue, const Claim *claim)
{
    uint64_t planned = 0;
    for (size_t node = 0; node < queue->node_count; node++) {
        const uint32_t share = claim->demand.shares[node];
        const uint32_t room = node_room(queue, claim, node);
        if (share > room || (share == 0 && room > 0))
            return false;
        planned += share;
    }
    return planned == claim->granted_dop;
}

/* The claim's own servers per core decide, since its slowest node sets its time. Others' break
 * ties, which sends a statement with fewer servers than nodes to the idlest of them. */
static bool is_better_node(const StatementQueue *queue, const Claim *claim, size_t left,
                           size_t right)
{
    const uint64_t left_cpus = queue->nodes[left].cpus;
    const uint64_t right_cpus = queue->nodes[right].cpus;
    if (claim->shares[left] * right_cpus != claim->shares[right] * left_cpus)
        return claim->shares[left] * right_cpus < claim->shares[right] * left_cpus;
    return queue->nodes[left].busy * right_cpus < queue->nodes[right].busy * left_cpus;
}

static void place_one_server(const StatementQueue *queue, Claim *claim)
{
    size_t best = SIZE_MAX;
    for (size_t node = 0; node < queue->node_count; node++)
        if (claim->shares[node] < node_room(queue, claim, node) &&
            (best == SIZE_MAX || is_better_node(queue, claim, node, best)))
            best = node;
    assert(best != SIZE_MAX);
    claim->shares[best]++;
}

static void start(StatementQueue *queue, Claim *claim)
{
    claim->state = CLAIM_RUNNING;
    claim->granted_dop = possible_dop(queue, claim);
    const bool follows_plan = can_follow_plan(queue, claim);
    for (size_t node = 0; node < queue->node_count; node++)
        claim->shares[node] = follows_plan ? claim->demand.shares[node] : 0;
    for (uint32_t server = 0; !follows_plan && server < claim->granted_dop; server++)
        place_one_server(queue, claim);
    for (size_t node = 0; node < queue->node_count; node++)
        queue->nodes[node].busy += claim->shares[node] * claim->demand.set_count;
}

static void join_line(StatementQueue *queue, Claim *claim, bool goes_first)
{
    claim->state = CLAIM_WAITING;
    claim->previous = goes_first ? NULL : queue->tail;
    claim->next = goes_first ? queue->head : NULL;
    *(claim->previous != NULL ? &claim->previous->next : &queue->head) = claim;
    *(claim->next != NULL ? &claim->next->previous : &queue->tail) = claim;
    queue->waiting_count++;
}

static void leave_line(StatementQueue *queue, Claim *claim)
{
    *(claim->previous != NULL ? &claim->previous->next : &queue->head) = claim->next;
    *(claim->next != NULL ? &claim->next->previous : &queue->tail) = claim->previous;
    queue->waiting_count--;
}

void queue_submit(StatementQueue *queue, Claim *claim, Demand demand)
{
    const bool had_its_turn = claim->state == CLAIM_RUNNING;
    queue_remove(queue, claim);
    claim->demand = demand;
    if (demand.is_queued)
        join_line(queue, claim, had_its_turn);
    else
        start(queue, claim);
}

static bool may_start(const StatementQueue *queue, const Claim *claim)
{
    const QueueLoad load = queue_load(queue, claim->may_use);
    const uint64_t need = (uint64_t)claim->demand.dop * claim->demand.set_count;
    return load.busy == 0 ||
           (load.busy + need <= load.target && possible_dop(queue, claim) == claim->demand.dop);
}

Claim *queue_start_head(StatementQueue *queue)
{
    Claim *head = queue->head;
    if (head == NULL || !may_start(queue, head))
        return NULL;
    leave_line(queue, head);
    start(queue, head);
    return head;
}

void queue_force(StatementQueue *queue, Claim *claim)
{
    leave_line(queue, claim);
    claim->demand.is_queued = false;
    start(queue, claim);
}

void queue_shrink(StatementQueue *queue, Claim *claim, uint32_t set_count)
{
    for (size_t node = 0; node < queue->node_count; node++)
        queue->nodes[node].busy -= claim->shares[node] * (claim->demand.set_count - set_count);
    claim->demand.set_count = set_count;
}

void queue_remove(StatementQueue *queue, Claim *claim)
{
    if (claim->state == CLAIM_WAITING)
        leave_line(queue, claim);
    else if (claim->state == CLAIM_RUNNING)
        queue_shrink(queue, claim, 0);
    claim->state = CLAIM_IDLE;
    claim->granted_dop = 0;
}
