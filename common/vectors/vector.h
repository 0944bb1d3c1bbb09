/* vector.h: a column of a batch, left in whatever form it was found.
 *
 * A Vector is a view: it owns nothing, and is copied by assignment. Filtering and joining only
 * give it an array of row numbers, so values are fetched when, and if, somebody needs them.
 *
 * Invariants:
 * 1. Row i lies at position p = rows ? rows[i] : i, in both `values` and `nulls`.
 * 2. An exact value is (base + values[p]) * 10^shift, where values[p] is a signed integer of
 *    `width` bytes. It lies within [min, max].
 * 3. A coded text is dictionary->entries[code], the code being held as an exact value is.
 * 4. The position of a NULL holds some valid value, within the bounds, so kernels need not branch.
 * 5. `values`, `nulls` and `heap` may be read MEMORY_PADDING_BYTES past their ends. */
#pragma once
#include "common/list.h"
#include "common/types/type.h"

enum {
    BATCH_ROWS = 2048,       /* what sources aim for */
    BATCH_MAX_ROWS = 1 << 16 /* the most that an operator or an expression is ever given */
};

typedef enum {
    FORM_EXACT,  /* integers of 1, 2, 4, 8 or 16 bytes */
    FORM_REAL,   /* doubles; width 8 */
    FORM_VIEWS,  /* Text; width 16 */
    FORM_PACKED, /* uint32_t offsets; text p is heap[values[p]] up to heap[values[p + 1]] */
    FORM_CODED   /* dictionary codes of 1, 2 or 4 bytes */
} VectorForm;

/* Entries need not be distinct, sorted or all used. Two dictionaries with one id agree on the
 * entries that both have, so what was computed from the entries may be kept under the id. */
typedef struct Dictionary {
    uint64_t id;
    size_t count;
    const Text *entries;
} Dictionary;

/* Never 0, and never repeated in this process. */
uint64_t dictionary_new_id(void);

typedef struct Vector {
    const void *values;
    const uint8_t *nulls; /* 1 for NULL, else 0; absent if no row is NULL */
    const uint32_t *rows;
    union {
        const char *heap;             /* FORM_PACKED */
        const Dictionary *dictionary; /* FORM_CODED */
    };
    Int128 min, max;
    int64_t base;
    VectorForm form;
    uint8_t width, shift;
    bool is_stable; /* the bytes of its texts last as long as the statement */
} Vector;

typedef struct Batch {
    Vector *columns;
    size_t column_count, row_count;
    /* Where the rows stood in the source: batches of one granule share a number, and a later
     * granule has a larger one. Loads keep the input's order by it. */
    uint64_t sequence;
} Batch;

/* A constant is a vector whose every row is position 0. */
extern const uint32_t *const vector_zero_rows;

static inline bool vector_is_constant(const Vector *vector)
{
    return vector->rows == vector_zero_rows;
}

static inline TypeClass vector_class(const Vector *vector)
{
    if (vector->form == FORM_EXACT)
        return CLASS_EXACT;
    return vector->form == FORM_REAL ? CLASS_REAL : CLASS_TEXT;
}

static inline bool vector_fits_int64(const Vector *vector)
{
    return vector->min >= INT64_MIN && vector->max <= INT64_MAX;
}

/* The narrowest of 1, 2, 4, 8 and 16 bytes whose signed integers hold both. */
uint8_t width_for_range(Int128 min, Int128 max);

/* Making vectors. Text bytes are referred to, not copied. */
Vector vector_of_exact(const void *values, uint8_t width, Int128 min, Int128 max);
Vector vector_of_reals(const double *values);
Vector vector_of_texts(const Text *values);
Vector vector_constant(Arena *arena, TypeClass class, Value value);
Vector vector_from_values(Arena *arena, TypeClass class, const Value *values, size_t count);

/* Choosing rows. No value moves, and `rows` must outlive the result. */
Vector vector_slice(const Vector *vector, size_t first);
Vector vector_select(Arena *arena, const Vector *vector, const uint32_t *rows, size_t count);
Batch batch_slice(Arena *arena, const Batch *batch, size_t first, size_t count);
Batch batch_select(Arena *arena, const Batch *batch, const uint32_t *rows, size_t count);
/* Some of the batch's columns, by position. */
Batch batch_project(Arena *arena, const Batch *batch, const size_t *positions, size_t count);

/* For the owner of text that will last as long as the statement. */
void batch_mark_stable(Batch *batch);

/* Reading. What these return is in the arena or, if it was already in shape, the vector's own. */

/* The same values without `rows`. Width, base and codes are kept; packed text becomes views. */
Vector vector_flatten(Arena *arena, const Vector *vector, size_t count);
/* Exact values or codes as plain integers of `width` bytes, which must hold min and max. */
const void *vector_integers(Arena *arena, const Vector *vector, size_t count, uint8_t width);
const double *vector_reals(Arena *arena, const Vector *vector, size_t count);
const Text *vector_texts(Arena *arena, const Vector *vector, size_t count);
/* A byte per row, or NULL if the vector has no NULLs. */
const uint8_t *vector_nulls(Arena *arena, const Vector *vector, size_t count);
/* As vector_integers, vector_texts and vector_nulls, into the caller's array. */
void vector_copy_integers(const Vector *vector, size_t count, uint8_t width, void *out);
void vector_copy_texts(const Vector *vector, size_t count, Text *out);
void vector_copy_nulls(const Vector *vector, size_t count, uint8_t *out);
/* Doubles as exact values in their order (see real_to_ordered), and back. Both drop `nulls`.
 * vector_ordered leaves an exact vector as it is. */
Vector vector_ordered(Arena *arena, const Vector *vector, size_t count);
Vector vector_reals_from_ordered(Arena *arena, const Vector *ordered, size_t count);
/* One row of a vector of FORM_PACKED. */
static inline Text vector_packed_text(const Vector *vector, size_t row)
{
    const uint32_t *offsets =
        (const uint32_t *)vector->values + (vector->rows ? vector->rows[row] : row);
    return (Text){vector->heap + offsets[0], offsets[1] - offsets[0]};
}
/* One row; too slow for loops over data. */
Value vector_value(const Vector *vector, size_t row);

/* A hash per row of `key_count` vectors taken together. It depends on the logical values alone,
 * never on form or width. NULLs hash alike, and so do doubles that are equal in SQL. */
uint64_t *vectors_hash(Arena *arena, const Vector *keys, size_t key_count, size_t count);
