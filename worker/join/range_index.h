/* range_index.h: narrows a long chain of a join table down to the rows that meet inequalities.
 *
 * The rows are sorted by chain and then by one value, so bounds on that value give a span of
 * places. A bound on a second value, as an overlap of intervals has, is met by skipping through a
 * tree of its maxima. Values are held as scores (see order_scores), and complemented where need be,
 * so that the first always has an upper bound and the second a lower one.
 *
 * The values are computed for rows that the join's conditions might never reach. So a failure to
 * compute them is no error: it only leaves those rows to the chains. */
#pragma once
#include "common/expressions/evaluator.h"
#include "proto/join_bounds.h"
#include "worker/join/join_table.h"
#include "worker/sort/crew.h"

enum { BOUND_UPPER, BOUND_LOWER, BOUND_SECOND, BOUND_COUNT };
enum { TREE_FANOUT_BITS = 3, TREE_FANOUT = 1 << TREE_FANOUT_BITS, TREE_MOST_LEVELS = 12 };

/* What a join's servers share. */
typedef struct RangePlan {
    JoinBound bounds[BOUND_COUNT]; /* `condition` is NULL for one that is absent */
    const ColumnList *build_layout, *probe_layout;
    /* A build row that has matched once is of no more use, and is taken out of the tree. */
    bool retires_matches;
    CrewNote *notes;
    TeamSort *team_sort;
} RangePlan;

/* One server's view of the index. The arrays are shared, and live in the first server's arena. */
typedef struct RangeIndex {
    const RangePlan *plan;
    const JoinTable *table;
    bool is_built;
    bool is_exact;           /* the rows that it gives are sure to meet the bounds */
    const uint32_t *rows;    /* by place */
    int64_t *scores;         /* by place */
    uint32_t *starts, *ends; /* by the first row of a chain: its places */
    /* Level 0 has the second value by place. With no second bound, all are 0. */
    int64_t *levels[TREE_MOST_LEVELS];
    size_t level_count;
    int64_t *running_maxima; /* of level 0 within each chain, if there is a second bound */
    const Text *sorted_texts[BOUND_COUNT];
    Evaluator *probe_values;
} RangeIndex;

void range_plan_prepare(RangePlan *plan, Operator *op);
/* Whether the index, if it is exact, sees to this condition. */
bool range_plan_covers(const RangePlan *plan, const Expr *condition);

/* Every server calls it once the table is built, with an arena that lasts as long as the table. It
 * does nothing unless the chains are long. */
MUST_CHECK Status range_index_build(RangeIndex *index, RangePlan *plan, const JoinTable *table,
                                    Operator *op, Server *server, Arena *arena, Error *err);

/* In range_scores.c. */

/* Needed before the build value of the upper or the second bound is scored, if it is text. */
MUST_CHECK Status range_index_sort_texts(RangeIndex *index, Crew *crew, size_t bound, Error *err);
/* Either side of a bound as scores, in the index's direction. Returns whether they are exact. */
bool range_index_score(const RangeIndex *index, size_t bound, const Vector *values, size_t count,
                       Arena *scratch, int64_t *out);

/* In range_search.c. */

int64_t range_index_children_maximum(const RangeIndex *index, size_t level, size_t node);

/* The places that may still match a probe row. */
typedef struct Span {
    uint32_t probe_row;
    uint32_t first, end;
    int64_t least_second;
} Span;

/* Makes a span, in *out, of each candidate that may have a match. False if the chains must do. */
bool range_index_search(const RangeIndex *index, const Batch *probe, const Candidates *candidates,
                        Arena *scratch, Span **out, size_t *span_count);
/* Takes up to `most` build rows out of the span, and says how many. */
size_t range_index_take(const RangeIndex *index, Span *span, size_t most, uint32_t *build_rows);
