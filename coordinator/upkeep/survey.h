/* survey.h: decides which extents of a table or index are worth moving. */
#pragma once
#include "storage/transactions/transaction.h"

/* What one transaction does. */
typedef struct Chore {
    ExtentList extents; /* in the segment's order */
    bool are_dead;      /* every row is deleted, so they need not be read */
    uint64_t row_count; /* deleted rows included */
} Chore;
typedef LIST(Chore) ChoreList;

typedef struct Survey {
    ChoreList chores;
    bool is_urgent; /* the segment is mostly garbage, or in very many pieces */
} Survey;

/* `extent_rows` is the size of a full extent. It reads the footers of the segment's files. The
 * chores stay usable after the transaction, but only for where their extents lie. */
MUST_CHECK Status survey_segment(Transaction *transaction, Arena *arena, const Table *segment,
                                 uint64_t extent_rows, Survey *out, Error *err);
