#include "proto/window_call.h"

const char *window_kind_name(WindowKind kind)
{
    static const char *const names[] = {
        "row_number", "rank",      "dense_rank", "percent_rank", "cume_dist", "ntile", "lag",
        "lead",       "nth_value", "last_value", "count",        "sum",       "min",   "max"};
    return kind < COUNT_OF(names) ? names[kind] : "aggregate";
}

bool window_call_needs_peers(const WindowCall *call)
{
    if (call->kind < WINDOW_NTH_VALUE)
        return call->kind >= WINDOW_RANK && call->kind <= WINDOW_CUME_DIST;
    const FrameShape *frame = &call->frame;
    const bool is_bounded = !edge_is_unbounded(frame->edges[FRAME_START]) ||
                            !edge_is_unbounded(frame->edges[FRAME_END]);
    return frame->exclusion >= EXCLUDE_GROUP || (frame->unit != FRAME_ROWS && is_bounded);
}

static uint64_t operand_reach(const WindowOperand *operand)
{
    if (operand->is_column)
        return WINDOW_ANY_REACH;
    return operand->constant < 0 ? -(uint64_t)operand->constant : (uint64_t)operand->constant;
}

static uint64_t frame_reach(const WindowCall *call)
{
    const FrameShape *frame = &call->frame;
    const bool has_offset =
        edge_has_offset(frame->edges[FRAME_START]) || edge_has_offset(frame->edges[FRAME_END]);
    if (edge_is_unbounded(frame->edges[FRAME_START]) ||
        edge_is_unbounded(frame->edges[FRAME_END])) {
        const bool has_totals = window_kind_has_totals(call->kind) && !call->is_distinct;
        return has_totals && !has_offset ? 0 : WINDOW_ANY_REACH;
    }
    if (has_offset && frame->unit != FRAME_ROWS)
        return WINDOW_ANY_REACH;
    const uint64_t start = operand_reach(&call->operands[OPERAND_START]);
    const uint64_t end = operand_reach(&call->operands[OPERAND_END]);
    return MAX(start, end);
}

static uint64_t call_reach(const WindowCall *call)
{
    if (call->kind == WINDOW_LAG || call->kind == WINDOW_LEAD)
        return call->ignores_nulls ? WINDOW_ANY_REACH
                                   : operand_reach(&call->operands[OPERAND_NUMBER]);
    return call->kind < WINDOW_NTH_VALUE ? 0 : frame_reach(call);
}

uint64_t window_calls_reach(const WindowCallList *calls)
{
    uint64_t farthest = 0;
    FOR_EACH (call, calls) {
        const uint64_t reach = call_reach(call);
        farthest = MAX(farthest, reach);
    }
    return farthest;
}

bool window_calls_need_peers(const WindowCallList *calls)
{
    FOR_EACH (call, calls)
        if (window_call_needs_peers(call))
            return true;
    return false;
}
