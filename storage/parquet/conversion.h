/* conversion.h: stored values as values of their column's type. */
#pragma once
#include "common/vectors/vector.h"
#include "storage/parquet/footer.h"
#include "storage/parquet/plain_values.h"

/* Of at least one value. *out lies in the arena or in `values`: exact values as narrow as their
 * true bounds allow, and texts packed. False if the type cannot hold one of them. */
MUST_CHECK bool parquet_convert(Arena *arena, const ParquetColumn *column,
                                const PlainValues *values, Vector *out);

/* For an exact vector that is worth the search, as a dictionary is: takes out the greatest power of
 * ten, within the scale, that divides all its values. */
Vector parquet_drop_zeros(Arena *arena, const Vector *vector, size_t count, unsigned scale);

/* Whether a packed vector's texts are all UTF-8. */
bool packed_texts_are_valid(const Vector *packed, size_t count);

/* What the footer's statistics prove. Texts are in the arena or the footer. */
ValueBounds parquet_chunk_bounds(Arena *arena, const ParquetColumn *column,
                                 const ParquetChunk *chunk, uint64_t row_count);
