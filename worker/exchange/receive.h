/* receive.h: the short cut from a send to its receive. */
#pragma once
#include "worker/operator.h"

/* Whether the server is a consumer of the queue too, and is ready for its rows. */
bool receive_is_open_to(const Operator *receive, const Server *server);
/* If so, this emits rows as if they had come through the inbox, without copying them. */
MUST_CHECK Status receive_directly(Operator *receive, Server *server, const Batch *batch,
                                   size_t bytes, Error *err);
