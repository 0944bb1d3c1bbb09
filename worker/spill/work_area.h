/* work_area.h: the memory that one blocking step holds on this worker, and when it must spill.
 *
 * All the worker's statements share one budget. While it has room every step grows as it likes, and
 * the extent cache gives way. Once it is tight, a step may hold no more than its fair share, so
 * the large ones spill and the small ones go on. Thread-safe. */
#pragma once
#include "worker/operator.h"

typedef struct WorkArea WorkArea;

/* In `prepare`. It counts among those that share the budget only while it holds something. */
RETURNS_NONNULL WorkArea *work_area_create(Operator *op);
/* Gives back whatever it still holds. */
void work_area_destroy(WorkArea *area);

/* Records bytes that the step has allocated, or freed if negative. */
void work_area_add(WorkArea *area, int64_t bytes);
/* Whether the step should spill rather than allocate `bytes` more. Cheap enough for each batch. */
bool work_area_is_over(const WorkArea *area, size_t bytes);
/* What the step can count on while it reads back what it spilled, over all its servers. */
size_t work_area_share(const WorkArea *area);
