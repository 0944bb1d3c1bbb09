/* dictionaries.h: turns a column's values into codes, unless too many of them are distinct, in
 * which case the column is left as it was. All that is made lives in the arena. */
#pragma once
#include "storage/parquet/write/column_values.h"

/* `min` and `max` are those of values->numbers. */
void dictionary_of_numbers(Arena *arena, int64_t min, int64_t max, size_t most_entries,
                           ColumnValues *values);
void dictionary_of_wides(Arena *arena, size_t most_entries, ColumnValues *values);

/* Gives a code to every row, NULL or not, by way of the vectors' own dictionaries where they have
 * them. Some entries may be unused. */
bool code_texts(Arena *arena, const BatchList *batches, size_t column, ColumnValues *values);
void drop_unused_texts(Arena *arena, ColumnValues *values);
