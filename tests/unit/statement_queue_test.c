#include "coordinator/admission/statement_queue.h"

#include "common/hash.h"
#include "tests/unit/unit.h"

enum { NODES = 3, CLAIMS = 24, SEEDS = 200, STEPS = 400 };

typedef struct Subject {
    Claim claim;
    bool may_use[NODES];
    uint32_t planned[NODES], shares[NODES];
} Subject;

typedef struct Rig {
    QueueNode nodes[NODES];
    StatementQueue queue;
    Subject subjects[CLAIMS];
} Rig;

static void set_up(Rig *rig, size_t active_count, uint32_t target, uint32_t max)
{
    *rig = (Rig){.queue = {.nodes = rig->nodes, .node_count = NODES}};
    for (size_t node = 0; node < NODES; node++)
        rig->nodes[node] =
            (QueueNode){.cpus = 2, .target = target, .max = max, .is_active = node < active_count};
    for (Subject *subject = rig->subjects; subject < rig->subjects + CLAIMS; subject++) {
        subject->claim = (Claim){.may_use = subject->may_use, .shares = subject->shares};
        memset(subject->may_use, true, sizeof subject->may_use);
    }
}

static void start_all(Rig *rig)
{
    while (queue_start_head(&rig->queue) != NULL)
        continue;
}

static Claim *submit(Rig *rig, size_t index, uint32_t dop, uint32_t set_count, bool is_queued)
{
    Subject *subject = &rig->subjects[index];
    queue_submit(&rig->queue, &subject->claim,
                 (Demand){dop, set_count, is_queued, subject->planned});
    start_all(rig);
    return &subject->claim;
}

UNIT_TEST(statement_queue, a_small_claim_waits_behind_a_large_one)
{
    Rig rig;
    set_up(&rig, 1, 64, 128);
    Claim *first = submit(&rig, 0, 30, 2, true);
    const Claim *large = submit(&rig, 1, 8, 2, true);
    const Claim *small = submit(&rig, 2, 2, 1, true);
    CU_ASSERT(large->state == CLAIM_WAITING && small->state == CLAIM_WAITING);
    queue_remove(&rig.queue, first);
    start_all(&rig);
    CU_ASSERT(large->granted_dop == 8 && small->granted_dop == 2 && rig.nodes[0].busy == 18);
}

UNIT_TEST(statement_queue, a_claim_that_skips_the_queue_is_downgraded)
{
    Rig rig;
    set_up(&rig, 1, 4, 13);
    CU_ASSERT_EQUAL(submit(&rig, 0, 8, 2, false)->granted_dop, 6);
    CU_ASSERT_EQUAL(submit(&rig, 1, 2, 1, false)->granted_dop, 0);
}

UNIT_TEST(statement_queue, narrow_claims_go_to_the_idlest_nodes)
{
    Rig rig;
    set_up(&rig, NODES, 16, 16);
    for (size_t index = 0; index < 3; index++) {
        rig.subjects[index].planned[0] = rig.subjects[index].planned[1] = 1;
        submit(&rig, index, 2, 1, true);
    }
    for (size_t node = 0; node < NODES; node++)
        CU_ASSERT_EQUAL(rig.nodes[node].busy, 2);
}

UNIT_TEST(statement_queue, a_claim_that_grows_keeps_its_turn)
{
    Rig rig;
    set_up(&rig, 1, 8, 16);
    submit(&rig, 0, 2, 1, true);
    submit(&rig, 1, 4, 1, true);
    submit(&rig, 2, 4, 1, true);
    CU_ASSERT_PTR_EQUAL(submit(&rig, 1, 4, 2, true), rig.queue.head);
    CU_ASSERT(rig.queue.waiting_count == 2 && rig.nodes[0].busy == 2);
}

/* The model keeps only each claim's time of arrival, and derives the rest from what runs. */
typedef struct Model {
    Rig rig;
    uint64_t random, clock;
    uint64_t arrivals[CLAIMS]; /* 0 unless it waits */
    bool is_running[CLAIMS];
    size_t starts_after_waiting;
} Model;

static uint32_t draw(Model *model, uint32_t bound)
{
    return (uint32_t)(hash_integer(++model->random) >> 32) % bound;
}

static uint32_t model_busy(const Model *model, size_t node)
{
    uint32_t busy = 0;
    for (size_t index = 0; index < CLAIMS; index++) {
        const Subject *subject = &model->rig.subjects[index];
        busy += model->is_running[index] * subject->shares[node] * subject->claim.demand.set_count;
    }
    return busy;
}

typedef struct Outlook {
    bool may_leave_queue;
    uint32_t dop;
} Outlook;

