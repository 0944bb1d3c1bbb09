/* navigation.h: the functions that give another row's value. They find its place, or NO_PLACE,
 * counting only the places that `presence` has. */
#pragma once
#include "worker/window/presence.h"

/* lag and lead. */
void find_offset_places(const WindowCall *call, const Presence *presence, const Chunk *chunk,
                        uint32_t *out);
/* first_value, last_value and nth_value. */
MUST_CHECK Status find_nth_places(const WindowCall *call, const Presence *presence,
                                  const Chunk *chunk, const Frames *frames, uint32_t *out,
                                  Error *err);
