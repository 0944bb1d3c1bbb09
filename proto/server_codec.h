/* server_codec.h: what was measured of servers, on the wire. For the encoders alone. */
#pragma once
#include "common/error.h"
#include "proto/control.pb-c.h"
#include "proto/statistics.h"

RETURNS_NONNULL Wire__WaitCounter *wait_counter_encode(Arena *arena, WaitEvent event,
                                                       WaitCounter counter);
WaitCounter wait_counter_decode(const Wire__WaitCounter *wire);

/* The result points into the list. */
Wire__ServerStatistics **servers_encode(Arena *arena, const ServerStatisticsList *servers);
/* Appends servers that point into the wire's messages. */
MUST_CHECK Status servers_decode(Arena *arena, Wire__ServerStatistics *const *wire, size_t count,
                                 uint32_t rank, ServerStatisticsList *out, Error *err);
