/* work_area.h: the memory that one blocking step holds on this worker, and when it must spill.
 *
 * All the worker's statements share one budget, and the extent cache gives way to them. A step may
 * hold most of what everything else leaves, so steps that grow together end with equal shares, the
 * large ones spill and the small ones go on. work_area_limit caps each. Thread-safe. */
#pragma once
#include "worker/operator.h"

typedef struct WorkArea WorkArea;

/* In `prepare`. It counts among those that share the budget only while it holds something. */
RETURNS_NONNULL WorkArea *work_area_create(Operator *op);
/* Gives back whatever it still holds. NULL is allowed. */
void work_area_destroy(WorkArea *area);

/* Records bytes that the step has allocated, or freed if negative. */
void work_area_add(WorkArea *area, int64_t bytes);
/* As work_area_add, for a part of the step that has gone from *recorded_bytes to `bytes`. */
void work_area_update(WorkArea *area, size_t *recorded_bytes, size_t bytes);

/* One server's part of a step. What it has promised is not allocated yet, but will be needed to
 * finish, so other steps must leave room for it. */
typedef struct WorkClaim {
    size_t allocated, promised;
} WorkClaim;
/* Replaces *recorded, which must go back to zero before the area is destroyed. */
void work_area_claim(WorkArea *area, WorkClaim *recorded, WorkClaim claim);

/* Whether the step should spill rather than allocate `bytes` more. Cheap enough for each batch. */
bool work_area_is_over(const WorkArea *area, size_t bytes);
/* What the step can count on while it reads back what it spilled, over all its servers and
 * with what it holds. It may be less than one batch. */
size_t work_area_share(const WorkArea *area);
