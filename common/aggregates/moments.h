/* moments.h: sums of powers, from which variance, covariance and skewness follow.
 *
 * Values are measured from an origin, which is one of them. So 1e9 + small loses nothing to
 * cancellation, equal values give exactly 0, and no row needs a division. Merging moves one side to
 * the other's origin. Zeroed moments are those of no rows.
 *
 * As a text, a state is one of these structs or, for a single row, just its doubles. */
#pragma once
#include "common/vectors/vector.h"

typedef struct Spread {
    double origin, sum, squares;
} Spread;

typedef struct Moments {
    double count;
    Spread x;
} Moments;

typedef struct Comoments {
    double count;
    Spread y, x;
    double products;
} Comoments;

typedef struct HigherMoments {
    Moments lower;
    double cubes, fourth_powers;
} HigherMoments;

typedef struct MomentKind {
    size_t state_bytes, row_bytes;
    void (*add_rows)(void *states, const uint32_t *groups, size_t group_count, const char *rows,
                     size_t count);
    void (*merge)(void *state, const char *other);
} MomentKind;

extern const MomentKind moments_kind, comoments_kind, higher_moments_kind;

/* Folds each text into the state of its group. */
void moments_add(const MomentKind *kind, void *states, const uint32_t *groups, size_t group_count,
                 const Vector *texts, size_t count, Arena *scratch);
/* Reads a text into a zeroed state. */
void moments_read(const MomentKind *kind, Text text, void *out);
