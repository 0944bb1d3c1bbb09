/* index_search.h: finds the ids of the rows that a scan's IndexAccess asks for. */
#pragma once
#include "worker/execution.h"

/* For one server of the scan. *out lives in its arena, and is NULL if a join has so many keys that
 * reading the whole table costs less. */
MUST_CHECK Status index_search(Operator *scan, Server *server, const RowSet **out, Error *err);
