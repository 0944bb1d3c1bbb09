/* join_state.h: what join.c and join_probe.c share.
 *
 * Inside a join, a row is the probe side's columns, then the build side's, then the mark. Each side
 * starts with its keys, and carries only the columns that the conditions or the outputs use. */
#pragma once
#include "common/expressions/evaluator.h"
#include "worker/join/range_index.h"

enum { BUILD, PROBE }; /* the turns of the inputs */

/* Which rows of a side are emitted on their own, apart from any pairs. */
typedef enum { KEEP_NONE, KEEP_MATCHED, KEEP_UNMATCHED, KEEP_ALL } Keep;

typedef struct JoinSide {
    ExprList exprs;
    ColumnList columns;
    size_t first_position; /* in the joined row */
    Keep keep;
} JoinSide;

typedef struct Join {
    JoinSide sides[2];
    ColumnList layout;
    const size_t *positions;
    Vector *null_row;   /* a constant NULL for each column of the layout */
    ExprList key_tests; /* per key, that its two sides are equal */
    bool emits_pairs;
    JoinTable table;
    RangePlan ranges;
    atomic_size_t build_rows_taken;
} Join;

typedef struct JoinLocal {
    Evaluator *side_evaluators[2];
    Evaluator *pair_test; /* NULL if every candidate matches */
    RangeIndex ranges;
    Evaluator *range_pair_test; /* likewise, for the pairs that `ranges` gives */
    Arena pair_scratch;
} JoinLocal;

/* `probe` has the probe side's columns. */
MUST_CHECK Status join_probe(Operator *op, Server *server, const Batch *probe, Flow *flow,
                             Error *err);

/* Emits the rows of one side that its Keep asks for, given which have matched. */
MUST_CHECK Status join_emit_kept(Operator *op, Server *server, size_t turn, const Batch *rows,
                                 const uint8_t *matches, Flow *flow, Error *err);
