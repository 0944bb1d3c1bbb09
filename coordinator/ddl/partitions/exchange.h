/* exchange.h: EXCHANGE PARTITION. Extents change tables, and no file is rewritten. */
#pragma once
#include "coordinator/bind/binding.h"
#include "coordinator/session/command.h"

/* Checks the other table's columns. Unless WITHOUT VALIDATION, the plan checks its rows' keys. */
MUST_CHECK Status bind_exchange(Binder *binder, const Table *table, const AstAlteration *tree,
                                uint32_t tag);
/* Runs that plan, and stages the exchange. */
MUST_CHECK Status exchange_rows(Command *command, const char *other_name, uint32_t tag, Error *err);
