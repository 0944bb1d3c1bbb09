/* far_times.h: Spark's Parquet files may hold timestamps past the end of the calendar. Those can be
 * compared, grouped and printed, but of the functions and casts only `epoch` and a cast to text
 * take them. So no other needs to allow for them. */
#pragma once
#include "common/expressions/call.h"

/* Fails if a row gives the call such a time. Otherwise it leaves arguments that are within the
 * calendar, at NULLs too. */
MUST_CHECK Status refuse_far_times(const Call *call, Vector *arguments, Error *err);
