/* extent_update.h: the new values of some rows of one extent. */
#pragma once
#include "common/vectors/vector.h"
#include "proto/stored_rows.h"

/* It has at most BATCH_MAX_ROWS rows. */
typedef struct UpdatePiece {
    const uint32_t *rows; /* in the extent */
    Batch values;         /* of the assigned columns */
} UpdatePiece;

typedef struct ExtentUpdate {
    ExtentRef extent;
    LIST(UpdatePiece) pieces;
    size_t row_count; /* of all the pieces */
} ExtentUpdate;