static Outlook model_outlook(const Model *model, size_t index)
{
    const Subject *subject = &model->rig.subjects[index];
    const Demand demand = subject->claim.demand;
    uint32_t target = 0, busy = 0, room = 0;
    for (size_t node = 0; node < NODES; node++) {
        const QueueNode *limits = &model->rig.nodes[node];
        if (!subject->may_use[node] || !limits->is_active)
            continue;
        target += limits->target;
        busy += model_busy(model, node);
        room += (limits->max - MIN(limits->max, model_busy(model, node))) / demand.set_count;
    }
    const bool is_whole = room >= demand.dop;
    const uint32_t reduced = room >= 2 ? room : 0;
    return (Outlook){busy == 0 || (is_whole && busy + demand.dop * demand.set_count <= target),
                     is_whole ? demand.dop : reduced};
}

static void check_start(Model *model, size_t index)
{
    const Subject *subject = &model->rig.subjects[index];
    CU_ASSERT_EQUAL(subject->claim.state, CLAIM_RUNNING);
    CU_ASSERT_EQUAL(subject->claim.granted_dop, model_outlook(model, index).dop);
    model->arrivals[index] = 0;
    model->is_running[index] = true;
    uint32_t placed = 0;
    for (size_t node = 0; node < NODES; node++) {
        const QueueNode *limits = &model->rig.nodes[node];
        placed += subject->shares[node];
        CU_ASSERT(subject->shares[node] == 0 || (subject->may_use[node] && limits->is_active &&
                                                 model_busy(model, node) <= limits->max));
    }
    CU_ASSERT_EQUAL(placed, subject->claim.granted_dop);
}

/* CLAIMS if nobody may start. */
static size_t model_next(const Model *model)
{
    size_t head = CLAIMS;
    for (size_t index = 0; index < CLAIMS; index++)
        if (model->arrivals[index] != 0 &&
            (head == CLAIMS || model->arrivals[index] < model->arrivals[head]))
            head = index;
    return head < CLAIMS && model_outlook(model, head).may_leave_queue ? head : CLAIMS;
}

static void check_settling(Model *model)
{
    for (size_t next = model_next(model); next < CLAIMS; next = model_next(model)) {
        CU_ASSERT_FATAL(queue_start_head(&model->rig.queue) == &model->rig.subjects[next].claim);
        model->starts_after_waiting += model->arrivals[next] < model->clock;
        check_start(model, next);
    }
    CU_ASSERT_PTR_NULL_FATAL(queue_start_head(&model->rig.queue));
    size_t waiting_count = 0;
    for (size_t index = 0; index < CLAIMS; index++)
        waiting_count += model->arrivals[index] != 0;
    CU_ASSERT_EQUAL(model->rig.queue.waiting_count, waiting_count);
    for (size_t node = 0; node < NODES; node++)
        CU_ASSERT_EQUAL(model->rig.nodes[node].busy, model_busy(model, node));
}

static void arrive(Model *model, size_t index)
{
    Subject *subject = &model->rig.subjects[index];
    Demand demand = {.dop = 1, .set_count = 1 + draw(model, 2), .shares = subject->planned};
    demand.is_queued = draw(model, 5) > 0;
    for (size_t node = 0; node < NODES; node++) {
        subject->may_use[node] = draw(model, 4) > 0;
        const uint32_t extra = draw(model, 4);
        subject->planned[node] = extra + (node == 0);
        demand.dop += extra;
    }
    queue_submit(&model->rig.queue, &subject->claim, demand);
    if (demand.is_queued)
        model->arrivals[index] = model->clock;
    else
        check_start(model, index);
}

static void take_step(Model *model)
{
    const size_t index = draw(model, CLAIMS);
    Claim *claim = &model->rig.subjects[index].claim;
    model->clock++;
    if (draw(model, 10) == 0) {
        QueueNode *node = &model->rig.nodes[draw(model, NODES)];
        node->max = draw(model, 24);
        node->target = draw(model, node->max + 1);
        node->is_active = draw(model, 4) > 0;
    } else if (claim->state == CLAIM_IDLE) {
        arrive(model, index);
    } else if (claim->state == CLAIM_WAITING && draw(model, 4) == 0) {
        queue_force(&model->rig.queue, claim);
        check_start(model, index);
    } else {
        queue_remove(&model->rig.queue, claim);
        model->arrivals[index] = 0;
        model->is_running[index] = false;
    }
}

UNIT_TEST(statement_queue, agrees_with_a_model)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Model model = {.random = seed << 32};
        set_up(&model.rig, NODES, 8, 16);
        for (size_t step = 0; step < STEPS; step++) {
            take_step(&model);
            check_settling(&model);
        }
        CU_ASSERT(model.starts_after_waiting > 0);
    }
}
