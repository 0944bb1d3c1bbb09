/* plan_codec.h: a plan as a message. What only the coordinator needs is left out. */
#pragma once
#include "common/error.h"
#include "proto/plan.h"
#include "proto/transport/message.h"

/* The nodes must have their ids. */
MUST_CHECK Status plan_encode(const Plan *plan, MessageHeader header, Message **out, Error *err);
/* *out lives in the arena, and does not refer to the message. */
MUST_CHECK Status plan_decode(Arena *arena, const Message *message, Plan **out, Error *err);

/* For a worker in the same process, which reads the plan in place until it reports. That spares
 * copying a table's extents and deleted rows for every statement. */
RETURNS_NONNULL Message *plan_lend(const Plan *plan, MessageHeader header);

/* NULL unless the message lends a plan to `rank`. */
static inline const Plan *plan_borrow(const Message *message, uint32_t rank)
{
    const bool is_lent = message->header.source == rank && message->length == 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a header has no room for a pointer as such. */
    return is_lent ? (const Plan *)(uintptr_t)message->header.amount : NULL;
}
