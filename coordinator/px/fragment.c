#include "coordinator/px/fragment.h"

enum {
    BLOCK_BITS = 10,
    MIN_BLOCKS_PER_WORKER = 32 /* fewer would share the rows unevenly */
};

bool fragment_is_together(const Plan *plan, const Fragment *fragment)
{
    return fragment->site != SITE_ALL_WORKERS || plan->workers.count == 1;
}

static PlanNode *pass_through(Plan *plan, PlanKind kind, PlanNode *input)
{
    PlanNode *node = plan_node_new(plan, kind, input, NULL);
    node->outputs = input->outputs;
    node->estimated_rows = input->estimated_rows;
    return node;
}

static Site receiving_site(Distribution distribution)
{
    if (distribution == DISTRIBUTE_QC_RANDOM || distribution == DISTRIBUTE_QC_ORDER)
        return SITE_COORDINATOR;
    return distribution == DISTRIBUTE_SINGLE_WORKER ? SITE_ONE_WORKER : SITE_ALL_WORKERS;
}

static Fragment add_queue(Plan *plan, Fragment fragment, SendNode description)
{
    assert(fragment.site != SITE_COORDINATOR);
    PlanNode *send = pass_through(plan, PLAN_SEND, fragment.node);
    send->send = description;
    send->send.placement.is_single_worker = fragment.site != SITE_ALL_WORKERS;
    send->send.placement.is_single_server = fragment.site == SITE_ONE_SERVER;
    return (Fragment){.node = pass_through(plan, PLAN_RECEIVE, send),
                      .site = receiving_site(description.distribution),
                      .is_ordered = description.distribution == DISTRIBUTE_QC_ORDER,
                      .is_shuffled = true};
}

Fragment fragment_send(Plan *plan, Fragment fragment, Distribution distribution)
{
    return add_queue(plan, fragment, (SendNode){.distribution = distribution});
}

Fragment fragment_send_hash(Plan *plan, Fragment fragment, ExprList keys, uint32_t block_bits)
{
    Fragment hashed = add_queue(
        plan, fragment,
        (SendNode){.distribution = DISTRIBUTE_HASH, .hash_keys = keys, .block_bits = block_bits});
    hashed.hashing.block_bits = block_bits;
    FOR_EACH (key, &keys) {
        ColumnList equals = {0};
        if ((*key)->kind == EXPR_COLUMN)
            LIST_APPEND(plan->arena, &equals, (*key)->column);
        LIST_APPEND(plan->arena, &hashed.hashing.keys, equals);
    }
    return hashed;
}

Fragment fragment_send_range(Plan *plan, Fragment fragment, SortKeyList keys, bool splits_ties)
{
    return add_queue(plan, fragment,
                     (SendNode){.distribution = DISTRIBUTE_RANGE,
                                .range_keys = keys,
                                .splits_ties = splits_ties});
}

Fragment fragment_send_to_coordinator(Plan *plan, Fragment fragment)
{
    if (fragment.site == SITE_COORDINATOR)
        return fragment;
    return fragment_send(plan, fragment,
                         fragment.is_ordered ? DISTRIBUTE_QC_ORDER : DISTRIBUTE_QC_RANDOM);
}

uint32_t hashing_block_bits(const Plan *plan, const ExprList *keys)
{
    if (keys->count != 1 || keys->items[0]->kind != EXPR_COLUMN)
        return 0;
    const PlanColumn *column = &plan->columns.items[keys->items[0]->column];
    if (!column->has_range || type_class(column->type) != CLASS_EXACT)
        return 0;
    /* A few values in a wide range may well share a block. */
    double values = (double)column->max - (double)column->min;
    if (column->distinct_count > 0)
        values = MIN(values, column->distinct_count);
    const size_t enough = (plan->workers.count * MIN_BLOCKS_PER_WORKER) << BLOCK_BITS;
    return values >= (double)enough ? BLOCK_BITS : 0;
}

void hashing_rely_on(const Hashing *hashing)
{
    FOR_EACH (send, &hashing->adaptive_sends)
        (*send)->send.adaptation = (Adaptation){0};
}

bool hashing_key_is(const Hashing *hashing, size_t key, const Expr *expr)
{
    return expr->kind == EXPR_COLUMN &&
           column_position(&hashing->keys.items[key], expr->column) != SIZE_MAX;
}

void hashing_note_equal(Arena *arena, Hashing *hashing, const Expr *expr, ColumnId column)
{
    for (size_t key = 0; key < hashing->keys.count; key++)
        if (hashing_key_is(hashing, key, expr))
            LIST_APPEND(arena, &hashing->keys.items[key], column);
}

Hashing hashing_copy(Arena *arena, const Hashing *hashing)
{
    Hashing copy = {.block_bits = hashing->block_bits, .adaptive_sends = hashing->adaptive_sends};
    FOR_EACH (key, &hashing->keys) {
        ColumnList equals = {0};
        LIST_EXTEND(arena, &equals, key);
        LIST_APPEND(arena, &copy.keys, equals);
    }
    return copy;
}

Fragment fragment_stack(PlanNode *node, Fragment input)
{
    node->inputs.items[0] = input.node;
    input.node = node;
    return input;
}

Fragment fragment_gather(Plan *plan, Fragment input, Goal goal)
{
    if (goal == GOAL_RESULT)
        return fragment_send_to_coordinator(plan, input);
    return fragment_send(plan, input, DISTRIBUTE_SINGLE_WORKER);
}

void fragment_note_assignments(Plan *plan, Fragment *fragment, const AssignmentList *assignments)
{
    FOR_EACH (assignment, assignments) {
        hashing_note_equal(plan->arena, &fragment->hashing, assignment->expr, assignment->column);
        hashing_note_equal(plan->arena, &fragment->by_partition.keys, assignment->expr,
                           assignment->column);
    }
}

bool hashing_is_within(const Hashing *hashing, const AssignmentList *keys)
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

bool hashing_rely_on_groups(const Hashing *hashing, const AssignmentList *keys)
{
    const bool is_hashed = hashing_is_within(hashing, keys);
    if (is_hashed)
        hashing_rely_on(hashing);
    return is_hashed;
}
