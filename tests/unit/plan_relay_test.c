#include "proto/control.h"
#include "proto/plan_relay.h"
#include "tests/unit/unit.h"

static void accept_order(PlanRelay *relay, MessageKind kind, uint64_t id, size_t length)
{
    plan_relay_accept(relay, NULL,
                      message_create(control_header(kind, COORDINATOR_RANK, id), length));
}

static bool gives_next(PlanRelay *relay, MessageKind kind, uint64_t id)
{
    Message *order = plan_relay_next(relay);
    const bool is_right =
        order != NULL && order->header.kind == kind && order->header.statement_id == id;
    message_release(order);
    return is_right;
}

UNIT_TEST(plan_relay, orders_wait_behind_a_missing_plan_until_it_is_cancelled)
{
    PlanRelay relay = {0};
    accept_order(&relay, MESSAGE_START, 1, 0);
    accept_order(&relay, MESSAGE_FORGET_FILES, 0, 0);
    accept_order(&relay, MESSAGE_START, 2, 16);
    plan_relay_cancel(&relay, 2);
    CU_ASSERT_PTR_NULL(plan_relay_next(&relay));
    plan_relay_cancel(&relay, 1);
    CU_ASSERT(gives_next(&relay, MESSAGE_START, 1));
    CU_ASSERT(gives_next(&relay, MESSAGE_FORGET_FILES, 0));
    CU_ASSERT(gives_next(&relay, MESSAGE_START, 2));
    accept_order(&relay, MESSAGE_PLAN, 1, 16);
    CU_ASSERT(plan_relay_next(&relay) == NULL && relay.plans.first == NULL);
    plan_relay_destroy(&relay);
}
