/* plan_codec.h: a plan as a message. What only the coordinator needs is left out. */
#pragma once
#include "common/error.h"
#include "proto/plan.h"
#include "proto/transport/message.h"

/* The nodes must have their ids. */
MUST_CHECK Status plan_encode(const Plan *plan, MessageHeader header, Message **out, Error *err);
/* *out lives in the arena, and does not refer to the message. */
MUST_CHECK Status plan_decode(Arena *arena, const Message *message, Plan **out, Error *err);
