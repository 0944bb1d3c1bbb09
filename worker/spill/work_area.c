#include "worker/spill/work_area.h"

#include "common/memory.h"

enum {
    /* Of memory_limit. The rest is for batches in flight, and for what a step needs to spill. */
    PLANNED_PERCENT = 80,
    /* Of what others leave. A step that keeps its rows must leave room for the steps above it. */
    TAKEN_PERCENT = 75,
    /* Of memory_limit, divided among the holders: what they get however full the worker is. */
    ASSURED_PERCENT = 10
};

struct WorkArea {
    Operator *op;
    _Atomic int64_t held_bytes, promised_bytes; /* the first includes the second */
};

static atomic_int holder_count;
static atomic_size_t all_promised_bytes;

WorkArea *work_area_create(Operator *op)
{
    WorkArea *area = ARENA_NEW(op->arena, WorkArea);
    area->op = op;
    return area;
}

void work_area_destroy(WorkArea *area)
{
    if (area != NULL)
        work_area_add(area, -atomic_load(&area->held_bytes));
}

void work_area_add(WorkArea *area, int64_t bytes)
{
    if (bytes == 0)
        return;
    const int64_t before = atomic_fetch_add(&area->held_bytes, bytes);
    const int64_t after = before + bytes;
    if ((before > 0) != (after > 0))
        atomic_fetch_add(&holder_count, after > 0 ? 1 : -1);
    operator_note_memory(area->op, (uint64_t)MAX(after - atomic_load(&area->promised_bytes), 0));
}

void work_area_update(WorkArea *area, size_t *recorded_bytes, size_t bytes)
{
    work_area_add(area, (int64_t)bytes - (int64_t)*recorded_bytes);
    *recorded_bytes = bytes;
}

static void add_promise(WorkArea *area, int64_t bytes)
{
    atomic_fetch_add(&area->promised_bytes, bytes);
    atomic_fetch_add(&all_promised_bytes, (size_t)bytes);
}

void work_area_claim(WorkArea *area, WorkClaim *recorded, WorkClaim claim)
{
    const int64_t promised = (int64_t)claim.promised - (int64_t)recorded->promised;
    if (promised > 0)
        add_promise(area, promised);
    work_area_add(area, (int64_t)claim.allocated - (int64_t)recorded->allocated + promised);
    if (promised < 0)
        add_promise(area, promised);
    *recorded = claim;
}

static size_t held_by(const WorkArea *area)
{
    return (size_t)MAX(atomic_load_explicit(&area->held_bytes, memory_order_relaxed), 0);
}

size_t work_area_share(const WorkArea *area)
{
    const size_t percent_bytes = memory_limit() / 100;
    const size_t demand = memory_in_demand() + atomic_load(&all_promised_bytes);
    const size_t of_others = demand - MIN(held_by(area), demand);
    const size_t planned = percent_bytes * PLANNED_PERCENT;
    const size_t left = planned - MIN(of_others, planned);
    const size_t assured =
        percent_bytes * ASSURED_PERCENT / (size_t)MAX(atomic_load(&holder_count), 1);
    const size_t share = MAX(left / 100 * TAKEN_PERCENT, assured);
    const size_t cap = area->op->plan->options.work_area_limit_bytes;
    return cap != 0 ? MIN(share, cap) : share;
}

bool work_area_is_over(const WorkArea *area, size_t bytes)
{
    return held_by(area) + bytes > work_area_share(area);
}
