/* day_table.h: runs a function of a day once per day. A column's days mostly span far fewer than
 * its rows, and the calendar's arithmetic costs several times a look-up. */
#pragma once
#include "common/expressions/call.h"

/* False if the day has no result. */
typedef bool DayFunction(int64_t setting, int32_t day, int32_t *out);

/* The function of each row's day in that argument, in the scratch arena. NULL if a table would not
 * pay, if some day within the bounds has no result, or if the argument is neither a DATE nor a
 * TIMESTAMP. It uses the call's state, so a call has one function and one setting. */
int64_t *day_table_look_up(Call *call, size_t argument, DayFunction *function, int64_t setting);
