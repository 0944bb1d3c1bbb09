/* uniqueness.h: keeps the keys of unique indexes unique. */
#pragma once
#include "coordinator/session/command.h"

/* Whether a unique index of the table may have equal keys, as far as its statistics tell. */
bool uniqueness_needs_check(const Table *table);
/* 23505 if one of the added rows has the key of another row. */
MUST_CHECK Status uniqueness_check(Session *session, Arena *arena, const Table *table,
                                   const RowSet *added, Error *err);
