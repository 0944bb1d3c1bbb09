#include "coordinator/px/adaptation.h"

#include "coordinator/px/plan_nodes.h"

bool join_may_copy_input(const JoinNode *join, size_t side)
{
    return side == 0 ? join->kind == JOIN_INNER : join->kind != JOIN_FULL;
}

static bool is_named_by(const DirectiveList *directives, DirectiveKind kind, const PlanNode *input)
{
    FOR_EACH (directive, directives)
        if (directive->kind == kind && plan_leads_to_table(input, directive->table))
            return true;
    return false;
}

static bool may_match_nulls(const JoinNode *join)
{
    FOR_EACH (key, &join->keys)
        if (key->nulls_match)
            return true;
    return false;
}

static bool is_sent_by_all_workers(const PlanNode *send)
{
    return send != NULL && !send->send.placement.is_single_worker;
}

void adapt_join_sends(const Plan *plan, const JoinNode *join, const AdaptationRequest *request)
{
    const bool are_paired =
        is_sent_by_all_workers(request->sends[0]) && is_sent_by_all_workers(request->sends[1]);
    for (size_t side = 0; side < 2 && plan->workers.count > 1; side++) {
        PlanNode *send = request->sends[side];
        if (!is_sent_by_all_workers(send))
            continue;
        Adaptation *adaptation = &send->send.adaptation;
        const bool may_be_skewed = !is_named_by(request->directives, DIRECTIVE_NO_SKEW, send);
        adaptation->spreads_null_keys = may_be_skewed && !may_match_nulls(join);
        if (!are_paired)
            continue;
        adaptation->role = side == join->build_input ? PAIR_BUILD : PAIR_PROBE;
        adaptation->spreads_heavy_keys = may_be_skewed && join_may_copy_input(join, 1 - side);
        adaptation->is_hinted =
            request->is_hinted && is_named_by(request->directives, DIRECTIVE_SKEW, send);
        if (join_may_copy_input(join, join->build_input))
            adaptation->broadcast_rows = request->broadcast_rows;
    }
}
