/* json_format.h: a result as a JSON array, with one object on each line. */
#pragma once
#include "common/buffer.h"
#include "coordinator/result.h"

/* `earlier_rows` is how many rows of the result came before. */
void json_format_batch(Buffer *out, const ResultColumns *columns, const Batch *batch,
                       uint64_t earlier_rows);
void json_format_end(Buffer *out, uint64_t earlier_rows);
