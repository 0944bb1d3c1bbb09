/* declared_degree.h: a table's PARALLEL clause. */
#pragma once
#include "common/error.h"

/* `clause` is a number, "parallel" or "default" for the default DOP, or "noparallel". */
MUST_CHECK Status declared_degree_read(const char *clause, uint32_t *degree, Error *err);
