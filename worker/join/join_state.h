/* join_state.h: what the files of the join operator share.
 *
 * Inside a join, a row is the probe side's columns, then the build side's, then the mark. Each side
 * starts with its keys, and carries only the columns that the conditions or the outputs use. */
#pragma once
#include "common/expressions/evaluator.h"
#include "worker/join/join_spill.h"
#include "worker/join/range_index.h"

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
    atomic_size_t buffer_bytes; /* the memory of the table's buffers, until they are merged */
    atomic_size_t build_rows_taken;
    atomic_size_t builders_ended, probers_ended;
    JoinSpill spill;
} Join;

typedef struct JoinLocal {
    Evaluator *side_evaluators[2];
    Evaluator *pair_test; /* NULL if every candidate matches */
    RangeIndex ranges;
    Evaluator *range_pair_test; /* likewise, for the pairs that `ranges` gives */
    Arena table_arena;          /* for those three, which last as long as the table */
    Arena pair_scratch;
    WorkClaim claim;
    JoinSpillLocal spill;
} JoinLocal;

/* Every server calls these two: past a barrier after the table's last rows, and after its last
 * probe. The second emits the build rows that the join keeps. */
MUST_CHECK Status join_open_table(Operator *op, Server *server, Error *err);
MUST_CHECK Status join_finish_table(Operator *op, Server *server, Error *err);

/* In join_probe.c. `probe` has the probe side's columns. */

/* Emits the pairs, and sets the flag of each row that has a match. `matches` may have flags from
 * other tables, and is NULL if the join keeps no probe rows. */
MUST_CHECK Status join_match(Operator *op, Server *server, const Batch *probe, uint8_t *matches,
                             Flow *flow, Error *err);
/* Emits the pairs, and the probe rows that the join keeps. */
MUST_CHECK Status join_probe(Operator *op, Server *server, const Batch *probe, Flow *flow,
                             Error *err);

/* Emits the rows of one side that its Keep asks for, given which have matched. */
MUST_CHECK Status join_emit_kept(Operator *op, Server *server, size_t turn, const Batch *rows,
                                 const uint8_t *matches, Flow *flow, Error *err);

/* In join_memory.c. */

/* The memory that building a table takes at its peak, with that of its buffers. */
size_t join_table_need(const Operator *op, size_t buffer_bytes, size_t row_count,
                       KeyRange first_key);
/* The same for the rows in the buffers, which no server is changing. */
size_t join_held_rows_need(const Operator *op, Arena *scratch);
/* Adds build rows to the server's buffer, which claims the room to double; or empties it. */
void join_hold_rows(Operator *op, const Server *server, const Batch *rows);
void join_drop_rows(Operator *op, size_t server_index);
/* Claims what the buffers have not of `need`, so other steps leave it until the table is built. */
void join_promise(Operator *op, const Server *server, size_t need);
/* Charges the server's part of the built table, in place of its buffer. */
void join_charge_table(Operator *op, const Server *server);
/* Frees the table, which no server is using, and leaves it ready for other rows. */
void join_clear_table(Operator *op);
